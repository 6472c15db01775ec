// Computes a project's pins, which are the hashes of its data files, and compares two sets of them.

import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { decodeText, displayPath, readBytes } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { FourcellError } from '../problems/error.js';
import { compareText } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { PinChange, PinRole } from './answer.js';
import { hashText } from './fingerprint.js';

export const LOCK_FILE = 'fourcell.lock';

/** By path, relative to the matrix file. */
export type Pins = Map<string, { role: PinRole; hash: string }>;

/** Text has the same hash in every encoding and line ending. Anything else is hashed byte for byte. */
export function hashBytes(bytes: Buffer): string {
  try {
    return hashText(decodeText(bytes, ''));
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

/** Expands the globs under `pin`. One that matches nothing is an error, unless its files were pinned and are now gone. */
function findExtraFiles({ dir, file, pin }: Project, stored: Pins): string[] {
  const ignore = pin.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const globs = pin.filter((glob) => !glob.startsWith('!'));
  return globs.flatMap((glob) => {
    // Installed packages differ from one machine to the next, so they are pinned only on request.
    const skipped = glob.includes('node_modules') ? ignore : [...ignore, '**/node_modules/**'];
    const matched = isFile(resolve(dir, glob)) ? [glob] : globSync(glob, { cwd: dir, ignore: skipped });
    // The lock cannot hold its own hash.
    const paths = matched.filter((path) => !basename(path).startsWith(LOCK_FILE));
    const relativeGlob = displayPath(resolve(dir, glob), dir);
    const wasMatched = picomatch([relativeGlob, `${relativeGlob}/**`]);
    if (paths.length > 0 || [...stored.keys()].some((path) => path === relativeGlob || wasMatched(path))) {
      return paths.map((path) => displayPath(resolve(dir, path), dir));
    }
    const hint = 'Correct it, or take it out of pin. Globs are relative to the matrix file.';
    throw new FourcellError('invalid-matrix', `${file}: the pin ${glob} matches no file`, hint);
  });
}

/** Hashes the files that exist, and leaves out the others. */
export function hashFiles(dir: string, files: Iterable<readonly [string, { role: PinRole }]>): Pins {
  const pins: Pins = new Map();
  for (const [path, { role }] of files) {
    const file = resolve(dir, path);
    if (!pins.has(path) && isFile(file)) pins.set(path, { role, hash: hashBytes(readBytes(file)) });
  }
  return pins;
}

/** Hashes everything that a project pins, as it is on disk now. `stored` is what the result will be compared with. */
export function computePins(project: Project, stored: Pins = new Map()): Pins {
  const extra = findExtraFiles(project, stored).map((path) => ({ path, role: 'extra' as const }));
  const pins = hashFiles(
    project.dir,
    [...project.files, ...extra].map((file) => [file.path, file]),
  );
  for (const { schema } of project.versions) {
    if (schema?.pin) pins.set(schema.pin.name, { role: 'schema', hash: schema.pin.hash });
  }
  return pins;
}

/** Whether a pin is of a schema that is no file of its own: a part of a document, a module's export or a command's output. */
export const isComputedSchemaPin = ([name, { role }]: [string, { role: PinRole }]): boolean =>
  role === 'schema' && name.includes('#');

export function comparePins(before: Pins, now: Pins): PinChange[] {
  return [...new Map([...before, ...now])]
    .filter(([path]) => before.get(path)?.hash !== now.get(path)?.hash)
    .map(([path, { role }]): PinChange => {
      return { path, role, change: !before.has(path) ? 'new' : now.has(path) ? 'differs' : 'gone' };
    })
    .sort((a, b) => compareText(a.path, b.path));
}
