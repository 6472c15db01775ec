// Finds the values of fields in a payload, so that a fixture can change them one at a time, and proposes values worth
// testing that a schema cannot describe and chance would not find.

import { findMatches, getValue, mapMatches, withValue } from '../../base/json/access.js';
import { decimal } from '../../base/json/decimal.js';
import { EVERY_ITEM, fillWildcards, type Location } from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import { listEnumValues } from './codecs.js';
import {
  countWildcards,
  type Field,
  getPlace,
  listContainerPaths,
  type Migration,
  type Place,
  type PlacedValue,
  Refusal,
} from './field.js';
import { findDefault, meansDefault } from './read.js';
import { findStoredValues, withStored } from './stored.js';
import { findClockChanges, findUtcOffset, HOUR } from './time.js';
import { getUnitKind, isQuantity } from './units.js';
import { convertValue, writeNumber } from './value.js';

/** One value of a field in one payload. */
export interface FieldValue {
  field: Field;
  /** If the field's place has several `paths`, this is a plain place for one of them. */
  place: Place;
  /** What the path's wildcards matched. For one of several `paths`, its name follows. */
  keys: Location;
  location: Location;
  /** Undefined for an optional or defaulted field that this payload leaves out. */
  value: Json | undefined;
}

/** The first and the last item of a list, once each. */
export function firstAndLast<T>(items: readonly T[]): T[] {
  return items.length > 2 ? [items[0] as T, items.at(-1) as T] : [...items];
}

function findValues(field: Field, place: Place, payload: Json, partName: string[]): FieldValue[] {
  const all = findMatches(payload, place.path)
    .filter(({ keys }) => keys.length === countWildcards(place.path))
    .map(({ keys, value }) => ({
      field,
      place,
      keys: [...keys, ...partName],
      location: fillWildcards(place.path, keys),
      value,
    }));
  const present = all.filter(({ value }) => value !== undefined);
  if (present.length > 0 || !(field.optional || field.default)) return firstAndLast(present);
  return firstAndLast(all.filter(({ location }) => isObject(getValue(payload, location.slice(0, -1)))));
}

/** The first and the last value of each field. Each of a place's `paths` is listed, since a build may read only one. */
export function listFieldValues({ fields }: Migration, version: string, payload: Json): FieldValue[] {
  return fields.flatMap((field) => {
    const place = getPlace(field, version);
    if (!place?.paths) return place ? findValues(field, place, payload, []) : [];
    const { currencyPath } = place;
    return Object.entries(place.paths).flatMap(([name, path]) =>
      findValues(field, { path, currencyPath }, payload, [name]),
    );
  });
}

/** A copy with one value replaced. If another version has one value for a whole list, every item gets it. */
export function withFieldValue(payload: Json, { field, place, keys, location }: FieldValue, value: Json): Json {
  const wildcards = countWildcards(place.path);
  if (Object.values(field.at).every(({ path }) => countWildcards(path) >= wildcards))
    return withValue(payload, location, value);
  const list = fillWildcards(listContainerPaths(place.path).at(-1) ?? [], keys);
  return mapMatches(payload, [...list, EVERY_ITEM], (item) => withValue(item, location.slice(list.length + 1), value));
}

/** The field's default as this place writes it. Undefined if there is none, or the place cannot hold it. */
export function writeDefault(
  { field, place, keys }: Omit<FieldValue, 'value' | 'location'>,
  payload: Json,
): Json | undefined {
  const present = findDefault(field, payload, place, keys);
  const value = present && convertValue(present, place);
  return value instanceof Refusal ? undefined : value;
}

/** The payload with a field's default written wherever it applies. Undefined if the place cannot hold the default. */
export function withDefaults(field: Field, place: Place, payload: Json): Json | undefined {
  let result = payload;
  for (const { keys, value } of findStoredValues(payload, place)) {
    if (keys.length < countWildcards(place.path) || !meansDefault(field, place, value)) continue;
    const written = writeDefault({ field, place, keys }, payload);
    if (written === undefined) return undefined;
    result = withStored(result, place, keys, written);
  }
  return result;
}

const UNIX_SECONDS: Place = { path: [], unit: 'unix-s' };
/** A year in which Europe's clocks change by the 28th, the last day of a month that an inferred schema allows. */
const YEAR = 2029;
/** Whole minutes from 1969 to 2100, on both sides of the limit of a 32-bit timestamp. */
const INSTANTS = [-60, ...Array.from({ length: 30 }, (_, n) => n * 141_501_540)];
const NUMBERS = [0, -1, 0.5, 0.29, 59, 60, 61, 3599, 3600, 86_400, ...Array.from({ length: 20 }, (_, n) => 3 ** n)];

function convertOrSkip(placed: PlacedValue, place: Place): Json[] {
  const value = convertValue(placed, place);
  return value instanceof Refusal ? [] : [value];
}

/** Times on both sides of each clock change. A place in that zone also gets skipped and repeated local times. */
function timesAroundClockChanges(zone: string, place: Place): Json[] {
  // A skipped local time cannot be written in its own zone, so it is shifted by hand and written as UTC.
  const isSameZone = place.zone === zone;
  const target = isSameZone ? { ...place, zone: 'UTC' } : place;
  return findClockChanges(zone, YEAR).flatMap((change) => {
    const time = isSameZone ? change + findUtcOffset(zone, change) : change;
    return [-1.5, -0.5, 0.5, 1.5].flatMap((hours) =>
      convertOrSkip({ value: time + hours * HOUR, place: UNIX_SECONDS }, target),
    );
  });
}

/** What the user's codec writes for each of the place's `values`, or for a range of times or numbers. */
function sampleCodecOutput(field: Field, place: Place): Json[] {
  const { path, values, unit } = place;
  if (values) {
    const codecOnly: Place = { path, codec: place.codec };
    return listEnumValues(place).flatMap((value) => convertOrSkip({ value, place: { path } }, codecOnly));
  }
  if (getUnitKind(unit) === 'instant')
    return INSTANTS.flatMap((value) => convertOrSkip({ value, place: UNIX_SECONDS }, place));
  return Object.values(field.at).some(isQuantity) ? NUMBERS.flatMap((n) => writeNumber(decimal(n), place) ?? []) : [];
}

export function notableValues(field: Field, place: Place): Json[] {
  if (place.paths) return [];
  const zones = new Set(Object.values(field.at).flatMap(({ zone }) => zone ?? []));
  const times = [...zones].flatMap((zone) => timesAroundClockChanges(zone, place));
  return place.codec ? [...times, ...sampleCodecOutput(field, place)] : times;
}
