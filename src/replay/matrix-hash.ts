import { resolve } from 'node:path';
import { sha256 } from '../files/sha256.js';
import { codeFilesOf } from '../project/code-files.js';
import type { Project } from '../project/project.js';
import { codesOf, pathsNamedBy } from '../project/project.js';

/** A hash of what decides a replay's result: the matrix file, its schemas, its code, and what that imports by path. */
export function matrixHash(project: Project): string {
  const data = project.files.filter(({ role }) => role === 'matrix' || role === 'schema').map(({ path }) => path);
  const code = codesOf(project).flatMap((c) => (c.kind === 'model' ? [] : pathsNamedBy(c)));
  // A command's absolute paths name local programs, which may differ from another shard's.
  const codecs = project.fields.flatMap(({ at }) => Object.values(at).flatMap(({ codec }) => codec?.file ?? []));
  const named = [...data, ...codecs, ...code.filter((name) => resolve(name) !== name)];
  const schemas = project.versions.flatMap(({ schema }) => schema ?? []);
  // A refinement is code that no JSON Schema shows.
  const files = [...codeFilesOf(project.dir, [...named, ...schemas.flatMap(({ standard }) => standard?.file ?? [])])];
  const hashes = files.map(([, bytes]) => sha256(bytes.toString('latin1').replaceAll('\r\n', '\n')));
  return sha256([...hashes, ...schemas.flatMap(({ pin }) => pin?.hash ?? [])].join('\n'));
}
