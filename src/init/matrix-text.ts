import type { Place } from '../fields/field.js';
import { type Both, both, VERSIONS } from '../impact/samples/both.js';
import { parseJson } from '../json/parse.js';
import { formatPath } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import type { RawField } from '../project/raw.js';
import { flow, oneLine } from './literal.js';
import type { NamedPair } from './reading.js';

// The sections of the matrix file, as lines.

export const SCHEMAS: Both<string> = both((age) => `schemas/${VERSIONS[age]}.json`);

const LONGEST_EXPECT = 200;

function placeValue(place: Place): Json {
  const { path, unit, currency, currencyPath, scale, offset, zone, asString, values, absentAs, keyedBy } = place;
  const short = unit === 'major' && currency !== undefined && currency === currency.toUpperCase();
  const entries = Object.entries({
    path: formatPath(path),
    unit: short ? currency : unit,
    currency: short ? undefined : currency,
    currencyPath: currencyPath && formatPath(currencyPath),
    scale,
    offset,
    zone,
    as: asString ? 'string' : undefined,
    values,
    absentAs,
    keyedBy,
  }).filter(([, value]) => value !== undefined);
  return entries.length === 1 ? formatPath(path) : (Object.fromEntries(entries) as JsonObject);
}

export function rawFieldOf({ places, optional }: NamedPair): RawField {
  return { at: { v1: placeValue(places[0]), v2: placeValue(places[1]) }, ...(optional && { optional }) } as RawField;
}

/** A section's keys, one on each line. Those with no value are left out. */
export function keyLines(keys: object, indent: string): string[] {
  const given = Object.entries(parseJson(stringify(keys as Json)) as object);
  return given.map(([key, value]) => `${indent}${flow(key)}: ${flow(value)}`);
}

/** A field to review, or a question to settle with the fields that would do so. */
export interface FieldEntry {
  mark: 'REVIEW' | 'SETTLE';
  comment: string;
  fields: [name: string, declared: RawField | undefined][];
}

export function fieldLines(entries: readonly FieldEntry[]): string[] {
  return [
    entries.some(({ mark }) => mark === 'REVIEW') ? 'fields:' : '# fields:',
    ...entries.flatMap(({ mark, comment, fields }) => [
      oneLine(`  # ${mark}: ${comment}.`),
      ...fields.flatMap(([name, declared]) => keyLines({ [name]: declared }, mark === 'REVIEW' ? '  ' : '  # ')),
    ]),
    '',
  ];
}

export function consumerLines(name: string, keys: object, builds: object): string[] {
  return [`  ${flow(name)}:`, ...keyLines(keys, '    '), '    builds:', ...keyLines(builds, '      ')];
}

/** One consumer's `expect`. An object need not name every key, so its long ones are left out. */
function expectLines(consumer: string, reading: Json): string[] {
  if (!isObject(reading)) return [`      ${flow(consumer)}: ${flow(reading)}`];
  const lines = Object.entries(reading).map(([key, value]) => `        ${flow(key)}: ${flow(value)}`);
  const longest = Math.max(LONGEST_EXPECT, Math.min(...lines.map(({ length }) => length)));
  return [`      ${flow(consumer)}:`, ...lines.filter(({ length }) => length <= longest)];
}

/** `readings` are by consumer. `review` is a comment on them. */
export function scenarioLines(name: string, keys: object, readings: [string, Json][], review?: string): string[] {
  const head = [...(review ? [`    # REVIEW: ${review}`] : []), '    expect:'];
  const expected = readings.flatMap(([consumer, reading]) => expectLines(consumer, reading));
  return [`  ${name}:`, ...keyLines(keys, '    '), ...(readings.length > 0 ? [...head, ...expected] : [])];
}
