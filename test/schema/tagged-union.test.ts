import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/base/json/text.js';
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

describe('a recursive union whose branches all go into the same key', () => {
  const nest = (leaf, depth, keys) => Array.from({ length: depth }).reduce((arg) => ({ arg, ...keys }), leaf);
  const validatorOf = (branches) => {
    const withArgument = ({ properties, ...rest }) => ({
      type: 'object',
      properties: { arg: { $ref: '#' }, ...properties },
      ...rest,
    });
    const schema = { oneOf: [{ type: 'number' }, ...branches.map(withArgument)] };
    return getValidator(loadSchemaFromValue(schema, 's.json').bundle);
  };
  const names = ['add', 'mul', 'neg', 'abs'];
  const tagged = validatorOf(names.map((op) => ({ properties: { op: { const: op } } })));
  const untagged = validatorOf(names.map((name) => ({ required: [name] })));
  const faultsOf = (validator, value) => validator.issues(value).map(({ code, location }) => [code, location.length]);

  it('accepts a deep payload whose tag comes last, with or without an exact number', () => {
    expect(tagged.accepts(nest(1, 990, { op: 'abs' }))).toBe(true);
    expect(tagged.accepts(nest(parseJson('9007199254740993'), 60, { op: 'abs' }))).toBe(true);
  });

  it('names the one fault at the bottom of a deep payload', () => {
    expect(faultsOf(tagged, nest('one', 60, { op: 'abs' }))).toEqual([['wrong-type', 60]]);
    expect(faultsOf(untagged, nest('one', 60, { abs: true }))).toEqual([['wrong-type', 60]]);
  });

  it('names the outermost tag that no branch has', () => {
    expect(faultsOf(tagged, nest(1, 60, { op: 'pow' }))).toEqual([['not-allowed', 1]]);
  });
});
