// Decides which old sample and which new sample tell the same situation.

import { getChild, getValue, walkValues, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import { formatPath, indexesToWildcards, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { PayloadPair } from './pair-edits.js';
import { isContainer } from './profile.js';

/** With so many records on each side, their sizes and members can be compared without pairs. */
export const MANY_RECORDS = 20;
const MOST_VALUES_COMPARED = 300;

/** One record of a sample. `name` is its file in a folder of samples, and its line there. */
export interface SampleRecord {
  payload: Json;
  name?: string | undefined;
}

export interface SamplePairing {
  pairs: PayloadPair[];
  /** Whether the halves seem to be one record. If not, readings that differ prove nothing. */
  lookAlike: boolean;
}

const NO_PAIRS: SamplePairing = { pairs: [], lookAlike: false };

/** A value without what a new format often changes: its type, its case, its separators and its decimal point. */
function normalise(value: Json): string {
  const text = String(value).toLowerCase();
  const isNumber = isNumeric(value) || /^[\d.]+$/.test(text);
  return isNumber ? text.replace('.', '').replace(/^0+|0+$/g, '') : text.replace(/[-_ ]/g, '');
}

export function listLeaves(payload: Json, most: number): [Location, Json][] {
  const leaves: [Location, Json][] = [];
  for (const [location, value] of walkValues(payload)) {
    if (value !== null && !isContainer(value)) leaves.push([location, value]);
    if (leaves.length >= most) break;
  }
  return leaves;
}

/** A key such as `id`, `orderId` or `uuid`, of the payload itself or of an object directly inside it. */
export function isIdLocation(location: Location): boolean {
  return location.length <= 3 && /^(_?id|uuid|guid)$|_id$|[a-z]I[dD]$/.test(String(location.at(-1)));
}

/** The ids that both halves have at one place, and that differ. */
function listDifferentIds({ old, next }: PayloadPair): [Location, Json][] {
  return listLeaves(old, MOST_VALUES_COMPARED).filter(([location, value]) => {
    const other = getValue(next, location);
    return isIdLocation(location) && other !== undefined && other !== null && normalise(other) !== normalise(value);
  });
}

/** Two halves look like one record if they have one `id`, or if most of the old values are found in the new half. */
function looksLikeOneRecord(pair: PayloadPair): boolean {
  const oldId = getChild(pair.old, 'id') ?? null;
  const newId = getChild(pair.next, 'id') ?? null;
  if (oldId !== null && newId !== null) return normalise(oldId) === normalise(newId);
  const newValues = new Set(listLeaves(pair.next, 100 * MOST_VALUES_COMPARED).map(([, value]) => normalise(value)));
  const oldLeaves = listLeaves(pair.old, MOST_VALUES_COMPARED);
  const kept = oldLeaves.filter(([, value]) => newValues.has(normalise(value)));
  const neededShare = listDifferentIds(pair).length > 0 ? 0.9 : 0.6;
  return kept.length >= neededShare * oldLeaves.length;
}

/**
 * Among many records, most values agree by chance. They are pairs only if some path tells the old records apart, and
 * the new record at the same position nearly always holds that value too.
 */
function agreeByPosition(pairs: readonly PayloadPair[]): boolean {
  const tested = pairs.slice(0, 200);
  const keptByPath = new Map<string, Map<PayloadPair, string>>();
  for (const pair of tested) {
    const newValues = new Set(listLeaves(pair.next, MOST_VALUES_COMPARED).map(([, value]) => normalise(value)));
    for (const [location, value] of listLeaves(pair.old, MOST_VALUES_COMPARED)) {
      if (!newValues.has(normalise(value))) continue;
      const path = formatPath(indexesToWildcards(location));
      keptByPath.set(path, (keptByPath.get(path) ?? new Map()).set(pair, normalise(value)));
    }
  }
  const identifiesRecords = (kept: Map<PayloadPair, string>): boolean =>
    kept.size >= 0.9 * tested.length && new Set(kept.values()).size >= 0.5 * tested.length;
  return tested.every(({ old, next }) => equal(old, next)) || [...keptByPath.values()].some(identifiesRecords);
}

/** Whether two ids could come from one generator. `7` and `order/7` could not: that is a new format. */
function haveOneFormat(old: Json, next: Json | undefined): boolean {
  if (typeof old !== 'string' || typeof next !== 'string') return typeof old === typeof next;
  const readPunctuation = (id: string): string => id.replace(/[a-z\d]/gi, '');
  return readPunctuation(old) === readPunctuation(next);
}

/** Many records that agree in all but their ids were made twice with random ids. The new half gets the old ones. */
function withOldIds(pair: PayloadPair): PayloadPair {
  let { next } = pair;
  for (const [location, value] of listDifferentIds(pair)) {
    if (haveOneFormat(value, getValue(next, location))) next = withValue(next, location, value);
  }
  return { old: pair.old, next };
}

/** Pairs the records that have one label. Undefined unless labels are unique and at least half the records find a partner. */
function pairByLabel(
  old: readonly SampleRecord[],
  next: readonly SampleRecord[],
  labelFor: (record: SampleRecord) => string | undefined,
): PayloadPair[] | undefined {
  const newByLabel = new Map(next.map((record) => [labelFor(record), record.payload]));
  if (newByLabel.has(undefined) || newByLabel.size < next.length) return undefined;
  const pairs = old.flatMap((record) => {
    const partner = newByLabel.get(labelFor(record));
    return partner === undefined ? [] : [{ old: record.payload, next: partner }];
  });
  return pairs.length * 2 >= Math.min(old.length, next.length) ? pairs : undefined;
}

function readId({ payload }: SampleRecord): string | undefined {
  const id = getChild(payload, 'id');
  return id === undefined || id === null || isContainer(id) ? undefined : String(id);
}

/** Records pair by file name, by their `id`, or else by position when both sides have as many. */
export function pairRecords(old: readonly SampleRecord[], next: readonly SampleRecord[]): SamplePairing {
  let pairs = pairByLabel(old, next, ({ name }) => name) ?? pairByLabel(old, next, readId);
  if (!pairs && old.length === next.length) {
    pairs = old.map(({ payload }, i) => ({ old: payload, next: (next[i] as SampleRecord).payload }));
  }
  if (!pairs) return NO_PAIRS;
  if (pairs.length >= MANY_RECORDS)
    return agreeByPosition(pairs) ? { pairs: pairs.map(withOldIds), lookAlike: true } : NO_PAIRS;
  return { pairs, lookAlike: pairs.filter(looksLikeOneRecord).length * 2 >= pairs.length };
}
