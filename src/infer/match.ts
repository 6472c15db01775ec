// Finds what became of each column of an old sample in a new sample of the same record. Start at `matchSamples`.

import { walkValues } from '../base/json/access.js';
import { decimal } from '../base/json/decimal.js';
import { contains, isWildcard, overlaps } from '../base/json/path.js';
import { isNumeric, type Json, type Numeric } from '../base/json/value.js';
import {
  type Column,
  haveSameValues,
  isScalar,
  listValues,
  mapSides,
  NEW,
  OLD,
  type OldAndNew,
  type Sample,
  SIDES,
  type SideIndex,
  splitByPosition,
} from './columns.js';
import {
  findKeyedLists,
  getContainerPath,
  isConclusive,
  matchByOtherForms,
  restoreMapPaths,
  rewriteMapsAsLists,
} from './match-forms.js';
import { type ColumnMatch, holdsCurrencyCodes, matchAsEnum, matchByUnit, toNumericColumn } from './match-units.js';
import { areRelatedNames, guessMoves, holdsAllWordsOfOther, readNameHints } from './names.js';

export interface Matching {
  /** The matches that are beyond doubt. */
  certain: ColumnMatch[];
  /** The matches that the user must confirm, grouped by their old column. */
  doubtful: ColumnMatch[][];
  /** Columns with the same name, whose values differ in a way that no conversion explains. */
  changed: OldAndNew<Column>[];
  /** The other leaf columns that have no match. */
  unmatched: OldAndNew<Column[]>;
  /** The columns that have the same path and values in both samples. */
  unchanged: ColumnMatch[];
}

/** A number with fewer digits may be a hundred or a thousand times another by chance. */
const DISTINCTIVE_DIGITS = 4;
/** A shorter string may equal another by chance. */
const DISTINCTIVE_LENGTH = 8;
/** With more combinations of columns than this, only columns with the same key are compared. */
const MAX_COMPARISONS = 40_000;
const MAX_COLUMNS_PER_KEY = 20;

/** A match that needs no conversion. */
export function matchAsIs(old: Column, next: Column): ColumnMatch {
  return { columns: [old, next], places: [{ path: old.path }, { path: next.path }] };
}

const collectColumns = (matches: readonly ColumnMatch[]): Set<Column> =>
  new Set(matches.flatMap(({ columns }) => columns));

const changesUnit = ({ places: [old, next] }: ColumnMatch): boolean =>
  old.unit !== next.unit || old.scale !== next.scale;

/** A column's last key, spelt so that `is_active`, `isActive` and `is-active` are equal. */
function normaliseKey({ path }: Column): string | undefined {
  const key = path.findLast((step) => typeof step === 'string');
  return key?.replace(/(?<=.)[-_ ](?=.)/g, '').toLowerCase();
}

/** Whether a value holds nothing but zeros, empty strings, booleans and nulls, which many keys hold. */
function isTrivial(value: Json): boolean {
  const parts = [...walkValues(value)].map(([, part]) => part);
  return parts.every((part) => (typeof part !== 'string' && !isNumeric(part)) || /^(0(\.0+)?)?$/.test(String(part)));
}

/** False if the values may agree by chance, as 1 and 1, or 25 and 25,000, do under unrelated names. */
function isConvincing(match: ColumnMatch): boolean {
  const [old, next] = match.columns;
  if (normaliseKey(old) === normaliseKey(next)) return true;
  const values = listValues(old);
  if (values.every(isTrivial)) return false;
  const oldHints = readNameHints(old.path);
  const newHints = readNameHints(next.path);
  // `delay_s: 5` did not become `delay_ms: 5`.
  if (!changesUnit(match) && oldHints.unit && newHints.unit && oldHints.unit !== newHints.unit) return false;
  if (areRelatedNames(oldHints, newHints) || new Set(values.map(String)).size > 1) return true;
  if (!changesUnit(match)) return !old.isLeaf || String(values[0]) !== '1';
  return match.places[OLD].unit === 'rfc3339' || decimal(values[0] as Numeric).c.length >= DISTINCTIVE_DIGITS;
}

