// Renders the starter builds, small TypeScript consumers that read each drafted field, and works out the readings that
// a scenario expects of them.

import type { default as Big } from 'big.js';
import { findMatches, getChild } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { decimal, numberFromDecimal } from '../../base/json/decimal.js';
import { contains, isWildcard, type Key, type Location, type Path, type Wildcard } from '../../base/json/path.js';
import { escapeUnprintable, stringify } from '../../base/json/text.js';
import { hasExact, type Json } from '../../base/json/value.js';
import { DRAFT_VERSIONS, getOtherSide, OLD, type SideIndex } from '../../infer/columns.js';
import type { NamedMatch } from '../../infer/fields.js';
import { type ColumnMatch, holdsLongIds } from '../../infer/match-units.js';
import { countWildcards, type Embedded, type Place } from '../../project/fields/field.js';
import { readCurrency } from '../../project/fields/read.js';
import { isAbsent } from '../../project/fields/stored.js';
import { findUnitSize, getCurrencyExponent, getUnitKind } from '../../project/fields/units.js';
import { readNumber } from '../../project/fields/value.js';

/** `id` is a whole number that may be too long for a double. `present` is any value, returned as it is. */
type ReadingKind = 'money' | 'instant' | 'quantity' | 'id' | 'member' | 'string' | 'number' | 'boolean' | 'present';

export function chooseReadingKind({ places, columns: [column] }: ColumnMatch): ReadingKind {
  if (places[OLD].values) return 'member';
  const unitKind = getUnitKind(places[OLD].unit);
  if (unitKind === 'money' || unitKind === 'instant') return unitKind;
  if (unitKind || places[OLD].scale) return 'quantity';
  if (places.some(({ asString }) => asString)) return holdsLongIds(column) ? 'id' : 'quantity';
  if (column.type === 'number') return holdsLongIds(column) ? 'id' : 'number';
  return column.type === 'string' || column.type === 'boolean' ? column.type : 'present';
}

const getUnitSize = (place: Place): Big => decimal(findUnitSize(place, undefined) ?? 1);

/** A quantity is read in the larger of its two units, so that a build only ever divides. */
function pickPlaceWithLargerUnit({ places: [old, next] }: ColumnMatch): Place {
  return getUnitSize(old).gte(getUnitSize(next)) ? old : next;
}

/** The items of a wildcard can be read as a map `by` one of their keys, or as the one value on which they `agree`. */
type ReadingStep = Key | (Wildcard & { by?: string | undefined; agree?: true });

/** The field's path on one side, with each wildcard marked so that both sides' readings have the same shape. */
function listReadingSteps({ places }: ColumnMatch, side: SideIndex): ReadingStep[] {
  const { path, keyedBy } = places[side];
  const otherWildcards = places[getOtherSide(side)].path.filter(isWildcard);
  return path.map((step, i) => {
    if (!isWildcard(step)) return step;
    const other = otherWildcards[countWildcards(path.slice(0, i))];
    if (!other) return { ...step, agree: true };
    return other.every === 'key' ? { ...step, by: keyedBy } : step;
  });
}

function toExpectedValue(field: ColumnMatch, place: Place, value: Json, currency: string | undefined): Json {
  if (place.values) return Object.entries(place.values).find(([, spelling]) => equal(spelling, value))?.[0] ?? null;
  const kind = chooseReadingKind(field);
  if (!['money', 'instant', 'quantity', 'id'].includes(kind)) return value;
  const inBaseUnit = (readNumber(value, place) as Big).times(findUnitSize(place, currency) as string);
  if (kind === 'money') return `${inBaseUnit.toFixed()} ${currency?.toUpperCase()}`;
  if (kind === 'instant') return new Date(Math.round(inBaseUnit.times(1000).toNumber())).toISOString();
  const larger = pickPlaceWithLargerUnit(field);
  const amount = inBaseUnit.div(getUnitSize(larger)).plus(decimal(place.offset ?? 0));
  return larger.unit ? `${amount.toFixed()} ${larger.unit}` : numberFromDecimal(amount);
}

/** A field's value in a payload, as an `expect` writes it: a list for each wildcard, and null for an absent value. */
export function readExpectedValue(field: ColumnMatch, side: SideIndex, payload: Json): Json {
  const place = field.places[side];
  const read = (value: Json | undefined, [step, ...rest]: ReadingStep[], keys: Location): Json => {
    if (isAbsent(value) || (step === undefined && isAbsent(value, place))) return null;
    if (step === undefined) return toExpectedValue(field, place, value, readCurrency(payload, place, keys));
    if (typeof step !== 'object') return read(getChild(value, step), rest, keys);
    const entries = findMatches(value, [step]).map(({ keys: [key], value: item }) => {
      const name = step.by === undefined ? key : getChild(item, step.by);
      return [String(name), key === undefined ? value : read(item, rest, [...keys, key])] as const;
    });
    if (step.every === 'key' || step.by !== undefined) return Object.fromEntries(entries);
    return step.agree ? (entries[0]?.[1] ?? null) : entries.map(([, item]) => item);
  };
  return read(payload, listReadingSteps(field, side), []);
}

