// The generator's form of a schema: a graph of plain objects, with each `ref` replaced by its target, and helpers that
// read from it the allowed types, the keys of an object and the items of a list.

import { memoize } from '../../base/collections.js';
import type { Key } from '../../base/json/path.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { findChildSchemas } from '../lookup.js';
import {
  isAnnotation,
  ONE_SCHEMA,
  SCHEMA_LIST,
  SCHEMA_MAP,
  type Schema,
  type SchemaBundle,
  type SchemaNode,
  type SchemaType,
} from '../schema.js';

/** Each node's linked copy. Bundles with the same definitions share these, and all that is cached about them. */
const copiesByDefinitions = memoize((_: Schema[]) => new WeakMap<SchemaNode, SchemaNode>());

function endlessLoopError({ name }: SchemaBundle): FourcellError {
  const hint = 'A $ref that loops must pass through properties or items.';
  return new FourcellError('invalid-schema', `${name} cannot be run: it refers to itself without end`, hint);
}

/** Throws if a schema applies to a value through itself, as `{ allOf: [{ $ref: '#' }] }` does. */
function throwOnLoops(nodes: Iterable<SchemaNode>, bundle: SchemaBundle): void {
  const finished = new Map<SchemaNode, boolean>();
  const visit = (schema: Schema | undefined): void => {
    if (typeof schema !== 'object' || finished.get(schema)) return;
    if (finished.has(schema)) throw endlessLoopError(bundle);
    finished.set(schema, false);
    [...sameValueSchemas(schema), schema.not].forEach(visit);
    finished.set(schema, true);
  };
  for (const node of nodes) visit(node);
}

/**
 * The bundle's root with no `ref` left. A schema that asserts nothing becomes `true`. Linked schemas from different
 * bundles can be combined, since they no longer depend on a list of definitions.
 */
export function linkSchemas(bundle: SchemaBundle): Schema {
  const earlierCopies = copiesByDefinitions(bundle.defs);
  const copies = new Map<SchemaNode, SchemaNode>();
  const linkSchema = (schema: Schema, hops: number = 0): Schema => {
    if (typeof schema === 'boolean') return schema;
    if (earlierCopies.has(schema)) return earlierCopies.get(schema) as SchemaNode;
    if (hops > bundle.defs.length) throw endlessLoopError(bundle);
    const { ref, ...rest } = schema;
    if (Object.keys(rest).every(isAnnotation)) {
      return ref === undefined ? true : linkSchema(bundle.defs[ref] as Schema, hops + 1);
    }
    if (!copies.has(schema)) copies.set(schema, rest);
    return copies.get(schema) as SchemaNode;
  };
  const root = linkSchema(bundle.root);
  // `copies` grows during this loop, which avoids deep recursion on a long chain of references.
  for (const [original, copy] of copies) {
    for (const keyword of ONE_SCHEMA) if (copy[keyword] !== undefined) copy[keyword] = linkSchema(copy[keyword]);
    for (const keyword of SCHEMA_LIST)
      if (copy[keyword]) copy[keyword] = copy[keyword].map((inner) => linkSchema(inner));
    for (const keyword of SCHEMA_MAP) {
      const entries = copy[keyword] && Object.entries(copy[keyword]);
      if (entries) copy[keyword] = Object.fromEntries(entries.map(([key, inner]) => [key, linkSchema(inner)]));
    }
    if (original.ref !== undefined) copy.allOf = [linkSchema({ ref: original.ref }), ...(copy.allOf ?? [])];
  }
  throwOnLoops(copies.values(), bundle);
  for (const [original, copy] of copies) earlierCopies.set(original, copy);
  return root;
}

/** Schemas that one value must satisfy together. They are linked: none has a `ref`. */
export type Goal = readonly Schema[];
/** A goal as a flat list of schema objects, with the members of each `allOf` added to it. */
export type Nodes = readonly SchemaNode[];

