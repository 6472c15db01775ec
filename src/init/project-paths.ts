// Paths on the command line start from the current folder. These functions make them start from `dir`, the folder of
// the matrix file.

import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { displayPath, readText } from '../files/read.js';
import { readJsonOrYaml } from '../files/yaml.js';
import { equal } from '../json/equal.js';
import { tryParseJson } from '../json/parse.js';
import type { Json } from '../json/value.js';
import { findPackageFile } from '../project/read-code.js';

/** The sample file's path, if it is inside the project and holds only this payload. Otherwise a copy is needed. */
export function findSampleInProject(dir: string, file: string, payload: Json): string | undefined {
  const name = displayPath(file, dir);
  const isOutside = name.startsWith('../') || isAbsolute(name);
  if (isOutside || !statSync(file).isFile() || !/\.(json|ya?ml)$/i.test(file)) return undefined;
  const contents = /\.json$/i.test(file) ? tryParseJson(readText(file)) : readJsonOrYaml(file);
  return equal(contents, payload) ? name : undefined;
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
