// Works out which branches of a schema matter for a value: those that its tag allows, the one that it was meant to fit,
// and the keys that none of them evaluates.

import { getOrCreate, sumBy } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import type { Key } from '../base/json/path.js';
import { isObject, type Json, type JsonObject } from '../base/json/value.js';
import { findChildSchemas, findSchemasAt } from './lookup.js';
import type { Schema, SchemaBundle, SchemaNode } from './schema.js';

interface TagIndex {
  key: string;
  branchesByTag: Map<Json, Schema[]>;
}

const indexes = new WeakMap<Schema[], TagIndex | undefined>();

/** Undefined if some branch does not limit the key to a list of values. */
function groupByTag(union: Schema[], key: string, defs: Schema[]): TagIndex['branchesByTag'] | undefined {
  const branchesByTag = new Map<Json, Schema[]>();
  for (const root of union) {
    const tags = findSchemasAt({ name: '', root, defs }, [key], 'sure').find((node) => node.enum)?.enum;
    if (!tags) return undefined;
    for (const tag of new Set(tags)) getOrCreate(branchesByTag, tag, () => []).push(root);
  }
  return branchesByTag;
}

function refusesObjects({ type, enum: values }: SchemaNode): boolean {
  return type?.includes('object') === false || values?.some(isObject) === false;
}

/**
 * Indexes the branches of a union that take objects by their tag: a key such as `kind` that each of them limits to a few
 * values. An object then needs no test of every branch. It takes the key with the most different values, and gives
 * undefined if no key is a tag in each of those branches.
 */
export function indexByTag(union: Schema[], defs: Schema[]): TagIndex | undefined {
  if (indexes.has(union)) return indexes.get(union);
  const listNodes = (root: Schema = false): SchemaNode[] => findSchemasAt({ name: '', root, defs }, [], 'sure');
  const objectBranches = union.filter((branch) => !listNodes(branch).some(refusesObjects));
  let best: TagIndex | undefined;
  for (const key of listNodes(objectBranches[0]).flatMap(({ properties = {} }) => Object.keys(properties))) {
    const branchesByTag = groupByTag(objectBranches, key, defs);
    if (branchesByTag && branchesByTag.size > (best?.branchesByTag.size ?? 0)) best = { key, branchesByTag };
  }
  indexes.set(union, best);
  return best;
}

/** The branches that the value's tag does not rule out. A linked schema needs no `defs`. */
export function findPossibleBranches(value: Json, union: Schema[], defs: Schema[] = []): Schema[] {
  const index = isObject(value) ? indexByTag(union, defs) : undefined;
  const tag = index && getChild(value, index.key);
  return index && typeof tag === 'string' ? (index.branchesByTag.get(tag) ?? []) : union;
}

export interface FailedBranch {
  schema: SchemaBundle;
  /** The keys whose values are not in the branch's `enum` for them. */
  refusedKeys: Key[];
  issueCount: number;
}

/**
 * When a value fails every branch of a union, this guesses which branch it was meant to fit, so that only the
 * complaints of that branch are shown. Prefers the branch whose tag the value has, such as `kind: "card"`, and says so
 * in `isTagged`. Next it prefers the branch that names most of the value's keys, and then the one with the fewest
 * issues.
 */
export function findIntendedBranch(branches: FailedBranch[], value: Json): { index: number; isTagged: boolean } {
  const keys = isObject(value) ? Object.keys(value) : [];
  const refusedByAny = new Set(branches.flatMap(({ refusedKeys }) => refusedKeys));
  const scores = branches.map(({ schema, refusedKeys, issueCount }, index) => {
    const countChoices = (key: Key): number =>
      Math.min(...findSchemasAt(schema, [String(key)], 'sure').map((node) => node.enum?.length ?? Infinity));
    const matchedTags = keys.filter((key) => refusedByAny.has(key) && !refusedKeys.includes(key));
    // The fewer values a key may take, the more a match counts.
    const tagScore = sumBy(matchedTags, (key) => 1 / countChoices(key));
    const wrongTags = refusedKeys.filter((key) => countChoices(key) === 1).length;
    const named = new Set(findSchemasAt(schema, [], 'possible').flatMap((node) => Object.keys(node.properties ?? {})));
    return { index, tagScore, wrongTags, namedKeys: keys.filter((key) => named.has(key)).length, issueCount };
  });
  const [best] = scores.sort(
    (a, b) =>
      b.tagScore - a.tagScore || a.wrongTags - b.wrongTags || b.namedKeys - a.namedKeys || a.issueCount - b.issueCount,
  );
  return { index: best?.index ?? 0, isTagged: Boolean(best?.tagScore) };
}

type Accepts = (schema: Schema, value: Json) => boolean;

/** The subschemas that apply to this value itself. A branch or a condition that it fails evaluates nothing. */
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

/**
 * The keys or indexes of a container that neither `owner` nor any schema that applies with it has evaluated. Ajv's own
 * record of these is wrong beside `if` and `contains`, and can throw beside `patternProperties`.
 */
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
