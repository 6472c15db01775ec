import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { decode, nameOf, readBytes } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { FourcellError } from '../problems/error.js';
import { byText } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { PinChange, PinRole } from './answer.js';
import { hashOfText } from './fingerprint.js';

export const LOCK_FILE = 'fourcell.lock';

/** By path, relative to the matrix file. */
export type Pins = Map<string, { role: PinRole; hash: string }>;

/** Text is hashed however it was saved, and anything else byte for byte. */
export function hashOfBytes(bytes: Buffer): string {
  try {
    return hashOfText(decode(bytes, ''));
  } catch {
    return sha256(bytes);
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A glob that matches nothing would pin nothing, unless its files were pinned and are gone, which is a finding. */
function extraFiles({ dir, file, pin }: Project, known: Pins): string[] {
  const ignore = pin.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const globs = pin.filter((glob) => !glob.startsWith('!'));
  return globs.flatMap((glob) => {
    // Installed packages differ from one machine to the next, so they are pinned only on request.
    const skipped = glob.includes('node_modules') ? ignore : [...ignore, '**/node_modules/**'];
    const matched = isFile(resolve(dir, glob)) ? [glob] : globSync(glob, { cwd: dir, ignore: skipped });
    // The lock cannot hold its own hash.
    const paths = matched.filter((path) => !basename(path).startsWith(LOCK_FILE));
    const plain = nameOf(resolve(dir, glob), dir);
    const wasMatched = picomatch([plain, `${plain}/**`]);
    if (paths.length > 0 || [...known.keys()].some((path) => path === plain || wasMatched(path))) {
      return paths.map((path) => nameOf(resolve(dir, path), dir));
    }
    const hint = 'Correct it, or take it out of pin. Globs are relative to the matrix file.';
    throw new FourcellError('invalid-matrix', `${file}: the pin ${glob} matches no file`, hint);
  });
}

/** The pins of those files that exist. */
export function hashFiles(dir: string, files: Iterable<readonly [string, { role: PinRole }]>): Pins {
  const pins: Pins = new Map();
  for (const [path, { role }] of files) {
    const file = resolve(dir, path);
    if (!pins.has(path) && isFile(file)) pins.set(path, { role, hash: hashOfBytes(readBytes(file)) });
  }
  return pins;
}

/** Everything that a project pins, as it is on disk now. `known` is what it is about to be compared with. */
export function pinsOf(project: Project, known: Pins = new Map()): Pins {
  const extra = extraFiles(project, known).map((path) => ({ path, role: 'extra' as const }));
  const pins = hashFiles(
    project.dir,
    [...project.files, ...extra].map((file) => [file.path, file]),
  );
  for (const { schema } of project.versions) {
    if (schema?.pin) pins.set(schema.pin.name, { role: 'schema', hash: schema.pin.hash });
  }
  return pins;
}

/** Whether a pin is of a schema that results from a part, a module or a command, and so of no file. */
export const isResult = ([name, { role }]: [string, { role: PinRole }]): boolean =>
  role === 'schema' && name.includes('#');

export function changesBetween(before: Pins, now: Pins): PinChange[] {
  return [...new Map([...before, ...now])]
    .filter(([path]) => before.get(path)?.hash !== now.get(path)?.hash)
    .map(([path, { role }]): PinChange => {
      return { path, role, change: !before.has(path) ? 'new' : now.has(path) ? 'differs' : 'gone' };
    })
    .sort((a, b) => byText(a.path, b.path));
}
