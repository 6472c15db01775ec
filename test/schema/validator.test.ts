import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/base/json/text.js';
import { fits } from '../../src/schema/generate/fits.js';
import { linkSchemas } from '../../src/schema/generate/nodes.js';
import { getValidator } from '../../src/schema/validator.js';
import { bundle, object } from '../generate/support.js';

const [text, whole] = [{ type: 'string' }, { type: 'integer' }];

describe('exact numbers', () => {
  it('takes every cent for a multiple of 0.01, however large, and no half cent', () => {
    const cents = getValidator(bundle({ multipleOf: 0.01 }));
    const counts = Array.from({ length: 3000 }, (_, i) => [i, 1e8 + i, 1e13 + i]).flat();
    expect(counts.filter((n) => !cents.accepts(n / 100))).toEqual([]);
    expect(counts.filter((n) => cents.accepts((10 * n + 5) / 1000))).toEqual([]);
  });

  it.each([
    ['{"maximum":9007199254740992}', '9007199254740992', '9007199254740993'],
    ['{"multipleOf":2}', '18014398509481986', '9007199254740993'],
    ['{"const":9007199254740993}', '9007199254740993', '9007199254740995'],
    ['{"type":"integer"}', '12345678901234567891', '1.00000000000000000001'],
    ['{"uniqueItems":true}', '[9007199254740992,9007199254740993]', '[9007199254740993,9007199254740993]'],
    ['{"items":{"exclusiveMinimum":0.1}}', '[0.10000000000000000001]', '[0.09999999999999999999]'],
  ])('%s tells %s from %s', (schema, valid, invalid) => {
    expect([valid, invalid].map((value) => getValidator(bundle(schema)).accepts(parseJson(value)))).toEqual([
      true,
      false,
    ]);
  });
});

it('holds each key to its own pattern', () => {
  const validator = getValidator(bundle(object({ id: { pattern: '^[0-9]+$' }, name: { pattern: '^[a-z]+$' } })));
  expect(['ab', '34'].map((name) => validator.accepts({ id: '12', name }))).toEqual([true, false]);
});

describe('issues', () => {
  const pets = { oneOf: [object({ kind: { const: 'cat' }, lives: whole }), object({ kind: { const: 'dog' } })] };

  it.each([
    [object({ a: text }), { a: 'a' }, []],
    [object({ a: text }, { additionalProperties: false }), { b: 1 }, ['missing required key: a', 'undeclared key: b']],
    [
      object({ a: { items: whole } }),
      { a: [1, 1.5, '2'] },
      ['a[1]: expected integer, got 1.5', 'a[2]: expected integer, got string'],
    ],
    [{ ...text, enum: ['a'] }, 1, ['$: expected string, got number']],
    [{ maxLength: 1 }, '😀😀', ['$: expected at most 1 character, got 2']],
    [{ multipleOf: 0.01 }, 1.005, ['$: expected a multiple of 0.01, got 1.005']],
    [{ format: 'uuid' }, 'a', ['$: expected the format uuid, got "a"']],
    [{ anyOf: [text, { type: 'null' }] }, 1, ['$: expected string or null, got number']],
    [pets, { kind: 'cat' }, ['missing required key: lives']],
    [pets, { kind: 'eel' }, ['kind: expected "cat" or "dog", got "eel"']],
    [{ oneOf: [whole, { minimum: 0 }] }, 1, ['$: expected a value that fits only one of the alternatives, got 1']],
    [{ if: { required: ['a'] }, then: { required: ['b'] } }, { a: 1 }, ['missing required key: b']],
    [
      { anyOf: [object({ a: text }), object({ b: text })], patternProperties: { '^c': text } },
      { c: '' },
      ['missing required key: a'],
    ],
  ])('%j says of %j: %j', (schema, value, messages) => {
    expect(
      getValidator(bundle(schema))
        .issues(value)
        .map((issue) => issue.message),
    ).toEqual(messages);
  });
});

