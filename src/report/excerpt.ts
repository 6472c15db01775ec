// Cuts a large JSON value down to a part that fits a report, keeping the place where it differs from another value.
import { show } from '../json/stringify.js';
import { Exact, getOwn, isObject, type Json } from '../json/value.js';
import { formatCount, shorten } from '../problems/words.js';

/** The characters that an entry takes besides its key and its text: quotes, indentation and a line break. */
const ENTRY_OVERHEAD = 16;
/** How much is kept before a difference: this many entries, and this many characters of each entry or of a string. */
const CONTEXT_ENTRIES = 3;
const CONTEXT_CHARACTERS = 60;

/** Keys and indexes. The last step may be an offset in a string. */
type PathToDifference = (string | number)[];
/** An item of a list has an empty key. */
type JsonEntry = [key: string, child: Json];

/** The entries from `start` on. A list is not copied, because only its first few items may be read. */
function* iterateEntries(value: Json, start: number = 0): Generator<JsonEntry> {
  if (Array.isArray(value)) {
    for (let i = start; i < value.length; i++) yield ['', value[i] as Json];
  } else if (isObject(value)) {
    for (const key of Object.keys(value).slice(start)) yield [key, value[key] as Json];
  }
}

/** About how many characters the value takes. It stops counting once it is past `limit`. */
function estimateSize(value: Json, limit: number): number {
  let size = typeof value === 'string' ? value.length : 0;
  for (const [key, child] of iterateEntries(value)) {
    size += ENTRY_OVERHEAD + key.length;
    if (size > limit) break;
    size += estimateSize(child, limit - size);
  }
  return size;
}

/** Undefined if the two are equal. */
function findFirstDifference(a: Json | undefined, b: Json | undefined): PathToDifference | undefined {
  if (a === b || (a instanceof Exact && b instanceof Exact && a.text === b.text)) return undefined;
  if (typeof a === 'string' && typeof b === 'string') {
    let offset = 0;
    while (a[offset] === b[offset]) offset++;
    return [offset];
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < Math.max(a.length, b.length); i++) {
      const below = findFirstDifference(a[i], b[i]);
      if (below) return [i, ...below];
    }
    return undefined;
  }
  if (!isObject(a) || !isObject(b)) return [];
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const below = findFirstDifference(getOwn(a, key), getOwn(b, key));
    if (below) return [key, ...below];
  }
  return undefined;
}

/** An entry that says how many were left out. Empty if none was. */
function noteGap(count: number, which: 'earlier' | 'more', isList: boolean): JsonEntry[] {
  const note = `… ${formatCount(count, `${which} ${isList ? 'item' : 'key'}`)} left out`;
  return count > 0 ? [[note, isList ? note : '…']] : [];
}

/** Cuts a value to about `limit` characters, starting a little before the place that `path` leads to. */
function cutAround(value: Json, limit: number, path: PathToDifference): Json {
  if (estimateSize(value, limit) <= limit) return value;
  const [step, ...deeper] = path;
  const keys = isObject(value) ? Object.keys(value) : undefined;
  const position = typeof step === 'number' ? step : (keys?.indexOf(step as string) ?? -1);
  if (typeof value === 'string') {
    const rest = position > CONTEXT_CHARACTERS ? `…${value.slice(position - CONTEXT_CHARACTERS)}` : value;
    return shorten(rest, Math.max(limit, CONTEXT_CHARACTERS));
  }
  const start = Math.max(0, position - CONTEXT_ENTRIES);
  const kept: JsonEntry[] = [];
  let spare = limit;
  for (const [key, child] of iterateEntries(value, start)) {
    const index = start + kept.length;
    if (spare <= 0 && index > position) break;
    // An entry after the difference gets half of what is spare, so that one large entry leaves room for the next.
    const share = index < position ? CONTEXT_CHARACTERS : Math.floor(spare / 2);
    const part = index === position ? cutAround(child, limit, deeper) : cutAround(child, share, []);
    kept.push([shorten(key, limit + CONTEXT_CHARACTERS), part]);
    spare -= ENTRY_OVERHEAD + key.length + estimateSize(part, limit);
  }
  const { length } = keys ?? (value as Json[]);
  const entries = [
    ...noteGap(start, 'earlier', !keys),
    ...kept,
    ...noteGap(length - start - kept.length, 'more', !keys),
  ];
  return keys ? Object.fromEntries(entries) : entries.map(([, child]) => child);
}

/**
 * The value itself, if it fits in about `limit` characters. Otherwise the part where it first differs from `other`, or
 * its start, with notes on what was left out.
 */
export function makeExcerpt(value: Json, limit: number, other?: Json): Json {
  if (estimateSize(value, limit) <= limit) return value;
  const path = other === undefined ? undefined : findFirstDifference(value, other);
  return cutAround(value, limit, path ?? []);
}

/** An excerpt as one line of text. The limits are scaled, because on one line an entry has almost no overhead. */
export function formatExcerpt(value: Json, limit: number, other?: Json): string {
  const mayHideDifference = other !== undefined && estimateSize(value, limit * 2) > limit * 2;
  return show(mayHideDifference ? makeExcerpt(value, limit / 2, other) : makeExcerpt(value, limit * 8), limit);
}
