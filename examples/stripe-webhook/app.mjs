// A billing service. When Stripe says that an invoice is paid, it books the sales tax in the company's ledger.
import express from 'express';
import Stripe from 'stripe';

const { LEDGER_URL, PORT = 3000, WEBHOOK_SECRET } = process.env;
const app = express();

app.post('/webhooks/stripe', express.raw({ type: 'application/json' }), async (req, res) => {
  let event;
  try {
    event = Stripe.webhooks.constructEvent(req.body, req.get('stripe-signature'), WEBHOOK_SECRET);
  } catch (error) {
    return res.status(400).send(error.message);
  }
  if (event.type === 'invoice.paid') {
    const invoice = event.data.object;
    await fetch(`${LEDGER_URL}/entries`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ invoice: invoice.id, tax: invoice.tax ?? 0 }),
    });
  }
  res.json({ received: true });
});

app.listen(PORT);
