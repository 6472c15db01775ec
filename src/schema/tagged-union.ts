import { childOf } from '../json/access.js';
import type { Json } from '../json/value.js';
import { schemasAt } from './lookup.js';
import type { Schema } from './schema.js';

/** Ajv tries every alternative, and gathers their errors in quadratic time. Up to this many, that costs little. */
const MOST_TRIED = 16;

/** The alternatives of a union that a value's tag does not rule out. */
export type Shortlist = (value: Json) => Schema[];

/** Undefined unless the union is wide, and each of its alternatives limits one same key to some values. */
export function shortlistOf(union: Schema[], defs: Schema[]): Shortlist | undefined {
  if (union.length <= MOST_TRIED) return undefined;
  const bundles = union.map((root) => ({ name: '', root, defs }));
  const named = bundles.slice(0, 1).flatMap((first) => schemasAt(first, [], 'sure'));
  for (const key of named.flatMap(({ properties = {} }) => Object.keys(properties))) {
    const byTag = new Map<Json | undefined, Schema[]>();
    const isTag = bundles.every((bundle) => {
      const tags = schemasAt(bundle, [key], 'sure').find((node) => node.enum)?.enum;
      for (const tag of new Set(tags)) byTag.set(tag, [...(byTag.get(tag) ?? []), bundle.root]);
      return tags !== undefined;
    });
    if (!isTag || byTag.size <= MOST_TRIED) continue;
    return (value) => {
      const tag = childOf(value, key);
      return typeof tag === 'string' ? (byTag.get(tag) ?? []) : union;
    };
  }
  return undefined;
}
