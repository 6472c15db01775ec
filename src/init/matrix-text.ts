import { type Both, both, VERSIONS } from '../infer/both.js';
import { flow, oneLine } from '../infer/yaml-text.js';
import { parseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';
import type { RawField } from '../project/raw.js';

// The sections of the matrix file, as lines.

export const SCHEMAS: Both<string> = both((age) => `schemas/${VERSIONS[age]}.json`);

const LONGEST_EXPECT = 200;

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
