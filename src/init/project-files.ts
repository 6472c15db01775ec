import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { nameOf } from '../files/read.js';
import { flow } from '../infer/yaml-text.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { InitAnswer } from './answer.js';

/** What one of the ways to draft a project comes to. */
export interface Drafting extends Pick<InitAnswer, 'mode' | 'fields' | 'questions' | 'breaks'> {
  name: string;
  /** The sections of the matrix file. */
  lines: string[];
  /** The other files, by their paths from its folder. */
  files: (readonly [path: string, text: string])[];
  starters?: readonly string[];
}

export const jsonText = (value: Json): string => `${stringify(value, 2)}\n`;

const EDITOR_SCHEMA = 'json-schemas/matrix.schema.json';

/** The schema in the package that the project has installed. A global or npx copy is at no path worth committing. */
function installedSchema(dir: string): string | undefined {
  for (let at = dir; ; at = dirname(at)) {
    const file = join(at, 'node_modules/fourcell', EDITOR_SCHEMA);
    if (existsSync(file)) return nameOf(file, dir);
    if (at === dirname(at)) return undefined;
  }
}

/** Every file of a drafted project, by its absolute path. */
export function projectFiles({ name, lines, files }: Drafting, matrixFile: string): Map<string, string> {
  const dir = dirname(matrixFile);
  const installed = installedSchema(dir);
  const head = [`# yaml-language-server: $schema=${installed ?? EDITOR_SCHEMA}`, 'fourcell: 1', `name: ${flow(name)}`];
  const gate = ['gate: { strict: true }', ''];
  const all: Drafting['files'] = [[matrixFile, [...head, '', ...lines, ...gate].join('\n')], ...files];
  if (!installed) all.push([EDITOR_SCHEMA, `${stringify(matrixSchema, 2)}\n`]);
  return new Map(all.map(([file, text]) => [resolve(dir, file), text]));
}
