import { equal } from '../json/equal.js';
import { bind, EVERY_ITEM, EVERY_KEY, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { isObject, type Json, type JsonObject, type JsonType, typeOf } from '../json/value.js';
import { byText } from '../problems/words.js';

export interface ColumnValue {
  /** Its index in each list on the way. */
  keys: Location;
  value: Json;
}

/** Every value that a sample has at one path, where lists count as `[*]`. */
export interface Column {
  path: Path;
  text: string;
  /** Those that are not null. */
  entries: ColumnValue[];
  /** `mixed` if they differ, and `null` if there are none. */
  type: JsonType | 'mixed';
  /** Whether the value is null or absent somewhere. */
  gaps: boolean;
  /** Whether no other column lies inside it. */
  leaf: boolean;
  /** For one position of a list, the column of all its items. */
  whole?: Column;
}

function childrenOf(entries: readonly ColumnValue[]): Map<string, ColumnValue[]> {
  const children = new Map<string, ColumnValue[]>();
  for (const { keys, value: object } of entries) {
    for (const [key, value] of isObject(object) ? Object.entries(object) : []) {
      if (!children.get(key)?.push({ keys, value })) children.set(key, [{ keys, value }]);
    }
  }
  return children;
}

/** Tells the paths of the objects whose keys are data. */
type MapTest = (path: Path) => boolean;

function columnsAt(path: Path, all: readonly ColumnValue[], lacking: boolean, isMap?: MapTest): Column[] {
  const entries = all.filter(({ value }) => value !== null);
  const [first = 'null', other] = new Set(entries.map(({ value }) => typeOf(value)));
  const type = other ? 'mixed' : first;
  const gaps = lacking || entries.length < all.length;
  let inner: Column[] = [];
  if (type === 'object' && isMap?.(path)) {
    const mapEntries = entries.flatMap(({ keys, value }) =>
      Object.entries(value as JsonObject)
        .sort(([a], [b]) => byText(a, b))
        .map(([key, entry]) => ({ keys: [...keys, key], value: entry })),
    );
    if (mapEntries.length > 0) inner = columnsAt([...path, EVERY_KEY], mapEntries, gaps, isMap);
  } else if (type === 'object') {
    inner = [...childrenOf(entries)].flatMap(([key, held]) =>
      columnsAt([...path, key], held, gaps || held.length < entries.length, isMap),
    );
  } else if (type === 'array') {
    const items = entries.flatMap(({ keys, value }) =>
      (value as Json[]).map((item, i) => ({ keys: [...keys, i], value: item })),
    );
    if (items.length > 0) inner = columnsAt([...path, EVERY_ITEM], items, gaps, isMap);
  }
  return [{ path, text: formatPath(path), entries, type, gaps, leaf: inner.length === 0 }, ...inner];
}

/** A sample's columns, each before those inside it. */
export function columnsOf(sample: Json, isMap?: MapTest): Column[] {
  return columnsAt([], [{ keys: [], value: sample }], false, isMap);
}

/** A payload with its columns. */
export interface Sample {
  payload: Json;
  columns: Column[];
  isMap?: MapTest | undefined;
}

export function toSample(payload: Json, isMap?: MapTest): Sample {
  return { payload, columns: columnsOf(payload, isMap), isMap };
}

const MOST_POSITIONS = 4;

/** A column for each position of a short list, such as the two of a coordinate pair. */
export function itemsOf(whole: Column): Column[] {
  if (!whole.path.some(isWildcard) || whole.entries.length > MOST_POSITIONS) return [];
  return whole.entries.map(({ keys, value }) => {
    const path = bind(whole.path, keys);
    return { ...whole, path, text: formatPath(path), entries: [{ keys: [], value }], gaps: false, whole };
  });
}

/** Whether two columns have values at the same indexes, and each two of them pass a test. */
export function pairUp(a: Column, b: Column, agree: (a: ColumnValue, b: ColumnValue) => boolean): boolean {
  const meets = (entry: ColumnValue, i: number): boolean => {
    const other = b.entries[i] as ColumnValue;
    const { keys } = entry;
    return keys.length === other.keys.length && keys.every((key, n) => key === other.keys[n]) && agree(entry, other);
  };
  return a.entries.length === b.entries.length && a.entries.every(meets);
}

export function sameValues(a: Column, b: Column): boolean {
  return pairUp(a, b, (x, y) => equal(x.value, y.value));
}

export function isScalar({ type }: Column): boolean {
  return type === 'string' || type === 'number' || type === 'boolean';
}

/** The last key on a path. */
export function keyOf(path: Path): string | undefined {
  return path.findLast((step) => typeof step === 'string');
}
