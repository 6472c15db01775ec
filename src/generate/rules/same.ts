import { equal } from '../../json/equal.js';
import { type Json, own } from '../../json/value.js';
import { ONE_SCHEMA, SCHEMA_MAP, type Schema, type SchemaNode } from '../../schema/schema.js';
import { fingerprint } from './fingerprint.js';

type Keyword = keyof SchemaNode;

const verdicts = new WeakMap<SchemaNode, WeakMap<SchemaNode, boolean>>();
/** Pairs taken to be the same while a comparison is under way, since schemas may refer to themselves. */
const assumed: [SchemaNode, SchemaNode][] = [];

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
  if (ours === theirs || keyword === 'examples') return true;
  if (ours === undefined || theirs === undefined) return false;
  if ((ONE_SCHEMA as readonly Keyword[]).includes(keyword)) return same(ours as Schema, theirs as Schema);
  if ((SCHEMA_MAP as readonly Keyword[]).includes(keyword)) {
    return sameMaps(ours as Record<string, Schema>, theirs as Record<string, Schema>);
  }
  if (keyword === 'prefixItems') return sameMaps({ ...(ours as object) }, { ...(theirs as object) });
  if (keyword.endsWith('Of') && Array.isArray(ours)) return sameInAnyOrder(ours as Schema[], theirs as Schema[]);
  return Array.isArray(ours) ? asSet(ours as Json[]) === asSet(theirs as Json[]) : equal(ours as Json, theirs as Json);
}

/** Whether two linked schemas make the same assertions, in whatever order. */
export function same(a: Schema | undefined, b: Schema | undefined): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  const known = verdicts.get(a) ?? new WeakMap<SchemaNode, boolean>();
  if (known.has(b)) return known.get(b) as boolean;
  const keywords = [...new Set([...Object.keys(a), ...Object.keys(b)])] as Keyword[];
  if (keywords.some((keyword) => keyword !== 'examples' && keyword in a !== keyword in b)) return false;

  verdicts.set(a, known.set(b, true));
  const mark = assumed.push([a, b]) - 1;
  let verdict = false;
  try {
    verdict = keywords.every((keyword) => sameKeyword(a, b, keyword));
  } finally {
    // What was concluded from a false assumption is forgotten.
    if (!verdict) for (const [x, y] of assumed.splice(mark)) verdicts.get(x)?.delete(y);
    if (mark === 0) assumed.length = 0;
  }
  known.set(b, verdict);
  return verdict;
}
