import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import AjvDraft04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { parseJson } from '../../src/base/json/text.js';
import { loadSchemaFromValue } from '../../src/schema/load.js';

/** A schema, or its JSON text where a number has too many digits for JavaScript. */
export const bundle = (schema) =>
  loadSchemaFromValue(typeof schema === 'string' ? parseJson(schema) : schema, 'schema.json', { literal: true }).bundle;

export const object = (properties, more = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...more,
});

export function take(values, count) {
  const taken = [];
  for (const value of values) if (taken.push(value) >= count) break;
  return taken;
}

/** Ajv as a user would set it up for the schema's dialect, with none of Fourcell in between. */
export function stockValidator(schema) {
  const dialect = schema.$schema ?? '';
  const Class = /-04/.test(dialect) ? AjvDraft04 : /-07/.test(dialect) ? Ajv : /2019/.test(dialect) ? Ajv2019 : Ajv2020;
  const ajv = new Class({ strict: false, logger: false, multipleOfPrecision: 8, meta: false, validateSchema: false });
  // With this on, Ajv throws on some schemas that have no use for it.
  ajv.opts.unevaluated = JSON.stringify(schema).includes('unevaluated');
  return addFormats(ajv).compile(schema);
}

const key = fc.constantFrom('a', 'b', 'c');
const count = fc.nat(3);
const scalar = fc.constantFrom(null, true, false, 0, 1, 2, 3, -1, 0.5, 2.5, 6, '', 'a', 'b', 'ab', 'ba', '1', 'abcd');

/** Values from a world so small that chance often satisfies a random schema. */
export const { smallValue } = fc.letrec((tie) => ({
  smallValue: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('smallValue'), { maxLength: 4 }),
    fc.dictionary(key, tie('smallValue'), { noNullPrototype: true }),
  ),
}));

/** Schemas about that small world, with the keywords mixed at random. */
export const { smallSchema } = fc.letrec((tie) => {
  const inner = tie('smallSchema');
  const several = fc.array(inner, { minLength: 1, maxLength: 3 });
  const type = fc.constantFrom('string', 'number', 'integer', 'boolean', 'null', 'array', 'object');
  const keys = fc.uniqueArray(key, { minLength: 1 });
  const each = (keywords) => Object.entries(keywords).map(([name, value]) => value.map((v) => ({ [name]: v })));
  const plain = each({
    type: fc.oneof(type, fc.uniqueArray(type, { minLength: 2, maxLength: 3 })),
    enum: fc.uniqueArray(smallValue, { minLength: 1, maxLength: 3, selector: (v) => JSON.stringify(v) }),
    ...{ minimum: count, maximum: count, exclusiveMinimum: count, exclusiveMaximum: count },
    ...{ minLength: count, maxLength: count, minItems: count, maxItems: count },
    ...{ minProperties: count, maxProperties: count, required: keys, uniqueItems: fc.constant(true) },
    multipleOf: fc.constantFrom(0.5, 2, 3),
    pattern: fc.constantFrom('^a', 'b$', '^[ab]*$', '\\d'),
    dependentRequired: fc.dictionary(key, keys, { noNullPrototype: true }),
  });
  const map = (names) => fc.dictionary(names, inner, { minKeys: 1, noNullPrototype: true });
  const nested = each({
    ...{ properties: map(key), patternProperties: map(fc.constantFrom('^a', '[bc]')), dependentSchemas: map(key) },
    ...{ additionalProperties: fc.oneof(fc.constant(false), inner), items: inner, prefixItems: several },
    ...{ allOf: several, anyOf: several, oneOf: several, not: inner, propertyNames: inner },
  });
  const conditional = fc.record({ if: inner, then: inner, else: inner }, { noNullPrototype: true });
  const of = (parts) =>
    fc.array(fc.oneof(...parts), { minLength: 1, maxLength: 3 }).map((p) => Object.assign({}, ...p));
  return { smallSchema: fc.oneof({ maxDepth: 2 }, of(plain), of([...plain, ...nested, ...nested, conditional])) };
});