/** Whether the builds must parse the JSON text themselves, because `JSON.parse` would round a value that they read. */
export function needsRawText(fields: readonly NamedMatch[]): boolean {
  return fields.some((field) => {
    const kind = chooseReadingKind(field);
    return kind === 'id' || (kind === 'present' && field.columns[OLD].entries.some(({ value }) => hasExact(value)));
  });
}

/** The options of `valueAt` that say in which unit or spelling a value is written. */
function getUnitOptions(field: NamedMatch, side: SideIndex): object {
  const place = field.places[side];
  const kind = chooseReadingKind(field);
  const { unit, zone = '', offset, values } = place;
  if (kind === 'money') return { unit };
  if (unit === 'rfc3339' || unit === 'local') return { zone };
  if (kind === 'instant') return { per: Math.round(1 / getUnitSize(place).toNumber()) / 1000 };
  if (kind !== 'quantity') return { members: values && Object.entries(values) };
  const larger = pickPlaceWithLargerUnit(field);
  return { per: getUnitSize(larger).div(getUnitSize(place)).toNumber(), offset, unit: larger.unit };
}

function renderOptions(field: NamedMatch, side: SideIndex, embedded: readonly Embedded[]): string {
  const { path, currency, currencyPath, absentAs, asString } = field.places[side];
  const addDecodingSteps = (fullPath: Path, steps: readonly unknown[] = fullPath): unknown[] =>
    steps.flatMap((step, i) => {
      const string = embedded.find(
        (candidate) => candidate.path.length === i + 1 && contains(candidate.path, fullPath),
      );
      return string ? [step, { holds: string.as }] : [step];
    });
  const options = Object.entries({
    path: addDecodingSteps(path, listReadingSteps(field, side)),
    is: chooseReadingKind(field),
    optional: field.optional || undefined,
    absentAs,
    text: asString,
    ...getUnitOptions(field, side),
    currency: currencyPath ? addDecodingSteps(currencyPath) : currency,
  }).filter(([, value]) => value !== undefined);
  return escapeUnprintable(`{ ${options.map(([key, value]) => `${key}: ${stringify(value)}`).join(', ')} }`);
}

export function renderStarterBuild(fields: readonly NamedMatch[], side: SideIndex, embedded: Embedded[]): string {
  const takesText = needsRawText(fields);
  const renderField = (field: NamedMatch): string =>
    `    ${field.name}: valueAt(payload, '${field.name}', ${renderOptions(field, side, embedded)}),\n`;
  return `// A starter for the code that reads ${DRAFT_VERSIONS[side]}. Call your own code here, and return what it understood.
import { ${takesText ? 'parse, ' : ''}valueAt } from './read.js';

export default function read(${takesText ? 'text: string' : 'payload: unknown'}) {
${takesText ? '  const payload = parse(text);\n' : ''}  return {
${fields.map(renderField).join('')}  };
}
`;
}