/** Whether two columns have the same key. If the values could be equal by chance, names like `tax` and `tax_rate` count too. */
function haveSameName([old, next]: OldAndNew<Column>): boolean {
  if (old.entries.length === 0 || next.entries.length === 0) return false;
  if (normaliseKey(old) === normaliseKey(next)) return true;
  const isDistinctive = listValues(old).some(
    (value) => typeof value === 'string' && value.length >= DISTINCTIVE_LENGTH,
  );
  if (old.type !== next.type || isDistinctive) return false;
  return holdsAllWordsOfOther(readNameHints(old.path).words, readNameHints(next.path).words);
}

/** The likely new column of each old one: the one at the same path, or else the one that `guessMoves` points to. */
function guessNewColumns([oldColumns, newColumns]: OldAndNew<Column[]>): Map<Column, Column> {
  const newByPath = new Map(newColumns.map((column) => [column.pathText, column]));
  const oldPaths = new Set(oldColumns.map(({ pathText }) => pathText));
  const withExamples = (columns: Column[]): Map<Column, Json | undefined> =>
    new Map(columns.map((column) => [column, column.entries[0]?.value]));
  const movedTo = guessMoves(
    withExamples(oldColumns.filter(({ pathText }) => !newByPath.has(pathText))),
    withExamples(newColumns.filter(({ pathText }) => !oldPaths.has(pathText))),
  );
  for (const old of oldColumns) {
    const atSamePath = newByPath.get(old.pathText);
    if (atSamePath) movedTo.set(old, atSamePath);
  }
  return movedTo;
}

/** The objects and lists that moved with all their contents. One that is inside another is left out. */
function matchMovedContainers(columns: OldAndNew<Column[]>): ColumnMatch[] {
  const moves = ['object', 'array'].flatMap((type) => {
    const isCandidate = (column: Column): boolean =>
      column.type === type && !column.isLeaf && typeof column.path.at(-1) === 'string';
    const movedTo = guessNewColumns(mapSides((side) => columns[side].filter(isCandidate)));
    return [...movedTo].filter((move) => haveSameValues(...move));
  });
  const isInsideAnother = (move: OldAndNew<Column>): boolean =>
    moves.some((outer) => outer !== move && SIDES.some((side) => contains(outer[side].path, move[side].path)));
  return moves.filter((move) => !isInsideAnother(move)).map((move) => matchAsIs(...move));
}

/** Every old and new column whose values are equal, as they are or in some units. */
function matchByValue(
  columns: OldAndNew<Column[]>,
  payloads: OldAndNew<Json>,
  currencies: OldAndNew<Column[]>,
): ColumnMatch[] {
  const [oldColumns, newColumns] = mapSides((side) =>
    columns[side]
      .filter(({ entries }) => entries.length > 0)
      .map((column) => ({ column, numeric: toNumericColumn(column, payloads[side], currencies[side]) })),
  );
  const newByKey = new Map<string | undefined, typeof newColumns>();
  for (const next of newColumns) {
    const key = normaliseKey(next.column);
    newByKey.set(key, [...(newByKey.get(key) ?? []).slice(0, MAX_COLUMNS_PER_KEY), next]);
  }
  const comparesAll = oldColumns.length * newColumns.length <= MAX_COMPARISONS;
  return oldColumns.flatMap((old) => {
    const candidates = comparesAll ? newColumns : (newByKey.get(normaliseKey(old.column)) ?? []);
    return candidates.flatMap((next) => {
      const findUnits = (): ColumnMatch | undefined =>
        old.numeric && next.numeric && matchByUnit([old.numeric, next.numeric]);
      if (!haveSameValues(old.column, next.column)) return findUnits() ?? [];
      // Equal values can be in different units, if their names say so: 500 yen are 500 minor units.
      const inUnits = old.numeric?.hints.unit === next.numeric?.hints.unit ? undefined : findUnits();
      return inUnits?.places[OLD].unit ? inUnits : matchAsIs(old.column, next.column);
    });
  });
}

