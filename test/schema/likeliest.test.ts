import { expect, it } from 'vitest';
import { loadSchemaFromValue } from '../../src/schema/load.js';
import { getValidator } from '../../src/schema/validator.js';

const text = { type: 'string' };
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const card = { brand: { enum: ['visa', 'amex'] }, number: text, cvc: text };
const tagged = [object({ kind: { const: 'bank' }, iban: text }), object({ kind: { const: 'card' }, ...card })];

it.each([
  ['its tag', tagged, { kind: 'card', brand: 'other', iban: '' }, ['number', 'cvc', 'brand']],
  ['a tag that none has', tagged, { kind: 'cash', brand: 'other' }, ['kind']],
  [
    'its keys',
    [object({ iban: text }), object(card)],
    { brand: 'other', number: 1, cvc: 2 },
    ['brand', 'number', 'cvc'],
  ],
  ['its keys, where the tag is missing', tagged, { brand: 'visa', number: 1 }, ['kind', 'cvc', 'number']],
])('blames the alternative that a value was meant to be, by %s', (_, branches, value, keys) => {
  const schema = { oneOf: branches.map((_, i) => ({ $ref: `#/$defs/${i}` })), $defs: { ...branches } };
  const issues = getValidator(loadSchemaFromValue(schema, 's.json').bundle).issues(value);
  expect(issues.map(({ location }) => location.join())).toEqual(keys);
});
