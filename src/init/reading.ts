import type Big from 'big.js';
import { isAbsent } from '../fields/absence.js';
import { type Place, wildcardsIn } from '../fields/field.js';
import { currencyAt } from '../fields/read.js';
import { kindOf, sizeAt } from '../fields/units.js';
import { numberAt } from '../fields/value.js';
import { type Age, otherThan } from '../infer/both.js';
import type { NamedPair } from '../infer/fields.js';
import { holdsIds, type Pair } from '../infer/forms.js';
import { childOf, matches } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { isWildcard, type Key, type Location, type Wildcard } from '../json/path.js';
import type { Json } from '../json/value.js';

/** How the starter builds read a field. `id` is a whole number that may be too long for a double. */
type ReadingKind = 'money' | 'instant' | 'quantity' | 'id' | 'member' | 'string' | 'number' | 'boolean' | 'present';

export function readingKindOf({ places, columns: [old] }: Pair): ReadingKind {
  if (places[0].values) return 'member';
  const kind = kindOf(places[0].unit);
  if (kind === 'money' || kind === 'instant') return kind;
  if (kind || places[0].scale) return 'quantity';
  const asText = places.some(({ asString }) => asString);
  if (old.type === 'number' || asText) return holdsIds(old) ? 'id' : asText ? 'quantity' : 'number';
  return old.type === 'string' || old.type === 'boolean' ? old.type : 'present';
}

export const sizeOf = (place: Place): Big => decimal(sizeAt(place, undefined) ?? 1);

/** A quantity is read in the larger of its two units, so that a build only ever divides. */
export function largerOf({ places: [old, next] }: Pair): Place {
  return sizeOf(old).gte(sizeOf(next)) ? old : next;
}

/** A wildcard whose items are read as a map `by` one of their keys, or as the one value on which they `agree`. */
type RouteStep = Key | (Wildcard & { by?: string | undefined; agree?: true });

/** The steps by which a field is read, so that both versions give one shape. */
export function routeOf({ places }: Pair, age: Age): RouteStep[] {
  const { path, keyedBy } = places[age];
  const theirs = places[otherThan(age)].path.filter(isWildcard);
  return path.map((step, i) => {
    if (!isWildcard(step)) return step;
    const other = theirs[wildcardsIn(path.slice(0, i))];
    return other ? { ...step, ...(other.every === 'key' && { by: keyedBy }) } : { ...step, agree: true };
  });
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
  const amount = base.div(sizeOf(larger)).plus(decimal(place.offset ?? 0));
  return larger.unit ? `${amount.toFixed()} ${larger.unit}` : numberFromDecimal(amount);
}

/** What a field is in a sample, as an `expect` writes it: a list for each wildcard, and null for a gap. */
export function expectedOf(field: NamedPair, age: Age, payload: Json): Json {
  const route = routeOf(field, age);
  const read = (value: Json | undefined, depth: number, keys: Location): Json => {
    const step = route[depth];
    if (isAbsent(value) || (step === undefined && isAbsent(value, field.places[age]))) return null;
    if (step === undefined) return readValue(field, age, payload, keys, value);
    if (typeof step !== 'object') return read(childOf(value, step), depth + 1, keys);
    const entries = matches(value, [step]).map(({ keys: [key], value: item }) => {
      const name = step.by === undefined ? key : childOf(item, step.by);
      return [String(name), key === undefined ? value : read(item, depth + 1, [...keys, key])] as const;
    });
    if (step.every === 'key' || step.by !== undefined) return Object.fromEntries(entries);
    return step.agree ? (entries[0]?.[1] ?? null) : entries.map(([, item]) => item);
  };
  return read(payload, 0, []);
}