/** The schema `false`, as a node. */
const NOTHING: SchemaNode = { enum: [] };

export const TYPES: readonly SchemaType[] = ['string', 'number', 'boolean', 'object', 'array', 'null'];

const KEYWORDS_BY_TYPE: Readonly<Partial<Record<SchemaType, RegExp>>> = {
  string: /^(pattern|format|m..Length)$/,
  number: /imum$|^multipleOf$/,
  object: /propert|required|^dependent/i,
  array: /items|contains/i,
};

/** The subschemas that apply to the same value as `node`, and not to its children. `not` is left out. */
function sameValueSchemas(node: SchemaNode): (Schema | undefined)[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  return [...allOf, ...anyOf, ...oneOf, node.if, node.then, node.else, ...Object.values(dependentSchemas)];
}

/** The goal's nodes, and all that can be reached from them through `next`, each once. */
export function collectNodes(goal: Goal, next: (node: SchemaNode) => (Schema | undefined)[] | undefined): SchemaNode[] {
  const nodes = new Set<SchemaNode>();
  const visit = (schema: Schema | undefined): void => {
    if (schema === false) nodes.add(NOTHING);
    if (typeof schema !== 'object' || nodes.has(schema)) return;
    nodes.add(schema);
    next(schema)?.forEach(visit);
  };
  goal.forEach(visit);
  return [...nodes];
}

/** The nodes that apply to every value of a goal. */
export const flattenAllOf = (goal: Goal): SchemaNode[] => collectNodes(goal, (node) => node.allOf);

/** The nodes that may apply to a value of a goal, under any branch or condition. */
export const possibleNodes = (goal: Goal): SchemaNode[] => collectNodes(goal, sameValueSchemas);

let lastId = 0;
const getNodeId = memoize((_: SchemaNode) => ++lastId);

/** A cache key, which is equal for goals that are made of the same schema objects. */
export function goalKey(goal: Goal): string {
  return goal.map((schema) => (typeof schema === 'boolean' ? schema : getNodeId(schema))).join();
}

const negateNode = memoize((node: SchemaNode): SchemaNode => ({ not: node }));

/** Negates a schema. One schema always gives the same object, so that a search can detect a cycle. */
export function negate(schema: Schema): Schema {
  return typeof schema === 'boolean' ? !schema : negateNode(schema);
}

/** The values of the first `enum` among the nodes. Other nodes may still rule some of them out. */
export const findEnum = (nodes: Nodes): Json[] | undefined => nodes.find((node) => node.enum)?.enum;

function allowsType({ type }: SchemaNode, wanted: SchemaType): boolean {
  return !type || type.includes(wanted) || (wanted === 'number' && type.includes('integer'));
}

export function allowedTypes(nodes: Nodes): SchemaType[] {
  return TYPES.filter((type) => nodes.every((node) => allowsType(node, type)));
}

/** The types that the author meant. Without `type`, other keywords imply them: `minLength` implies a string. */
export function intendedTypes(nodes: Nodes): SchemaType[] {
  const allowed = allowedTypes(nodes);
  if (nodes.some((node) => node.type)) return allowed;
  const keywords = nodes.flatMap((node) => Object.keys(node));
  const implied = allowed.filter((type) => keywords.some((keyword) => KEYWORDS_BY_TYPE[type]?.test(keyword)));
  return implied.length > 0 ? implied : allowed;
}

/** Whether a value of the goal may be an object or a list whose children have to be generated. */
export function mayNest(goal: Goal): boolean {
  return flattenAllOf(goal).every((node) => !node.enum && (allowsType(node, 'object') || allowsType(node, 'array')));
}

