import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Exact } from '../../src/base/json/value.js';
import { edgePayloads } from '../../src/schema/generate/edge-payloads.js';
import { inferSchema } from '../../src/schema/generate/infer.js';
import { randomPayloads } from '../../src/schema/generate/random.js';
import { getValidator } from '../../src/schema/validator.js';
import { take } from './support.js';

function varied(...samples) {
  const schema = inferSchema(samples, 'v1');
  return [...edgePayloads(schema, samples), ...take(randomPayloads(schema, samples, 1), 200)];
}

it('keeps keys, signs and decimal places', () => {
  const samples = [
    { price: 19.99, count: -3, tags: [true], gone: null },
    { price: 5, count: 4e7, tags: [false] },
  ];
  expect(inferSchema(samples, 'v1')).toEqual({
    name: 'v1',
    defs: [],
    root: {
      type: ['object'],
      required: ['price', 'count', 'tags'],
      properties: {
        price: { type: ['number'], multipleOf: 0.01, minimum: 0, maximum: 1e9 },
        count: { type: ['integer'], minimum: -4e10, maximum: 4e10 },
        tags: { type: ['array'], items: { type: ['boolean'] }, minItems: 1 },
        gone: { type: ['null'] },
      },
    },
  });
});

it('gives a token only the values that were seen, and varies prose freely', () => {
  expect(new Set(varied('USD', 'paused', '200'))).toEqual(new Set(['USD', 'paused', '200']));
  expect(varied('Paid in full')).toEqual(expect.arrayContaining(['', '007']));
});

it.each([
  ['2026-03-01T08:00:00.250Z', /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/],
  ['2026-03-01 08:00:00+01:00', /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[+-]\d\d:\d\d$/],
  ['2026-03-31', /^\d{4}-\d\d-\d\d$/],
  ['3f2b8c1e-9a4d-4e6f-b1c2-7d8e9f0a1b2c', /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-b[\da-f]{3}-[\da-f]{12}$/],
  ['100.00', /^(0|[1-9]\d*)\.\d\d$/],
  ['48213', /^[1-9]\d{4}$/],
])('varies %s within its shape', (sample, shape) => {
  const texts = varied(sample);
  expect(texts.filter((text) => !shape.test(text))).toEqual([]);
  expect(new Set(texts).size).toBeGreaterThan(100);
  if (sample.startsWith('2026')) expect(texts.filter((text) => Number.isNaN(Date.parse(text)))).toEqual([]);
});

it('leaves a number alone that has more digits than a double', () => {
  const id = new Exact('9007199254740993');
  expect(new Set(varied(id))).toEqual(new Set([id]));
});

it('accepts the samples that it came from', () => {
  const samples = fc.array(fc.jsonValue({ maxDepth: 3 }), { minLength: 1, maxLength: 3 });
  const accepted = (values) => {
    const validator = getValidator(inferSchema(values, 'v1'));
    return values.every((value) => validator.accepts(value));
  };
  fc.assert(fc.property(samples, accepted), { seed: 1, numRuns: 150 });
});
