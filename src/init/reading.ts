// Decides how the starter builds read a drafted field, and works out the reading that a scenario expects of them.

import type Big from 'big.js';
import { isAbsent } from '../fields/absence.js';
import { countWildcards, type Place } from '../fields/field.js';
import { readCurrency } from '../fields/read.js';
import { findUnitSize, getUnitKind } from '../fields/units.js';
import { readNumber } from '../fields/value.js';
import { getOtherSide, OLD, type SideIndex } from '../infer/both.js';
import { type ColumnMatch, holdsLongIds } from '../infer/forms.js';
import { findMatches, getChild } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { isWildcard, type Key, type Location, type Wildcard } from '../json/path.js';
import type { Json } from '../json/value.js';

/** `id` is a whole number that may be too long for a double. `present` is any value, returned as it is. */
type ReadingKind = 'money' | 'instant' | 'quantity' | 'id' | 'member' | 'string' | 'number' | 'boolean' | 'present';

export function chooseReadingKind({ places, columns: [column] }: ColumnMatch): ReadingKind {
  if (places[OLD].values) return 'member';
  const unitKind = getUnitKind(places[OLD].unit);
  if (unitKind === 'money' || unitKind === 'instant') return unitKind;
  if (unitKind || places[OLD].scale) return 'quantity';
  if (places.some(({ asString }) => asString)) return holdsLongIds(column) ? 'id' : 'quantity';
  if (column.type === 'number') return holdsLongIds(column) ? 'id' : 'number';
  return column.type === 'string' || column.type === 'boolean' ? column.type : 'present';
}

export const getUnitSize = (place: Place): Big => decimal(findUnitSize(place, undefined) ?? 1);

/** A quantity is read in the larger of its two units, so that a build only ever divides. */
export function pickPlaceWithLargerUnit({ places: [old, next] }: ColumnMatch): Place {
  return getUnitSize(old).gte(getUnitSize(next)) ? old : next;
}

/** The items of a wildcard can be read as a map `by` one of their keys, or as the one value on which they `agree`. */
type ReadingStep = Key | (Wildcard & { by?: string | undefined; agree?: true });

/** The field's path on one side, with each wildcard marked so that both sides' readings have the same shape. */
export function listReadingSteps({ places }: ColumnMatch, side: SideIndex): ReadingStep[] {
  const { path, keyedBy } = places[side];
  const otherWildcards = places[getOtherSide(side)].path.filter(isWildcard);
  return path.map((step, i) => {
    if (!isWildcard(step)) return step;
    const other = otherWildcards[countWildcards(path.slice(0, i))];
    if (!other) return { ...step, agree: true };
    return other.every === 'key' ? { ...step, by: keyedBy } : step;
  });
}

function toExpectedValue(field: ColumnMatch, place: Place, value: Json, currency: string | undefined): Json {
  if (place.values) return Object.entries(place.values).find(([, spelling]) => equal(spelling, value))?.[0] ?? null;
  const kind = chooseReadingKind(field);
  if (!['money', 'instant', 'quantity', 'id'].includes(kind)) return value;
  const inBaseUnit = (readNumber(value, place) as Big).times(findUnitSize(place, currency) as string);
  if (kind === 'money') return `${inBaseUnit.toFixed()} ${currency?.toUpperCase()}`;
  if (kind === 'instant') return new Date(Math.round(inBaseUnit.times(1000).toNumber())).toISOString();
  const larger = pickPlaceWithLargerUnit(field);
  const amount = inBaseUnit.div(getUnitSize(larger)).plus(decimal(place.offset ?? 0));
  return larger.unit ? `${amount.toFixed()} ${larger.unit}` : numberFromDecimal(amount);
}

/** A field's value in a payload, as an `expect` writes it: a list for each wildcard, and null for an absent value. */
export function readExpectedValue(field: ColumnMatch, side: SideIndex, payload: Json): Json {
  const place = field.places[side];
  const read = (value: Json | undefined, [step, ...rest]: ReadingStep[], keys: Location): Json => {
    if (isAbsent(value) || (step === undefined && isAbsent(value, place))) return null;
    if (step === undefined) return toExpectedValue(field, place, value, readCurrency(payload, place, keys));
    if (typeof step !== 'object') return read(getChild(value, step), rest, keys);
    const entries = findMatches(value, [step]).map(({ keys: [key], value: item }) => {
      const name = step.by === undefined ? key : getChild(item, step.by);
      return [String(name), key === undefined ? value : read(item, rest, [...keys, key])] as const;
    });
    if (step.every === 'key' || step.by !== undefined) return Object.fromEntries(entries);
    return step.agree ? (entries[0]?.[1] ?? null) : entries.map(([, item]) => item);
  };
  return read(payload, listReadingSteps(field, side), []);
}
