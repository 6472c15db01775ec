import { basename, dirname, join, resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../files/write.js';
import { FourcellError } from '../problems/error.js';
import { byText, list } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { LockAnswer, PinChange } from './answer.js';
import { formatLock, type Lock, readLock } from './lock-file.js';
import { changesBetween, hashFiles, isResult, LOCK_FILE, type Pins, pinsOf } from './pins.js';
import { unaccompanied } from './since.js';

function answerOf(file: string, before: Pins | undefined, now: Pins, more: PinChange[] = []): LockAnswer {
  const differences = changesBetween(before ?? new Map(), now);
  const changes = [...differences, ...more.filter(({ path }) => !differences.some((other) => other.path === path))];
  changes.sort((a, b) => byText(a.path, b.path));
  const exists = before !== undefined;
  const [ok, changed] = [exists && changes.length === 0, changes.map(({ path }) => path)];
  return { fourcell: 1, command: 'lock', ok, mode: 'check', file, exists, pinned: now.size, changed, changes };
}

/** Compares a project's files with their pins. With no pins it does not hold. */
export function checkLock(project: Project, { since }: { since?: string | undefined } = {}): LockAnswer {
  const before = readLock(project.dir).get(project.file);
  const now = pinsOf(project, before);
  if (since === undefined) return answerOf(project.file, before, now);
  const { hadPins, changes } = unaccompanied(project, now, since);
  return { ...answerOf(project.file, before, now, changes), since: { ref: since, hadPins } };
}

/** For a project that no longer loads: the pinned files that changed, which are the likely cause. Undefined if none did. */
export function checkUnloadable(matrixFile: string, unloadable: string): LockAnswer | undefined {
  const [dir, file] = [dirname(resolve(matrixFile)), basename(matrixFile)];
  const before = readLock(dir).get(file);
  // Nothing is known of a schema that only loading would make.
  const answer =
    before && answerOf(file, before, new Map([...hashFiles(dir, before), ...[...before].filter(isResult)]));
  return answer && !answer.ok ? { ...answer, unloadable } : undefined;
}

/** Pins a project's files. The pins of other matrix files in the folder are kept. */
export function writeLock(project: Project, { yes, dryRun }: WriteOptions): LockAnswer {
  const path = join(project.dir, LOCK_FILE);
  let lock: Lock | undefined;
  try {
    lock = readLock(project.dir);
  } catch (thrown) {
    if (!(yes || dryRun) || !(thrown instanceof FourcellError) || thrown.code !== 'invalid-file') throw thrown;
  }
  const now = pinsOf(project);
  const { ok: isCurrent, ...answer } = answerOf(project.file, lock?.get(project.file), now);
  if (answer.exists && !isCurrent && !yes && !dryRun) {
    const message = `this would change the pins of ${list(answer.changed, 'and', 8)}`;
    throw new FourcellError('needs-yes', message, 'Review the change, then add --yes.');
  }
  const text = formatLock(new Map(lock).set(project.file, now));
  // A lock that cannot be read may hold the pins of other matrix files, so a copy of it is kept.
  if (!lock) writeUserFiles(new Map([[path, text]]), { yes, dryRun });
  else if (!isCurrent && !dryRun) writeWhole(path, text);
  return { ...answer, ok: true, mode: 'write', written: isCurrent ? [] : [nameOf(path)] };
}
