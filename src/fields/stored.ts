// Reads and writes the raw value at a field's place. If the place has several `paths`, the value is an object with one
// entry for each part, such as `{ date, time }`. `keys` are what the path's wildcards matched.

import { findMatches, getChild, getValue, type Match, withoutPath, withValue } from '../json/access.js';
import { fillWildcards, formatPath, type Location, type Path, type Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { countWildcards, listContainerPaths, listValuePaths, type Place } from './field.js';

/** The value at a place. If all of its parts are absent, so is the value. */
export function readStored(payload: Json | undefined, { path, paths }: Place, keys: Location): Json | undefined {
  if (!paths) return getValue(payload, fillWildcards(path, keys));
  const parts = Object.entries(paths).flatMap(([name, part]) => {
    const value = getValue(payload, fillWildcards(part, keys));
    return value === undefined ? [] : [[name, value] as const];
  });
  return parts.every(([, value]) => isAbsent(value)) ? parts[0]?.[1] : Object.fromEntries(parts);
}

/** Every value at a place, in the form that `findMatches` returns. */
export function findStoredValues(payload: Json, place: Place): Match[] {
  const found = findMatches(payload, place.path);
  if (!place.paths) return found;
  const wildcards = countWildcards(place.path);
  return found.map(({ keys, value }) => ({
    keys,
    value: keys.length < wildcards ? value : readStored(payload, place, keys),
  }));
}

/** The location and the value of each part of a value. Null is written as null in every part. */
export function splitIntoParts(
  { path, paths }: Place,
  keys: Location,
  value: Json | undefined,
): [Location, Json | undefined][] {
  if (!paths) return [[fillWildcards(path, keys), value]];
  return Object.entries(paths).map(([name, part]) => [
    fillWildcards(part, keys),
    value === null ? null : getChild(value, name),
  ]);
}

/** A copy of the payload with one value of a place replaced, or removed if `value` is undefined. */
export function withStored(payload: Json, place: Place, keys: Location, value: Json | undefined): Json {
  return splitIntoParts(place, keys, value).reduce(
    (result, [location, part]) =>
      part === undefined ? withoutPath(result, location) : withValue(result, location, part),
    payload,
  );
}

/** Completes `keys` for a place that has one more wildcard, once for each item of that list. Otherwise, just `keys`. */
export function expandKeys(payload: Json | undefined, { path }: Place, keys: Location): Location[] {
  if (countWildcards(path) <= keys.length) return [keys];
  const container = listContainerPaths(path)[keys.length] as Path;
  // The place's own wildcard is used, since the container may be a list or a map.
  const items = findMatches(getValue(payload, fillWildcards(container, keys)) ?? null, [
    path[container.length] as Step,
  ]);
  return items.flatMap((item) => (item.keys.length > 0 ? [[...keys, ...item.keys]] : []));
}

/** A place's path for a message, with its wildcards filled in if there are enough `keys`. */
export function formatPlace(place: Place, keys: Location = []): string {
  const hasAllKeys = keys.length >= countWildcards(place.path);
  return listValuePaths(place)
    .map((path) => formatPath(hasAllKeys ? fillWildcards(path, keys) : path))
    .join(' with ');
}