/** `currencies` are ISO 4217 codes, in upper case. */
export function renderReaderModule(currencies: readonly string[]): string {
  const table = currencies.map((code) => `['${code}', ${10 ** (getCurrencyExponent(code) ?? 0)}]`).join(', ');
  return String.raw`// Helpers for the starter builds. They return the value that was asked for, or throw. They never fall back to a default:
// Fourcell counts a throw as a refusal, which is safe, and a fallback as a wrong reading.

/**
 * One step into a payload: a key, an index, a string that "holds" JSON, or "every" item. The items are read as a list,
 * as a map "by" one of their keys, or as the one value on which they "agree".
 */
type PathStep = string | number | { holds?: 'json' | 'base64' | 'lines'; every?: 'item' | 'key'; by?: string; agree?: true };

interface ValuePlace {
  path: PathStep[];
  is: 'string' | 'number' | 'boolean' | 'present' | 'member' | 'id' | 'quantity' | 'money' | 'instant';
  optional?: true;
  absentAs?: unknown[];
  members?: [meaning: string, spelling: unknown][];
  text?: true;
  /** A number is divided by per, and then offset is added. For a time, the result is in Unix milliseconds. */
  per?: number;
  offset?: number;
  unit?: string;
  zone?: string;
  currency?: string | PathStep[];
}

const MINOR_UNITS = new Map<string, number>([${table}]);

function refuse(wanted: string): never {
  throw new Error('is not ' + wanted);
}

/** Like JSON.parse, but a whole number that would be rounded becomes a BigInt. */
export function parse(text: string): unknown {
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? '"\\u0000' + token + '"' : token,
  );
  return JSON.parse(marked, (_key, value) => (typeof value === 'string' && /^\0-?\d+$/.test(value) ? BigInt(value.slice(1)) : value));
}

function getChild(value: unknown, step: PathStep): unknown {
  if (typeof step === 'number') return Array.isArray(value) ? value.at(step) : undefined;
  if (typeof step === 'string') return typeof value === 'object' && value && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined;
  const text = typeof value === 'string' ? value : refuse('in a text that holds JSON');
  if (step.holds === 'lines') return text.split('\n').filter((line) => line.trim()).map(parse);
  if (step.holds === 'json') return parse(text);
  return parse(new TextDecoder().decode(Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (c) => c.charCodeAt(0))));
}

/** Divides by moving the decimal point where possible, since 8.2 / 100 is 0.08199999999999999 in binary floats. */
function rescale(value: number, per: number, offset?: number): number {
  const [digits = '', exponent] = value.toExponential().split('e');
  const places = Math.log10(per);
  const result = Number.isInteger(places) ? Number(digits + 'e' + (Number(exponent) - places)) : value / per;
  if (!(Math.abs(result) < 1e15)) refuse('small enough to read exactly');
  const decimals = [value, offset].map((number) => String(number).split('.')[1]?.length ?? 0);
  return offset === undefined ? result : Number((result + offset).toFixed(Math.max(...decimals)));
}

function interpret(value: unknown, { is, members, text, per = 1, offset, unit, zone }: ValuePlace, code: unknown): unknown {
  if (is === 'present') return value;
  if (is === 'string' || is === 'number' || is === 'boolean') return typeof value === is ? value : refuse('a ' + is);
  if (is === 'member') return members?.find(([, spelling]) => spelling === value)?.[0] ?? refuse('a known value');
  if (zone !== undefined) {
    const time = typeof value === 'string' && /^(\d{4}-\d\d-\d\d)[T ]([\d:]{5,8})(\.\d+)?(Z|[+-][\d:]{5})$/.exec((value + zone).toUpperCase().replaceAll('/', '-'));
    if (!time) refuse('a time');
    return new Date(Date.parse(time[1] + 'T' + time[2] + time[4]) + Math.round(Number(time[3] ?? 0) * 1000)).toISOString();
  }
  const isNumber = text ? typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) : ['number', 'bigint'].includes(typeof value);
  if (!isNumber) refuse(text ? 'decimal text' : 'a number');
  if (is === 'id') return typeof value !== 'number' || Number.isSafeInteger(value) ? BigInt(String(value)) : refuse('a whole number');
  if (is === 'instant') return new Date(Math.round(Number(value) / per)).toISOString();
  if (is === 'quantity') return unit ? { value: rescale(Number(value), per), unit } : rescale(Number(value), per, offset);
  const currency = String(code).toUpperCase();
  const minorUnits = MINOR_UNITS.get(currency) ?? refuse('in a known currency');
  if (unit === 'minor' && !Number.isInteger(Number(value))) refuse('a whole number of minor units');
  return { amount: rescale(Number(value), unit === 'minor' ? minorUnits : 1), currency };
}

/** Reads the value at a place of the payload. "name" is for error messages. */
export function valueAt(payload: unknown, name: string, place: ValuePlace): unknown {
  const walk = (value: unknown, [step, ...rest]: PathStep[], keys: PathStep[]): unknown => {
    if (value === undefined || value === null || (step === undefined && place.absentAs?.includes(value)))
      return place.optional ? null : refuse('there');
    if (step === undefined) {
      // The currency's path goes through the same list items as the amount's.
      const { currency } = place;
      const unusedKeys = [...keys];
      const steps = Array.isArray(currency) && currency.map((one) => (typeof one === 'object' && one.every ? unusedKeys.shift() ?? one : one));
      return interpret(value, place, steps ? steps.reduce(getChild, payload) : currency);
    }
    if (typeof step !== 'object' || !step.every) return walk(getChild(value, step), rest, keys);
    if (typeof value !== 'object' || Array.isArray(value) !== (step.every === 'item')) refuse(step.every === 'item' ? 'in a list' : 'in a map');
    const entries = Object.entries(value).map(([key, item]) => [step.by === undefined ? key : getChild(item, step.by), walk(item, rest, [...keys, key])]);
    const items = entries.map(([, item]) => item);
    if (step.agree) return new Set(items.map((item) => JSON.stringify(item, (_, part) => (typeof part === 'bigint' ? String(part) : part)))).size === 1 ? items[0] : refuse('one value');
    if (step.every === 'item' && step.by === undefined) return items;
    return new Set(entries.flatMap(([key]) => key ?? [])).size === entries.length ? Object.fromEntries(entries) : refuse('under a key of its own');
  };
  try {
    return walk(payload, place.path, []);
  } catch (error) {
    throw new Error(name + ' ' + (error as Error).message);
  }
}
`;
}
