// Guesses how an old column and a new one hold the same values: in two units, such as 19.99 dollars and 1999 cents, or
// as two spellings of an enum.

import { decimal, isComputable } from '../base/json/decimal.js';
import { countSharedSteps, isWildcard } from '../base/json/path.js';
import type { Json, Numeric } from '../base/json/value.js';
import type { Place, PlacedValue } from '../project/fields/field.js';
import { readCurrency } from '../project/fields/read.js';
import { parseInstant } from '../project/fields/time.js';
import { findUnitSize, getCurrencyExponent, getUnitKind, UNIT_NAMES } from '../project/fields/units.js';
import { sameMeaning } from '../project/fields/value.js';
import {
  type Column,
  type ColumnEntry,
  getOtherSide,
  isScalar,
  listValues,
  mapSides,
  matchEntryByEntry,
  NEW,
  OLD,
  type OldAndNew,
  SIDES,
  type SideIndex,
} from './columns.js';
import { guessUnixTime, isCommonCurrency, type NameHints, readNameHints } from './names.js';
import { convertToTypeOf } from './reshape.js';

/** Whether a column holds currency codes. Words like `all` and `top` are codes too, so a rare code needs a key named for it. */
export function holdsCurrencyCodes(column: Column): boolean {
  const key = column.path.at(-1);
  if (column.type !== 'string' || typeof key !== 'string') return false;
  const isCurrencyKey = /curr|ccy|^cur$/i.test(key);
  const codes = listValues(column) as string[];
  return codes.every(
    (code) => typeof getCurrencyExponent(code) === 'number' && (isCurrencyKey || isCommonCurrency(code)),
  );
}

/** The currency column nearest to an amount, unless it is in another list. Undefined if two are equally near. */
function findCurrency(amount: Column, currencies: readonly Column[]): Column | undefined {
  const { words } = readNameHints(amount.path);
  const [best, second] = currencies
    .filter(({ path }) => path.findLastIndex(isWildcard) < countSharedSteps(path, amount.path))
    .map((column) => {
      const sharedSteps = countSharedSteps(column.path, amount.path);
      const isInSharedObject = column.path.length === sharedSteps + 1;
      const sharesWord = readNameHints(column.path).words.some((word) => words.includes(word));
      return { column, score: sharedSteps * 4 + (isInSharedObject ? 2 : 0) + (sharesWord ? 1 : 0) };
    })
    .sort((a, b) => b.score - a.score);
  return best?.score === second?.score ? undefined : best?.column;
}

/** An old column and a new one that hold the same values, with how each version writes them. */
export interface ColumnMatch {
  columns: OldAndNew<Column>;
  places: OldAndNew<Place>;
  /** The samples name no currency, so USD was put in. */
  isCurrencyAssumed?: boolean;
  /** Describes a change that is not one of unit. */
  note?: string | undefined;
}

/** A column of numbers or timestamps, with the clues to its unit. */
export interface NumericColumn {
  column: Column;
  payload: Json;
  writtenAs: 'number' | 'text' | 'rfc3339';
  /** Its first value that is not 0, as a double. A timestamp is given in Unix seconds. */
  example: number;
  hints: NameHints;
  currency: Column | undefined;
}

const DECIMAL_PATTERN = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** A starter build computes exactly only with numbers below this. */
const EXACT_LIMIT = 1e15;
const COMMON_FACTORS = [10, 100, 1e3, 1e4, 1e6, 1e9, 60, 3600, 1024];

/** Likelier units first: a factor of 1,000 is more often seconds and milliseconds than milliseconds and microseconds. */
const PLAIN_UNITS = [...new Set(['s', 'ms', ...UNIT_NAMES])].filter(
  (unit) => getUnitKind(unit) !== 'money' && getUnitKind(unit) !== 'instant',
);
const EPOCH_UNITS = UNIT_NAMES.filter((unit) => unit.startsWith('unix-'));

const getUnitSize = (unit: string): number => Number(findUnitSize({ path: [], unit }, undefined));
const isNearly = (a: number, b: number): boolean => Math.abs(a / b - 1) < 1e-9;

function detectNumberForm(column: Column): NumericColumn['writtenAs'] | undefined {
  if (column.type !== 'string') return column.type === 'number' ? 'number' : undefined;
  const texts = listValues(column) as string[];
  if (texts.every((text) => DECIMAL_PATTERN.test(text))) return 'text';
  return texts.every((text) => parseInstant(text)) ? 'rfc3339' : undefined;
}

