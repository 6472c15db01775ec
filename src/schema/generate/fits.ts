// A small JSON Schema validator for the generator's own use. A search makes up thousands of schemas and uses each once,
// so compiling them with Ajv would be far slower. Ajv still confirms every final result.

import { memoize } from '../../base/collections.js';
import { equal, fingerprint } from '../../base/json/compare.js';
import { createDivisibilityTest, decimal, isWhole } from '../../base/json/decimal.js';
import type { Key } from '../../base/json/path.js';
import {
  copyAsDoubles,
  isNumeric,
  isObject,
  type Json,
  type JsonObject,
  jsonType,
  type Numeric,
} from '../../base/json/value.js';
import { findPossibleBranches, findUnevaluatedKeys } from '../branches.js';
import { hasFormat } from '../formats.js';
import { findChildSchemas } from '../lookup.js';
import { compilePattern } from '../pattern.js';
import type { Schema, SchemaNode, SchemaType } from '../schema.js';
import {
  allowedTypes,
  childGoal,
  collectNodes,
  flattenAllOf,
  type Goal,
  namedKeys,
  requiredKeys,
  unevaluatedSchema,
} from './nodes.js';

/** One of the ways in which validators compare numbers. An example is only convincing if all of them agree on it. */
interface Arithmetic {
  compare(a: Numeric, b: Numeric): number;
  equal(a: Json, b: Json): boolean;
  isWhole(value: Numeric): boolean;
  isMultiple(value: Numeric, step: Numeric): boolean;
}

const createMultipleTest = memoize(createDivisibilityTest, new Map());

/** Fourcell's own: exact decimals. */
const EXACT_ARITHMETIC: Arithmetic = {
  compare: (a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : decimal(a).cmp(decimal(b))),
  equal,
  isWhole,
  isMultiple: (value, step) => createMultipleTest(step)(value),
};

function createDoubleArithmetic(isWholeQuotient: (quotient: number) => boolean): Arithmetic {
  return {
    compare: (a, b) => Number(a) - Number(b),
    equal: (a, b) => equal(copyAsDoubles(a), copyAsDoubles(b)),
    isWhole: (value) => Number.isInteger(Number(value)),
    isMultiple: (value, step) => isWholeQuotient(Number(value) / Number(step)),
  };
}

/** Ajv with its default options. */
export const DOUBLE_ARITHMETIC: Arithmetic = createDoubleArithmetic(
  (quotient) => Number.isInteger(quotient) && Math.abs(quotient) < 1e21,
);

/** Ajv with `multipleOfPrecision: 8`, a common setting for prices. */
export const ROUNDED_DOUBLE_ARITHMETIC: Arithmetic = createDoubleArithmetic((q) => Math.abs(Math.round(q) - q) <= 1e-8);

/** Tags tell a union's branches apart quickly. A tag is a key with one allowed value, as in `type: "card"`. */
interface Tags {
  /** The fingerprint of each tag's value, by key. */
  values: Map<string, string>;
  required: Set<string>;
  types: SchemaType[];
}

function computeTags(schema: Schema | Goal): Tags {
  const nodes = flattenAllOf([schema].flat());
  const values = new Map<string, string>();
  for (const key of namedKeys(nodes)) {
    const [onlyValue] = flattenAllOf(childGoal(nodes, key)).find((node) => node.enum?.length === 1)?.enum ?? [];
    if (onlyValue !== undefined) values.set(key, fingerprint(onlyValue));
  }
  return { values, required: requiredKeys(nodes), types: allowedTypes(nodes) };
}

const cachedTags = memoize(computeTags);
const getTags = (schema: Schema | Goal): Tags =>
  typeof schema === 'object' ? cachedTags(schema) : computeTags(schema);

/** The keys that are tags of both schemas, with different values. */
export function clashingTags(a: Schema | Goal, b: Schema): string[] {
  const theirs = getTags(b).values;
  return [...getTags(a).values]
    .filter(([key, value]) => theirs.has(key) && theirs.get(key) !== value)
    .map(([key]) => key);
}

/** False if types or tags prove that no value fits both. That saves a search for each two branches of a union. */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const ours = getTags(a);
  const theirs = getTags(b);
  const commonTypes = ours.types.filter((type) => theirs.types.includes(type));
  if (commonTypes.join() !== 'object') return commonTypes.length > 0;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}

const isWithin = (size: number, min: number = 0, max: number = Infinity): boolean => size >= min && size <= max;

function numberFits(value: Numeric, node: SchemaNode, math: Arithmetic): boolean {
  return (
    (node.minimum === undefined || math.compare(value, node.minimum) >= 0) &&
    (node.maximum === undefined || math.compare(value, node.maximum) <= 0) &&
    (node.exclusiveMinimum === undefined || math.compare(value, node.exclusiveMinimum) > 0) &&
    (node.exclusiveMaximum === undefined || math.compare(value, node.exclusiveMaximum) < 0) &&
    (node.multipleOf === undefined || math.isMultiple(value, node.multipleOf))
  );
}

function textFits(text: string, { minLength, maxLength, pattern }: SchemaNode): boolean {
  const length = /[\ud800-\udbff]/.test(text) ? [...text].length : text.length;
  return isWithin(length, minLength, maxLength) && (pattern === undefined || compilePattern(pattern).test(text));
}

