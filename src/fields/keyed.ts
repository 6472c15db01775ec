// `keyedBy`. A list that is a map in the other version is made a map before fields are paired, and a list again after.

import { childOf, withEach, without } from '../json/access.js';
import { numberFromText } from '../json/decimal.js';
import { contains, EVERY_KEY, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import { emptyFor, isNumeric, isObject, type Json, put } from '../json/value.js';
import { containersOf, type Place, Refusal } from './field.js';
import type { Side } from './read.js';

export interface KeyedList {
  /** With any keyed list around it already a map. */
  path: Path;
  key: string;
  keyIsNumber: boolean;
  /** As entries of a map, the items still hold their key. */
  keepsKey: boolean;
  /** Which wildcard of the field's path goes through it. */
  wildcard: number;
  field?: string;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

function mappedPath(path: Path, lists: readonly KeyedList[]): Path {
  return lists.reduce(
    (result, { path: list }) =>
      contains(list, result) && isWildcard(result[list.length]) ? result.with(list.length, EVERY_KEY) : result,
    path,
  );
}

/** The lists on a place's path that are maps at another place, outermost first. */
export function keyedLists({ path, keyedBy: key, keyIsNumber = false }: Place, other: Place): KeyedList[] {
  if (key === undefined) return [];
  const [ours, theirs] = [path.filter(isWildcard), other.path.filter(isWildcard)];
  const lists: KeyedList[] = [];
  for (const [wildcard, list] of containersOf(path).entries()) {
    if (ours[wildcard]?.every !== 'item' || theirs[wildcard]?.every !== 'key') continue;
    lists.push({ path: mappedPath(list, lists), key, keyIsNumber, keepsKey: other.repeatsKey === true, wildcard });
  }
  return lists;
}

/** Where the items of those lists have their keys. */
export function keyPathsOf(place: Place, other: Place): Path[] {
  return keyedLists(place, other).map(({ path, key }) => [...place.path.slice(0, path.length + 1), key]);
}

/** A place as it is once the lists are maps. */
export function mapped(place: Place, lists: readonly KeyedList[]): Place {
  if (lists.length === 0) return place;
  const { path, paths, currencyPath } = place;
  return {
    ...place,
    path: mappedPath(path, lists),
    paths: paths && Object.fromEntries(Object.entries(paths).map(([name, part]) => [name, mappedPath(part, lists)])),
    currencyPath: currencyPath && mappedPath(currencyPath, lists),
  };
}

function toMap(items: Json, at: Location, { key, keepsKey }: KeyedList): Json | string {
  if (!Array.isArray(items)) return `${formatPath(at)} is ${show(items)}, not a list`;
  const map = emptyFor(items.length);
  for (const [i, item] of items.entries()) {
    const name = childOf(item, key);
    const where = (): string => `${formatPath([...at, i, key])} is ${show(name)}`;
    if (typeof name !== 'string' && !isNumeric(name)) return `${where()}, which cannot be the key of a map`;
    if (Object.hasOwn(map, String(name))) return `${where()} again, and a map holds each key once`;
    put(map, String(name), keepsKey ? item : without(item, [key]));
  }
  return map;
}

function toList(map: Json, at: Location, { key, keyIsNumber }: KeyedList): Json | string {
  if (!isObject(map)) return `${formatPath(at)} is ${show(map)}, not a map`;
  const items: Json[] = [];
  for (const [name, entry] of Object.entries(map)) {
    const own = childOf(entry, key);
    const where = (): string => formatPath([...at, name]);
    if (!isObject(entry)) return `${where()} is ${show(entry)}, which cannot hold a ${key}`;
    if (own !== undefined && String(own) !== name) return `${where()} has another ${key}, ${show(own)}`;
    const number = keyIsNumber && NUMBER.test(name) ? numberFromText(name) : undefined;
    if (keyIsNumber && String(number) !== name) return `${where()} has a key that is no number, as ${key} must be`;
    const item = { [key]: name, ...entry };
    put<Json>(item, key, number ?? name);
    items.push(item);
  }
  return items;
}

/** `turn` gives the new container, or as text the reason why there is none. */
function reshape(payload: Json, lists: readonly KeyedList[], turn: typeof toMap): Json | Refusal {
  let refusal: Refusal | undefined;
  let result = payload;
  for (const list of lists) {
    result = withEach(result, list.path, (value, at) => {
      const turned = value === null ? null : turn(value, at, list);
      if (typeof turned !== 'string') return turned;
      refusal ??= new Refusal('key', turned, list.field);
      return value;
    });
  }
  return refusal ?? result;
}

export function asMaps(payload: Json, lists: readonly KeyedList[]): Json | Refusal {
  return reshape(payload, lists, toMap);
}

export function asLists(payload: Json, lists: readonly KeyedList[]): Json | Refusal {
  return lists.length === 0 ? payload : reshape(payload, lists.toReversed(), toList);
}

/** Two sides of a field, such that the same keys name the same value on both. */
export function paired(a: Side, b: Side): [Side, Side] | Refusal {
  const beside = (side: Side, other: Side): Side | Refusal => {
    const lists = keyedLists(side.place, other.place).map((list) => ({ ...list, keepsKey: true }));
    const payload = asMaps(side.payload, lists);
    return payload instanceof Refusal ? payload : { payload, place: mapped(side.place, lists) };
  };
  const [first, second] = [beside(a, b), beside(b, a)];
  return first instanceof Refusal ? first : second instanceof Refusal ? second : [first, second];
}
