import { childOf, withValue } from '../json/access.js';
import { bind, contains, EVERY_KEY, formatPath, overlaps, type Path } from '../json/path.js';
import { isNumeric, isObject, type Json, type JsonObject } from '../json/value.js';
import { type Age, type Both, both, otherThan } from './both.js';
import { type Column, type ColumnValue, pairUp, type Sample, toSample } from './columns.js';
import type { Pair } from './forms.js';

// A map that is a list in the other sample is matched as that list, and its fields are then given its own paths.

export interface ListedMap {
  /** The version that has the list. */
  age: Age;
  list: Column;
  map: Column;
  key: string;
  /** Where the map holds bare values: the key that the list's items have them under. */
  bare: string | undefined;
}

function listedMap(age: Age, list: Column, map: Column): ListedMap[] {
  const [first] = list.entries.flatMap(({ value }) => value as Json[]);
  const keys = isObject(first) ? Object.keys(first) : [];
  const names = (key: string, items: Json[], entries: JsonObject): boolean => {
    const held = new Set(items.map((item) => String(childOf(item, key))));
    const count = Object.keys(entries).length;
    return items.length === count && held.size === count && [...held].every((name) => Object.hasOwn(entries, name));
  };
  const key = keys.find((one) => pairUp(list, map, (a, b) => names(one, a.value as Json[], b.value as JsonObject)));
  if (key === undefined) return [];
  const areRecords = map.entries.every(({ value }) => Object.values(value as JsonObject).every(isObject));
  const bare = areRecords ? undefined : keys.find((one) => one !== key);
  return (areRecords ? keys.length > 1 : keys.length === 2) ? [{ age, list, map, key, bare }] : [];
}

/** The lists whose items name just the keys of a map that only the other sample has. */
export function listedMapsIn(samples: Both<Sample>): ListedMap[] {
  const typed = both((age) => new Set(samples[age].columns.map(({ type, text }) => `${type} ${text}`)));
  const only = (age: Age, wanted: string): Column[] =>
    samples[age].columns.filter(({ type, text }) => type === wanted && !typed[otherThan(age)].has(`${type} ${text}`));
  const all = both((age) => {
    const maps = only(otherThan(age), 'object');
    return only(age, 'array').flatMap((list) => maps.flatMap((map) => listedMap(age, list, map)));
  }).flat();
  const meet = (a: ListedMap, b: ListedMap): boolean =>
    overlaps(a.list.path, b.list.path) || overlaps(a.map.path, b.map.path);
  return all.filter((one, i) => !all.slice(0, i).some((earlier) => meet(earlier, one)));
}

export function withLists(samples: Both<Sample>, maps: readonly ListedMap[]): Both<Sample> {
  return both((age) => {
    let { payload } = samples[age];
    for (const { list, map, key, bare } of maps.filter((one) => one.age !== age)) {
      for (const [i, { keys, value }] of map.entries.entries()) {
        const items = ((list.entries[i] as ColumnValue).value as JsonObject[]).map(({ [key]: name }) => {
          const entry = childOf(value, String(name));
          return { [key]: name, ...(bare === undefined ? (entry as JsonObject) : { [bare]: entry }) } as JsonObject;
        });
        payload = withValue(payload, bind(map.path, keys), items);
      }
    }
    return payload === samples[age].payload ? samples[age] : toSample(payload, samples[age].isMap);
  });
}

/** A pair of `withLists` as the samples themselves have it. Undefined for the key that names the items. */
export function asKeyed(pair: Pair, maps: readonly ListedMap[]): Pair | undefined {
  const keyed = maps.find(({ age, list, map }) =>
    both((at) => contains((at === age ? list : map).path, pair.places[at].path)).every(Boolean),
  );
  if (!keyed) return pair;
  const { age, list, map, key, bare } = keyed;
  if (pair.places[age].path[list.path.length + 1] === key) return undefined;
  const depth = map.path.length;
  const inMap = (path: Path): Path =>
    contains(map.path, path) ? path.toSpliced(depth, bare === undefined ? 1 : 2, EVERY_KEY) : path;
  const keyIsNumber = list.entries.some(({ value }) => isNumeric(childOf(childOf(value, 0), key)));
  const places = both((at) => {
    const place = pair.places[at];
    if (at === age) return { ...place, keyedBy: key, keyIsNumber };
    return { ...place, path: inMap(place.path), currencyPath: place.currencyPath && inMap(place.currencyPath) };
  });
  return { ...pair, places, columns: both((at) => ({ ...pair.columns[at], text: formatPath(places[at].path) })) };
}
