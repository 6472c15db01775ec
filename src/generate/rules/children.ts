import type { Key } from '../../json/path.js';
import { own } from '../../json/value.js';
import { patternOf } from '../../schema/pattern.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { type Nodes, possibleNodes } from './nodes.js';

/** What one node says of a key or an index, leaving `unevaluated*` aside. */
export function ownChildren(node: SchemaNode, key: Key): Schema[] {
  if (typeof key === 'number') {
    const item = node.prefixItems?.[key] ?? node.items;
    return item === undefined ? [] : [item];
  }
  const named = node.properties && own(node.properties, key);
  const found = named === undefined ? [] : [named];
  for (const source in node.patternProperties) {
    if (patternOf(source).test(key)) found.push(node.patternProperties[source] as Schema);
  }
  return found.length > 0 || node.additionalProperties === undefined ? found : [node.additionalProperties];
}

export function unevaluatedOf(node: SchemaNode, key: Key): Schema | undefined {
  return typeof key === 'number' ? node.unevaluatedItems : node.unevaluatedProperties;
}

/** Whether `inner`, which applies in place of `outer`, takes a key out of the reach of `outer`'s `unevaluated*`. */
function evaluates(inner: SchemaNode, outer: SchemaNode, key: Key): boolean {
  if (ownChildren(inner, key).length > 0 || (typeof key === 'number' && inner.contains !== undefined)) return true;
  return inner !== outer && unevaluatedOf(inner, key) !== undefined;
}

/** What the value at a key or an index is sure to have to satisfy. */
export function childGoal(nodes: Nodes, key: Key): Schema[] {
  const goal: Schema[] = [];
  for (const node of nodes) {
    goal.push(...ownChildren(node, key));
    const rest = unevaluatedOf(node, key);
    if (rest !== undefined && !possibleNodes([node]).some((inner) => evaluates(inner, node, key))) goal.push(rest);
  }
  return goal.filter((schema) => schema !== true);
}

export function namedKeys(nodes: Nodes): string[] {
  const keys = nodes.flatMap(({ properties = {}, required = [], dependentRequired = {}, dependentSchemas = {} }) => [
    ...Object.keys(properties),
    ...required,
    ...Object.entries(dependentRequired).flat(2),
    ...Object.keys(dependentSchemas),
  ]);
  return [...new Set(keys)];
}

/** `keys` with those that are required, outright or by one of them. */
export function withRequired(nodes: Nodes, keys: Iterable<string> = []): Set<string> {
  const all = new Set([...nodes.flatMap((node) => node.required ?? []), ...keys]);
  const needs = nodes.map((node) => node.dependentRequired).filter((map) => map !== undefined);
  for (const key of all) for (const map of needs) for (const needed of own(map, key) ?? []) all.add(needed);
  return all;
}

export function tupleLength(nodes: Nodes): number {
  return nodes.reduce((most, node) => Math.max(most, node.prefixItems?.length ?? 0), 0);
}

export const keyPatterns = (nodes: Nodes): string[] => [
  ...new Set(nodes.flatMap((node) => Object.keys(node.patternProperties ?? {}))),
];

/** The schemas for the values of keys that are neither named nor matched by a pattern. */
export function otherValues(nodes: Nodes): SchemaNode[] {
  const schemas = nodes.flatMap((node) => [node.additionalProperties, node.unevaluatedProperties]);
  return schemas.filter((schema) => typeof schema === 'object');
}

/** A schema for containers whose child at `key` is there and satisfies `child`. */
export function holding(key: Key, child: Schema): SchemaNode {
  return typeof key === 'string'
    ? { type: ['object'], required: [key], properties: { [key]: child } }
    : { type: ['array'], minItems: key + 1, prefixItems: [...Array<Schema>(key).fill(true), child] };
}
