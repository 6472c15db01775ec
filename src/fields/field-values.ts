import { getAt, matches, withEach, withValue } from '../json/access.js';
import { bind, EVERY_ITEM, type Location } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { containersOf, type Field, type Migration, type Place, placeOf, Refusal, wildcardsIn } from './field.js';
import { heldDefault, meansDefault } from './read.js';
import { matchesOf, withStored } from './stored.js';
import { convertValue } from './value.js';

/** One value of a field in one payload: the thing that a fixture changes. */
export interface FieldValue {
  field: Field;
  /** For one of a place's `paths`: a plain place for that key alone. */
  place: Place;
  /** What the path's wildcards matched; and then, for one of a place's `paths`, its name. */
  keys: Location;
  location: Location;
  /** Undefined for an optional or defaulted field that this payload leaves out. */
  value: Json | undefined;
}

/** The first and the last item of a list, once each. */
export function ends<T>(items: readonly T[]): T[] {
  return items.length > 2 ? [items[0] as T, items.at(-1) as T] : [...items];
}

function valuesAt(field: Field, place: Place, payload: Json, part: string[]): FieldValue[] {
  const all = matches(payload, place.path)
    .filter(({ keys }) => keys.length === wildcardsIn(place.path))
    .map(({ keys, value }) => ({ field, place, keys: [...keys, ...part], location: bind(place.path, keys), value }));
  const held = all.filter(({ value }) => value !== undefined);
  if (held.length > 0 || !(field.optional || field.default)) return ends(held);
  return ends(all.filter(({ location }) => isObject(getAt(payload, location.slice(0, -1)))));
}

/** Each field's first and last value in a payload. Each of a place's `paths` counts, since a build may read only one. */
export function fieldValuesOf({ fields }: Migration, version: string, payload: Json): FieldValue[] {
  return fields.flatMap((field) => {
    const place = placeOf(field, version);
    if (!place?.paths) return place ? valuesAt(field, place, payload, []) : [];
    const { currencyPath } = place;
    return Object.entries(place.paths).flatMap(([name, path]) =>
      valuesAt(field, { path, currencyPath }, payload, [name]),
    );
  });
}

/** A payload with another value for a target. Where another version has one value for a whole list, every item gets it. */
export function withFieldValue(payload: Json, { field, place, keys, location }: FieldValue, value: Json): Json {
  const wildcards = wildcardsIn(place.path);
  if (Object.values(field.at).every(({ path }) => wildcardsIn(path) >= wildcards))
    return withValue(payload, location, value);
  const list = bind(containersOf(place.path).at(-1) ?? [], keys);
  return withEach(payload, [...list, EVERY_ITEM], (item) => withValue(item, location.slice(list.length + 1), value));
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
  for (const { keys, value } of matchesOf(payload, place)) {
    if (keys.length < wildcardsIn(place.path) || !meansDefault(field, place, value)) continue;
    const written = defaultAt({ field, place, keys }, payload);
    if (written === undefined) return undefined;
    result = withStored(result, place, keys, written);
  }
  return result;
}
