// Compares two linked schemas keyword by keyword. Schemas may refer to themselves, so a pair counts as equal while it
// is being compared. If it then proves different, every result that relied on it is forgotten.

import { memoize } from '../../base/collections.js';
import { equal, fingerprint } from '../../base/json/compare.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { isAnnotation, ONE_SCHEMA, SCHEMA_MAP, type Schema, type SchemaNode } from '../schema.js';

type Keyword = keyof SchemaNode;

/** `results(a).get(b)` is whether `a` and `b` are equal, if that is known or assumed. */
const results = memoize((_: SchemaNode) => new WeakMap<SchemaNode, boolean>());
/** The pairs that were assumed equal during the current comparison. */
const assumed: [SchemaNode, SchemaNode][] = [];

/** A chain of references could overflow the stack, so pairs below this depth are postponed until it has unwound. */
const MAX_RECURSION = 150;
const postponed: [SchemaNode, SchemaNode][] = [];

let depth = 0;

const fingerprintSet = (values: Json[]): string => [...new Set(values.map(fingerprint))].sort().join();

function sameInAnyOrder(ours: Schema[], theirs: Schema[]): boolean {
  if (ours.length !== theirs.length) return false;
  const unmatched = [...theirs];
  for (const schema of ours) {
    const index = unmatched.findIndex((other) => isSameSchema(schema, other));
    if (index < 0) return false;
    unmatched.splice(index, 1);
  }
  return true;
}

function sameMaps(ours: Record<string, Schema>, theirs: Record<string, Schema>): boolean {
  const keys = Object.keys(ours);
  return (
    keys.length === Object.keys(theirs).length && keys.every((key) => isSameSchema(ours[key], getOwn(theirs, key)))
  );
}

export function isSameKeyword(a: SchemaNode, b: SchemaNode, keyword: Keyword): boolean {
  const ours = a[keyword];
  const theirs = b[keyword];
  if (ours === theirs || isAnnotation(keyword)) return true;
  if (ours === undefined || theirs === undefined) return false;
  if ((ONE_SCHEMA as readonly Keyword[]).includes(keyword)) return isSameSchema(ours as Schema, theirs as Schema);
  if ((SCHEMA_MAP as readonly Keyword[]).includes(keyword)) {
    return sameMaps(ours as Record<string, Schema>, theirs as Record<string, Schema>);
  }
  if (keyword === 'prefixItems') return sameMaps({ ...(ours as object) }, { ...(theirs as object) });
  if (keyword.endsWith('Of') && Array.isArray(ours)) return sameInAnyOrder(ours as Schema[], theirs as Schema[]);
  return Array.isArray(ours)
    ? fingerprintSet(ours as Json[]) === fingerprintSet(theirs as Json[])
    : equal(ours as Json, theirs as Json);
}

/** Compares a pair that is assumed equal. If it is not, the assumptions from `firstAssumption` on are forgotten. */
function verifyPair(a: SchemaNode, b: SchemaNode, firstAssumption: number): boolean {
  let isSame = false;
  depth++;
  try {
    isSame = (Object.keys(a) as Keyword[]).every((keyword) => isSameKeyword(a, b, keyword));
  } finally {
    depth--;
    if (!isSame) for (const [x, y] of assumed.splice(firstAssumption)) results(x).delete(y);
  }
  results(a).set(b, isSame);
  return isSame;
}

const hasAllKeywords = (node: SchemaNode, other: SchemaNode): boolean =>
  Object.keys(other).every((keyword) => isAnnotation(keyword) || keyword in node);

/** Whether two linked schemas make the same assertions, in any order. */
export function isSameSchema(a: Schema | undefined, b: Schema | undefined): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  const known = results(a).get(b);
  if (known !== undefined) return known;
  if (!hasAllKeywords(a, b) || !hasAllKeywords(b, a)) return false;

  results(a).set(b, true);
  assumed.push([a, b]);
  if (depth >= MAX_RECURSION) {
    postponed.push([a, b]);
    return true;
  }
  let isSame = verifyPair(a, b, assumed.length - 1);
  if (depth > 0) return isSame;
  for (const [x, y] of postponed) if (isSame && results(x).get(y)) isSame = verifyPair(x, y, 0);
  assumed.length = 0;
  postponed.length = 0;
  // If a postponed pair differed, that is now recorded, and a second comparison takes it into account.
  return isSame || isSameSchema(a, b);
}
