// Turns what users' code returned into JSON that can be compared, and applies the consumer's `ignore`, `unresolvedWhen`
// and `refusesIn`.

import { types } from 'node:util';
import { findMatches, mapMatches, withoutPath } from '../base/json/access.js';
import { numberFromText } from '../base/json/decimal.js';
import { formatPath, type Key, type Path } from '../base/json/path.js';
import { quoteWords, show, tryParseJson } from '../base/json/text.js';
import { isNumeric, type Json, type JsonObject, MAX_DEPTH, mapStrings, setOwn } from '../base/json/value.js';
import { isAbsent } from '../project/fields/stored.js';
import type { Consumer } from '../project/project.js';
import { findUnmetExpectation } from './compare.js';
import { isRefusal, type ModelResult, type Result } from './result.js';

/** JSON would make `NaN`, infinities and invalid dates null. In a reading they are text that starts with this. */
const NON_JSON_MARK = '\u0000\u0001odd:';

/** Thrown for a returned value that cannot be compared. `keys` is the path to it, innermost key first. */
export class OpaqueValueError extends Error {
  readonly keys: Key[] = [];

  get path(): string {
    return formatPath(this.keys.toReversed().slice(0, 20));
  }
}

function convertChild(value: unknown, key: Key, marksNonJson: boolean, depth: number): Json | undefined {
  try {
    return convert(value, marksNonJson, depth + 1);
  } catch (thrown) {
    if (thrown instanceof OpaqueValueError) thrown.keys.push(key);
    throw thrown;
  }
}

export const isPlainObject = (value: object): boolean => Object.getPrototypeOf(value) === Object.prototype;

/**
 * A plain object is copied before it is read, for speed. In Node 20, each object made as `{ ...rest, key }` has a
 * hidden class of its own, which makes lookups slow, and adapters are often written that way.
 */
function convertKeys(value: Record<string, unknown>, marksNonJson: boolean, depth: number): JsonObject {
  const object = { ...value };
  for (const key in object) {
    const child = object[key];
    if (typeof child === 'string' || (typeof child === 'number' && Number.isFinite(child))) continue;
    const converted = convertChild(child, key, marksNonJson, depth);
    if (converted === undefined) delete object[key];
    else if (converted !== child) setOwn(object, key, converted);
  }
  return object as JsonObject;
}

/** The classes that have had an instance with data. If a later instance has only undefined values, it hides nothing. */
const classesWithData = new WeakSet<object>();

function convertInstance(value: object, marksNonJson: boolean, depth: number): Json | undefined {
  if (types.isDate(value) && Number.isNaN(value.getTime())) return marksNonJson ? `${NON_JSON_MARK}Invalid Date` : null;
  const { toJSON } = value as { toJSON?: unknown };
  const shown: unknown = typeof toJSON === 'function' ? toJSON.call(value) : value;
  if (shown !== value) return convert(shown, marksNonJson, depth + 1);
  if (types.isBoxedPrimitive(value)) return convert(value.valueOf(), marksNonJson, depth);
  if (Array.isArray(value) || types.isSet(value)) return convert([...value], marksNonJson, depth);
  if (types.isMap(value)) {
    const formatMapKey = (key: unknown): string =>
      typeof key === 'object' ? JSON.stringify(convert(key, marksNonJson, depth + 1)) : String(key);
    const entries = [...value].map(([key, child]) => [formatMapKey(key), child]);
    return convertKeys(Object.fromEntries(entries), marksNonJson, depth);
  }
  const object = convertKeys(value as Record<string, unknown>, marksNonJson, depth);
  const prototype: object | null = Object.getPrototypeOf(value);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  if (isPlain || (classesWithData.has(prototype) && Object.keys(value).length > 0)) return object;
  if (Object.keys(object).length > 0) {
    classesWithData.add(prototype);
    return object;
  }
  throw new OpaqueValueError(`is an instance of ${value.constructor?.name || 'a class'} that shows no data`);
}

