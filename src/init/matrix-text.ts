// Renders the sections of a drafted matrix file, as lists of lines.

import { DRAFT_VERSIONS, mapSides, type OldAndNew } from '../infer/both.js';
import { escapeUnprintable, toInlineYaml } from '../infer/yaml-text.js';
import { parseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import type { RawField } from '../project/raw.js';

export const SCHEMA_FILES: OldAndNew<string> = mapSides((side) => `schemas/${DRAFT_VERSIONS[side]}.json`);

const MAX_EXPECT_LINE = 200;

/** One line for each key of an object. Undefined values are left out, at any depth. */
export function renderKeys(object: object, indent: string): string[] {
  const entries = Object.entries(parseJson(stringify(object)) as JsonObject);
  return entries.map(([key, value]) => `${indent}${toInlineYaml(key)}: ${toInlineYaml(value)}`);
}

/** Fields to review, or a question with the fields that could answer it. The latter are commented out. */
export interface FieldEntry {
  mark: 'REVIEW' | 'SETTLE';
  comment: string;
  fields: { name: string; declaration: RawField }[];
}

export function renderFields(entries: readonly FieldEntry[]): string[] {
  return [
    entries.some(({ mark }) => mark === 'REVIEW') ? 'fields:' : '# fields:',
    ...entries.flatMap(({ mark, comment, fields }) => [
      escapeUnprintable(`  # ${mark}: ${comment}.`),
      ...fields.flatMap(({ name, declaration }) =>
        renderKeys({ [name]: declaration }, mark === 'REVIEW' ? '  ' : '  # '),
      ),
    ]),
    '',
  ];
}

export function renderConsumer(name: string, keys: object, builds: object): string[] {
  return [`  ${toInlineYaml(name)}:`, ...renderKeys(keys, '    '), '    builds:', ...renderKeys(builds, '      ')];
}

/** An `expect` need not name every key of a reading, so long ones are left out if there is a short one. */
function renderExpect(consumer: string, reading: Json): string[] {
  const lines = isObject(reading) ? renderKeys(reading, '        ') : [];
  const shortLines = lines.filter((line) => line.length <= MAX_EXPECT_LINE);
  return shortLines.length > 0
    ? [`      ${toInlineYaml(consumer)}:`, ...shortLines]
    : renderKeys({ [consumer]: reading }, '      ');
}

/** `readings` has each consumer's expected reading. `review` is a comment on them. */
export function renderScenario(name: string, keys: object, readings: JsonObject, review?: string): string[] {
  const lines = [`  ${name}:`, ...renderKeys(keys, '    ')];
  const expected = Object.entries(readings).flatMap(([consumer, reading]) => renderExpect(consumer, reading));
  if (expected.length === 0) return lines;
  return [...lines, ...(review ? [`    # REVIEW: ${review}`] : []), '    expect:', ...expected];
}
