// Turns a draft into the text of its files. Paths from the command line are rewritten to start at `dir`, the folder of
// the matrix file.

import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import matrixSchema from '../../../json-schemas/matrix.schema.json' with { type: 'json' };
import { displayPath, isFile, listAncestors, readText } from '../../base/files/read.js';
import { readJsonOrYaml } from '../../base/files/yaml.js';
import { equal } from '../../base/json/compare.js';
import { escapeUnprintable, parseJson, stringify, toInlineYaml, tryParseJson } from '../../base/json/text.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import { DRAFT_VERSIONS, mapSides, type OldAndNew } from '../../infer/columns.js';
import { findPackageFile } from '../../project/read-code.js';
import type { FieldEntry, InitAnswer } from './answer.js';

function holdsOnly(file: string, payload: Json): boolean {
  if (!statSync(file).isFile() || !/\.(json|ya?ml)$/i.test(file)) return false;
  return equal(/\.json$/i.test(file) ? tryParseJson(readText(file)) : readJsonOrYaml(file), payload);
}

/**
 * The file that a scenario names for a payload: the sample, if it is inside the project and holds only that payload.
 * Otherwise it is `copy`, which is added to `files`.
 */
export function placePayload(
  files: ProjectText['files'],
  dir: string,
  payload: Json,
  sampleFile: string | undefined,
  copy: string,
): string {
  const name = sampleFile && displayPath(sampleFile, dir);
  if (name && !name.startsWith('../') && !isAbsolute(name) && holdsOnly(sampleFile, payload)) return name;
  files[copy] = renderJson(payload);
  return copy;
}

/** A package keeps its name if that leads to the same file from `dir`. Otherwise it is named by its entry file. */
export function relocateModule(dir: string, module: string): string {
  const [, name = module, member = ''] = /^(.+)(#[^#/]+)$/s.exec(module) ?? [];
  const file = displayPath(resolve(findPackageFile(process.cwd(), name) ?? name), dir);
  return findPackageFile(dir, name) === file ? module : file + member;
}

/** Whether a word of a command names a file or folder. The `.` of `jq .` and the `test` of `npm run test` do not. */
function isRelativePath(word: string, isProgram: boolean): boolean {
  if (isAbsolute(word) || !/\w/.test(word) || !existsSync(word)) return false;
  return isProgram ? word.includes('/') : /[./]/.test(word) || statSync(word).isFile();
}

export function relocateCommand(dir: string, command: string[]): string[] {
  if (dir === process.cwd()) return command;
  return command.map((word, i) => {
    const [, flag = '', path = word] = /^(--[\w-]+=)(.+)$/s.exec(word) ?? [];
    if (!isRelativePath(path, i === 0)) return word;
    const name = displayPath(resolve(path), dir);
    return flag + (i === 0 && !name.includes('/') ? `./${name}` : name);
  });
}

export const SCHEMA_FILES: OldAndNew<string> = mapSides((side) => `schemas/${DRAFT_VERSIONS[side]}.json`);

const MAX_EXPECT_LINE = 200;

/** One line for each key of an object. Undefined values are left out, at any depth. */
export function renderKeys(object: object, indent: string): string[] {
  const entries = Object.entries(parseJson(stringify(object)) as JsonObject);
  return entries.map(([key, value]) => `${indent}${toInlineYaml(key)}: ${toInlineYaml(value)}`);
}

/** The fields of a question are commented out. */
export function renderFields(entries: readonly FieldEntry[]): string[] {
  return [
    entries.every(({ question }) => question) ? '# fields:' : 'fields:',
    ...entries.flatMap(({ question, comment, fields }) => [
      escapeUnprintable(`  # ${question ? 'SETTLE' : 'REVIEW'}: ${comment}.`),
      ...fields.flatMap(({ name, declaration }) => renderKeys({ [name]: declaration }, question ? '  # ' : '  ')),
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

/** A drafted project, ready to be written. */
export interface ProjectText extends Pick<InitAnswer, 'mode' | 'breaks'> {
  name: string;
  /** The sections of the matrix file. */
  lines: string[];
  /** The text of each other file, by its path from the matrix file's folder. */
  files: Record<string, string>;
  /** What its comments ask the user to review or to settle. */
  entries: FieldEntry[];
  starterBuilds?: readonly string[];
}

export const renderJson = (value: unknown): string => `${stringify(value, 2)}\n`;

const EDITOR_SCHEMA = 'json-schemas/matrix.schema.json';

/** The schema in the project's own `node_modules`. The path of a global or npx copy would not work for anyone else. */
function findInstalledSchema(dir: string): string | undefined {
  const file = listAncestors(dir)
    .map((folder) => join(folder, 'node_modules/fourcell', EDITOR_SCHEMA))
    .find(isFile);
  return file && displayPath(file, dir);
}

/** The text of every file of a drafted project, by its absolute path. */
export function listProjectFiles({ name, lines, files }: ProjectText, matrixFile: string): Map<string, string> {
  const dir = dirname(matrixFile);
  const installed = findInstalledSchema(dir);
  const head = [
    `# yaml-language-server: $schema=${installed ?? EDITOR_SCHEMA}`,
    'fourcell: 1',
    `name: ${toInlineYaml(name)}`,
  ];
  const all = { [matrixFile]: [...head, '', ...lines, 'gate: { strict: true }', ''].join('\n'), ...files };
  if (!installed) all[EDITOR_SCHEMA] = renderJson(matrixSchema);
  return new Map(Object.entries(all).map(([file, text]) => [resolve(dir, file), text]));
}
