// Handles a list that is a map in the other version: `[{ "sku": "a", "n": 1 }]` and `{ "a": { "n": 1 } }`.
// The map is rewritten as a list, the two lists are matched as usual, and the matches get the map's paths back.

import { getChild, withValue } from '../json/access.js';
import { contains, EVERY_KEY, fillWildcards, formatPath, overlaps, type Path } from '../json/path.js';
import { isNumeric, isObject, type Json, type JsonObject } from '../json/value.js';
import { getOtherSide, mapSides, type OldAndNew, SIDES, type SideIndex } from './both.js';
import { type Column, type ColumnEntry, linesUp, listUnsharedColumns, type Sample, toSample } from './columns.js';
import type { ColumnMatch } from './forms.js';

export interface ListMapMatch {
  listSide: SideIndex;
  list: Column;
  map: Column;
  /** The key of the list's items whose values are the map's keys: `sku`. */
  keyedBy: string;
  /** If the map holds plain values, as in `{ "a": 1 }`: the key under which the list's items hold them. */
  valueKey: string | undefined;
}

/** Whether the values of the items' `key` are exactly the keys of the map. */
function namesEveryEntry(key: string, items: Json[], map: JsonObject): boolean {
  const names = new Set(items.map((item) => String(getChild(item, key))));
  const size = Object.keys(map).length;
  return items.length === size && names.size === size && [...names].every((name) => Object.hasOwn(map, name));
}

function matchListToMap(listSide: SideIndex, list: Column, map: Column): ListMapMatch | undefined {
  const [firstItem] = list.entries.flatMap(({ value }) => value as Json[]);
  const itemKeys = isObject(firstItem) ? Object.keys(firstItem) : [];
  const keyedBy = itemKeys.find((key) =>
    linesUp(list, map, (a, b) => namesEveryEntry(key, a.value as Json[], b.value as JsonObject)),
  );
  if (keyedBy === undefined) return undefined;
  const holdsObjects = map.entries.every(({ value }) => Object.values(value as JsonObject).every(isObject));
  if (holdsObjects ? itemKeys.length < 2 : itemKeys.length !== 2) return undefined;
  return { listSide, list, map, keyedBy, valueKey: holdsObjects ? undefined : itemKeys.find((key) => key !== keyedBy) };
}

/** The lists of either sample that are maps in the other. Of two that overlap, only the first is kept. */
export function findKeyedLists(samples: OldAndNew<Sample>): ListMapMatch[] {
  const unshared = mapSides((side) => listUnsharedColumns(samples[side], samples[getOtherSide(side)]));
  const found = SIDES.flatMap((side) => {
    const lists = unshared[side].filter(({ type }) => type === 'array');
    const maps = unshared[getOtherSide(side)].filter(({ type }) => type === 'object');
    return lists.flatMap((list) => maps.flatMap((map) => matchListToMap(side, list, map) ?? []));
  });
  const overlap = (a: ListMapMatch, b: ListMapMatch): boolean =>
    overlaps(a.list.path, b.list.path) || overlaps(a.map.path, b.map.path);
  return found.filter((keyed, i) => !found.slice(0, i).some((earlier) => overlap(earlier, keyed)));
}

/** The path of the list or of the map, whichever this side has. */
export function getContainerPath({ listSide, list, map }: ListMapMatch, side: SideIndex): Path {
  return side === listSide ? list.path : map.path;
}

/** Rewrites each map as a list, in the order of the other sample's list. */
export function rewriteMapsAsLists(samples: OldAndNew<Sample>, keyedLists: readonly ListMapMatch[]): OldAndNew<Sample> {
  return mapSides((side) => {
    let { payload } = samples[side];
    for (const { list, map, keyedBy, valueKey } of keyedLists.filter(({ listSide }) => listSide !== side)) {
      for (const [i, { keys, value }] of map.entries.entries()) {
        const items = ((list.entries[i] as ColumnEntry).value as JsonObject[]).map(({ [keyedBy]: name }) => {
          const entry = getChild(value, String(name));
          return { [keyedBy]: name, ...(valueKey === undefined ? (entry as JsonObject) : { [valueKey]: entry }) };
        });
        payload = withValue(payload, fillWildcards(map.path, keys), items as Json);
      }
    }
    return payload === samples[side].payload ? samples[side] : toSample(payload, samples[side].isMap);
  });
}

/** Undoes `rewriteMapsAsLists` in a match. Undefined for the `keyedBy` key itself, which is no value of the map. */
export function restoreMapPaths(match: ColumnMatch, keyedLists: readonly ListMapMatch[]): ColumnMatch | undefined {
  const keyed = keyedLists.find((candidate) =>
    SIDES.every((side) => contains(getContainerPath(candidate, side), match.places[side].path)),
  );
  if (!keyed) return match;
  const { listSide, list, map, keyedBy, valueKey } = keyed;
  if (match.places[listSide].path[list.path.length + 1] === keyedBy) return undefined;
  const toMapPath = (path: Path): Path =>
    contains(map.path, path) ? path.toSpliced(map.path.length, valueKey === undefined ? 1 : 2, EVERY_KEY) : path;
  const keyIsNumber = list.entries.some(({ value }) => isNumeric(getChild(getChild(value, 0), keyedBy)));
  const places = mapSides((side) => {
    const place = match.places[side];
    if (side === listSide) return { ...place, keyedBy, keyIsNumber };
    return { ...place, path: toMapPath(place.path), currencyPath: place.currencyPath && toMapPath(place.currencyPath) };
  });
  const columns = mapSides((side) => ({ ...match.columns[side], pathText: formatPath(places[side].path) }));
  return { ...match, places, columns };
}
