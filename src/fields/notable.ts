// Values worth testing that a schema cannot describe and chance would not find: times around a daylight saving change,
// and the output of a user's codec.

import { decimal } from '../json/decimal.js';
import type { Json } from '../json/value.js';
import { listEnumValues } from './codecs/members.js';
import { type Field, type Place, type PlacedValue, Refusal } from './field.js';
import { getUnitKind, isQuantity } from './units.js';
import { convertValue, writeNumber } from './value.js';
import { findClockChanges, findUtcOffset, HOUR } from './zone.js';

const UNIX_SECONDS: Place = { path: [], unit: 'unix-s' };
/** A year in which Europe's clocks change by the 28th, the last day of a month that an inferred schema allows. */
const YEAR = 2029;
/** Whole minutes from 1969 to 2100, on both sides of the limit of a 32-bit timestamp. */
const INSTANTS = [-60, ...Array.from({ length: 30 }, (_, n) => n * 141_501_540)];
const NUMBERS = [0, -1, 0.5, 0.29, 59, 60, 61, 3599, 3600, 86_400, ...Array.from({ length: 20 }, (_, n) => 3 ** n)];

function convertOrSkip(held: PlacedValue, place: Place): Json[] {
  const value = convertValue(held, place);
  return value instanceof Refusal ? [] : [value];
}

/**
 * Times on both sides of each clock change. A place in that very zone also gets the skipped or repeated local times.
 */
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