/** Undefined if the column holds anything but numbers or timestamps. */
export function toNumericColumn(column: Column, payload: Json, currencies: Column[]): NumericColumn | undefined {
  const writtenAs = detectNumberForm(column);
  if (!writtenAs) return undefined;
  const numbers = listValues(column).map(
    (value) => (writtenAs === 'rfc3339' && parseInstant(value as string)) || decimal(value as Numeric),
  );
  if (!numbers.every(isComputable)) return undefined;
  const example = numbers.find((number) => !number.eq(0))?.toNumber() ?? 0;
  const currency = findCurrency(column, currencies);
  return { column, payload, writtenAs, example, hints: readNameHints(column.path), currency };
}

function makeMatch(sides: OldAndNew<NumericColumn>, getUnit: (side: SideIndex) => Partial<Place>): ColumnMatch {
  const places = mapSides((side) => {
    const { column, writtenAs } = sides[side];
    return { path: column.path, ...getUnit(side), ...(writtenAs === 'text' && { asString: true }) };
  });
  return { columns: mapSides((side) => sides[side].column), places };
}

/** One side is a timestamp, so the other's unit is the one that gives the same time. */
function proposeTimestamp(sides: OldAndNew<NumericColumn>, timestamp: NumericColumn): ColumnMatch[] {
  const units = sides.map(({ writtenAs, example }) =>
    writtenAs === 'rfc3339'
      ? writtenAs
      : EPOCH_UNITS.find((unit) => isNearly(example * getUnitSize(unit), timestamp.example)),
  );
  return units.includes(undefined) ? [] : [makeMatch(sides, (side) => ({ unit: units[side] }))];
}

function proposeUnixTimes(sides: OldAndNew<NumericColumn>): ColumnMatch[] {
  const mayBeTime = ({ hints: { kinds } }: NumericColumn): boolean =>
    kinds.length === 0 || kinds.includes('instant') || kinds.includes('duration');
  const units = sides.map(({ example }) => guessUnixTime(example)?.unit);
  if (!sides.every(mayBeTime) || units.includes(undefined) || units[OLD] === units[NEW]) return [];
  return [makeMatch(sides, (side) => ({ unit: units[side] }))];
}

function proposeMoney(sides: OldAndNew<NumericColumn>): ColumnMatch[] {
  const [old, next] = sides;
  let minorSide: SideIndex | undefined = Math.abs(next.example) > Math.abs(old.example) ? NEW : OLD;
  if (isNearly(old.example, next.example)) {
    // 500 yen are 500 minor units, so only a name can tell which side is which.
    minorSide = SIDES.find((side) => sides[side].hints.unit === 'minor');
    if (minorSide === undefined || old.hints.unit === next.hints.unit) return [];
  }
  const codeInSample = (old.currency ?? next.currency)?.entries[0]?.value as string | undefined;
  const code = codeInSample ?? old.hints.currency ?? next.hints.currency;
  const match = makeMatch(sides, (side) => {
    const unit = side === minorSide ? 'minor' : 'major';
    const currencyPath = sides[side].currency?.path;
    return currencyPath ? { unit, currencyPath } : { unit, currency: code ?? 'USD' };
  });
  return [{ ...match, isCurrencyAssumed: code === undefined }];
}

/** Every two units of one kind that differ by `factor`. */
function proposePlainUnits(sides: OldAndNew<NumericColumn>, factor: number): ColumnMatch[] {
  return PLAIN_UNITS.flatMap((from) =>
    PLAIN_UNITS.filter((to) => to !== from && getUnitKind(to) === getUnitKind(from))
      .filter((to) => isNearly(getUnitSize(from) / getUnitSize(to), factor))
      .map((to) => makeMatch(sides, (side) => ({ unit: side === OLD ? from : to }))),
  );
}

/** How strongly a column's name and currency key suggest a unit. Negative if the name says another unit. */
function scoreUnit({ hints, currency }: NumericColumn, { unit }: Place): number {
  if (hints.unit !== undefined) return hints.unit === unit ? 8 : -100;
  const kind = getUnitKind(unit);
  return (kind && hints.kinds.includes(kind) ? 2 : 0) + (kind === 'money' && currency ? 1 : 0);
}

