import { equal } from '../../json/equal.js';
import { type Json, own } from '../../json/value.js';
import { isAnnotation, ONE_SCHEMA, SCHEMA_MAP, type Schema, type SchemaNode } from '../../schema/schema.js';
import { fingerprint } from './fingerprint.js';

type Keyword = keyof SchemaNode;

const verdicts = new WeakMap<SchemaNode, WeakMap<SchemaNode, boolean>>();
/** Pairs taken to be the same while a comparison is under way, since schemas may refer to themselves. */
const assumed: [SchemaNode, SchemaNode][] = [];

/** A chain of references can be longer than the stack is deep, so pairs this far down wait until it has unwound. */
const DEEPEST = 150;
const postponed: [SchemaNode, SchemaNode][] = [];
let depth = 0;

const asSet = (values: Json[]): string => [...new Set(values.map(fingerprint))].sort().join();

function sameInAnyOrder(ours: Schema[], theirs: Schema[]): boolean {
  const left = [...theirs];
  const takes = (schema: Schema): boolean => {
    const at = left.findIndex((other) => same(schema, other));
    return at >= 0 && left.splice(at, 1).length > 0;
  };
  return ours.length === theirs.length && ours.every(takes);
}

function sameMaps(ours: Record<string, Schema>, theirs: Record<string, Schema>): boolean {
  const keys = Object.keys(ours);
  return keys.length === Object.keys(theirs).length && keys.every((key) => same(ours[key], own(theirs, key)));
}

export function sameKeyword(a: SchemaNode, b: SchemaNode, keyword: Keyword): boolean {
  const [ours, theirs] = [a[keyword], b[keyword]];
  if (ours === theirs || isAnnotation(keyword)) return true;
  if (ours === undefined || theirs === undefined) return false;
  if ((ONE_SCHEMA as readonly Keyword[]).includes(keyword)) return same(ours as Schema, theirs as Schema);
  if ((SCHEMA_MAP as readonly Keyword[]).includes(keyword)) {
    return sameMaps(ours as Record<string, Schema>, theirs as Record<string, Schema>);
  }
  if (keyword === 'prefixItems') return sameMaps({ ...(ours as object) }, { ...(theirs as object) });
  if (keyword.endsWith('Of') && Array.isArray(ours)) return sameInAnyOrder(ours as Schema[], theirs as Schema[]);
  return Array.isArray(ours) ? asSet(ours as Json[]) === asSet(theirs as Json[]) : equal(ours as Json, theirs as Json);
}

/** Compares a pair that is taken to be the same. If it is not, what was assumed from `mark` on is forgotten. */
function confirm(a: SchemaNode, b: SchemaNode, mark: number): boolean {
  let verdict = false;
  depth++;
  try {
    verdict = (Object.keys(a) as Keyword[]).every((keyword) => sameKeyword(a, b, keyword));
  } finally {
    depth--;
    if (!verdict) for (const [x, y] of assumed.splice(mark)) verdicts.get(x)?.delete(y);
  }
  verdicts.get(a)?.set(b, verdict);
  return verdict;
}

const keywordsIn = (node: SchemaNode, other: SchemaNode): boolean =>
  Object.keys(node).every((keyword) => isAnnotation(keyword) || keyword in other);

/** Whether two linked schemas make the same assertions, in whatever order. */
export function same(a: Schema | undefined, b: Schema | undefined): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  const known = verdicts.get(a) ?? new WeakMap<SchemaNode, boolean>();
  if (known.has(b)) return known.get(b) as boolean;
  if (!keywordsIn(a, b) || !keywordsIn(b, a)) return false;

  verdicts.set(a, known.set(b, true));
  const mark = assumed.push([a, b]) - 1;
  if (depth >= DEEPEST) return postponed.push([a, b]) > 0;
  let verdict = confirm(a, b, mark);
  if (depth > 0) return verdict;
  for (const [x, y] of postponed) verdict &&= verdicts.get(x)?.get(y) !== true || confirm(x, y, 0);
  assumed.length = postponed.length = 0;
  // If a postponed pair differed, all that rested on it is forgotten, and the next try knows better.
  return verdict || same(a, b);
}
