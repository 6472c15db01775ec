// The `lock` command: writes a project's pins, or compares the project with them and with those of an earlier commit.

import { basename, dirname, join, resolve } from 'node:path';
import { decodeText, displayPath, readText } from '../../base/files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../../base/files/write.js';
import { parseYaml } from '../../base/files/yaml.js';
import { readAtCommit, resolveCommit } from '../../base/git/git.js';
import { findMatches } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { type Path, parsePath } from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { compareText, formatList } from '../../base/problems/words.js';
import type { Project } from '../../project/project.js';
import {
  comparePins,
  computePins,
  formatLock,
  hashBytes,
  hashFiles,
  isComputedSchemaPin,
  LOCK_FILE,
  type Lock,
  type LockAnswer,
  type PinChange,
  type PinRole,
  type Pins,
  parseLock,
  readLock,
} from './pins.js';

const INLINE_PAYLOAD_PATHS = ['scenarios.*.payloads.*', 'scenarios.*.fixtures[*].payload'];

/** Parses a matrix file, or gives null: the file in an old commit need not be valid by today's rules. */
function tryParseMatrix(readMatrixText: () => string): Json {
  try {
    return parseYaml(readMatrixText(), '').value;
  } catch (thrown) {
    if (thrown instanceof FourcellError) return null;
    throw thrown;
  }
}

function listInlinePayloads(matrix: Json): Json[] {
  const values = INLINE_PAYLOAD_PATHS.flatMap((path) => findMatches(matrix, parsePath(path) as Path));
  return values.map(({ value }) => value).filter((value): value is Json => isObject(value) || Array.isArray(value));
}

function listVersionNames(matrix: Json): string[] {
  return isObject(matrix) && isObject(matrix.versions) ? Object.keys(matrix.versions) : [];
}

/** The files of a role in `pins` that `other` has with another content, or does not have under any name. */
function listFilesNotIn(pins: Pins, other: Pins, role: PinRole): string[] {
  const otherHashes = new Set([...other.values()].filter((pin) => pin.role === role).map(({ hash }) => hash));
  return [...pins]
    .filter(([, pin]) => pin.role === role)
    .filter(([path, { hash }]) => (other.has(path) ? other.get(path)?.hash !== hash : !otherHashes.has(hash)))
    .map(([path]) => path);
}

/** For `--since`: finds schemas that changed after a commit, with no new fixture to show why. */
function findSchemaEditsWithoutFixture(
  { dir, file }: Project,
  current: Pins,
  ref: string,
): { hadPins: boolean; changes: PinChange[] } {
  const commit = resolveCommit(dir, ref);
  const lockName = `${LOCK_FILE} at ${ref}`;
  const lockBytes = readAtCommit(dir, commit, LOCK_FILE);
  const committedPins = lockBytes && parseLock(decodeText(lockBytes, lockName), lockName).get(file);
  const hadPins = committedPins !== undefined;
  // A file that the commit did not pin is hashed as it was committed, so that deleting the lock hides nothing.
  const old: Pins = new Map(committedPins);
  for (const [path, { role }] of current) {
    const bytes = (role === 'schema' || role === 'fixture') && !old.has(path) && readAtCommit(dir, commit, path);
    if (bytes) old.set(path, { role, hash: hashBytes(bytes) });
  }
  const oldMatrix = tryParseMatrix(() => decodeText(readAtCommit(dir, commit, file) ?? Buffer.alloc(0), file));
  const newMatrix = tryParseMatrix(() => readText(join(dir, file)));

  // A fixture that was only moved or deleted does not count.
  const oldPayloads = listInlinePayloads(oldMatrix);
  const isNewPayload = (payload: Json): boolean => !oldPayloads.some((oldPayload) => equal(oldPayload, payload));
  const hasNewPayload = oldMatrix !== null && listInlinePayloads(newMatrix).some(isNewPayload);
  if (hasNewPayload || listFilesNotIn(current, old, 'fixture').length > 0) return { hadPins, changes: [] };

  const droppedVersion = listVersionNames(oldMatrix).some((version) => !listVersionNames(newMatrix).includes(version));
  const schemas = listFilesNotIn(old, current, 'schema').filter((path) => current.has(path) || !droppedVersion);
  return { hadPins, changes: schemas.map((path) => ({ path, role: 'schema', change: 'repinned' })) };
}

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
