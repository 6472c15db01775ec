// An old and a new sample are kept as `[old, new]`, and compared column by column. The column `lines[*].price` holds
// the price of every line.

import { getOrCreate } from '../base/collections.js';
import { equal } from '../base/json/compare.js';
import {
  EVERY_ITEM,
  EVERY_KEY,
  fillWildcards,
  formatPath,
  isWildcard,
  type Location,
  type Path,
} from '../base/json/path.js';
import { isObject, type Json, type JsonObject, type JsonType, jsonType } from '../base/json/value.js';
import { compareText } from '../base/problems/words.js';

/** One thing for the old version, and one for the new. */
export type OldAndNew<T> = readonly [old: T, next: T];

/** A position in `[old, new]`. */
export type SideIndex = typeof OLD | typeof NEW;
export const OLD = 0;
export const NEW = 1;
export const SIDES: OldAndNew<SideIndex> = [OLD, NEW];

/** The names that the two versions get in a drafted project. */
export const DRAFT_VERSIONS: OldAndNew<string> = ['v1', 'v2'];

export const getOtherSide = (side: SideIndex): SideIndex => (side === OLD ? NEW : OLD);

/** Calls `make` for the old side and then for the new. */
export function mapSides<T>(make: (side: SideIndex) => T): OldAndNew<T> {
  return [make(OLD), make(NEW)];
}

export interface ColumnEntry {
  /** What each wildcard of the column's path stands for: `[2]` for `lines[2].price`. */
  keys: Location;
  value: Json;
}

export interface Column {
  path: Path;
  /** The path, formatted. */
  pathText: string;
  /** The values that are not null. */
  entries: ColumnEntry[];
  /** `mixed` if the values have several types, and `null` if there are no values. */
  type: JsonType | 'mixed';
  /** Whether the value is null or absent somewhere. */
  isSometimesAbsent: boolean;
  /** Whether no other column lies inside this one. */
  isLeaf: boolean;
  /** In the column of one position, such as `point[0]`: the column `point[*]`. */
  allItems?: Column;
}

/** Tells whether the object at a path is a map, whose keys are data. */
type MapTest = (path: Path) => boolean;

function groupChildrenByKey(objects: readonly ColumnEntry[]): Map<string, ColumnEntry[]> {
  const children = new Map<string, ColumnEntry[]>();
  for (const { keys, value: object } of objects) {
    for (const [key, value] of Object.entries(object as JsonObject)) {
      getOrCreate(children, key, () => []).push({ keys, value });
    }
  }
  return children;
}

/** The items of a list, or the values of a map in the order of their keys. */
function listItems({ keys, value }: ColumnEntry): ColumnEntry[] {
  const items = isObject(value)
    ? Object.entries(value).sort(([a], [b]) => compareText(a, b))
    : (value as Json[]).entries();
  return [...items].map(([key, item]) => ({ keys: [...keys, key], value: item }));
}

function collectColumns(path: Path, all: readonly ColumnEntry[], mayBeAbsent: boolean, isMap?: MapTest): Column[] {
  const entries = all.filter(({ value }) => value !== null);
  const [firstType = 'null', secondType] = new Set(entries.map(({ value }) => jsonType(value)));
  const type = secondType ? 'mixed' : firstType;
  const isSometimesAbsent = mayBeAbsent || entries.length < all.length;
  let inner: Column[] = [];
  if (type === 'object' && !isMap?.(path)) {
    inner = [...groupChildrenByKey(entries)].flatMap(([key, children]) =>
      collectColumns([...path, key], children, isSometimesAbsent || children.length < entries.length, isMap),
    );
  } else if (type === 'object' || type === 'array') {
    const items = entries.flatMap(listItems);
    if (items.length > 0)
      inner = collectColumns([...path, type === 'array' ? EVERY_ITEM : EVERY_KEY], items, isSometimesAbsent, isMap);
  }
  return [{ path, pathText: formatPath(path), entries, type, isSometimesAbsent, isLeaf: inner.length === 0 }, ...inner];
}

/** All the columns of a payload. Each comes before those inside it. */
export function listColumns(payload: Json, isMap?: MapTest): Column[] {
  return collectColumns([], [{ keys: [], value: payload }], false, isMap);
}

/** A payload with its columns. */
export interface Sample {
  payload: Json;
  columns: Column[];
  isMap?: MapTest | undefined;
}

export function toSample(payload: Json, isMap?: MapTest): Sample {
  return { payload, columns: listColumns(payload, isMap), isMap };
}

const MAX_POSITIONS = 4;

/** A column for each position of a short list: `point[*]` gives `point[0]` and `point[1]`. */
export function splitByPosition(allItems: Column): Column[] {
  if (!allItems.path.some(isWildcard) || allItems.entries.length > MAX_POSITIONS) return [];
  return allItems.entries.map(({ keys, value }) => {
    const path = fillWildcards(allItems.path, keys);
    return {
      ...allItems,
      path,
      pathText: formatPath(path),
      entries: [{ keys: [], value }],
      isSometimesAbsent: false,
      allItems,
    };
  });
}

/** Whether two columns have their values at the same positions, and the two at each position pass `test`. */
export function matchEntryByEntry(a: Column, b: Column, test?: (a: ColumnEntry, b: ColumnEntry) => boolean): boolean {
  if (a.entries.length !== b.entries.length) return false;
  return a.entries.every((entry, i) => {
    const other = b.entries[i] as ColumnEntry;
    return equal(entry.keys as Json, other.keys as Json) && (!test || test(entry, other));
  });
}

export function haveSameValues(a: Column, b: Column): boolean {
  return matchEntryByEntry(a, b, (first, second) => equal(first.value, second.value));
}

export const listValues = ({ entries }: Column): Json[] => entries.map(({ value }) => value);

export const isScalar = ({ type }: Column): boolean => type === 'string' || type === 'number' || type === 'boolean';

/** The columns of one sample that the other does not have with the same path and type. */
export function listUnsharedColumns(sample: Sample, other: Sample): Column[] {
  const otherTypes = new Map(other.columns.map(({ pathText, type }) => [pathText, type]));
  return sample.columns.filter(({ pathText, type }) => otherTypes.get(pathText) !== type);
}
