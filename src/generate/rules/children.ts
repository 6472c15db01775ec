// Answers what a schema says about the keys of an object and the items of a list.

import type { Key } from '../../json/path.js';
import { getOwn } from '../../json/value.js';
import { compilePattern } from '../../schema/pattern.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { type Nodes, possibleNodes } from './nodes.js';

/**
 * The schemas that one node gives to a key or an index. `unevaluatedProperties` and `unevaluatedItems` are left out.
 */
export function ownChildSchemas(node: SchemaNode, key: Key): Schema[] {
  if (typeof key === 'number') {
    const item = node.prefixItems?.[key] ?? node.items;
    return item === undefined ? [] : [item];
  }
  const named = node.properties && getOwn(node.properties, key);
  const found = named === undefined ? [] : [named];
  for (const source in node.patternProperties) {
    if (compilePattern(source).test(key)) found.push(node.patternProperties[source] as Schema);
  }
  return found.length > 0 || node.additionalProperties === undefined ? found : [node.additionalProperties];
}

export function unevaluatedSchema(node: SchemaNode, key: Key): Schema | undefined {
  return typeof key === 'number' ? node.unevaluatedItems : node.unevaluatedProperties;
}

/** Whether `inner`, a part of `outer` such as a branch, describes a key, so that `outer`'s `unevaluated*` skips it. */
function evaluatesKey(inner: SchemaNode, outer: SchemaNode, key: Key): boolean {
  if (ownChildSchemas(inner, key).length > 0 || (typeof key === 'number' && inner.contains !== undefined)) return true;
  return inner !== outer && unevaluatedSchema(inner, key) !== undefined;
}

/** The schemas that the value at a key or an index must satisfy, whichever branch its parent takes. */
export function childGoal(nodes: Nodes, key: Key): Schema[] {
  const goal: Schema[] = [];
  for (const node of nodes) {
    goal.push(...ownChildSchemas(node, key));
    const unevaluated = unevaluatedSchema(node, key);
    if (unevaluated !== undefined && !possibleNodes([node]).some((inner) => evaluatesKey(inner, node, key)))
      goal.push(unevaluated);
  }
  return goal.filter((schema) => schema !== true);
}

/** The keys that the nodes mention by name. */
export function namedKeys(nodes: Nodes): string[] {
  const keys = nodes.flatMap(({ properties = {}, required = [], dependentRequired = {}, dependentSchemas = {} }) => [
    ...Object.keys(properties),
    ...required,
    ...Object.entries(dependentRequired).flat(2),
    ...Object.keys(dependentSchemas),
  ]);
  return [...new Set(keys)];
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
