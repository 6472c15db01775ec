// Supports `keyedBy`, for data that is a list in one version and a map in another, such as `[{ id: "a", n: 1 }]` and
// `{ a: { n: 1 } }`. The list is turned into a map before its fields are converted, or back into a list after.

import { uniqueBy } from '../../base/collections.js';
import { getChild, mapMatches, withoutPath } from '../../base/json/access.js';
import { numberFromText } from '../../base/json/decimal.js';
import {
  contains,
  EVERY_KEY,
  formatPath,
  isListStep,
  isWildcard,
  type Location,
  type Path,
  type Step,
} from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { createObject, isNumeric, isObject, type Json, setOwn } from '../../base/json/value.js';
import {
  countWildcards,
  type Field,
  getPlace,
  listContainerPaths,
  listEntryPaths,
  listPlacePaths,
  type Migration,
  type Place,
  Refusal,
} from './field.js';
import type { Side } from './read.js';

interface KeyedList {
  /** The list's path. Any keyed list around it is already written as a map. */
  path: Path;
  key: string;
  keyIsNumber: boolean;
  /** Whether the items keep their key property when they become entries of a map. */
  keepsKey: boolean;
  /** The number of the wildcard in the field's path that goes through this list. */
  wildcard: number;
  field?: string;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

function convertPathToMaps(path: Path, lists: readonly KeyedList[]): Path {
  return lists.reduce(
    (result, { path: list }) =>
      contains(list, result) && isWildcard(result[list.length]) ? result.with(list.length, EVERY_KEY) : result,
    path,
  );
}

/** The lists on a place's path that are maps at another place, outermost first. */
export function findListsThatBecomeMaps({ path }: Place, other: Place): Path[] {
  const ours = path.filter(isWildcard);
  const theirs = other.path.filter(isWildcard);
  return listContainerPaths(path).filter((_, i) => ours[i]?.every === 'item' && theirs[i]?.every === 'key');
}

/** The same lists, with what is needed to convert them. */
export function keyedLists(place: Place, other: Place): KeyedList[] {
  const { keyedBy: key, keyIsNumber = false } = place;
  if (key === undefined) return [];
  const keepsKey = other.repeatsKey === true;
  const lists: KeyedList[] = [];
  for (const list of findListsThatBecomeMaps(place, other))
    lists.push({ path: convertPathToMaps(list, lists), key, keyIsNumber, keepsKey, wildcard: countWildcards(list) });
  return lists;
}

/** The path of the key property in each such list, such as `items[*].id`. */
export function listKeyPaths(place: Place, other: Place): Path[] {
  return keyedLists(place, other).map(({ path, key }) => [...place.path.slice(0, path.length + 1), key]);
}

/** The place with its paths rewritten for when the lists have become maps. */
function convertPlaceToMaps(place: Place, lists: readonly KeyedList[]): Place {
  if (lists.length === 0) return place;
  const { path, paths, currencyPath } = place;
  return {
    ...place,
    path: convertPathToMaps(path, lists),
    paths:
      paths && Object.fromEntries(Object.entries(paths).map(([name, part]) => [name, convertPathToMaps(part, lists)])),
    currencyPath: currencyPath && convertPathToMaps(currencyPath, lists),
  };
}

function toMap(items: Json, at: Location, { key, keepsKey }: KeyedList): Json | string {
  if (!Array.isArray(items)) return `${formatPath(at)} is ${show(items)}, not a list`;
  const map = createObject(items.length);
  for (const [i, item] of items.entries()) {
    const name = getChild(item, key);
    const where = (): string => `${formatPath([...at, i, key])} is ${show(name)}`;
    if (typeof name !== 'string' && !isNumeric(name)) return `${where()}, which cannot be the key of a map`;
    if (Object.hasOwn(map, String(name))) return `${where()} again, and a map holds each key once`;
    setOwn(map, String(name), keepsKey ? item : withoutPath(item, [key]));
  }
  return map;
}

function toList(map: Json, at: Location, { key, keyIsNumber }: KeyedList): Json | string {
  if (!isObject(map)) return `${formatPath(at)} is ${show(map)}, not a map`;
  const items: Json[] = [];
  for (const [name, entry] of Object.entries(map)) {
    const ownKey = getChild(entry, key);
    const where = (): string => formatPath([...at, name]);
    if (!isObject(entry)) return `${where()} is ${show(entry)}, which cannot hold a ${key}`;
    if (ownKey !== undefined && String(ownKey) !== name) return `${where()} has another ${key}, ${show(ownKey)}`;
    const number = keyIsNumber && NUMBER.test(name) ? numberFromText(name) : undefined;
    if (keyIsNumber && String(number) !== name) return `${where()} has a key that is no number, as ${key} must be`;
    const item = { [key]: name, ...entry };
    setOwn<Json>(item, key, number ?? name);
    items.push(item);
  }
  return items;
}

/** Applies `convert` to each list's path. It returns the new container, or a string that says why it cannot. */
function reshape(payload: Json, lists: readonly KeyedList[], convert: typeof toMap): Json | Refusal {
  let refusal: Refusal | undefined;
  let result = payload;
  for (const list of lists) {
    result = mapMatches(result, list.path, (value, at) => {
      const converted = value === null ? null : convert(value, at, list);
      if (typeof converted !== 'string') return converted;
      refusal ??= new Refusal('key', converted, list.field);
      return value;
    });
  }
  return refusal ?? result;
}

export function convertListsToMaps(payload: Json, lists: readonly KeyedList[]): Json | Refusal {
  return reshape(payload, lists, toMap);
}

export function convertMapsToLists(payload: Json, lists: readonly KeyedList[]): Json | Refusal {
  return reshape(payload, lists.toReversed(), toList);
}

/** A payload and a place in it, after the lists have become maps. */
export function convertSideToMaps(side: Side, lists: readonly KeyedList[]): Side | Refusal {
  const payload = convertListsToMaps(side.payload, lists);
  return payload instanceof Refusal ? payload : { payload, place: convertPlaceToMaps(side.place, lists) };
}

/** Turns either side's keyed lists into maps, so that the same keys pick the same value on both sides. */
export function alignKeyedSides(a: Side, b: Side): [Side, Side] | Refusal {
  if (a.place.keyedBy === undefined && b.place.keyedBy === undefined) return [a, b];
  const keepKey = (list: KeyedList): KeyedList => ({ ...list, keepsKey: true });
  const first = convertSideToMaps(a, keyedLists(a.place, b.place).map(keepKey));
  if (first instanceof Refusal) return first;
  const second = convertSideToMaps(b, keyedLists(b.place, a.place).map(keepKey));
  return second instanceof Refusal ? second : [first, second];
}

/** A migration whose paths are rewritten for when the keyed lists of two versions have become maps. */
export interface MappedMigration {
  migration: Migration;
  sourceLists: KeyedList[];
  targetLists: KeyedList[];
}

const isSamePath = (a: Path, b: Path): boolean => formatPath(a) === formatPath(b);

function findKeyedLists({ fields }: Migration, version: string, other: string): KeyedList[] {
  const all = fields.flatMap((field) => {
    const place = getPlace(field, version);
    const theirs = getPlace(field, other);
    return place && theirs ? keyedLists(place, theirs).map((list) => ({ ...list, field: field.name })) : [];
  });
  const lists = uniqueBy(all, ({ path }) => formatPath(path)).sort((a, b) => a.path.length - b.path.length);
  // If an item's key is also a field, it has to stay in the item so that it can be converted.
  const paths = fields.flatMap((field) => {
    const place = getPlace(field, version);
    return listPlacePaths(place && convertPlaceToMaps(place, lists));
  });
  const isField = ({ path, key }: KeyedList): boolean =>
    paths.some((used) => contains([...path, EVERY_KEY, key], used));
  return lists.map((list) => ({ ...list, keepsKey: list.keepsKey || isField(list) }));
}

/** The positions of the wildcards at which two paths enter one map by other keys, as `[to_*]` and `[*_rate]` do. */
export function findRenamedWildcards(source: Path, target: Path): number[] {
  const targetEntries = listEntryPaths(target);
  return listEntryPaths(source).flatMap((before, wildcard) => {
    const after = targetEntries[wildcard];
    const isSameMap = after && isSamePath(before.slice(0, -1), after.slice(0, -1));
    const entersMap = (path: Path): boolean => !isListStep(path.at(-1) as Step);
    return isSameMap && entersMap(before) && entersMap(after) && !isSamePath(before, after) ? [wildcard] : [];
  });
}

/**
 * Extra fields that move a whole map or entry, so that its other keys are not left behind. They are needed where a
 * keyed list has another path than its map, or where a key is renamed. Each has the name of the field that it serves.
 */
function createContainerFields(fields: Field[], from: string, to: string, lists: KeyedList[]): Field[] {
  const containerFields: Field[] = [];
  const isTaken = (version: string, path: Path): boolean =>
    [...fields, ...containerFields].some((other) =>
      listPlacePaths(getPlace(other, version)).some((otherPath) => isSamePath(otherPath, path)),
    );
  for (const field of fields) {
    const ours = getPlace(field, from)?.path;
    const theirs = getPlace(field, to)?.path;
    if (!ours || !theirs) continue;
    const keyed = lists.filter((list) => list.field === field.name).map(({ wildcard }) => wildcard);
    for (const wildcard of [...keyed, ...findRenamedWildcards(ours, theirs)]) {
      const renamesKeys = [ours, theirs].some((path) => path.filter(isWildcard)[wildcard]?.affixes);
      const listMovingPaths = renamesKeys ? listEntryPaths : listContainerPaths;
      const source = listMovingPaths(ours)[wildcard] as Path;
      const target = listMovingPaths(theirs)[wildcard] as Path;
      if (isSamePath(source, target) || isTaken(from, source) || isTaken(to, target)) continue;
      const at = { [from]: { path: source }, [to]: { path: target } };
      containerFields.push({ name: field.name, at, optional: true });
    }
  }
  return containerFields;
}

/**
 * Prepares a conversion that involves maps: `keyedBy` lists are treated as maps, and when an entry moves or its key is
 * renamed, the rest of the entry goes with it.
 */
export function planMapConversion(migration: Migration, from: string, to: string): MappedMigration {
  const sourceLists = findKeyedLists(migration, from, to);
  const targetLists = findKeyedLists(migration, to, from);
  const lists = [...sourceLists, ...targetLists];
  const convertField = (field: Field): Field => {
    const places = Object.entries(field.at).map(([version, place]) => [
      version,
      convertPlaceToMaps(place, version === from ? sourceLists : version === to ? targetLists : []),
    ]);
    return { ...field, at: Object.fromEntries(places) };
  };
  const fields = lists.length === 0 ? migration.fields : migration.fields.map(convertField);
  const allFields = [...fields, ...createContainerFields(fields, from, to, lists)];
  return { migration: { versions: migration.versions, fields: allFields }, sourceLists, targetLists };
}
