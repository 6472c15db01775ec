import type { Key } from '../../json/path.js';
import { isNumeric, isObject, type Json, type JsonObject, type Numeric, typeOf } from '../../json/value.js';
import { hasFormat } from '../../schema/formats.js';
import { patternOf } from '../../schema/pattern.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { findPossibleBranches } from '../../schema/tagged-union.js';
import { findUnevaluatedKeys } from '../../schema/unevaluated.js';
import { type Arithmetic, EXACTLY } from './arithmetic.js';
import { ownChildren, unevaluatedOf } from './children.js';
import { fingerprint } from './fingerprint.js';
import { type Goal, reach } from './nodes.js';

const within = (size: number, least: number = 0, most: number = Infinity): boolean => size >= least && size <= most;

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
  return within(length, minLength, maxLength) && (pattern === undefined || patternOf(pattern).test(text));
}

const verdicts = new WeakMap<SchemaNode, WeakMap<object, boolean>>();

/** A value is built from the inside out, and each level would otherwise check all those within it again. */
function fitsOnce(value: Json, schema: Schema, math: Arithmetic): boolean {
  if (typeof schema === 'boolean' || typeof value !== 'object' || !value || math !== EXACTLY)
    return fits(value, schema, math);
  const known = verdicts.get(schema) ?? new WeakMap<object, boolean>();
  if (!known.has(value)) verdicts.set(schema, known.set(value, fits(value, schema)));
  return known.get(value) as boolean;
}

function childFits(child: Json, key: Key, parent: Json, node: SchemaNode, math: Arithmetic): boolean {
  const rest = unevaluatedOf(node, key);
  if (!ownChildren(node, key).every((schema) => fitsOnce(child, schema, math))) return false;
  if (rest === undefined || fits(child, rest, math)) return true;
  const accepts = (schema: Schema, value: Json): boolean => fitsOnce(value, schema, math);
  return !findUnevaluatedKeys(node, parent as JsonObject | Json[], [], accepts).includes(key);
}

function listFits(items: Json[], node: SchemaNode, math: Arithmetic): boolean {
  const { contains, minContains = 1, maxContains } = node;
  return (
    within(items.length, node.minItems, node.maxItems) &&
    items.every((item, i) => childFits(item, i, items, node, math)) &&
    (!node.uniqueItems || new Set(items.map(fingerprint)).size === items.length) &&
    (contains === undefined || within(items.filter((i) => fits(i, contains, math)).length, minContains, maxContains))
  );
}

function objectFits(object: JsonObject, node: SchemaNode, math: Arithmetic): boolean {
  const keys = Object.keys(object);
  const has = (key: string): boolean => Object.hasOwn(object, key);
  return (
    within(keys.length, node.minProperties, node.maxProperties) &&
    (node.required?.every(has) ?? true) &&
    Object.entries(node.dependentRequired ?? {}).every(([key, needed]) => !has(key) || needed.every(has)) &&
    keys.every(
      (key) => fits(key, node.propertyNames ?? true) && childFits(object[key] as Json, key, object, node, math),
    )
  );
}

/** Whether a value satisfies a node's keywords other than those that combine schemas. */
export function fitsOwn(value: Json, node: SchemaNode, math: Arithmetic = EXACTLY): boolean {
  if (node.type && !node.type.includes(typeOf(value))) {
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

function dependents(value: Json, { dependentSchemas }: SchemaNode): Schema[] {
  if (!dependentSchemas || !isObject(value)) return [];
  return Object.entries(dependentSchemas).flatMap(([key, schema]) => (Object.hasOwn(value, key) ? [schema] : []));
}

/**
 * Whether a value satisfies a linked schema. A search makes up thousands of schemas and asks each once, so compiling
 * them would cost far more than reading them. This only steers the search: Ajv confirms whatever comes of it.
 */
export function fits(value: Json, schema: Schema, math: Arithmetic = EXACTLY): boolean {
  if (typeof schema === 'boolean') return schema;
  const holds = (inner: Schema): boolean => fits(value, inner, math);
  return (
    fitsOwn(value, schema, math) &&
    (schema.allOf?.every(holds) ?? true) &&
    (!schema.anyOf || findPossibleBranches(value, schema.anyOf).some(holds)) &&
    (!schema.oneOf || findPossibleBranches(value, schema.oneOf).filter(holds).length === 1) &&
    (schema.not === undefined || !holds(schema.not)) &&
    (schema.if === undefined || holds((holds(schema.if) ? schema.then : schema.else) ?? true)) &&
    dependents(value, schema).every(holds)
  );
}

export function fitsAll(value: Json, goal: Goal, math: Arithmetic = EXACTLY): boolean {
  return goal.every((schema) => fits(value, schema, math));
}

/** The nodes that apply to this very value, through the alternatives and conditions that it meets. */
export function appliedNodes(value: Json, goal: Goal): SchemaNode[] {
  return reach(goal, (node) => {
    const branches = [node.anyOf, node.oneOf]
      .flatMap((union) => (union ? findPossibleBranches(value, union) : []))
      .filter((branch) => fits(value, branch));
    const met = node.if !== undefined && fits(value, node.if);
    const conditional = met ? [node.then] : node.if === undefined ? [] : [node.else];
    return [...(node.allOf ?? []), ...branches, ...conditional, ...dependents(value, node)];
  });
}
