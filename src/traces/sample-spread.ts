// Keeps a bounded sample of a stream of payloads, for the commands that compare the shapes of two versions.

import type { Key } from '../base/json/path.js';
import { isObject, type Json, type JsonObject, type JsonType, jsonType } from '../base/json/value.js';

const MAX_NOVEL_PAYLOADS = 400;
/** An object that shows this many keys more than it has at once is a map, and its further keys are nothing new. */
const MAX_EXTRA_KEYS = 60;
/** A key is kept in this many payloads. Seen that often, it is no accident, and its absence elsewhere means something. */
const PAYLOADS_PER_KEY = 3;
const MAX_PLACES = 5000;
const MAX_TRAITS_PER_PLACE = 16;
const MAX_ENUM_LENGTH = 40;
/** The size of the sample is counted in values too, so that fewer payloads are kept if they are large. */
const MAX_VALUES = 300_000;
/** Numbers, so that no type can be mistaken for a text that was seen. */
const TYPE_TRAITS: Readonly<Record<JsonType, number>> = {
  null: 0,
  boolean: 1,
  string: 2,
  number: 3,
  array: 4,
  object: 5,
};

/** What has been seen at one path. */
interface PlaceSummary {
  count: number;
  /** Its types, and its first few short texts, which may be the members of an enum. */
  traits: Set<number | string>;
  children: Map<Key, PlaceSummary>;
}

const createPlaceSummary = (): PlaceSummary => ({ count: 0, traits: new Set(), children: new Map() });

/** Remembers the keys, types and short texts of the payloads that it has been shown. */
class NoveltyDetector {
  /** How many values it has seen. A long text counts as several. */
  valueCount = 0;
  private readonly root = createPlaceSummary();
  private placeCount = 0;

  /** Adds a value to what is known, and returns whether it showed anything new. */
  add(value: Json, place: PlaceSummary = this.root): boolean {
    const { traits, children } = place;
    const traitsBefore = traits.size;
    this.valueCount += typeof value === 'string' ? 1 + Math.floor(value.length / 32) : 1;
    traits.add(TYPE_TRAITS[jsonType(value)]);
    let isNovel = traits.size > traitsBefore || (place !== this.root && ++place.count <= PAYLOADS_PER_KEY);
    if (typeof value === 'string' && value.length <= MAX_ENUM_LENGTH && traits.size < MAX_TRAITS_PER_PLACE) {
      traits.add(value);
      return traits.size > traitsBefore;
    }
    if (!Array.isArray(value) && !isObject(value)) return isNovel;
    const maxChildren = (Array.isArray(value) ? 1 : Object.keys(value).length) + MAX_EXTRA_KEYS;
    for (const key in value) {
      // All the items of a list are one place.
      const step = Array.isArray(value) ? 0 : key;
      if (!children.has(step) && children.size < maxChildren && this.placeCount++ < MAX_PLACES) {
        children.set(step, createPlaceSummary());
      }
      const child = children.get(step);
      if (child && this.add((value as JsonObject)[key] as Json, child)) isNovel = true;
    }
    return isNovel;
  }
}

/**
 * The sample has payloads spread evenly over the stream, and each payload that was the first to show a key, a type or
 * an enum's member, however rare. It depends only on the order of the payloads.
 */
export class Samples<T extends { payload: Json }> {
  private evenlySpread: T[] = [];
  private readonly novel: T[] = [];
  private readonly detector = new NoveltyDetector();
  private readonly maxEvenlySpread: number;
  private count = 0;
  /** One payload in so many joins the evenly spread ones. */
  private stride = 1;

  constructor(maxEvenlySpread: number) {
    this.maxEvenlySpread = maxEvenlySpread;
  }

  add(record: T): void {
    const isNovel = this.detector.add(record.payload);
    const isOnStride = this.count % this.stride === 0;
    this.count++;
    const payloadsThatFit = Math.max(2, Math.floor(MAX_VALUES / (this.detector.valueCount / this.count)));
    const maxNovel = Math.min(MAX_NOVEL_PAYLOADS, payloadsThatFit);
    if (isOnStride) this.evenlySpread.push(record);
    else if (isNovel && this.novel.length < maxNovel) this.novel.push(record);
    if (this.evenlySpread.length > Math.min(this.maxEvenlySpread, payloadsThatFit)) this.dropEverySecond(maxNovel);
  }

  all(): T[] {
    return [...this.evenlySpread, ...this.novel];
  }

  /** Halves the evenly spread payloads. One that shows something which no other does becomes a novel one. */
  private dropEverySecond(maxNovel: number): void {
    const dropped = this.evenlySpread.filter((_, i) => i % 2 === 1);
    this.evenlySpread = this.evenlySpread.filter((_, i) => i % 2 === 0);
    this.stride *= 2;
    const detector = new NoveltyDetector();
    for (const { payload } of this.all()) detector.add(payload);
    for (const record of dropped) {
      if (detector.add(record.payload) && this.novel.length < maxNovel) this.novel.push(record);
    }
  }
}