const resultsBySchema = memoize((_: SchemaNode) => new WeakMap<object, boolean>());

/** `fits`, cached for containers. Values are built from the inside out, so each level would recheck all inner ones. */
function fitsCached(value: Json, schema: Schema, math: Arithmetic): boolean {
  if (typeof schema === 'boolean' || typeof value !== 'object' || !value || math !== EXACT_ARITHMETIC)
    return fits(value, schema, math);
  const results = resultsBySchema(schema);
  if (!results.has(value)) results.set(value, fits(value, schema));
  return results.get(value) as boolean;
}

function childFits(child: Json, key: Key, parent: Json, node: SchemaNode, math: Arithmetic): boolean {
  const unevaluated = unevaluatedSchema(node, key);
  if (!findChildSchemas(node, key).every((schema) => fitsCached(child, schema, math))) return false;
  if (unevaluated === undefined || fits(child, unevaluated, math)) return true;
  const accepts = (schema: Schema, value: Json): boolean => fitsCached(value, schema, math);
  return !findUnevaluatedKeys(node, parent as JsonObject | Json[], [], accepts).includes(key);
}

function listFits(items: Json[], node: SchemaNode, math: Arithmetic): boolean {
  const { contains, minContains = 1, maxContains } = node;
  return (
    isWithin(items.length, node.minItems, node.maxItems) &&
    items.every((item, i) => childFits(item, i, items, node, math)) &&
    (!node.uniqueItems || new Set(items.map(fingerprint)).size === items.length) &&
    (contains === undefined || isWithin(items.filter((i) => fits(i, contains, math)).length, minContains, maxContains))
  );
}

function objectFits(object: JsonObject, node: SchemaNode, math: Arithmetic): boolean {
  const keys = Object.keys(object);
  const has = (key: string): boolean => Object.hasOwn(object, key);
  return (
    isWithin(keys.length, node.minProperties, node.maxProperties) &&
    (node.required?.every(has) ?? true) &&
    Object.entries(node.dependentRequired ?? {}).every(([key, needed]) => !has(key) || needed.every(has)) &&
    keys.every(
      (key) => fits(key, node.propertyNames ?? true) && childFits(object[key] as Json, key, object, node, math),
    )
  );
}

/** Whether a value satisfies a node, ignoring the keywords that combine schemas, such as `anyOf` and `if`. */
export function fitsOwnKeywords(value: Json, node: SchemaNode, math: Arithmetic = EXACT_ARITHMETIC): boolean {
  if (node.type && !node.type.includes(jsonType(value))) {
    if (!isNumeric(value) || !node.type.includes('integer') || !math.isWhole(value)) return false;
  }
  const isListed = (values: Json[]): boolean =>
    typeof value === 'string' ? values.includes(value) : values.some((allowed) => math.equal(allowed, value));
  if ((node.enum && !isListed(node.enum)) || (node.format !== undefined && !hasFormat(value, node.format)))
    return false;
  if (typeof value === 'string') return textFits(value, node);
  if (isNumeric(value)) return numberFits(value, node, math);
  if (Array.isArray(value)) return listFits(value, node, math);
  return !isObject(value) || objectFits(value, node, math);
}

function activeDependentSchemas(value: Json, { dependentSchemas }: SchemaNode): Schema[] {
  if (!dependentSchemas || !isObject(value)) return [];
  return Object.entries(dependentSchemas).flatMap(([key, schema]) => (Object.hasOwn(value, key) ? [schema] : []));
}

/** Whether a value satisfies a schema, which must have no `ref` left in it. */
export function fits(value: Json, schema: Schema, math: Arithmetic = EXACT_ARITHMETIC): boolean {
  if (typeof schema === 'boolean') return schema;
  const satisfies = (inner: Schema): boolean => fits(value, inner, math);
  return (
    fitsOwnKeywords(value, schema, math) &&
    (schema.allOf?.every(satisfies) ?? true) &&
    (!schema.anyOf || findPossibleBranches(value, schema.anyOf).some(satisfies)) &&
    (!schema.oneOf || findPossibleBranches(value, schema.oneOf).filter(satisfies).length === 1) &&
    (schema.not === undefined || !satisfies(schema.not)) &&
    (schema.if === undefined || satisfies((satisfies(schema.if) ? schema.then : schema.else) ?? true)) &&
    activeDependentSchemas(value, schema).every(satisfies)
  );
}

export function fitsAll(value: Json, goal: Goal, math: Arithmetic = EXACT_ARITHMETIC): boolean {
  return goal.every((schema) => fits(value, schema, math));
}

/** The nodes that apply to this value: the goal's own, and those of the branches and conditions that it meets. */
export function applicableNodes(value: Json, goal: Goal): SchemaNode[] {
  return collectNodes(goal, (node) => {
    const branches = [node.anyOf, node.oneOf]
      .flatMap((union) => (union ? findPossibleBranches(value, union) : []))
      .filter((branch) => fits(value, branch));
    const isMet = node.if !== undefined && fits(value, node.if);
    const outcome = node.if === undefined ? undefined : isMet ? node.then : node.else;
    return [...(node.allOf ?? []), ...branches, outcome, ...activeDependentSchemas(value, node)];
  });
}
