// Reads and writes the text of fourcell.lock.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { displayPath, readText } from '../files/read.js';
import { tryParseJson } from '../json/parse.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { compareText } from '../problems/words.js';
import type { PinRole } from './answer.js';
import { LOCK_FILE, type Pins } from './pins.js';

/** The pins of each matrix file in a folder, by its name. */
export type Lock = Map<string, Pins>;

const ROLES: readonly PinRole[] = ['matrix', 'schema', 'fixture', 'recording', 'extra'];
const HASH = /^sha256:([\da-f]{64})$/;

export function parseLock(text: string, name: string): Lock {
  const invalidLock = (
    why: string,
    hint: string = 'Restore it from git, or write it anew with "fourcell lock --yes".',
  ) => new FourcellError('invalid-file', `${name} is not a lock in format 1: ${why}`, hint);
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
    const groups = ROLES.map((role) => [role, sortByKey(pins).filter(([, pin]) => pin.role === role)] as const);
    return Object.fromEntries(
      groups
        .filter(([, files]) => files.length > 0)
        .map(([role, files]) => [role, Object.fromEntries(files.map(([path, { hash }]) => [path, `sha256:${hash}`]))]),
    );
  };
  const pins = Object.fromEntries(sortByKey(lock).map(([matrix, files]) => [matrix, groupByRole(files)]));
  return `${JSON.stringify({ fourcell: 1, pins }, null, 2)}\n`;
}
