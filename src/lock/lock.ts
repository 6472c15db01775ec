// The `lock` command: writes a project's pins to fourcell.lock, or compares the project with them.

import { basename, dirname, join, resolve } from 'node:path';
import { displayPath } from '../files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../files/write.js';
import { FourcellError } from '../problems/error.js';
import { compareText, formatList } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { LockAnswer, PinChange } from './answer.js';
import { formatLock, type Lock, readLock } from './lock-file.js';
import { comparePins, computePins, hashFiles, isComputedSchemaPin, LOCK_FILE, type Pins } from './pins.js';
import { findSchemaEditsWithoutFixture } from './since.js';

function buildCheckAnswer(
  file: string,
  stored: Pins | undefined,
  current: Pins,
  repinned: PinChange[] = [],
): LockAnswer {
  const differences = comparePins(stored ?? new Map(), current);
  const onlyRepinned = repinned.filter(({ path }) => !differences.some((other) => other.path === path));
  const changes = [...differences, ...onlyRepinned].sort((a, b) => compareText(a.path, b.path));
  const exists = stored !== undefined;
  const ok = exists && changes.length === 0;
  const changed = changes.map(({ path }) => path);
  return { fourcell: 1, command: 'lock', ok, mode: 'check', file, exists, pinned: current.size, changed, changes };
}

/** Compares a project's files with their pins. A project with no pins fails. */
export function checkLock(project: Project, { since }: { since?: string | undefined } = {}): LockAnswer {
  const stored = readLock(project.dir).get(project.file);
  const current = computePins(project, stored);
  if (since === undefined) return buildCheckAnswer(project.file, stored, current);
  const { hadPins, changes } = findSchemaEditsWithoutFixture(project, current, since);
  return { ...buildCheckAnswer(project.file, stored, current, changes), since: { ref: since, hadPins } };
}

/** For a project that no longer loads, lists the pinned files that changed: the likely cause. Undefined if none did. */
export function checkLockWithoutProject(matrixFile: string, loadError: string): LockAnswer | undefined {
  const dir = dirname(resolve(matrixFile));
  const file = basename(matrixFile);
  const stored = readLock(dir).get(file);
  if (!stored) return undefined;
  // Only loading could compute such a schema again, so it is taken as unchanged.
  const current = new Map([...hashFiles(dir, stored), ...[...stored].filter(isComputedSchemaPin)]);
  const answer = buildCheckAnswer(file, stored, current);
  return answer.ok ? undefined : { ...answer, unloadable: loadError };
}

/** Pins a project's files. The pins of other matrix files in the folder are kept. */
export function writeLock(project: Project, { yes, dryRun }: WriteOptions): LockAnswer {
  const path = join(project.dir, LOCK_FILE);
  let lock: Lock | undefined;
  try {
    lock = readLock(project.dir);
  } catch (thrown) {
    const isDamagedLock = thrown instanceof FourcellError && thrown.code === 'invalid-file';
    if (!isDamagedLock || !(yes || dryRun)) throw thrown;
  }
  const current = computePins(project);
  const { ok: isUpToDate, ...answer } = buildCheckAnswer(project.file, lock?.get(project.file), current);
  if (answer.exists && !isUpToDate && !yes && !dryRun) {
    const message = `this would change the pins of ${formatList(answer.changed, 'and', 8)}`;
    throw new FourcellError('needs-yes', message, 'Review the change, then add --yes.');
  }
  const text = formatLock(new Map(lock).set(project.file, current));
  // A damaged lock may hold the pins of other matrix files, so it is replaced in the way that keeps a backup.
  if (!lock) writeUserFiles(new Map([[path, text]]), { yes, dryRun });
  else if (!isUpToDate && !dryRun) writeWhole(path, text);
  return { ...answer, ok: true, mode: 'write', written: isUpToDate ? [] : [displayPath(path)] };
}
