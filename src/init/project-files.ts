// Adds what every drafted project has: the top and bottom of the matrix file, and a schema for the user's editor.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { displayPath } from '../files/read.js';
import { toInlineYaml } from '../infer/yaml-text.js';
import { stringify } from '../json/stringify.js';
import type { InitAnswer } from './answer.js';

/** A drafted project, ready to be written. */
export interface ProjectText extends Pick<InitAnswer, 'mode' | 'fields' | 'questions' | 'breaks'> {
  name: string;
  /** The sections of the matrix file. */
  lines: string[];
  /** The text of each other file, by its path from the matrix file's folder. */
  files: Record<string, string>;
  starterBuilds?: readonly string[];
}

export const renderJson = (value: unknown): string => `${stringify(value, 2)}\n`;

const EDITOR_SCHEMA = 'json-schemas/matrix.schema.json';

/** The schema in the project's own `node_modules`. The path of a global or npx copy would not work for anyone else. */
function findInstalledSchema(dir: string): string | undefined {
  for (let folder = dir; ; folder = dirname(folder)) {
    const file = join(folder, 'node_modules/fourcell', EDITOR_SCHEMA);
    if (existsSync(file)) return displayPath(file, dir);
    if (folder === dirname(folder)) return undefined;
  }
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
