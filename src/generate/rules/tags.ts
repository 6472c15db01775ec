import { isObject, type Json, own } from '../../json/value.js';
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

/** Indexes of unions: the key that tells the alternatives apart, and those that each of its values may belong to. */
const indexes = new WeakMap<Schema[], { key: string; byTag: Map<string, Schema[]> } | undefined>();

/** The alternatives of a union that a value's tag does not rule out. That spares a wide union a test of each. */
export function alternativesFor(value: Json, union: Schema[]): Schema[] {
  if (!isObject(value)) return union;
  if (!indexes.has(union)) {
    const tags = union.map((branch) => tagsOf(branch).values);
    const key = [...(tags[0]?.keys() ?? [])].find((candidate) => tags.every((values) => values.has(candidate)));
    indexes.set(union, key === undefined ? undefined : { key, byTag: new Map() });
  }
  const index = indexes.get(union);
  const tag = index && own(value, index.key);
  if (!index || typeof tag !== 'string') return union;
  const found =
    index.byTag.get(tag) ?? union.filter((branch) => tagsOf(branch).values.get(index.key) === fingerprint(tag));
  index.byTag.set(tag, found);
  return found;
}

/** False if types or tags show that no value satisfies both. That spares a union a search for each pair in it. */
export function mayOverlap(a: Schema | Goal, b: Schema): boolean {
  const [ours, theirs] = [tagsOf(a), tagsOf(b)];
  const types = ours.types.filter((type) => theirs.types.includes(type));
  if (types.join() !== 'object') return types.length > 0;
  return !clashingTags(a, b).some((key) => ours.required.has(key) || theirs.required.has(key));
}
