// `fourcell impact` on two samples and a module: against `fourcell run` on the root example, and against itself on
// samples a tenth as large.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'acorn';
import { fourcell, inScratch, peakMemory, race, ratio } from './timing.mjs';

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
function measureSubscription(files) {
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

/** Writes a pair and a consumer that copes with it, and returns the command that must say so. */
function writePassingCase(cwd, name, [old, next], source) {
  const files = { 'old.json': JSON.stringify(old), 'new.json': JSON.stringify(next), mjs: source };
  for (const [ending, text] of Object.entries(files)) writeFileSync(join(cwd, `${name}.${ending}`), text);
  const argv = fourcell('impact', `${name}.old.json`, `${name}.new.json`, '--module', `${name}.mjs`);
  return { argv, cwd, check: (out) => JSON.parse(out).verdict === 'holds' && JSON.parse(out).reads.length > 0 };
}

/** A program's syntax tree of 25 KB, as it is for ES5 and for ES2022, which has more keys on most nodes. */
function makeSyntaxTrees() {
  const parseAs = (source, ecmaVersion) => parse(source, { ecmaVersion });
  let source = '';
  for (let i = 0; JSON.stringify(parseAs(source, 5)).length < 25_000; i++) {
    source += `function sum${i}(order, limit) {
      var total = ${i} + order.fee * 2;
      if (total > limit && order.rush) return warn(total, 'over ${i}');
      for (var n = 0; n < limit; n++) total += [1, n].length;
      return { total: total };
    }`;
  }
  return [parseAs(source, 5), parseAs(source, 2022)];
}

function measurePrinter() {
  return inScratch((cwd) => {
    const source = `export { generate as default } from ${JSON.stringify(import.meta.resolve('astring'))};`;
    const impact = writePassingCase(cwd, 'tree', makeSyntaxTrees(), source);
    const times = race({ impact, run: { argv: fourcell('run') } }, 11);
    return [ratio('impact, a 25 KB syntax tree and a printer, over run', times.impact, times.run, 2)];
  });
}

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
/** A name with no digit in it, so that the object that holds it is not taken for a map. */
const spell = (i) => `key_${String(i).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;

/** In each of these, `price` becomes `cost`, and the consumer reads all that there is. */
const GROWING = {
  'list items': {
    counts: [600, 6000],
    make: (count, key) => ({ id: 1, items: many(count, (i) => ({ sku: `s${i}`, [key]: i + 2 })) }),
    read: '(p) => p.items.map((item) => [item.sku, item.price ?? item.cost])',
  },
  'map keys': {
    counts: [600, 6000],
    make: (count, key) => ({ id: 1, files: Object.fromEntries(many(count, (i) => [`src/${i}.js`, { [key]: i + 2 }])) }),
    read: '(p) => Object.entries(p.files).map(([name, file]) => [name, file.price ?? file.cost])',
  },
  leaves: {
    counts: [60, 600, 6000],
    make: (count, key) => ({
      id: 1,
      [key]: 5,
      ...Object.fromEntries(many(count, (i) => [spell(i), i % 2 ? `v${i}` : i])),
    }),
    read: '({ price, cost, ...rest }) => ({ ...rest, due: price ?? cost })',
  },
};

function measureGrowth([noun, { counts, make, read }]) {
  return inScratch((cwd) => {
    const commands = counts.map((count) =>
      writePassingCase(cwd, `n${count}`, [make(count, 'price'), make(count, 'cost')], `export default ${read};`),
    );
    const times = race({ ...commands }, 3);
    const steps = counts
      .slice(1)
      .map((count, i) => ratio(`impact, ${count} ${noun} over ${counts[i]}`, times[i + 1], times[i], 12));
    return [...steps, ratio(`impact, memory for ${counts.at(-1)} ${noun}`, peakMemory(commands.at(-1)), 300, 1, 'MB')];
  });
}

export function measure(files) {
  return [...measureSubscription(files), ...measurePrinter(), ...Object.entries(GROWING).flatMap(measureGrowth)];
}
