import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fits } from '../../src/schema/generate/fits.js';
import { linkSchemas } from '../../src/schema/generate/nodes.js';
import { randomPayloads } from '../../src/schema/generate/random.js';
import { proposeSimpler } from '../../src/schema/generate/shrink.js';
import { HARD_SCHEMAS, IMPOSSIBLE_SCHEMAS } from './schemas.js';
import { bundle, object, smallSchema, smallValue, stockValidator, take } from './support.js';

const drawn = (schema, count, seeds = [], seed = 1) => take(randomPayloads(bundle(schema), seeds, seed), count);

describe('randomPayloads', () => {
  it.each(Object.entries(HARD_SCHEMAS))('gives many different valid payloads for %s', (_, schema) => {
    const payloads = drawn(schema, 200);
    const accepts = stockValidator(schema);
    expect(payloads).toHaveLength(200);
    expect(payloads.filter((payload) => !accepts(payload))).toEqual([]);
    expect(new Set(payloads.map((payload) => JSON.stringify(payload))).size).toBeGreaterThan(50);
  });

  it.each(Object.entries(IMPOSSIBLE_SCHEMAS))('ends for %s', (_, schema) => expect(drawn(schema, 5)).toEqual([]));

  it('repeats for one seed and differs for another', () => {
    expect(drawn(HARD_SCHEMAS.tree, 20, [], 7)).toEqual(drawn(HARD_SCHEMAS.tree, 20, [], 7));
    expect(drawn(HARD_SCHEMAS.tree, 20, [], 7)).not.toEqual(drawn(HARD_SCHEMAS.tree, 20, [], 8));
  });

  it('spreads numbers over magnitudes, and keeps them exact in a double', () => {
    const numbers = drawn({ type: 'number' }, 3000);
    const sizes = new Set(numbers.map((n) => Math.floor(Math.log10(Math.abs(n)))));
    expect([...sizes]).toEqual(expect.arrayContaining([-2, -1, 0, 1, 2, 3, 4, 6, 9, 12]));
    expect(numbers.filter((n) => Math.abs(n) < 1e6).length).toBeGreaterThan(2000);
    const isExact = (n) => !Object.is(n, -0) && (Number.isSafeInteger(n) || Number(n.toPrecision(15)) === n);
    expect(numbers.filter((n) => !isExact(n))).toEqual([]);
  });

  it('invents no keys for an open object that names its own', () => {
    const payloads = drawn({ type: 'object', properties: { a: { type: 'null' }, b: { type: 'null' } } }, 200);
    expect(new Set(payloads.map((payload) => Object.keys(payload).join()))).toEqual(new Set(['', 'a', 'b', 'a,b']));
  });

  it('meets a condition that luck would miss', () => {
    expect(drawn(HARD_SCHEMAS.condition, 200).filter(({ country }) => country === 'US').length).toBeGreaterThan(20);
  });

  it('varies a seed where it can build nothing of its own', () => {
    const code = { type: 'string', pattern: '^(?!.*[^q]).{20}$' };
    const seed = { code: 'q'.repeat(20), n: 1 };
    const payloads = drawn(object({ code, n: { type: 'integer' } }), 50, [seed]);
    expect(new Set(payloads.map((payload) => payload.code))).toEqual(new Set([seed.code]));
    expect(new Set(payloads.map((payload) => payload.n)).size).toBeGreaterThan(25);
  });

  it('agrees with Ajv on random schemas, and satisfies any that chance can', { tags: 'slow' }, () => {
    const values = fc.sample(smallValue, { seed: 1, numRuns: 150 });
    for (const schema of fc.sample(smallSchema, { seed: 1, numRuns: 200 })) {
      const accepts = stockValidator(schema);
      const root = linkSchemas(bundle(schema));
      const name = JSON.stringify(schema);
      expect(
        values.filter((value) => fits(value, root) !== accepts(value)),
        name,
      ).toEqual([]);
      if (values.some((value) => accepts(value))) expect(drawn(schema, 5), name).toHaveLength(5);
    }
  });
});

it('shrinks a drawn payload to the smallest valid one that fails', () => {
  const line = object({ sku: { type: 'string', minLength: 1 }, cents: { type: 'integer', minimum: 0 } });
  const order = { type: 'object', properties: { note: { type: 'string' }, lines: { type: 'array', items: line } } };
  const accepts = stockValidator(order);
  const fails = (payload) => accepts(payload) && payload.lines?.some(({ cents }) => cents >= 1234);
  let smallest = null;
  for (let next = drawn(order, 100).find(fails); next; next = [...proposeSimpler(next)].find(fails)) smallest = next;
  expect(smallest).toEqual({ lines: [{ sku: expect.stringMatching(/^[aA0]$/), cents: 1234 }] });
});
