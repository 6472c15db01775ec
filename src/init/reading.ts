import type Big from 'big.js';
import type { Place } from '../fields/field.js';
import { currencyAt } from '../fields/read.js';
import { kindOf, sizeAt } from '../fields/units.js';
import { numberAt } from '../fields/value.js';
import { childOf } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { isWildcard, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import { LARGEST } from './forms.js';
import type { Pair } from './match.js';
import type { Age } from './sample.js';

/** A pair as a field of the draft, which the starter builds read under its name. */
export interface NamedPair extends Pair {
  name: string;
  optional: boolean;
}

/** How the starter builds read a field. `id` is a whole number that may be too long for a double. */
export type ReadingKind =
  'money' | 'instant' | 'quantity' | 'id' | 'member' | 'string' | 'number' | 'boolean' | 'present';

export function readingKindOf({ places, columns: [old] }: Pair): ReadingKind {
  if (places[0].values) return 'member';
  const kind = kindOf(places[0].unit);
  if (kind === 'money' || kind === 'instant') return kind;
  if (kind || places[0].scale) return 'quantity';
  const asText = places.some(({ asString }) => asString);
  if (old.type === 'number' || asText) {
    const texts = old.entries.map(({ value }) => String(value));
    const isLong = texts.some((text) => Math.abs(Number(text)) >= LARGEST);
    return isLong && texts.every((text) => /^-?\d{1,20}$/.test(text)) ? 'id' : asText ? 'quantity' : 'number';
  }
  return old.type === 'string' || old.type === 'boolean' ? old.type : 'present';
}

const sizeOf = (place: Place): Big => decimal(sizeAt(place, undefined) ?? 1);

/** A quantity is read in the larger of its two units, so that a build only ever divides. */
export function largerOf({ places: [old, next] }: Pair): Place {
  return sizeOf(old).gte(sizeOf(next)) ? old : next;
}

/** How many of this version's units make one of the reading's. */
export function divisorOf(pair: Pair, age: Age): number {
  return sizeOf(largerOf(pair)).div(sizeOf(pair.places[age])).toNumber();
}

function readValue(field: NamedPair, age: Age, payload: Json, keys: Location, value: Json): Json {
  const kind = readingKindOf(field);
  const place = field.places[age];
  if (place.values) return Object.entries(place.values).find(([, spelling]) => equal(spelling, value))?.[0] ?? null;
  if (!['money', 'instant', 'quantity', 'id'].includes(kind)) return value;
  const currency = currencyAt(payload, place, keys);
  const base = (numberAt(value, place) as Big).times(sizeAt(place, currency) as string);
  if (kind === 'money') return `${base.toFixed()} ${currency?.toUpperCase()}`;
  if (kind === 'instant') return new Date(Math.round(base.times(1000).toNumber())).toISOString();
  const larger = largerOf(field);
  const amount = base.div(sizeOf(larger));
  return larger.unit ? `${amount.toFixed()} ${larger.unit}` : numberFromDecimal(amount);
}

/** What a field is in a sample, as an `expect` writes it: a list for each wildcard, and null for a gap. */
export function expectedOf(field: NamedPair, age: Age, payload: Json): Json {
  const read = (value: Json | undefined, depth: number, keys: Location): Json => {
    const step = field.places[age].path[depth];
    if (value === undefined || value === null) return null;
    if (step === undefined) return readValue(field, age, payload, keys, value);
    if (!isWildcard(step)) return read(childOf(value, step), depth + 1, keys);
    return Array.isArray(value) ? value.map((item, i) => read(item, depth + 1, [...keys, i])) : value;
  };
  return read(payload, 0, []);
}
