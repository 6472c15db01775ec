// `fourcell impact` on two samples and a module, against `fourcell run` on the root example.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fourcell, inScratch, race, ratio } from './timing.mjs';

const CONSUMER = `export default (subscription) => ({
  id: subscription.id,
  live: ['active', 'trialing'].includes(subscription.status),
  renews: subscription.current_period_end,
  total: subscription.items.data.reduce((sum, item) => sum + item.price.unit_amount * item.quantity, 0),
});
`;

/** `count` keys of the usual types. Each version has the first `own` of them under names that the other lacks. */
function keys(name, count, own, version) {
  const entry = (i) => {
    const seed = i < own ? 100 * version + i : i;
    const value = [`${name}_${seed}_text`, 1700 + seed, null, i % 8 === 3][i % 4];
    return [i < own ? `${['former', 'later'][version]}_${name}_${seed}` : `${name}_setting_${i}`, value];
  };
  return Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));
}

/** In version 1, the end of the period has moved into the items. */
function subscription(version) {
  const period = { current_period_end: 1_900_000_000 };
  const price = { unit_amount: 2000, ...keys('price', 30, 10, version) };
  const item = { quantity: 2, price, plan: keys('plan', 30, 10, version), ...keys('item', 20, 10, version) };
  return {
    id: 'sub_1',
    status: 'active',
    ...(version === 0 && period),
    items: { data: [{ ...item, ...(version === 1 && period) }] },
    invoicing: keys('invoicing', 30, 10, version),
    ...keys('billing', 45, 5, version),
  };
}

/** `files` is `OLD,NEW`, two Stripe subscriptions from either side of that move. Without it, a pair is made here. */
export function measure(files) {
  return inScratch((cwd) => {
    writeFileSync(join(cwd, 'consumer.mjs'), CONSUMER);
    const made = [0, 1].map((version) => join(cwd, `${version}.json`));
    for (const [version, file] of made.entries()) writeFileSync(file, JSON.stringify(subscription(version), null, 2));
    const pair = files?.split(',').map((file) => resolve(file)) ?? made;
    let changes = [];
    const check = (out) => {
      changes = JSON.parse(out).changes.filter(({ kind }) => kind !== 'differs');
      return String(changes.filter(({ ok }) => !ok).map(({ path }) => path)) === 'current_period_end';
    };
    const impact = { argv: fourcell('impact', ...pair, '--module', 'consumer.mjs'), cwd, code: 1, check };
    const times = race({ impact, run: { argv: fourcell('run') } }, 11);
    return [ratio(`impact, ${changes.length} changes, over run`, times.impact, times.run, 2)];
  });
}
