import type { Schema, SchemaType } from '../../schema/schema.js';
import { childGoal, namedKeys, withRequired } from './children.js';
import { fingerprint } from './fingerprint.js';
import { allowsType, type Goal, sureNodes, TYPES } from './nodes.js';

/** The keys with a fixed value, by which most unions of objects tell their alternatives apart. */
interface Tags {
  values: Map<string, string>;
  required: Set<string>;
  types: SchemaType[];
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
  const types = TYPES.filter((type) => nodes.every((node) => allowsType(node, type)));
  const tags = { values, required: withRequired(nodes), types };
  if (typeof schema === 'object') known.set(schema, tags);
  return tags;
}

/** The keys that the two fix at different values. */
export function clashingTags(a: Schema | Goal, b: Schema): string[] {
  const theirs = tagsOf(b).values;
  return [...tagsOf(a).values].filter(([key, value]) => (theirs.get(key) ?? value) !== value).map(([key]) => key);
}

/** False if types or tags show that no value satisfies both. That spares a union a search for each pair in it. */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const [ours, theirs] = [tagsOf(a), tagsOf(b)];
  const types = ours.types.filter((type) => theirs.types.includes(type));
  if (types.join() !== 'object') return types.length > 0;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}
