// `lock --check --since`: finds schemas that were changed since a commit with no fixture to show what the change is for.

import { join } from 'node:path';
import { decodeText, readText } from '../files/read.js';
import { parseYaml } from '../files/yaml.js';
import { readAtCommit, resolveCommit } from '../git/git.js';
import { findMatches } from '../json/access.js';
import { equal } from '../json/equal.js';
import { type Path, parsePath } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import type { PinChange, PinRole } from './answer.js';
import { parseLock } from './lock-file.js';
import { hashBytes, LOCK_FILE, type Pins } from './pins.js';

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

export function findSchemaEditsWithoutFixture(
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
