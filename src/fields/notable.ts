import { decimal } from '../json/decimal.js';
import type { Json } from '../json/value.js';
import { spellingsAt } from './codecs/members.js';
import { type Field, type Held, type Place, Refusal } from './field.js';
import { isQuantity, kindOf } from './units.js';
import { convertValue, writeNumber } from './value.js';
import { clockChanges, HOUR, offsetAt } from './zone.js';

const UNIX: Place = { path: [], unit: 'unix-s' };
/** In this year Europe's clocks change by the 28th, the last day of a month that an inferred schema allows. */
const YEAR = 2029;
/** Whole minutes from 1969 to 2100, on both sides of where 32 bits run out. */
const INSTANTS = [-60, ...Array.from({ length: 30 }, (_, n) => n * 141_501_540)];
const NUMBERS = [0, -1, 0.5, 0.29, 59, 60, 61, 3599, 3600, 86_400, ...Array.from({ length: 20 }, (_, n) => 3 ** n)];

function written(held: Held, place: Place): Json[] {
  const value = convertValue(held, place);
  return value instanceof Refusal ? [] : [value];
}

/** The times on both sides of each clock change, and on that zone's own clock also those that it skips or repeats. */
function aroundClockChanges(zone: string, place: Place): Json[] {
  return clockChanges(zone, YEAR).flatMap((change) =>
    [-1.5, -0.5, 0.5, 1.5].flatMap((hours) => {
      const [shift, clock] = place.zone === zone ? [offsetAt(zone, change), { ...place, zone: 'UTC' }] : [0, place];
      return written({ value: change + shift + hours * HOUR, place: UNIX }, clock);
    }),
  );
}

/** What a codec writes for each of the `values`, or for a spread of numbers. */
function encoded(field: Field, place: Place): Json[] {
  const { path, values, unit } = place;
  if (values) {
    const bare: Place = { path, codec: place.codec };
    return spellingsAt(place).flatMap((value) => written({ value, place: { path } }, bare));
  }
  if (kindOf(unit) === 'instant') return INSTANTS.flatMap((value) => written({ value, place: UNIX }, place));
  return Object.values(field.at).some(isQuantity) ? NUMBERS.flatMap((n) => writeNumber(decimal(n), place) ?? []) : [];
}

/** Values of a place that no schema can describe, and that chance would not find. */
export function notableValues(field: Field, place: Place): Json[] {
  if (place.paths) return [];
  const zones = new Set(Object.values(field.at).flatMap(({ zone }) => zone ?? []));
  const times = [...zones].flatMap((zone) => aroundClockChanges(zone, place));
  return place.codec ? [...times, ...encoded(field, place)] : times;
}
