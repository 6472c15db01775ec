// Works out which keys or items `unevaluatedProperties` and `unevaluatedItems` apply to. Ajv's own record of evaluated
// keys is wrong beside `if` and `contains`, and can throw beside `patternProperties`.
import type { Key } from '../json/path.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { findChildSchemas } from './lookup.js';
import type { Schema, SchemaNode } from './schema.js';
import { findPossibleBranches } from './tagged-union.js';

type Accepts = (schema: Schema, value: Json) => boolean;

/**
 * The subschemas of a node that apply to this value itself. A branch or a condition that it fails evaluates nothing.
 */
function findAppliedSubschemas(node: SchemaNode, value: Json, defs: Schema[], accepts: Accepts): Schema[] {
  const applied = [defs[node.ref ?? -1] ?? true, ...(node.allOf ?? [])];
  for (const union of [node.anyOf, node.oneOf]) {
    if (!union) continue;
    const passed = findPossibleBranches(value, union, defs).filter((branch) => accepts(branch, value));
    // If no branch passes, the value is refused for that. To call all of its keys undeclared too would mislead.
    applied.push(...(passed.length > 0 ? passed : union));
  }
  if (node.if !== undefined) {
    if (accepts(node.if, value)) applied.push(node.if, node.then ?? true);
    else applied.push(node.else ?? true);
  }
  for (const [key, schema] of Object.entries(node.dependentSchemas ?? {})) {
    if (isObject(value) && Object.hasOwn(value, key)) applied.push(schema);
  }
  return applied;
}

/** The keys or indexes of a container that neither `owner` nor any schema that applies with it has evaluated. */
export function findUnevaluatedKeys(
  owner: SchemaNode,
  container: JsonObject | Json[],
  defs: Schema[],
  accepts: Accepts,
): Key[] {
  let keys: Key[] = Array.isArray(container) ? [...container.keys()] : Object.keys(container);
  const nodes = new Set([owner]);
  // The set grows while it is read.
  for (const node of nodes) {
    const rest = Array.isArray(container) ? node.unevaluatedItems : node.unevaluatedProperties;
    if (node !== owner && rest !== undefined) return [];
    keys = keys.filter((key) => findChildSchemas(node, key).length === 0);
    const { contains } = node;
    if (contains !== undefined && Array.isArray(container)) {
      keys = keys.filter((index) => !accepts(contains, container[index as number] as Json));
    }
    if (keys.length === 0) break;
    for (const inner of findAppliedSubschemas(node, container, defs, accepts)) {
      if (typeof inner === 'object') nodes.add(inner);
    }
  }
  return keys;
}
