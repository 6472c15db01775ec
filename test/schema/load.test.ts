import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/base/json/text.js';
import { loadSchema, loadSchemaFromValue } from '../../src/schema/load.js';
import { getValidator } from '../../src/schema/validator.js';
import { folder } from '../support/folder.js';

const draft = (name) => `http://json-schema.org/draft-${name}/schema#`;
const year = (name) => `https://json-schema.org/draft/${name}/schema`;
const accepted = ({ bundle }, values) => values.filter((value) => getValidator(bundle).accepts(value));
const text = { type: 'string' };

describe('dialects', () => {
  const iglu = 'http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#';
  const node = { $dynamicAnchor: 'node', type: 'array', items: { $dynamicRef: '#node' } };

  it.each([
    ['draft-04 bounds', { $schema: draft('04'), minimum: 1, exclusiveMinimum: true }, [2], [1]],
    ['draft-04 ids', { $schema: draft('04'), definitions: { a: { id: '#a', ...text } }, $ref: '#a' }, ['a'], [1]],
    ['Iglu', { $schema: iglu, self: { name: 'a' }, maximum: 1, exclusiveMaximum: false }, [1], [2]],
    ['draft-06 constants', { $schema: draft('06'), contains: { const: 1 } }, [[2, 1]], [[2]]],
    ['draft-07 tuples', { $schema: draft('07'), items: [text], additionalItems: false }, [['a']], [[1], ['a', 'b']]],
    [
      'draft-07 dependencies',
      { $schema: draft('07'), dependencies: { a: ['b'], c: { required: ['a'] } } },
      [{ a: 1, b: 1 }],
      [{ a: 1 }, { c: 1 }],
    ],
    ['draft-07, without later keywords', { $schema: draft('07'), prefixItems: [text], maxItems: 1 }, [[1]], [[1, 2]]],
    [
      '2019-09 recursion',
      { $schema: year('2019-09'), $recursiveAnchor: true, type: 'array', items: { $recursiveRef: '#' } },
      [[[]]],
      [[[1]]],
    ],
    [
      '2019-09 unevaluated keys',
      { $schema: year('2019-09'), allOf: [{ properties: { a: text } }], unevaluatedProperties: false },
      [{ a: '' }],
      [{ b: '' }],
    ],
    [
      '2020-12 tuples',
      { $schema: year('2020-12'), prefixItems: [text], items: { type: 'null' } },
      [['a', null]],
      [['a', 'b']],
    ],
    ['2020-12 recursion, by default', node, [[[]]], [[1]]],
    [
      'a dynamic anchor of each resource on the way',
      {
        $id: 'https://example.com/root',
        properties: { names: { $ref: 'names' }, counts: { $ref: 'counts' } },
        $defs: {
          list: { $id: 'list', items: { $dynamicRef: '#item' }, $defs: { any: { $dynamicAnchor: 'item' } } },
          names: { $id: 'names', $ref: 'list', $defs: { item: { $dynamicAnchor: 'item', ...text } } },
          counts: { $id: 'counts', $ref: 'list', $defs: { item: { $dynamicAnchor: 'item', type: 'integer' } } },
        },
      },
      [{ names: ['a'], counts: [1] }],
      [{ names: [1] }, { counts: ['a'] }],
    ],
    [
      'a recursive anchor below the root',
      {
        $schema: year('2019-09'),
        $ref: 'https://example.com/short',
        $defs: {
          short: { $id: 'https://example.com/short', $recursiveAnchor: true, $ref: 'tree', maxItems: 1 },
          tree: { $id: 'https://example.com/tree', $recursiveAnchor: true, items: { $recursiveRef: '#' } },
        },
      },
      [[[1]]],
      [[[1, 2]]],
    ],
    [
      'a draft-07 id beside $ref',
      {
        $schema: draft('07'),
        $id: 'https://example.com/a/',
        definitions: { near: { $id: 'it', ...text }, far: { $id: 'https://example.com/b/it', type: 'number' } },
        allOf: [{ $id: 'https://example.com/b/', $ref: 'it' }],
      },
      ['a'],
      [1],
    ],
    ['an empty enum', { enum: [] }, [], [1, null]],
    [
      'a key named __proto__',
      parseJson('{"properties":{"__proto__":{"type":"number"}}}'),
      [{}, parseJson('{"__proto__":1}')],
      [parseJson('{"__proto__":"a"}')],
    ],
    [
      'int64',
      { format: 'int64' },
      parseJson('[1, 9223372036854775807, -9223372036854775808]'),
      parseJson('[1.5, 9223372036854775808, -9223372036854775809, 1e19]'),
    ],
    ['byte', { format: 'byte' }, ['', 'YQ==', 'YWI='], ['YQ', '!!!\n', '!!!\nYQ==', 'Y===']],
    ['OpenAPI null', { ...text, nullable: true }, [null, ''], [1]],
    ['OpenAPI null beside allOf', { allOf: [text], nullable: true }, [null, ''], [1]],
    ['a known format', { format: 'date' }, ['2024-02-29'], ['2023-02-29']],
    ['an escape of the older syntax', { pattern: '^a\\_b$' }, ['a_b'], ['ab']],
  ])('%s', (_, schema, valid, invalid) => {
    expect(accepted(loadSchemaFromValue(schema, 's.json'), [...valid, ...invalid])).toEqual(valid);
  });

  it('takes a root with properties for an object, unless told to be literal', () => {
    const schema = { properties: { a: text } };
    expect(accepted(loadSchemaFromValue(schema, 's.json'), [{}, 1])).toEqual([{}]);
    expect(accepted(loadSchemaFromValue(schema, 's.json', { literal: true }), [{}, 1])).toEqual([{}, 1]);
  });

  it('warns of what it ignores', () => {
    const schema = { $schema: draft('07'), requird: ['a'], minContains: 1, format: 'datetime', 'x-own': 1 };
    expect(loadSchemaFromValue(schema, 's.json').warnings).toEqual([
      's.json: the unknown keyword requird is ignored. Did you mean required?',
      's.json: minContains is ignored, because $schema names a draft that does not have it',
      's.json: the unknown format datetime is ignored. Did you mean date-time?',
    ]);
    expect(loadSchemaFromValue({ format: 'date', formatMinimum: '2020-01-01' }, 's.json').warnings).toEqual([
      "s.json: formatMinimum is ignored, because it is Ajv's own and no draft has it",
    ]);
  });
});