/** The tightest limits on a size: for `Items`, the greatest `minItems` and the least `maxItems`. */
export function sizeLimits(nodes: Nodes, what: 'Length' | 'Items' | 'Properties'): [min: number, max: number] {
  let min = 0;
  let max = Infinity;
  for (const node of nodes) {
    min = Math.max(min, node[`min${what}`] ?? 0);
    max = Math.min(max, node[`max${what}`] ?? Infinity);
    if (what === 'Items' && node.items === false) max = Math.min(max, node.prefixItems?.length ?? 0);
  }
  return [min, max];
}

export function unevaluatedSchema(node: SchemaNode, key: Key): Schema | undefined {
  return typeof key === 'number' ? node.unevaluatedItems : node.unevaluatedProperties;
}

/** Whether `inner`, a part of `outer` such as a branch, describes a key, so that `outer`'s `unevaluated*` skips it. */
function evaluatesKey(inner: SchemaNode, outer: SchemaNode, key: Key): boolean {
  if (findChildSchemas(inner, key).length > 0 || (typeof key === 'number' && inner.contains !== undefined)) return true;
  return inner !== outer && unevaluatedSchema(inner, key) !== undefined;
}

/** The schemas that the value at a key or an index must satisfy, whichever branch its parent takes. */
export function childGoal(nodes: Nodes, key: Key): Schema[] {
  const goal: Schema[] = [];
  for (const node of nodes) {
    goal.push(...findChildSchemas(node, key));
    const unevaluated = unevaluatedSchema(node, key);
    if (unevaluated !== undefined && !possibleNodes([node]).some((inner) => evaluatesKey(inner, node, key)))
      goal.push(unevaluated);
  }
  return goal.filter((schema) => schema !== true);
}

/** The keys that the nodes mention by name. */
export function namedKeys(nodes: Nodes): string[] {
  const keys = new Set<string>();
  for (const { properties, required = [], dependentRequired, dependentSchemas } of nodes) {
    for (const key in properties) keys.add(key);
    for (const key of required) keys.add(key);
    if (dependentRequired) for (const key of Object.entries(dependentRequired).flat(2)) keys.add(key);
    for (const key in dependentSchemas) keys.add(key);
  }
  return [...keys];
}

/** The required keys, plus `keys`, plus all that these need through `dependentRequired`. */
export function requiredKeys(nodes: Nodes, keys: Iterable<string> = []): Set<string> {
  const all = new Set([...nodes.flatMap((node) => node.required ?? []), ...keys]);
  const dependencies = nodes.map((node) => node.dependentRequired).filter((map) => map !== undefined);
  for (const key of all) for (const map of dependencies) for (const needed of getOwn(map, key) ?? []) all.add(needed);
  return all;
}

export function tupleLength(nodes: Nodes): number {
  return nodes.reduce((max, node) => Math.max(max, node.prefixItems?.length ?? 0), 0);
}

export const keyPatterns = (nodes: Nodes): string[] => [
  ...new Set(nodes.flatMap((node) => Object.keys(node.patternProperties ?? {}))),
];

/** The schemas for the values of keys that are neither named nor matched by a pattern. */
export function additionalValueSchemas(nodes: Nodes): SchemaNode[] {
  const schemas = nodes.flatMap((node) => [node.additionalProperties, node.unevaluatedProperties]);
  return schemas.filter((schema) => typeof schema === 'object');
}

/** A schema for an object or list that has a child at `key` that satisfies `child`. */
export function schemaWithChild(key: Key, child: Schema): SchemaNode {
  return typeof key === 'string'
    ? { type: ['object'], required: [key], properties: { [key]: child } }
    : { type: ['array'], minItems: key + 1, prefixItems: [...Array<Schema>(key).fill(true), child] };
}

/** The `contains` keywords of the nodes, each with how many items must and may match it. */
export function containsRules(nodes: Nodes): { schema: Schema; min: number; max: number }[] {
  return nodes.flatMap(({ contains, minContains = 1, maxContains = Infinity }) =>
    contains === undefined ? [] : [{ schema: contains, min: minContains, max: maxContains }],
  );
}
