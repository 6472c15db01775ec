// Prints the event of a few typical carts, one on each line.
import { makeOrderPlaced } from './events.js';

const kettle = { sku: 'kettle', cents: 4250, quantity: 1 };
const mugs = { sku: 'mug', cents: 800, quantity: 4 };
const carts = [
  { email: 'ines@example.com', country: 'PT', lines: [kettle] },
  { email: 'tom@example.com', country: 'NZ', lines: [kettle, mugs] },
];
for (const cart of carts) console.log(JSON.stringify(makeOrderPlaced(cart)));
