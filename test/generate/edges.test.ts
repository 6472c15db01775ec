import { describe, expect, it } from 'vitest';
import { parsePath } from '../../src/base/json/path.js';
import { stringify } from '../../src/base/json/text.js';
import { Exact } from '../../src/base/json/value.js';
import { edgePayloads, edgeValues } from '../../src/schema/generate/edge-payloads.js';
import { HARD_SCHEMAS, IMPOSSIBLE_SCHEMAS } from './schemas.js';
import { bundle, object, stockValidator, take } from './support.js';

const edges = (schema, seeds = []) => [...edgePayloads(bundle(schema), seeds)];
const including = (values) => expect.arrayContaining(values);
const price = { type: 'number', minimum: 0, maximum: 1e9, multipleOf: 0.01 };

describe('edgePayloads', () => {
  it.each(Object.entries(HARD_SCHEMAS))('gives valid payloads, each once, for %s', (_, schema) => {
    const payloads = edges(schema);
    const accepts = stockValidator(schema);
    expect(payloads.length).toBeGreaterThan(0);
    expect(payloads.filter((payload) => !accepts(payload))).toEqual([]);
    expect(new Set(payloads.map((payload) => stringify(payload))).size).toBe(payloads.length);
    expect(edges(schema)).toEqual(payloads);
  });

  it.each(Object.entries(IMPOSSIBLE_SCHEMAS))('gives nothing for %s', (_, schema) => expect(edges(schema)).toEqual([]));

  it('reaches the bounds of a price and the amounts that floats get wrong', () => {
    const wanted = [0, 0.01, 0.07, 0.29, 1.15, 4.35, 19.99, 1000, 21474836.48, 999999999.99, 1e9];
    expect(edges(price)).toEqual(including(wanted));
  });

  it('keeps an unbounded number within what a double holds', () => {
    const numbers = edges({ type: 'number' });
    expect(numbers).toEqual(including([1.005, -1, 2 ** 31, 2 ** 32, 2 ** 53 - 1, -(2 ** 53 - 1)]));
    expect(numbers.filter((n) => typeof n !== 'number' || Math.abs(n) >= 2 ** 53 || Object.is(n, -0))).toEqual([]);
  });

  it('goes past 53 bits where the schema does', () => {
    const past = new Exact('9007199254740993');
    expect(edges({ type: 'integer', format: 'int64' })).toContainEqual(past);
    const bounded = edges('{ "type": "integer", "maximum": 9223372036854775807 }');
    expect(bounded).toEqual(including([past, new Exact('9223372036854775807')]));
  });

  it('tries empty, longest, foreign and numeric-looking text', () => {
    const wanted = ['', 'aaaaaaaa', 'aaaaaaa', '007', '1e3', ' ', '😀'.repeat(8)];
    expect(edges({ type: 'string', maxLength: 8 })).toEqual(including(wanted));
    expect(edges({ type: 'string', pattern: '^\\d+$' })).toEqual(including(['007', '12345678901234567890']));
    const instants = edges({ type: 'string', format: 'date-time' });
    expect(instants).toEqual(including([expect.stringMatching(/\+05:30$/), expect.stringMatching(/\.\d+Z$/)]));
  });

  it('changes one place of a seed at a time, and every place early', () => {
    const seed = { symbol: 'ACME', price: 100, side: 'buy' };
    const schema = object({ symbol: { type: 'string' }, price, side: { enum: ['buy', 'sell'] } });
    const changed = edges(schema, [seed]).map((payload) =>
      Object.keys(seed).filter((key) => payload[key] !== seed[key]),
    );
    expect(changed.slice(0, 4)).toEqual([[], ['symbol'], ['price'], ['side']]);
    expect(changed.filter((keys) => keys.length > 1)).toEqual([]);
  });

  it('has each optional key present, absent and null, however deep', () => {
    const note = { type: ['boolean', 'null'] };
    const schema = {
      type: 'object',
      properties: { id: { const: 1 }, inner: { type: 'object', properties: { note } } },
    };
    expect(new Set(edges(schema, [{ id: 1 }]))).toEqual(
      new Set([
        {},
        { id: 1 },
        { id: 1, inner: {} },
        ...[true, false, null].map((v) => ({ id: 1, inner: { note: v } })),
      ]),
    );
  });

  it('goes into each alternative and each branch of a condition, keeping what it can of the seed', () => {
    const kind = (name, more) => object({ id: { type: 'string' }, kind: { const: name }, ...more });
    const union = { oneOf: [kind('free'), kind('paid', { price })] };
    expect(edges(union, [{ id: 'x7', kind: 'free' }])).toContainEqual({ id: 'x7', kind: 'paid', price: 0.29 });
    expect(edges(HARD_SCHEMAS.condition, [{ country: 'CA', code: 'K1A' }])).toContainEqual({
      country: 'US',
      code: '00000',
    });
  });

  it('makes lists empty, repeated and long, of different items that are like the seed’s', () => {
    const line = { amount: 5, currency: 'USD' };
    const lists = edges(
      { type: 'array', items: object({ amount: price, currency: { type: 'string' } }), maxItems: 150 },
      [[line]],
    );
    expect(lists).toEqual(including([[], [line, line]]));
    expect(lists.map((list) => list.length)).toEqual(including([27, 103, 149, 150]));
    expect(lists.find((list) => list.length === 103)).toEqual(
      Array.from({ length: 103 }, (_, i) => ({ amount: 5 + i, currency: 'USD' })),
    );
  });

  it('stays bounded on a huge schema', { tags: 'slow' }, () => {
    const wide = object(Object.fromEntries(Array.from({ length: 120 }, (_, i) => [`k${i}`, { type: 'number' }])));
    expect(take(edgePayloads(bundle(wide), []), 10_000)).toHaveLength(4000);
  });
});

describe('edgeValues', () => {
  const schema = bundle(
    object({
      lines: { type: 'array', items: { anyOf: [object({ n: { enum: [1, 2] } }), object({ n: { type: 'null' } })] } },
    }),
  );

  it('gathers the edges of one place from every alternative', () => {
    expect(edgeValues(schema, parsePath('lines[*].n'))).toEqual([1, null, 2]);
  });

  it('has none for a place that the schema does not describe', () => {
    expect(edgeValues(schema, ['other'])).toEqual([]);
  });
});
