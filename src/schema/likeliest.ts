// When a value fails every branch of a union, this guesses which branch it was meant to fit, so that only the
// complaints of that branch are shown.
import type { Key } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { findSchemasAt } from './lookup.js';
import type { SchemaBundle } from './schema.js';

export interface FailedBranch {
  schema: SchemaBundle;
  /** The keys whose values are not in the branch's `enum` for them. */
  refusedKeys: Key[];
  issueCount: number;
}

/**
 * Prefers the branch whose tag the value has, such as `kind: "card"`, and says so in `isTagged`. Next it prefers the
 * branch that names most of the value's keys, and then the one with the fewest issues.
 */
export function findIntendedBranch(branches: FailedBranch[], value: Json): { index: number; isTagged: boolean } {
  const keys = isObject(value) ? Object.keys(value) : [];
  const refusedByAny = new Set(branches.flatMap(({ refusedKeys }) => refusedKeys));
  const scores = branches.map(({ schema, refusedKeys, issueCount }, index) => {
    const countChoices = (key: Key): number =>
      Math.min(...findSchemasAt(schema, [String(key)], 'sure').map((node) => node.enum?.length ?? Infinity));
    const matchedTags = keys.filter((key) => refusedByAny.has(key) && !refusedKeys.includes(key));
    // The fewer values a key may take, the more a match counts.
    const tagScore = matchedTags.reduce((sum, key) => sum + 1 / countChoices(key), 0);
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
