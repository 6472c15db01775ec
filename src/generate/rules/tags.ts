// Tells a union's branches apart quickly by their tags. A tag is a key with one allowed value, as in `type: "card"`.

import { memoize } from '../../json/memoize.js';
import { isObject, type Json, own } from '../../json/value.js';
import type { Schema, SchemaType } from '../../schema/schema.js';
import { childGoal, namedKeys, requiredKeys } from './children.js';
import { fingerprint } from './fingerprint.js';
import { allowedTypes, type Goal, sureNodes } from './nodes.js';

interface Tags {
  /** The fingerprint of each tag's value, by key. */
  values: Map<string, string>;
  required: Set<string>;
  types: SchemaType[];
}

function computeTags(schema: Schema | Goal): Tags {
  const nodes = sureNodes([schema].flat());
  const values = new Map<string, string>();
  for (const key of namedKeys(nodes)) {
    const [onlyValue] = sureNodes(childGoal(nodes, key)).find((node) => node.enum?.length === 1)?.enum ?? [];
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

/**
 * A tag that every branch of a union has, and a way to find the branches by its value. Null if there is no such tag.
 */
const indexUnion = memoize((union: Schema[]) => {
  const tags = union.map((branch) => getTags(branch).values);
  const key = [...(tags[0]?.keys() ?? [])].find((candidate) => tags.every((values) => values.has(candidate)));
  if (key === undefined) return null;
  const findBranches = (tag: string): Schema[] => union.filter((_, i) => tags[i]?.get(key) === fingerprint(tag));
  return { key, findBranches: memoize(findBranches, new Map()) };
});

/** The branches of a union that a value's tag does not rule out. This saves testing every branch of a wide union. */
export function candidateBranches(value: Json, union: Schema[]): Schema[] {
  if (!isObject(value)) return union;
  const index = indexUnion(union);
  const tag = index && own(value, index.key);
  return index && typeof tag === 'string' ? index.findBranches(tag) : union;
}

/**
 * False if types or tags prove that no value satisfies both. This saves a search for each pair of a union's branches.
 */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const ours = getTags(a);
  const theirs = getTags(b);
  const commonTypes = ours.types.filter((type) => theirs.types.includes(type));
  if (commonTypes.join() !== 'object') return commonTypes.length > 0;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}