describe('unevaluated keys and items', () => {
  const isCard = object({ kind: { const: 'card' } });
  const closed = (schema) => ({ ...schema, unevaluatedProperties: false, unevaluatedItems: false });

  it.each([
    [closed({ if: isCard }), { kind: 'card' }, { kind: 'bank' }],
    [closed({ if: isCard, else: object({ iban: text }) }), { kind: 'card' }, { kind: 'bank', iban: 'x' }],
    [
      closed({ if: isCard, then: object({ pan: text }), patternProperties: { '^x-': text } }),
      { 'x-a': '' },
      { pan: '' },
    ],
    [closed({ anyOf: [object({ a: text }), object({ b: text })] }), { a: '', b: '' }, { a: '', b: 1 }],
    [closed({ dependentSchemas: { a: { properties: { a: true, b: true } } } }), { a: 1, b: 1 }, { b: 1 }],
    [closed({ not: { not: object({ a: text }) } }), undefined, { a: '' }],
    [{ prefixItems: [text], contains: whole }, ['a', 1], []],
    [closed({ prefixItems: [true], contains: text }), [1, 'a'], [1, 2, 'a']],
    [closed({ if: { prefixItems: [text] }, then: { prefixItems: [true, true] } }), ['a', 1], [1]],
    [{ allOf: [{ properties: { a: true } }], unevaluatedProperties: whole }, { a: '', b: 1 }, { b: '' }],
    [closed({ allOf: [{ unevaluatedProperties: whole }] }), { a: 1 }, { a: '' }],
  ])('%j takes %j and refuses %j', (schema, valid, invalid) => {
    const loaded = bundle(schema);
    for (const accepts of [
      (value) => getValidator(loaded).accepts(value),
      (value) => fits(value, linkSchemas(loaded)),
    ]) {
      expect([valid, invalid].filter((value) => value && accepts(value))).toEqual(valid ? [valid] : []);
    }
    expect(getValidator(loaded).issues(invalid)).toHaveLength(1);
  });

  it('takes no exponential time in a recursive union', () => {
    const schema = closed({ anyOf: [object({ next: { $ref: '#' } }), object({ end: whole })] });
    const deep = Array.from({ length: 60 }).reduce((next) => ({ next }), { end: 1 });
    expect(getValidator(bundle(schema)).accepts(deep)).toBe(true);
  });
});

it('explains a schema that loops', () => {
  expect(() => getValidator(bundle({ allOf: [{ $ref: '#' }] })).accepts(1)).toThrow('it refers to itself without end');
});

describe('thousands of interlinked definitions', () => {
  const count = 2000;
  const link = (i) => ({ $ref: `#/$defs/d${i % count}` });
  const keysOf = (i) => ({ properties: { id: whole, next: link(i + 1), far: { anyOf: [text, link(i * 7 + 3)] } } });
  const $defs = Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`d${i}`, { type: 'object', ...keysOf(i) }]),
  );
  const messages = (schema, value) =>
    getValidator(bundle({ ...schema, $defs: { ...$defs, ...schema.$defs } }))
      .issues(value)
      .map(({ message }) => message);

  it('accept and explain as a few do', () => {
    expect(messages(link(0), { next: { far: { id: 1 } } })).toEqual([]);
    expect(messages(link(0), { id: 'a', next: { far: { id: parseJson('1.00000000000000000001') } } })).toEqual([
      'id: expected integer, got string',
      'next.far.id: expected integer, got 1.00000000000000000001',
    ]);
  });

  it('count the keys that a definition evaluates, and may be true or false', () => {
    const schema = {
      ...link(0),
      properties: { any: { $ref: '#/$defs/yes' }, none: { $ref: '#/$defs/no' } },
      unevaluatedProperties: false,
      $defs: { yes: true, no: false },
    };
    expect(messages(schema, { id: 1, any: 1 })).toEqual([]);
    expect(messages(schema, { id: 1, none: 1, other: 1 })).toEqual(['undeclared key: none', 'undeclared key: other']);
  });
});
