// Distinguishes the keys that a schema names from those that it only allows. A break that needs a key of the second
// kind is unlikely to happen, so it fails `diff` only with --strict.

import type { Key, Location } from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import { applicableNodes, fits } from '../generate/fits.js';
import { keyNameGoal } from '../generate/keys.js';
import {
  additionalValueSchemas,
  childGoal,
  type Goal,
  goalKey,
  type Nodes,
  namedKeys,
  possibleNodes,
  tupleLength,
} from '../generate/nodes.js';
import { findChildSchemas } from '../lookup.js';
import { compilePattern } from '../pattern.js';
import type { Schema, SchemaNode } from '../schema.js';

/** The keys that the nodes name in any keyword, `propertyNames` included. */
function listDeclaredKeys(nodes: Nodes): string[] {
  const names = possibleNodes(keyNameGoal(nodes)).flatMap((node) => node.enum ?? []);
  return [...new Set([...namedKeys(nodes), ...names.filter((name) => typeof name === 'string')])];
}

/** An object in an `enum` names its keys just as `properties` would. */
function describeKeysOf(value: Json): SchemaNode {
  if (Array.isArray(value)) return { prefixItems: value.map(describeKeysOf) };
  const entries = isObject(value) ? Object.entries(value) : [];
  return { properties: Object.fromEntries(entries.map(([key, child]) => [key, describeKeysOf(child)])) };
}

/**
 * Makes a schema that refuses every key, at any depth, that `root` does not name. Each level is made when it is first
 * read, since a recursive schema has no last level. `cache` holds the levels made so far, and several roots may share
 * it.
 */
export function makeDeclaredSchema(root: Schema, cache: Map<string, SchemaNode> = new Map()): Schema {
  const defineLazily = (target: object, key: Key, goal: Goal): void => {
    let schema: Schema | undefined;
    Object.defineProperty(target, key, { enumerable: true, get: () => (schema ??= makeLevel(goal)) });
  };
  const makeLevel = (goal: Goal): SchemaNode => {
    const cached = cache.get(goalKey(goal));
    if (cached) return cached;
    const described = possibleNodes(goal);
    const listed = described.flatMap((node) => node.enum ?? []).filter((v) => isObject(v) || Array.isArray(v));
    const nodes = [...described, ...listed.map(describeKeysOf)];
    const level = { properties: {}, patternProperties: {}, additionalProperties: false, prefixItems: [] };
    cache.set(goalKey(goal), level);

    const keys = listDeclaredKeys(nodes);
    const others = additionalValueSchemas(nodes);
    const patterns = nodes.flatMap((n) => Object.entries(n.patternProperties ?? {})).filter(([, s]) => isObject(s));
    const matched = keys.filter((key) => patterns.some(([source]) => compilePattern(source).test(key)));
    // A key may fall under several patterns and a name at once, so the values of all such keys get one schema.
    const mapValues = [...patterns.map(([, s]) => s), ...others, ...matched.flatMap((key) => childGoal(nodes, key))];
    for (const key of keys) {
      defineLazily(level.properties, key, matched.includes(key) ? mapValues : childGoal(nodes, key));
    }
    for (const source of new Set(patterns.map(([source]) => source))) {
      defineLazily(level.patternProperties, source, mapValues);
    }
    if (others.length > 0) defineLazily(level, 'additionalProperties', mapValues);

    const length = tupleLength(nodes);
    const anyItem = nodes.flatMap((node) => [node.contains ?? [], node.unevaluatedItems ?? []].flat());
    for (let index = 0; index < length; index++) {
      defineLazily(level.prefixItems, index, [...childGoal(nodes, index), ...anyItem]);
    }
    defineLazily(level, 'items', [...childGoal(nodes, length), ...anyItem]);
    return level;
  };
  return makeLevel([root]);
}

/**
 * Whether each key of a value is named by a branch that the value itself takes. True is certain; after false, ask
 * `makeDeclaredSchema`. That is slower, because it counts every branch: where all definitions refer to each other, each
 * of its deep levels covers the whole document. `goal` is the schemas that the value must satisfy.
 */
export function isDeclaredByOwnBranches(value: Json, goal: Goal): boolean {
  if (!isObject(value) && !Array.isArray(value)) return true;
  const nodes = applicableNodes(value, goal);
  const named = new Set<Key>(namedKeys(nodes));
  const children: [Key, Json][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.every(
    ([key, child]) =>
      (typeof key === 'number' || named.has(key)) && isDeclaredByOwnBranches(child, childGoal(nodes, key)),
  );
}

function stepInto(declared: Schema, key: Key): Schema {
  return typeof declared === 'boolean' ? declared : (findChildSchemas(declared, key)[0] ?? true);
}

/** Whether a schema from `makeDeclaredSchema` allows every key on the way to a location. */
export function isDeclaredLocation(location: Location, declared: Schema): boolean {
  return location.reduce(stepInto, declared) !== false;
}

/** The value without the keys that a schema from `makeDeclaredSchema` refuses. */
export function removeUndeclaredKeys(value: Json, declared: Schema): Json {
  if (typeof declared === 'boolean' || fits(value, declared)) return value;
  if (Array.isArray(value)) return value.map((item, index) => removeUndeclaredKeys(item, stepInto(declared, index)));
  const kept = Object.entries(value ?? {}).filter(([key]) => stepInto(declared, key) !== false);
  return Object.fromEntries(kept.map(([key, child]) => [key, removeUndeclaredKeys(child, stepInto(declared, key))]));
}
