import { randomUUID } from 'node:crypto';
import { toWireAmount } from '@shop/money';

export function makeOrderPlaced({ email, country, lines }) {
  const cents = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
  return {
    id: `ord_${randomUUID()}`,
    placed_at: new Date().toISOString(),
    customer: { email, country },
    items: lines.map(({ sku, quantity }) => ({ sku, quantity })),
    total: toWireAmount(cents),
  };
}