function convert(value: unknown, marksNonJson: boolean, depth: number): Json | undefined {
  switch (typeof value) {
    case 'string':
    case 'boolean':
      return value;
    case 'number':
      return Number.isFinite(value) ? value : marksNonJson ? NON_JSON_MARK + value : null;
    case 'bigint':
      return numberFromText(String(value));
    case 'object':
      if (value === null) return null;
      if (depth > MAX_DEPTH) throw new OpaqueValueError('refers to itself, or is nested more than 1,000 levels deep');
      if (Array.isArray(value) && !('toJSON' in value))
        return Array.from(value, (item, i) => convertChild(item, i, marksNonJson, depth) ?? null);
      return isPlainObject(value) && !Object.hasOwn(value, 'toJSON')
        ? convertKeys(value as Record<string, unknown>, marksNonJson, depth)
        : convertInstance(value, marksNonJson, depth);
    default:
      return undefined;
  }
}

/** Converts what a build returned. Throws `OpaqueValueError` for a value that shows no data, since that would equal any other. */
export function toReading(value: unknown): Json {
  return convert(value, true, 0) ?? null;
}

/** Converts what an adapter returned, as the next program would receive it: there, `NaN` is null. */
export function toPayload(value: unknown): Json | undefined {
  return convert(value, false, 0);
}

/** The name of a marked value, such as `NaN` or `Invalid Date`. Undefined for any other value. */
export function findNonJsonName(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value.startsWith(NON_JSON_MARK) ? value.slice(NON_JSON_MARK.length) : undefined;
}

/** A reading for reports, with the marks taken off `NaN` and the like. */
export function toReportable(reading: Json): Json {
  return mapStrings(reading, (text) => findNonJsonName(text) ?? text);
}

/** Parses what a program printed. Python's bare `NaN` and `Infinity` are accepted. Undefined if it is not JSON. */
export function parseOutput(text: string): Json | undefined {
  const parsed = tryParseJson(text);
  if (parsed !== undefined || !/NaN|Infinity/.test(text)) return parsed;
  return tryParseJson(quoteWords(text, NON_JSON_MARK, (word) => /^(NaN|-?Infinity)$/.test(word)));
}

/** Removes what the paths match. A list's item becomes null, so that the items after it keep their indexes. */
export function removeIgnored(reading: Json, paths: readonly Path[]): Json {
  const items = paths.filter((path) => typeof path.at(-1) === 'number');
  const others = paths.filter((path) => typeof path.at(-1) !== 'number');
  let rest = others.reduce<Json>((value, path) => withoutPath(value, path), reading);
  // Go from the back, so that ignored items at the end of a list are removed altogether.
  for (const path of items.sort((a, b) => Number(b.at(-1)) - Number(a.at(-1)))) {
    const index = path.at(-1) as number;
    rest = mapMatches(rest, path.slice(0, -1), (list) => {
      if (!Array.isArray(list) || index >= list.length) return list;
      return index === list.length - 1 ? list.slice(0, -1) : list.with(index, null);
    });
  }
  return rest;
}

const isEmpty = (value: Json | undefined): boolean =>
  isAbsent(value) ||
  value === false ||
  value === 0 ||
  (!isNumeric(value) && value !== true && Object.keys(value).length === 0);

/** Whether `interpret` would change any result of this consumer. */
export function changesResults({ unresolvedWhen, ignore, refusesIn }: Consumer): boolean {
  return unresolvedWhen !== undefined || ignore.length > 0 || refusesIn !== undefined;
}

export function interpret(consumer: Consumer, result: Result): Result {
  const { unresolvedWhen, refusesIn, ignore } = consumer;
  if (result.kind === 'model') {
    const samples = result.samples.map((sample) => interpret(consumer, sample));
    return { ...result, samples: samples as ModelResult['samples'] };
  }
  if (isRefusal(result) && result.effects) return { ...result, effects: removeIgnored(result.effects, ignore) };
  if (result.kind !== 'reading') return result;
  const reading = removeIgnored(result.reading, ignore);
  const refused = refusesIn && findMatches(result.reading, refusesIn).find(({ value }) => !isEmpty(value))?.value;
  const isUnresolved =
    refused !== undefined || (unresolvedWhen !== undefined && !findUnmetExpectation(unresolvedWhen, result.reading));
  if (!isUnresolved) return { kind: 'reading', reading };
  return {
    kind: 'unresolved',
    message: show(toReportable(refused ?? reading), 200),
    effects: result.hasEffects ? reading : undefined,
  };
}
