import type { Key } from '../json/path.js';
import type { Json, JsonObject, JsonType } from '../json/value.js';
import { isObject, typeOf } from '../json/value.js';

const MOST_NOVEL = 400;
const MOST_NEW_KEYS = 60;
const TELLING_COUNT = 3;
const MOST_PLACES = 5000;
const MOST_MEMBERS = 16;
const LONGEST_MEMBER = 40;
/** Counted in values, so that large payloads are kept in smaller numbers. */
const MOST_VALUES = 300_000;

/** What has been seen at one place: its types and first few short texts, and the places inside it. */
interface Seen {
  count: number;
  marks: Set<Json>;
  below: Map<Key, Seen>;
}

/**
 * A bounded sample of a stream of payloads: some spread evenly over all of it, and each that first showed a key, a type
 * or a member, however rare. It depends only on the order in which they came.
 */
export class Samples {
  private even: Json[] = [];
  private readonly novel: Json[] = [];
  private readonly root: Seen = { count: 0, marks: new Set(), below: new Map() };
  private readonly most: number;
  private count = 0;
  private stride = 1;
  private places = 0;
  private values = 0;

  constructor(most: number) {
    this.most = most;
  }

  add(payload: Json): void {
    const isNovel = this.see(payload, this.root);
    const room = Math.max(2, Math.floor(MOST_VALUES / (this.values / (this.count + 1))));
    if (this.count++ % this.stride === 0) this.even.push(payload);
    else if (isNovel && this.novel.length < Math.min(MOST_NOVEL, room)) this.novel.push(payload);
    if (this.even.length <= Math.min(this.most, room)) return;
    // What is thinned out may have been the first of its kind.
    const kept = new Samples(Infinity);
    for (const earlier of [...this.even.filter((_, i) => i % 2 === 0), ...this.novel]) kept.see(earlier, kept.root);
    const lost = this.even.filter((other, i) => i % 2 === 1 && kept.see(other, kept.root));
    this.novel.push(...lost.slice(0, Math.max(0, Math.min(MOST_NOVEL, room) - this.novel.length)));
    this.even = this.even.filter((_, i) => i % 2 === 0);
    this.stride *= 2;
  }

  all(): Json[] {
    return [...this.even, ...this.novel];
  }

  private see(value: Json, seen: Seen): boolean {
    const { marks, below } = seen;
    const before = marks.size;
    this.values += typeof value === 'string' ? 1 + (value.length >> 5) : 1;
    marks.add(TYPE_MARKS[typeOf(value)]);
    // A key that is seen a few times is no accident, which is what makes its absence elsewhere telling.
    let isNovel = marks.size > before || (seen !== this.root && ++seen.count <= TELLING_COUNT);
    if (typeof value === 'string' && value.length <= LONGEST_MEMBER && marks.size < MOST_MEMBERS)
      isNovel = marks.add(value).size > before;
    if (!Array.isArray(value) && !isObject(value)) return isNovel;
    const width = Array.isArray(value) ? 1 : Object.keys(value).length;
    for (const key in value) {
      const step = Array.isArray(value) ? 0 : key;
      // An object that keeps showing new keys is a map, and they are nothing new.
      if (!below.has(step) && below.size < width + MOST_NEW_KEYS && this.places++ < MOST_PLACES)
        below.set(step, { count: 0, marks: new Set(), below: new Map() });
      const inner = below.get(step);
      if (inner && this.see((value as JsonObject)[key] as Json, inner)) isNovel = true;
    }
    return isNovel;
  }
}

const TYPE_MARKS: Readonly<Record<JsonType, number>> = {
  null: 0,
  boolean: 1,
  string: 2,
  number: 3,
  array: 4,
  object: 5,
};
