// Tells a union's branches apart quickly by their tags. A tag is a key with one allowed value, as in `type: "card"`.

import { memoize } from '../../json/memoize.js';
import type { Schema, SchemaType } from '../../schema/schema.js';
import { childGoal, namedKeys, requiredKeys } from './children.js';
import { fingerprint } from './fingerprint.js';
import { allowedTypes, flattenAllOf, type Goal } from './nodes.js';

interface Tags {
  /** The fingerprint of each tag's value, by key. */
  values: Map<string, string>;
  required: Set<string>;
  types: SchemaType[];
}

function computeTags(schema: Schema | Goal): Tags {
  const nodes = flattenAllOf([schema].flat());
  const values = new Map<string, string>();
  for (const key of namedKeys(nodes)) {
    const [onlyValue] = flattenAllOf(childGoal(nodes, key)).find((node) => node.enum?.length === 1)?.enum ?? [];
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
 * False if types or tags prove that no value satisfies both. This saves a search for each pair of a union's branches.
 */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const ours = getTags(a);
  const theirs = getTags(b);
  const commonTypes = ours.types.filter((type) => theirs.types.includes(type));
  if (commonTypes.join() !== 'object') return commonTypes.length > 0;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}
