import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { nameOf, readText } from '../files/read.js';
import { readData } from '../files/yaml.js';
import { equal } from '../json/equal.js';
import { tryParseJson } from '../json/parse.js';
import type { Json } from '../json/value.js';

// What was named from the current folder, as the matrix file's folder `dir` must name it.

/** A sample inside the project is used where it is. Any other is to be copied, so that the project is committed whole. */
export function sampleIn(dir: string, file: string, payload: Json): string | undefined {
  const name = nameOf(file, dir);
  if (name.startsWith('../') || isAbsolute(name) || !statSync(file).isFile() || !/\.(json|ya?ml)$/i.test(file))
    return undefined;
  // A scenario's file holds one payload and nothing else, which a sample need not.
  const held = /\.json$/i.test(file) ? tryParseJson(readText(file)) : readData(file);
  return equal(held, payload) ? name : undefined;
}

export function moduleIn(dir: string, module: string): string {
  const [, file = module, member = ''] = /^(.+)(#[^#/]+)$/s.exec(module) ?? [];
  // A name that is no file is a package's.
  return existsSync(file) ? nameOf(resolve(file), dir) + member : module;
}

/** A word is taken for a path if it has a dot or a slash and something is there. jq's `.` and `npm run test` are none. */
export function commandIn(dir: string, command: string[]): string[] {
  if (dir === process.cwd()) return command;
  return command.map((word, i) => {
    const [, flag = '', path = word] = /^(--[\w-]+=)(.+)$/s.exec(word) ?? [];
    if (isAbsolute(path) || !/\w/.test(path) || !existsSync(path)) return word;
    if (i === 0 ? !path.includes('/') : !/[./]/.test(path) && !statSync(path).isFile()) return word;
    const name = nameOf(resolve(path), dir);
    return flag + (i === 0 && !name.includes('/') ? `./${name}` : name);
  });
}
