import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { loadSchemaFromValue } from '../../src/schema/load.js';
import { getValidator } from '../../src/schema/validator.js';

const branchOf = (i) => ({
  // Two share a tag, one has a number for it, and one does not require it.
  properties: { kind: { enum: i === 5 ? [5] : [`k${i === 1 ? 0 : i}`] }, n: { maximum: i }, next: { $ref: '#' } },
  required: i === 7 ? ['n'] : ['kind'],
});
const tags = ['k0', 'k1', 'k7', 'k19', 'other', 5, null, undefined];
const flat = tags.flatMap((kind) => [0, 1, 7, 30, undefined].map((n) => JSON.parse(JSON.stringify({ kind, n }))));
const values = [...flat, ...flat.map((next) => ({ kind: 'k2', next })), 'k0', ['k0'], null];

it.each([
  ['oneOf', 20],
  ['anyOf', 20],
  ['oneOf', 50],
])('judges a %s of %i tagged alternatives as Ajv does', (keyword, length) => {
  const branches = Array.from({ length }, (_, i) => branchOf(i));
  const schema = { [keyword]: branches.map((_, i) => ({ $ref: `#/$defs/${i}` })), $defs: { ...branches } };
  const [ours, theirs] = [
    getValidator(loadSchemaFromValue(schema, 's.json').bundle),
    new Ajv2020({ strict: false }).compile(schema),
  ];
  const accepted = values.filter((value) => theirs(value));
  expect(accepted.length).toBeGreaterThan(10);
  expect(values.filter((value) => ours.accepts(value))).toEqual(accepted);
});
