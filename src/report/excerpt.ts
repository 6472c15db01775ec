import { show } from '../json/stringify.js';
import { Exact, isObject, type Json, own } from '../json/value.js';
import { counted, shorten } from '../problems/words.js';

/** What an entry takes besides its key and its text: quotes, indentation and a line break. */
const ENTRY = 16;
/** What is kept ahead of a difference: so many entries, each cut to so many characters, or so much of a text. */
const LEAD_ENTRIES = 3;
const LEAD = 60;

/** Keys and indexes. The last may be an offset in a string. */
type PathToDifference = (string | number)[];

/** The entries from the one at `start` on. A list is not copied, since only its first few may be read. */
function* entriesOf(value: Json, start: number = 0): Generator<[key: string, child: Json]> {
  if (Array.isArray(value)) for (let i = start; i < value.length; i++) yield ['', value[i] as Json];
  else if (isObject(value)) for (const key of Object.keys(value).slice(start)) yield [key, value[key] as Json];
}

/** About how many characters the value takes. It stops counting once past `most`. */
function sizeOf(value: Json, most: number): number {
  let size = typeof value === 'string' ? value.length : 0;
  for (const [key, child] of entriesOf(value)) {
    size += ENTRY + key.length;
    if (size > most) break;
    size += sizeOf(child, most - size);
  }
  return size;
}

function firstDifference(a: Json | undefined, b: Json | undefined): PathToDifference | undefined {
  if (a === b) return undefined;
  if (typeof a === 'string' && typeof b === 'string') {
    let same = 0;
    while (a[same] === b[same]) same++;
    return [same];
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < Math.max(a.length, b.length); i++) {
      const way = firstDifference(a[i], b[i]);
      if (way) return [i, ...way];
    }
  } else if (isObject(a) && isObject(b)) {
    for (const key of [...Object.keys(a), ...Object.keys(b).filter((key) => !Object.hasOwn(a, key))]) {
      const way = firstDifference(own(a, key), own(b, key));
      if (way) return [key, ...way];
    }
  } else if (!(a instanceof Exact && b instanceof Exact && a.text === b.text)) return [];
  return undefined;
}

function cut(value: Json, most: number, [step, ...deeper]: PathToDifference): Json {
  if (sizeOf(value, most) <= most) return value;
  const keys = isObject(value) ? Object.keys(value) : undefined;
  const at = keys ? keys.indexOf(step as string) : typeof step === 'number' ? step : -1;
  if (typeof value === 'string') return shorten(at > LEAD ? `…${value.slice(at - LEAD)}` : value, Math.max(most, LEAD));
  const [length, start] = [(keys ?? (value as Json[])).length, Math.max(0, at - LEAD_ENTRIES)];
  const kept: [string, Json][] = [];
  let left = most;
  for (const [key, child] of entriesOf(value, start)) {
    const i = start + kept.length;
    if (left <= 0 && i > at) break;
    // One large entry must leave room for those after it.
    const part = i === at ? cut(child, most, deeper) : cut(child, i < at ? LEAD : Math.floor(left / 2), []);
    kept.push([shorten(key, most + LEAD), part]);
    left -= ENTRY + key.length + sizeOf(part, most);
  }
  const gap = (count: number, which: string): [string, Json][] => {
    const note = `… ${counted(count, `${which} ${keys ? 'key' : 'item'}`)} left out`;
    return count > 0 ? [[note, keys ? '…' : note]] : [];
  };
  const all = [...gap(start, 'earlier'), ...kept, ...gap(length - start - kept.length, 'more')];
  return keys ? Object.fromEntries(all) : all.map(([, child]) => child);
}

/**
 * The value itself if it fits in about `most` characters. Otherwise a part of it that says what was left out: the part
 * where it first differs from `other`, which would otherwise be out of sight. The rest is never copied or written out.
 */
export function excerpt(value: Json, most: number, other?: Json): Json {
  if (sizeOf(value, most) <= most) return value;
  return cut(value, most, (other !== undefined && firstDifference(value, other)) || []);
}

/** A value of any size on one line, which takes far fewer characters for each entry. With `other`, where it differs. */
export const excerptLine = (value: Json, most: number, other?: Json): string =>
  show(
    other !== undefined && sizeOf(value, most * 2) > most * 2
      ? excerpt(value, most / 2, other)
      : excerpt(value, most * 8),
    most,
  );
