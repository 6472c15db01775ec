import express from 'express';

const app = express();
app.post('/events/order-placed', express.json(), (request, response) => {
  const order = request.body;
  response.status(201).json({ order: order.id, bill_to: order.customer.email, due: order.total });
});

export default app;