/** The matches that share no column with another. */
function keepUnambiguous(matches: readonly ColumnMatch[]): ColumnMatch[] {
  const uses = new Map<Column, number>();
  for (const column of matches.flatMap(({ columns }) => columns)) uses.set(column, (uses.get(column) ?? 0) + 1);
  return matches.filter(({ columns }) => columns.every((column) => uses.get(column) === 1));
}

function withoutColumnsOf(taken: readonly ColumnMatch[], matches: readonly ColumnMatch[]): ColumnMatch[] {
  const takenColumns = collectColumns(taken);
  return matches.filter(({ columns }) => !columns.some((column) => takenColumns.has(column)));
}

/** A convincing match is certain if `guessNewColumns` agrees with it, or if no other match competes for its columns. */
function pickCertain(candidates: readonly ColumnMatch[], movedTo: Map<Column, Column>): ColumnMatch[] {
  const agreed = candidates.filter(
    (match) => movedTo.get(match.columns[OLD]) === match.columns[NEW] && isConvincing(match),
  );
  const competing = withoutColumnsOf(agreed, candidates).filter((match) => !changesUnit(match) || isConvincing(match));
  return [...agreed, ...keepUnambiguous(competing).filter(isConvincing)];
}

/** The sets of columns to compare for the changes that only the user can confirm. */
function listLeftoverComparisons(
  unmatched: OldAndNew<Column[]>,
  unchanged: readonly ColumnMatch[],
): OldAndNew<Column[]>[] {
  const outsideLists = mapSides((side) => unmatched[side].filter(({ path }) => !path.some(isWildcard)));
  const positions = mapSides((side) => unmatched[side].flatMap(splitByPosition));
  const keptLeaves = unchanged.map(({ columns }) => columns[OLD]).filter(({ isLeaf }) => isLeaf);
  return [
    [outsideLists[OLD], positions[NEW]], // `lat` became `point[0]`.
    [positions[OLD], outsideLists[NEW]], // `point[0]` became `lat`.
    [keptLeaves, unmatched[NEW]], // `total` stayed, and `total_cents` was added.
  ];
}

function groupByOldColumn(matches: readonly ColumnMatch[]): Map<Column, ColumnMatch[]> {
  const groups = new Map<Column, ColumnMatch[]>();
  for (const match of matches) {
    const [old] = match.columns;
    // In a list of one item, `tags[0]` and `tags[*]` are the same value.
    const group = groups.get(old) ?? (old.allItems?.entries.length === 1 ? groups.get(old.allItems) : undefined);
    if (group) group.push(match);
    else groups.set(old, [match]);
  }
  return groups;
}

