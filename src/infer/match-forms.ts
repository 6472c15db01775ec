// Matches columns that differ by something other than a unit: a placeholder for null, an offset, a local time, a move
// into a list, or a list that became a map.

import { findMatches, getChild, withValue } from '../base/json/access.js';
import { decimal, isComputable, numberFromDecimal } from '../base/json/decimal.js';
import { contains, EVERY_KEY, fillWildcards, formatPath, isWildcard, overlaps, type Path } from '../base/json/path.js';
import { isNumeric, isObject, type Json, type JsonObject, type Numeric } from '../base/json/value.js';
import { countWildcards, type Field, listContainerPaths, type Place } from '../project/fields/field.js';
import { findDisagreement } from '../project/fields/read.js';
import { detectClockLayout, parseInstant } from '../project/fields/time.js';
import {
  type Column,
  type ColumnEntry,
  getOtherSide,
  listUnsharedColumns,
  listValues,
  mapSides,
  matchEntryByEntry,
  NEW,
  OLD,
  type OldAndNew,
  type Sample,
  SIDES,
  type SideIndex,
  toSample,
} from './columns.js';
import { createDraftConverter } from './embedded.js';
import type { ColumnMatch } from './match-units.js';
import { guessUnixTime } from './names.js';

/** The keys to add to the place of one column, and to the place of the other. */
interface FormGuess {
  note: string;
  place: Partial<Place>;
  otherPlace?: Partial<Place>;
}

const PLACEHOLDERS: Json[] = ['', -1, 'N/A', 'n/a', '-'];

function guessPlaceholder(column: Column, other: Column): FormGuess[] {
  const absentAs = PLACEHOLDERS.filter(
    (text) => listValues(column).includes(text) && !listValues(other).includes(text),
  );
  return absentAs.length > 0 && other.isSometimesAbsent
    ? [{ note: 'a placeholder stands for no value', place: { absentAs } }]
    : [];
}

/** Any two numbers differ by some offset. So it takes three different values, or the offset of kelvins from Celsius. */
function guessOffset(column: Column, other: Column): FormGuess[] {
  if (column.type !== 'number' || other.type !== 'number') return [];
  const value = decimal(column.entries[0]?.value as Numeric);
  const otherValue = decimal(other.entries[0]?.value as Numeric);
  if (!isComputable(value) || !isComputable(otherValue)) return [];
  return [1, -1].flatMap((scale) => {
    const offset = otherValue.minus(value.times(scale));
    if (offset.lte(0) || (new Set(listValues(column)).size < 3 && !offset.eq('273.15'))) return [];
    const place = { scale, offset: numberFromDecimal(offset) };
    return { note: 'it is counted from another zero', place, otherPlace: { scale: 1 } };
  });
}

function guessLocalTime(column: Column, other: Column): FormGuess[] {
  const localTime = column.entries[0]?.value;
  const instant = other.entries[0]?.value;
  if (!detectClockLayout(localTime) || instant === undefined) return [];
  const { unit, seconds } =
    typeof instant === 'string'
      ? { unit: 'rfc3339', seconds: Number(parseInstant(instant)) }
      : (guessUnixTime(Number(instant)) ?? { unit: 'unix-s', seconds: Number(instant) });
  const secondsIfUtc = Date.parse(`${localTime}Z`.replaceAll('/', '-').replace(' ', 'T')) / 1000;
  const minutesAhead = Math.round((secondsIfUtc - seconds) / 60);
  const isTimeZone = Math.abs(minutesAhead) <= 14 * 60 && minutesAhead % 15 === 0;
  if (!isTimeZone) return [];
  const zone = (minutesAhead < 0 ? '-' : '+') + new Date(Math.abs(minutesAhead) * 60_000).toISOString().slice(11, 16);
  const note = 'it is a local time (where clocks change, name the zone in place of the offset)';
  return [{ note, place: { unit: 'local', zone }, otherPlace: { unit } }];
}

function guessPlaceInList({ path }: Column, other: Column): FormGuess[] {
  if (countWildcards(path) !== countWildcards(other.path) + 1) return [];
  return [
    { note: 'every item of a list holds it', place: {} },
    { note: 'the last item of a list holds it', place: { path: path.with(path.findLastIndex(isWildcard), -1) } },
  ];
}

function convertsOldToNew({ columns, places: [v1, v2] }: ColumnMatch, payloads: OldAndNew<Json>): boolean {
  const field: Field = {
    name: 'guess',
    at: { v1, v2 },
    optional: columns.some(({ isSometimesAbsent }) => isSometimesAbsent),
  };
  const { payload, refusals } = createDraftConverter([field])(payloads[OLD]);
  return (
    refusals.length === 0 && !findDisagreement(field, { payload, place: v2 }, { payload: payloads[NEW], place: v2 })
  );
}

/** Every guess of this file that fits two columns. */
export function matchByOtherForms(columns: OldAndNew<Column>, payloads: OldAndNew<Json>): ColumnMatch[] {
  const guesses = SIDES.flatMap((guessedSide) =>
    [guessPlaceholder, guessOffset, guessLocalTime, guessPlaceInList]
      .flatMap((guess) => guess(columns[guessedSide], columns[getOtherSide(guessedSide)]))
      .map(({ note, place, otherPlace }) => {
        const places = mapSides((side) => ({
          path: columns[side].path,
          ...(side === guessedSide ? place : otherPlace),
        }));
        return { columns, places, note };
      }),
  );
  return guesses.filter((match) => convertsOldToNew(match, payloads));
}

/** Whether a guess that fits needs no question to the user. Only a move into a list can fit and still be in doubt. */
export function isConclusive({ columns, places }: ColumnMatch, payloads: OldAndNew<Json>): boolean {
  const listSide = SIDES.find(
    (side) => countWildcards(columns[side].path) > countWildcards(columns[getOtherSide(side)].path),
  );
  if (listSide === undefined) return true;
  // In a list of two, "the last item" could as well be "the second item".
  const values = listValues(columns[listSide]);
  if (places[listSide].path.includes(-1)) return values.length > 2 && new Set(values).size > 1;
  // A value can be written to every item only if the other version has the list too.
  const listPath = listContainerPaths(columns[listSide].path).at(-1) ?? [];
  return findMatches(payloads[getOtherSide(listSide)], listPath).some(({ value }) => Array.isArray(value));
}

/**
 * A list that is a map in the other version: `[{ "sku": "a", "n": 1 }]` and `{ "a": { "n": 1 } }`. The map is rewritten
 * as a list, the two lists are matched as usual, and the matches get the map's paths back.
 */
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
    matchEntryByEntry(list, map, (a, b) => namesEveryEntry(key, a.value as Json[], b.value as JsonObject)),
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
