import type { Schema } from '../../schema/schema.js';
import { childGoal, namedKeys, withRequired } from './children.js';
import { fingerprint } from './fingerprint.js';
import { type Goal, sureNodes } from './nodes.js';

/** The keys with a fixed value, by which most unions of objects tell their alternatives apart. */
interface Tags {
  values: Map<string, string>;
  required: Set<string>;
  objectsOnly: boolean;
}

const known = new WeakMap<object, Tags>();

function tagsOf(schema: Schema | Goal): Tags {
  const found = typeof schema === 'object' && known.get(schema);
  if (found) return found;
  const nodes = sureNodes([schema].flat());
  const values = new Map<string, string>();
  for (const key of namedKeys(nodes)) {
    const [fixed] = sureNodes(childGoal(nodes, key)).find((node) => node.enum?.length === 1)?.enum ?? [];
    if (fixed !== undefined) values.set(key, fingerprint(fixed));
  }
  const objectsOnly = nodes.some((node) => node.type?.join() === 'object');
  const tags = { values, required: withRequired(nodes), objectsOnly };
  if (typeof schema === 'object') known.set(schema, tags);
  return tags;
}

/** The keys that the two fix at different values. */
export function clashingTags(a: Schema | Goal, b: Schema): string[] {
  const theirs = tagsOf(b).values;
  return [...tagsOf(a).values].filter(([key, value]) => (theirs.get(key) ?? value) !== value).map(([key]) => key);
}

/** False if their tags show that no value satisfies both. That spares a union a search for each pair in it. */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const [ours, theirs] = [tagsOf(a), tagsOf(b)];
  if (!ours.objectsOnly && !theirs.objectsOnly) return true;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}
