import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from '../../src/base/json/text.js';
import { Exact } from '../../src/base/json/value.js';
import { proposeSimpler } from '../../src/schema/generate/shrink.js';

/** Takes the first candidate that still fails, for as long as there is one. */
function shrunk(start, fails) {
  const seen = new Set([stringify(start)]);
  for (let value = start; ; ) {
    const next = [...proposeSimpler(value)].find(fails);
    if (next === undefined) return value;
    expect(seen.has(stringify(next)), 'it came back to an earlier value').toBe(false);
    seen.add(stringify(next));
    value = next;
  }
}

it.each([
  ['keeps a fraction', 8123.29, (n) => String(n).endsWith('.29'), 0.29],
  ['finds a threshold', 987654321012, (n) => n >= 2 ** 31, 2 ** 31],
  ['finds a round threshold', 73519.42, (n) => n >= 1000, 1000],
  ['keeps a sign', -512.75, (n) => n < 0, -1],
  ['leaves exact digits', new Exact('9223372036854775807'), (n) => n > 5, 6],
  ['keeps a character whole', 'Zoë 😀 x', (text) => /[\ud800-\udfff]/.test(text), '😀'],
  [
    'drops keys and items',
    { a: 1, b: [{ c: 3 }, { c: 70, d: true }] },
    (v) => v.b?.some((i) => i.c > 9),
    { b: [{ c: 10 }] },
  ],
  ['levels a long list', Array.from({ length: 60 }, (_, i) => 100 + i), (list) => list.length > 25, Array(26).fill(0)],
])('%s', (_, start, fails, smallest) => expect(shrunk(start, fails)).toEqual(smallest));

it('has nothing smaller than the smallest', () => {
  expect([null, false, 0, '', [], {}].flatMap((value) => [...proposeSimpler(value)])).toEqual([]);
});

it('comes to an end whichever candidates are taken', () => {
  const amount = fc.integer().map((n) => n / 1000);
  const values = fc.array(
    fc.oneof(amount, fc.string({ unit: 'grapheme' }), fc.dictionary(fc.string(), amount, { maxKeys: 3 })),
    { maxLength: 5 },
  );
  const ends = (value, keeps) => void shrunk(value, (candidate) => keeps(stringify(candidate)));
  fc.assert(fc.property(values, fc.func(fc.boolean()), ends), { seed: 1, numRuns: 40 });
});
