// A place's value as a payload stores it: what is at its path, or with `paths`, `{ name: … }` for those that are there.

import { childOf, getAt, type Match, matches, without, withValue } from '../json/access.js';
import { bind, formatPath, type Location, type Path, type Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { containersOf, type Place, partsOf, wildcardsIn } from './field.js';

export function storedAt(payload: Json | undefined, { path, paths }: Place, keys: Location): Json | undefined {
  if (!paths) return getAt(payload, bind(path, keys));
  const parts = Object.entries(paths).flatMap(([name, part]) => {
    const value = getAt(payload, bind(part, keys));
    return value === undefined ? [] : [[name, value] as const];
  });
  return parts.every(([, value]) => isAbsent(value)) ? parts[0]?.[1] : Object.fromEntries(parts);
}

/** Every match of a place, as `matches` gives them. */
export function matchesOf(payload: Json, place: Place): Match[] {
  const found = matches(payload, place.path);
  if (!place.paths) return found;
  const wildcards = wildcardsIn(place.path);
  return found.map(({ keys, value }) => ({
    keys,
    value: keys.length < wildcards ? value : storedAt(payload, place, keys),
  }));
}

/** Where each part of a stored value goes. Null is null in every part. */
export function spread(
  { path, paths }: Place,
  keys: Location,
  value: Json | undefined,
): [Location, Json | undefined][] {
  if (!paths) return [[bind(path, keys), value]];
  return Object.entries(paths).map(([name, part]) => [bind(part, keys), value === null ? null : childOf(value, name)]);
}

/** A payload with one match of a place changed, or with undefined taken out. */
export function withStored(payload: Json, place: Place, keys: Location, value: Json | undefined): Json {
  return spread(place, keys, value).reduce(
    (result, [location, part]) => (part === undefined ? without(result, location) : withValue(result, location, part)),
    payload,
  );
}

/** The matches of a place that `keys` stand for: that one, or if the place has a wildcard more, every item of its list. */
export function keysWithin(payload: Json | undefined, { path }: Place, keys: Location): Location[] {
  if (wildcardsIn(path) <= keys.length) return [keys];
  const container = containersOf(path)[keys.length] as Path;
  // A list that is keyed is a map by now.
  const items = matches(getAt(payload, bind(container, keys)) ?? null, [path[container.length] as Step]);
  return items.flatMap((item) => (item.keys.length > 0 ? [[...keys, ...item.keys]] : []));
}

/** One match of a place, for a sentence. With too few keys, the place itself. */
export function formatPlace(place: Place, keys: Location = []): string {
  const isWhole = keys.length >= wildcardsIn(place.path);
  return partsOf(place)
    .map((path) => formatPath(isWhole ? bind(path, keys) : path))
    .join(' with ');
}