describe('references', () => {
  it('follows them across JSON and YAML files, each in its own dialect', () => {
    const f = folder({
      'api.yaml':
        'openapi: 3.0.3\ncomponents:\n  schemas:\n    Order:\n      properties:\n        total: { $ref: "common/money.json#/definitions/a~1b" }\n',
      'common/money.json': { $schema: draft('04'), definitions: { 'a/b': { $ref: 'positive.json' } } },
      'common/positive.json': { minimum: 0, exclusiveMinimum: true },
    });
    const loaded = loadSchema('api.yaml#/components/schemas/Order', f.dir);
    expect(accepted(loaded, [{ total: 0 }, { total: 1 }])).toEqual([{ total: 1 }]);
    expect(loaded.files).toEqual(['api.yaml', 'common/money.json', 'common/positive.json'].map(f.path));
  });

  it('finds the neighbours of a published schema on disk', () => {
    const f = folder({ 'a.json': { $id: 'https://example.com/s/a.json', $ref: 'b.json' }, 'b.json': text });
    expect(accepted(loadSchema('a.json', f.dir), ['a', 1])).toEqual(['a']);
  });
});

it.each([
  [{ $ref: 'https://example.com/a.json' }, 'invalid-schema', 's.json: cannot follow $ref https://example.com/a.json'],
  [{ $ref: 'absent.json' }, 'not-found', 's.json: $ref names absent.json, which does not exist'],
  [{ $ref: '#/$defs/a' }, 'invalid-schema', 's.json: #/$defs/a refers to nothing in s.json'],
  [{ items: { maxLength: -1 } }, 'invalid-schema', 's.json#/items: maxLength must be a count, not -1'],
  [{ required: true }, 'invalid-schema', 's.json: required must be a list of key names on the object, not true'],
  [{ multipleOf: 0 }, 'invalid-schema', 's.json: multipleOf must be above 0, not 0'],
  [{ openapi: '3.1.0' }, 'invalid-schema', 's.json is a whole OpenAPI document, not a schema'],
])('refuses %j', (schema, code, message) => {
  expect(() => loadSchemaFromValue(schema, 's.json')).toThrow(expect.objectContaining({ code, message }));
});

describe('what is no schema', () => {
  it.each([
    [{ symbol: 'A', price: 1 }],
    [{ count: 3 }],
    [{ id: 7, title: 'A' }],
    [{ items: [{ sku: 'a' }] }],
    [{ $schema: './settings.schema.json', theme: 'dark' }],
    [{ title: text, description: text }],
    [{ name: 'search', inputSchema: text }],
    [{ $defs: { Quote: text } }],
    [{ $ref: '#/$defs/a', $defs: { a: { content: {} } } }],
  ])('refuses %j', (value) => {
    expect(() => loadSchemaFromValue(value, 's.json')).toThrow('is not a schema');
  });

  it.each([
    [{}],
    [true],
    [{ title: 'Anything', description: 'at all', 'x-owner': 'us' }],
    [{ $schema: draft('04'), self: {} }],
    [{ maxLenght: 3 }],
    [{ minimum: 0, unit: 'ms' }],
    [{ $ref: '#/$defs/a', $defs: { a: {} } }],
  ])('opens %j', (value) => {
    expect(accepted(loadSchemaFromValue(value, 's.json'), [1])).toEqual([1]);
  });
});

it.each([
  [{ swagger: '2.0' }, 'x-nullable', [null], 0],
  [{ openapi: '3.0.3' }, 'nullable', [null], 0],
  [{ openapi: '3.1.0' }, 'nullable', [], 1],
])('in %j, reads %s as that version does, in the files that it refers to too', (version, keyword, valid, warned) => {
  const f = folder({
    'api.json': { ...version, definitions: { Note: { $ref: 'note.json' } } },
    'note.json': { ...text, [keyword]: true },
  });
  const loaded = loadSchema('api.json#/definitions/Note', f.dir);
  expect([accepted(loaded, [null, 1]), loaded.warnings.length]).toEqual([valid, warned]);
});
