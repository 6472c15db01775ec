// Reads and writes the raw value at a field's place, and tells when it means "no value": a missing key, null, or a
// placeholder from `absentAs`. If the place has several `paths`, the value is an object with one entry for each part.
// `keys` are what the path's wildcards matched.

import { findMatches, getChild, getValue, type Match, withoutPath, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { fillWildcards, formatPath, type Location, type Path } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { countWildcards, type Field, listEntryPaths, listValuePaths, type Place } from './field.js';

/** Whether a value is missing or null. If a place is given, its placeholders count as absent too. */
export function isAbsent(value: Json | undefined): value is null | undefined;
export function isAbsent(value: Json | undefined, place: Place): boolean;
export function isAbsent(value: Json | undefined, place?: Place): boolean {
  return value === undefined || value === null || (place !== undefined && isPlaceholder(value, place));
}

export function isPlaceholder(value: Json | undefined, { absentAs }: Place): boolean {
  return absentAs?.some((placeholder) => equal(placeholder, value)) ?? false;
}

/** Explains a placeholder in a message. */
export function explainPlaceholder(placeholder: Json | undefined, version: string): string {
  return `\`${show(placeholder)}\` means no value in ${version}`;
}

/** What `target` writes for no value, given the absent `value` at `source`. Undefined means leaving the key out. */
export function convertAbsence(target: Place, field: Field, source: Place, value: Json | undefined): Json | undefined {
  const isNull = value === null && !isPlaceholder(value, source);
  // If the field has a default or the source has placeholders, null means something else than they do, and is kept.
  if (isNull && (field.default || source.absentAs)) return null;
  if (target.absentAs) return target.absentAs[0];
  return isNull || (value !== undefined && target.required) ? null : undefined;
}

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
  const entry = listEntryPaths(path)[keys.length] as Path;
  const container = getValue(payload, fillWildcards(entry.slice(0, -1), keys));
  const items = findMatches(container ?? null, entry.slice(-1));
  return items.flatMap((item) => (item.keys.length > 0 ? [[...keys, ...item.keys]] : []));
}

/** A place's path for a message, with its wildcards filled in if there are enough `keys`. */
export function formatPlace(place: Place, keys: Location = []): string {
  const hasAllKeys = keys.length >= countWildcards(place.path);
  return listValuePaths(place)
    .map((path) => formatPath(hasAllKeys ? fillWildcards(path, keys) : path))
    .join(' with ');
}
