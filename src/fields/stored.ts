// Reads and writes the raw value at a field's place. If the place has several `paths`, the value is an object with one
// entry for each part, such as `{ date, time }`. `keys` are what the path's wildcards matched.

import { childOf, getAt, type Match, matches, without, withValue } from '../json/access.js';
import { bind, formatPath, type Location, type Path, type Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { containersOf, type Place, partsOf, wildcardsIn } from './field.js';

/** The value at a place. If all of its parts are absent, so is the value. */
export function storedAt(payload: Json | undefined, { path, paths }: Place, keys: Location): Json | undefined {
  if (!paths) return getAt(payload, bind(path, keys));
  const parts = Object.entries(paths).flatMap(([name, part]) => {
    const value = getAt(payload, bind(part, keys));
    return value === undefined ? [] : [[name, value] as const];
  });
  return parts.every(([, value]) => isAbsent(value)) ? parts[0]?.[1] : Object.fromEntries(parts);
}

/** Every value at a place, in the form that `matches` returns. */
export function matchesOf(payload: Json, place: Place): Match[] {
  const found = matches(payload, place.path);
  if (!place.paths) return found;
  const wildcards = wildcardsIn(place.path);
  return found.map(({ keys, value }) => ({
    keys,
    value: keys.length < wildcards ? value : storedAt(payload, place, keys),
  }));
}

/** The location and the value of each part of a value. Null is written as null in every part. */
export function splitIntoParts(
  { path, paths }: Place,
  keys: Location,
  value: Json | undefined,
): [Location, Json | undefined][] {
  if (!paths) return [[bind(path, keys), value]];
  return Object.entries(paths).map(([name, part]) => [bind(part, keys), value === null ? null : childOf(value, name)]);
}

/** A copy of the payload with one value of a place replaced, or removed if `value` is undefined. */
export function withStored(payload: Json, place: Place, keys: Location, value: Json | undefined): Json {
  return splitIntoParts(place, keys, value).reduce(
    (result, [location, part]) => (part === undefined ? without(result, location) : withValue(result, location, part)),
    payload,
  );
}

/** Completes `keys` for a place that has one more wildcard, once for each item of that list. Otherwise, just `keys`. */
export function keysWithin(payload: Json | undefined, { path }: Place, keys: Location): Location[] {
  if (wildcardsIn(path) <= keys.length) return [keys];
  const container = containersOf(path)[keys.length] as Path;
  // The place's own wildcard is used, since the container may be a list or a map.
  const items = matches(getAt(payload, bind(container, keys)) ?? null, [path[container.length] as Step]);
  return items.flatMap((item) => (item.keys.length > 0 ? [[...keys, ...item.keys]] : []));
}

/** A place's path for a message, with its wildcards filled in if there are enough `keys`. */
export function formatPlace(place: Place, keys: Location = []): string {
  const hasAllKeys = keys.length >= wildcardsIn(place.path);
  return partsOf(place)
    .map((path) => formatPath(hasAllKeys ? bind(path, keys) : path))
    .join(' with ');
}