export function matchSamples(given: OldAndNew<Sample>): Matching {
  const keyedLists = findKeyedLists(given);
  const samples = rewriteMapsAsLists(given, keyedLists);
  const payloads = mapSides((side) => samples[side].payload);
  const touchesKeyedList = (side: SideIndex, { path }: Column): boolean =>
    keyedLists.some((keyed) => overlaps(getContainerPath(keyed, side), path));

  // 1. Set aside what did not change, and the objects and lists that only moved.
  const newByPath = new Map(samples[NEW].columns.map((column) => [column.pathText, column]));
  const atSamePath = samples[OLD].columns.flatMap((old) => {
    const next = newByPath.get(old.pathText);
    return next ? matchAsIs(old, next) : [];
  });
  const unchanged = atSamePath.filter(
    ({ columns }) => haveSameValues(...columns) && !touchesKeyedList(OLD, columns[OLD]),
  );
  const unchangedColumns = collectColumns(unchanged);
  const changed = mapSides((side) => samples[side].columns.filter((column) => !unchangedColumns.has(column)));
  const containers = matchMovedContainers(
    mapSides((side) => changed[side].filter((column) => !touchesKeyedList(side, column))),
  );
  const outsideContainers = (side: SideIndex, columns: Column[]): Column[] =>
    columns.filter(({ path }) => !containers.some((moved) => contains(moved.columns[side].path, path)));
  const leaves = mapSides((side) => outsideContainers(side, changed[side]).filter(({ isLeaf }) => isLeaf));
  const currencies = mapSides((side) => outsideContainers(side, samples[side].columns).filter(holdsCurrencyCodes));

  // 2. Match the other leaves by their values. A column whose name is in both samples is matched only under that name.
  const movedTo = guessNewColumns(leaves);
  const sameName = [...movedTo].filter(haveSameName);
  const sameNameColumns = new Set(sameName.flat());
  const candidates = matchByValue(leaves, payloads, currencies).filter(
    ({ columns }) => haveSameName(columns) || !columns.some((column) => sameNameColumns.has(column)),
  );
  const certain = pickCertain(candidates, movedTo);
  const ambiguous = withoutColumnsOf(certain, candidates);

  // 3. Where the path or the name is the same and no unit fits, try the other forms.
  const renamed = sameName
    .filter(([old, next]) => old.pathText !== next.pathText)
    .map((columns) => matchAsIs(...columns));
  const suggested: ColumnMatch[] = [];
  for (const { columns } of withoutColumnsOf([...unchanged, ...certain, ...ambiguous], [...atSamePath, ...renamed])) {
    const [old, next] = columns;
    const guesses = matchByOtherForms(columns, payloads);
    const conclusive = guesses.find((match) => isConclusive(match, payloads));
    const isRetyped = old.type !== next.type && sameNameColumns.has(old) && movedTo.get(old) === next;
    if (conclusive) certain.push(conclusive);
    else if (guesses.length > 0) suggested.push(...guesses);
    else if (isRetyped) certain.push(...matchAsEnum(columns));
  }
  certain.push(...containers);

  // 4. A currency key belongs to the field of its amount, so it needs no match of its own.
  const currencyPaths = new Set(certain.flatMap(({ places }) => places.map(({ currencyPath }) => currencyPath)));
  const isCurrency = ({ path }: Column): boolean => currencyPaths.has(path);
  const pairs = certain.filter(({ columns }) => !columns.some(isCurrency));
  const doubtful = ambiguous.filter(({ columns }) => !columns.some(isCurrency));
  const listUnmatched = (): OldAndNew<Column[]> => {
    const matched = new Set([...collectColumns([...pairs, ...doubtful])].map((column) => column.allItems ?? column));
    return mapSides((side) => leaves[side].filter((column) => !matched.has(column) && !isCurrency(column)));
  };

  // 5. Collect questions for the user about what is left.
  const leftovers = listLeftoverComparisons(listUnmatched(), unchanged);
  doubtful.push(
    ...suggested,
    ...leftovers.flatMap((columns) => matchByValue(columns, payloads, currencies)).filter(isConvincing),
  );
  const doubts = groupByOldColumn(doubtful);
  const unmatched = listUnmatched();
  const unexplained = sameName.filter((columns) => SIDES.every((side) => unmatched[side].includes(columns[side])));
  const surelyUnchanged = unchanged.filter(({ columns }) => !doubts.has(columns[OLD]));

  const getPosition = ({ columns }: ColumnMatch): number => samples[OLD].columns.indexOf(columns[OLD]);
  const restore = (matches: ColumnMatch[]): ColumnMatch[] =>
    matches.flatMap((match) => restoreMapPaths(match, keyedLists) ?? []);
  return {
    certain: restore(pairs.sort((a, b) => getPosition(a) - getPosition(b))),
    doubtful: [...doubts.values()].map(restore).filter((choices) => choices.length > 0),
    changed: unexplained,
    unmatched: mapSides((side) =>
      unmatched[side].filter((column) => !unexplained.some((columns) => columns[side] === column)),
    ),
    unchanged: surelyUnchanged.some(({ columns }) => isScalar(columns[OLD])) ? surelyUnchanged : unchanged,
  };
}
