import { childGoal, namedKeys, otherValues, ownChildren, tupleLength } from '../generate/rules/children.js';
import { fits } from '../generate/rules/fits.js';
import { type Goal, keyOf, type Nodes, possibleNodes } from '../generate/rules/nodes.js';
import { nameGoal } from '../generate/solve/keys.js';
import { isObject, type Json } from '../json/value.js';
import { patternOf } from '../schema/pattern.js';
import type { Schema, SchemaNode } from '../schema/schema.js';

/** The keys that the nodes spell out, in any keyword. */
function spelledKeys(nodes: Nodes): string[] {
  const names = possibleNodes(nameGoal(nodes)).flatMap((node) => node.enum ?? []);
  return [...new Set([...namedKeys(nodes), ...names.filter((name) => typeof name === 'string')])];
}

/** An enum's objects name their keys as well as `properties` would. */
function spelledOut(value: Json): SchemaNode {
  if (Array.isArray(value)) return { prefixItems: value.map(spelledOut) };
  const entries = isObject(value) ? Object.entries(value) : [];
  return { properties: Object.fromEntries(entries.map(([key, child]) => [key, spelledOut(child)])) };
}

/**
 * A schema for the payloads that hold no key, at any depth, that `root` does not name. Each level is worked out when
 * it is first read, since a recursive schema has no last level. `known` holds the levels so far, of any root.
 */
export function declaredOnly(root: Schema, known: Map<string, SchemaNode>): Schema {
  const lazily = (target: object, key: string | number, goal: Goal): void => {
    let schema: Schema | undefined;
    Object.defineProperty(target, key, { enumerable: true, get: () => (schema ??= closed(goal)) });
  };
  const closed = (goal: Goal): SchemaNode => {
    const found = known.get(keyOf(goal));
    if (found) return found;
    const described = possibleNodes(goal);
    const listed = described.flatMap((node) => node.enum ?? []).filter((v) => isObject(v) || Array.isArray(v));
    const nodes = [...described, ...listed.map(spelledOut)];
    const node = { properties: {}, patternProperties: {}, additionalProperties: false, prefixItems: [] };
    known.set(keyOf(goal), node);

    const [keys, others] = [spelledKeys(nodes), otherValues(nodes)];
    const patterns = nodes.flatMap((n) => Object.entries(n.patternProperties ?? {})).filter(([, s]) => isObject(s));
    const matched = keys.filter((key) => patterns.some(([source]) => patternOf(source).test(key)));
    // A key may fall under several patterns and a name at once, so all of them share one idea of what is named.
    const mapped = [...patterns.map(([, s]) => s), ...others, ...matched.flatMap((key) => childGoal(nodes, key))];
    for (const key of keys) lazily(node.properties, key, matched.includes(key) ? mapped : childGoal(nodes, key));
    for (const source of new Set(patterns.map(([source]) => source))) lazily(node.patternProperties, source, mapped);
    if (others.length > 0) lazily(node, 'additionalProperties', mapped);
    const [tuple, anyItem] = [
      tupleLength(nodes),
      nodes.flatMap((n) => [n.contains ?? [], n.unevaluatedItems ?? []].flat()),
    ];
    for (let index = 0; index < tuple; index++)
      lazily(node.prefixItems, index, [...childGoal(nodes, index), ...anyItem]);
    lazily(node, 'items', [...childGoal(nodes, tuple), ...anyItem]);
    return node;
  };
  return closed([root]);
}

/** The value without the keys that a schema from `declaredOnly` refuses. */
export function withoutUndeclared(value: Json, declared: Schema): Json {
  if (typeof declared === 'boolean' || fits(value, declared)) return value;
  const below = (key: string | number): Schema => ownChildren(declared, key)[0] ?? true;
  if (Array.isArray(value)) return value.map((item, index) => withoutUndeclared(item, below(index)));
  const kept = Object.entries(value ?? {}).filter(([key]) => below(key) !== false);
  return Object.fromEntries(kept.map(([key, child]) => [key, withoutUndeclared(child, below(key))]));
}
