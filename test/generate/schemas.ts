import { object } from './support.js';

const text = { type: 'string' };
const whole = { type: 'integer' };
const FORMATS =
  'date time date-time iso-time iso-date-time duration uri uri-reference uri-template url email hostname ipv4 ipv6 ' +
  'regex uuid json-pointer json-pointer-uri-fragment relative-json-pointer byte';

/** Schemas that each lean on a keyword that is hard to satisfy by chance. All have many valid values. */
export const HARD_SCHEMAS = {
  formats: object(Object.fromEntries(FORMATS.split(' ').map((format) => [format, { ...text, format }]))),
  'a format with a length': { ...text, format: 'email', minLength: 20, maxLength: 24 },
  'a pattern with a length': { ...text, pattern: '^[A-Z]{2}(-\\d+)+$', minLength: 30, maxLength: 32 },
  lookaheads: { ...text, pattern: '^(?=.*[A-Z])(?=.*\\d)(?=.*[!?])(?!.*\\s).{8,}$' },
  'a backreference and a Unicode class': { ...text, pattern: '^(?<q>[\'"])\\p{Script=Greek}+\\k<q>$' },
  'two patterns': { ...text, allOf: [{ pattern: '^id_' }, { pattern: '\\d{3}$' }] },
  'a narrow range': { type: 'number', exclusiveMinimum: 0.0001, exclusiveMaximum: 0.0002 },
  'two steps': { ...whole, allOf: [{ multipleOf: 4 }, { multipleOf: 1.5 }], maximum: -1, minimum: -1e6 },
  tree: object({ id: whole, children: { type: 'array', items: { $ref: '#' } } }),
  'recursion with one way out': { anyOf: [object({ left: { $ref: '#' }, right: { $ref: '#' } }), whole] },
  'overlapping alternatives': { ...whole, oneOf: [{ multipleOf: 2 }, { multipleOf: 3 }] },
  'one key or the other': {
    type: 'object',
    properties: { card: text, iban: text },
    oneOf: [{ required: ['card'] }, { required: ['iban'] }],
  },
  condition: object(
    { country: text, code: text },
    {
      if: { properties: { country: { const: 'US' } } },
      then: { properties: { code: { pattern: '^\\d{5}$' } } },
      else: { properties: { code: { pattern: '^[A-Z]\\d[A-Z]$' } } },
    },
  ),
  negation: { type: 'object', properties: { a: whole, b: whole }, not: { properties: { a: { maximum: 1000 } } } },
  tuple: { type: 'array', prefixItems: [text, whole], items: false, minItems: 2 },
  'unique objects': { type: 'array', items: object({ id: whole }), uniqueItems: true, minItems: 12 },
  contains: { type: 'array', items: whole, contains: { const: 41 }, minContains: 2, maxContains: 3 },
  map: { type: 'object', propertyNames: { pattern: '^[A-Z]{3}$' }, additionalProperties: whole, minProperties: 3 },
  'keys by pattern': { type: 'object', patternProperties: { '^x-': whole }, additionalProperties: false },
  dependencies: {
    type: 'object',
    properties: { a: whole, b: text },
    required: ['a'],
    dependentRequired: { a: ['b'] },
    dependentSchemas: { b: object({ c: { const: 1 } }) },
  },
  unevaluated: { oneOf: [object({ a: whole }), object({ b: text })], unevaluatedProperties: false },
  'an optional part that nothing satisfies': {
    type: 'object',
    properties: { a: whole, never: { ...text, minLength: 2, maxLength: 1 } },
  },
};

export const IMPOSSIBLE_SCHEMAS = {
  false: false,
  'crossed bounds': object({ a: { ...whole, minimum: 2, maximum: 1 } }),
  'endless nesting': object({ inner: { $ref: '#' } }),
  'too few different items': { type: 'array', items: { type: 'boolean' }, uniqueItems: true, minItems: 3 },
  'a pattern that is too long': { ...text, pattern: '^a{5}$', maxLength: 4 },
  'a list of a billion': { type: 'array', minItems: 1e9 },
};
