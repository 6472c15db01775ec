// Computes and compares a project's pins, the hashes of its data files, and reads and writes them as fourcell.lock. The
// JSON answer of `lock` is here too, and the hash by which reports identify a version's schema.

import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { groupBy } from '../../base/collections.js';
import { decodeText, displayPath, isFile, readBytes, readText, sha256 } from '../../base/files/read.js';
import { tryParseJson } from '../../base/json/text.js';
import { getOwn, isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { compareText } from '../../base/problems/words.js';
import type { Project } from '../../project/project.js';

const ROLES = ['matrix', 'schema', 'fixture', 'recording', 'extra'] as const;
export type PinRole = (typeof ROLES)[number];

export interface PinChange {
  /** Relative to the matrix file. */
  path: string;
  role: PinRole;
  /** `repinned`: it matches the lock, but has changed since the commit of `--since`, and no fixture changed with it. */
  change: 'differs' | 'new' | 'gone' | 'repinned';
}

/** The JSON answer of `lock`. */
export interface LockAnswer {
  fourcell: 1;
  command: 'lock';
  ok: boolean;
  /** `check` compares with the pins, and `write` replaces them. */
  mode: 'check' | 'write';
  /** The matrix file's name. */
  file: string;
  /** Whether `fourcell.lock` held pins for this matrix file before the command ran. */
  exists: boolean;
  /** How many files there are to pin. */
  pinned: number;
  /** The paths of `changes`. With no pins, every file is new. */
  changed: string[];
  changes: PinChange[];
  /** The ref that was given, and whether its commit had pins. If not, the commit's files were hashed instead. */
  since?: { ref: string; hadPins: boolean } | undefined;
  /** Why the project does not load, if so. Only the files that were pinned have then been compared. */
  unloadable?: string | undefined;
  /** The lock, if it was written or would be in a dry run. */
  written?: string[] | undefined;
}

/** The SHA-256 of a text file as UTF-8 with LF line endings, so that how it was saved does not count. */
function hashText(text: string): string {
  return sha256(text.replace(/\r\n?/g, '\n'));
}

/** Hashes a version's schema file, together with any files that it refers to. A computed schema already has a hash. */
export function hashVersionSchema(project: Project, version: string): string | null {
  const pin = project.versions.find(({ name }) => name === version)?.schema?.pin;
  if (pin) return pin.hash;
  const hashes = (getOwn(project.schemaFiles, version) ?? []).map((file) =>
    hashText(readText(resolve(project.dir, file))),
  );
  return hashes.length > 1 ? sha256(hashes.join('\n')) : (hashes[0] ?? null);
}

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
  const extra = findExtraFiles(project, stored).map((path) => [path, { role: 'extra' }] as const);
  const pins = hashFiles(project.dir, [...project.files.map((file) => [file.path, file] as const), ...extra]);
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

/** The pins of each matrix file in a folder, by its name. */
export type Lock = Map<string, Pins>;

const HASH = /^sha256:([\da-f]{64})$/;

export function parseLock(text: string, name: string): Lock {
  const restoreHint = 'Restore it from git, or write it anew with "fourcell lock --yes".';
  const invalidLock = (why: string, hint: string = restoreHint): FourcellError =>
    new FourcellError('invalid-file', `${name} is not a lock in format 1: ${why}`, hint);
  const readEntries = (value: Json | undefined, what: string): [string, Json][] => {
    if (!isObject(value) || Object.keys(value).length === 0) throw invalidLock(`${what} is empty or not an object`);
    return Object.entries(value);
  };
  const stored = tryParseJson(text);
  if (!isObject(stored)) throw invalidLock(/^<{7}/m.test(text) ? 'it has a merge conflict' : 'it is not a JSON object');
  if (typeof stored.fourcell === 'number' && stored.fourcell > 1) {
    throw invalidLock(`it is in format ${stored.fourcell}`, 'A later format needs a later Fourcell.');
  }
  if (stored.fourcell !== 1) throw invalidLock('it lacks "fourcell": 1');
  const lock: Lock = new Map();
  for (const [matrix, groups] of readEntries(stored.pins, 'pins')) {
    const pins: Pins = new Map();
    for (const [group, files] of readEntries(groups, matrix)) {
      const role = ROLES.find((known) => known === group);
      if (!role) throw invalidLock(`${group} is no kind of file`);
      for (const [path, written] of readEntries(files, group)) {
        const hash = typeof written === 'string' ? HASH.exec(written)?.[1] : undefined;
        if (hash === undefined) throw invalidLock(`the pin of ${path} is not a SHA-256`);
        pins.set(path, { role, hash });
      }
    }
    lock.set(matrix, pins);
  }
  return lock;
}

/** The lock beside the matrix files of a folder. It is empty if there is none. */
export function readLock(dir: string): Lock {
  const file = join(dir, LOCK_FILE);
  return existsSync(file) ? parseLock(readText(file), displayPath(file)) : new Map();
}

/** Writes one line for each file, in order, so that a diff shows exactly which pins changed. */
export function formatLock(lock: Lock): string {
  const sortByKey = <T>(map: Map<string, T>): [string, T][] => [...map].sort(([a], [b]) => compareText(a, b));
  const groupByRole = (pins: Pins): object => {
    const files = ROLES.flatMap((role) => sortByKey(pins).filter(([, pin]) => pin.role === role));
    const groups = [...groupBy(files, ([, { role }]) => role)];
    return Object.fromEntries(
      groups.map(([role, some]) => [
        role,
        Object.fromEntries(some.map(([path, { hash }]) => [path, `sha256:${hash}`])),
      ]),
    );
  };
  const pins = Object.fromEntries(sortByKey(lock).map(([matrix, files]) => [matrix, groupByRole(files)]));
  return `${JSON.stringify({ fourcell: 1, pins }, null, 2)}\n`;
}
