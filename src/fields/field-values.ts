import { getAt, matches, withValue } from '../json/access.js';
import { bind, type Location } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { type Field, type Migration, type Place, placeOf, Refusal, wildcardsIn } from './field.js';
import { heldDefault, meansDefault } from './read.js';
import { convertValue } from './value.js';

/** One value of a field in one payload: the thing that a fixture changes. */
export interface FieldValue {
  field: Field;
  place: Place;
  /** What the path's wildcards matched. */
  keys: Location;
  location: Location;
  /** Undefined for an optional or defaulted field that this payload leaves out. */
  value: Json | undefined;
}

/** The first and the last item of a list, once each. */
export function ends<T>(items: readonly T[]): T[] {
  return items.length > 2 ? [items[0] as T, items.at(-1) as T] : [...items];
}

/** Each field's first and last value in a payload. */
export function fieldValuesOf({ fields }: Migration, version: string, payload: Json): FieldValue[] {
  return fields.flatMap((field) => {
    const place = placeOf(field, version);
    if (!place) return [];
    const all = matches(payload, place.path)
      .filter(({ keys }) => keys.length === wildcardsIn(place.path))
      .map(({ keys, value }) => ({ field, place, keys, location: bind(place.path, keys), value }));
    const held = all.filter(({ value }) => value !== undefined);
    if (held.length > 0 || !(field.optional || field.default)) return ends(held);
    return ends(all.filter(({ location }) => isObject(getAt(payload, location.slice(0, -1)))));
  });
}

/** The field's default as this target would write it, if it has one that can be said there. */
export function defaultAt(
  { field, place, keys }: Omit<FieldValue, 'value' | 'location'>,
  payload: Json,
): Json | undefined {
  const held = heldDefault(field, payload, place, keys);
  const value = held && convertValue(held, place);
  return value instanceof Refusal ? undefined : value;
}

/** The payload with a field's default written out wherever it is meant. Undefined if it cannot be said there. */
export function withDefaults(field: Field, place: Place, payload: Json): Json | undefined {
  let result = payload;
  for (const { keys, value } of matches(payload, place.path)) {
    if (keys.length < wildcardsIn(place.path) || !meansDefault(field, value)) continue;
    const written = defaultAt({ field, place, keys }, payload);
    if (written === undefined) return undefined;
    result = withValue(result, bind(place.path, keys), written);
  }
  return result;
}