/** The units that the first values of two columns allow, likeliest first. */
function proposeUnits(sides: OldAndNew<NumericColumn>): ColumnMatch[] {
  const [old, next] = sides;
  const timestamp = sides.find(({ writtenAs }) => writtenAs === 'rfc3339');
  if (timestamp) return proposeTimestamp(sides, timestamp);
  if (old.example === 0 || next.example === 0) return [makeMatch(sides, () => ({}))];

  const factor = next.example / old.example;
  const ratio = Math.max(factor, 1 / factor);
  // Except for sizes (kB and KiB), a unit is a whole multiple of the smaller ones. Most columns are ruled out here.
  if (!isNearly(ratio, Math.round(ratio)) && getUnitKind(old.hints.unit ?? next.hints.unit) !== 'size') return [];

  const score = ({ places }: ColumnMatch): number => scoreUnit(old, places[OLD]) + scoreUnit(next, places[NEW]);
  const suggestedByNames = [...proposeMoney(sides), ...proposePlainUnits(sides, factor)]
    .filter((match) => score(match) > 0)
    .sort((a, b) => score(b) - score(a));
  const sideWithLargerUnit = factor < 1 ? NEW : OLD;
  const scaled = COMMON_FACTORS.filter((scale) => isNearly(scale, ratio)).map((scale) =>
    makeMatch(sides, (side) => ({ scale: side === sideWithLargerUnit ? scale : 1 })),
  );
  return [...proposeUnixTimes(sides), ...suggestedByNames, ...scaled, makeMatch(sides, () => ({}))];
}

const isHuge = ({ value }: ColumnEntry): boolean => Math.abs(Number(String(value))) >= EXACT_LIMIT;

/** Whether a column holds whole numbers that may be too long for a double. */
export function holdsLongIds({ entries }: Column): boolean {
  return entries.some(isHuge) && entries.every(({ value }) => /^-?\d{1,20}$/.test(String(value)));
}

/** A starter build, the consumer that `init` writes, can read a huge number only if it is an id or a time. */
function canStarterRead(column: Column, { unit, scale }: Place): boolean {
  return getUnitKind(unit) === 'instant' || !column.entries.some(isHuge) || (!unit && !scale && holdsLongIds(column));
}

/** The likeliest units in which all the values of two columns are equal. */
export function matchByUnit(sides: OldAndNew<NumericColumn>): ColumnMatch | undefined {
  return proposeUnits(sides).find(({ columns, places }) => {
    const toPlacedValue = (side: SideIndex, { keys, value }: ColumnEntry): PlacedValue => ({
      value,
      place: places[side],
      currency: readCurrency(sides[side].payload, places[side], keys),
    });
    const areEqual = matchEntryByEntry(...columns, (old, next) =>
      sameMeaning(toPlacedValue(OLD, old), toPlacedValue(NEW, next)),
    );
    return areEqual && SIDES.every((side) => canStarterRead(columns[side], places[side]));
  });
}

/** If the samples show only that `true` became `"true"` or `1`, this is what `false` became. */
function inferOtherFlagValue(columns: OldAndNew<Column>, seen: OldAndNew<Json>[]): OldAndNew<Json>[] {
  const booleanSide = SIDES.find((side) => columns[side].type === 'boolean');
  const [first] = seen as [OldAndNew<Json>];
  if (booleanSide === undefined || seen.some((values) => values[booleanSide] !== first[booleanSide])) return [];
  if (!/^(true|false|0|1)$/.test(String(first[getOtherSide(booleanSide)]))) return [];
  return [mapSides((side) => convertToTypeOf(first[side], !convertToTypeOf(true, first[side])) as Json)];
}

/** Matches two columns as the spellings of one enum. Empty unless their values correspond one to one. */
export function matchAsEnum(columns: OldAndNew<Column>): ColumnMatch[] {
  const [old, next] = columns;
  if (!columns.every(isScalar) || !matchEntryByEntry(old, next)) return [];
  const seen = old.entries.map(({ value }, i): OldAndNew<Json> => [value, next.entries[i]?.value as Json]);
  seen.push(...inferOtherFlagValue(columns, seen));
  const members = new Map(seen.map((values) => [String(values[OLD]), values]));
  const newValues = new Set(seen.map((values) => String(values[NEW])));
  const combinations = new Set(seen.map(String));
  if (newValues.size !== members.size || combinations.size !== members.size) return [];
  const places = mapSides((side) => ({
    path: columns[side].path,
    values: Object.fromEntries([...members].map(([meaning, values]) => [meaning, values[side]])),
  }));
  return [{ columns, places }];
}
