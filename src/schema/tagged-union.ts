// Narrows a union to the branches that a value can fit, by its tag: a key such as `kind` that each branch limits to
// a few values. A wide union then needs no test of every branch.
import { getChild } from '../json/access.js';
import { isObject, type Json } from '../json/value.js';
import { findSchemasAt } from './lookup.js';
import type { Schema } from './schema.js';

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
    for (const tag of new Set(tags)) branchesByTag.set(tag, [...(branchesByTag.get(tag) ?? []), root]);
  }
  return branchesByTag;
}

/** The index by the key that has the most different tags. Undefined if no key is a tag in every branch. */
export function indexByTag(union: Schema[], defs: Schema[]): TagIndex | undefined {
  if (indexes.has(union)) return indexes.get(union);
  const firstBranch = findSchemasAt({ name: '', root: union[0] ?? false, defs }, [], 'sure');
  let best: TagIndex | undefined;
  for (const key of firstBranch.flatMap(({ properties = {} }) => Object.keys(properties))) {
    const branchesByTag = groupByTag(union, key, defs);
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
