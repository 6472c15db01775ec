import { join } from 'node:path';
import { decode, readText } from '../files/read.js';
import { parseYaml } from '../files/yaml.js';
import { readAtCommit, resolveCommit } from '../git/git.js';
import { matches } from '../json/access.js';
import { equal } from '../json/equal.js';
import { type Path, parsePath } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import type { PinChange, PinRole } from './answer.js';
import { type Lock, parseLock } from './lock-file.js';
import { hashOfBytes, LOCK_FILE, type Pins } from './pins.js';

const PAYLOADS = ['scenarios.*.payloads.*', 'scenarios.*.fixtures[*].payload'].map((text) => parsePath(text) as Path);

const withRole = (pins: Pins, role: PinRole): [string, string][] =>
  [...pins].filter(([, pin]) => pin.role === role).map(([path, { hash }]) => [path, hash]);

function lockAt({ dir }: Project, commit: string, ref: string): Lock {
  const [bytes, name] = [readAtCommit(dir, commit, LOCK_FILE), `${LOCK_FILE} at ${ref}`];
  return bytes ? parseLock(decode(bytes, name), name) : new Map();
}

/** A matrix file's data, or null if it cannot be read: a commit's file need not be valid by today's rules. */
function matrixIn(text: () => string): Json {
  try {
    return parseYaml(text(), '').value;
  } catch (thrown) {
    if (thrown instanceof FourcellError) return null;
    throw thrown;
  }
}

function inlinePayloads(matrix: Json): Json[] {
  const written = PAYLOADS.flatMap((path) => matches(matrix, path)).map(({ value }) => value);
  return written.filter((value): value is Json => isObject(value) || Array.isArray(value));
}

function versionsIn(matrix: Json): string[] {
  return isObject(matrix) && isObject(matrix.versions) ? Object.keys(matrix.versions) : [];
}

/**
 * The schemas that were edited or dropped since a commit while no fixture gained anything. Where the commit has no pin
 * for a file, the file as committed stands in, so that deleting the lock and writing it anew hides nothing.
 */
export function unaccompanied(project: Project, now: Pins, ref: string): { hadPins: boolean; changes: PinChange[] } {
  const { dir, file } = project;
  const commit = resolveCommit(dir, ref);
  const pinned = lockAt(project, commit, ref).get(file);
  const then: Pins = new Map(pinned);
  for (const [path, { role }] of now) {
    const bytes = (role === 'schema' || role === 'fixture') && !then.has(path) && readAtCommit(dir, commit, path);
    if (bytes) then.set(path, { role, hash: hashOfBytes(bytes) });
  }
  const before = matrixIn(() => decode(readAtCommit(dir, commit, file) ?? Buffer.alloc(0), file));
  const after = matrixIn(() => readText(join(dir, file)));

  // A fixture that was only moved or deleted shows nothing of what the new schema is for.
  const oldFixtures = new Set(withRole(then, 'fixture').map(([, hash]) => hash));
  const oldPayloads = inlinePayloads(before);
  const fixtureChanged =
    withRole(now, 'fixture').some(([path, hash]) =>
      then.has(path) ? then.get(path)?.hash !== hash : !oldFixtures.has(hash),
    ) ||
    (before !== null && inlinePayloads(after).some((payload) => !oldPayloads.some((old) => equal(old, payload))));
  const versionRetired = versionsIn(before).some((version) => !versionsIn(after).includes(version));
  const schemas = new Set(withRole(now, 'schema').map(([, hash]) => hash));
  const moved = withRole(then, 'schema').filter(([path, hash]) =>
    now.has(path) ? now.get(path)?.hash !== hash : !schemas.has(hash) && !versionRetired,
  );
  const changes = moved.map(([path]): PinChange => ({ path, role: 'schema', change: 'repinned' }));
  return { hadPins: pinned !== undefined, changes: fixtureChanged ? [] : changes };
}
