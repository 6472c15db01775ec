// Hashes of everything that decides a replay's result. A stored answer counts only while they stay the same.

import { isAbsolute } from 'node:path';
import { sha256 } from '../files/sha256.js';
import { resolveCommit } from '../git/git.js';
import { stringify } from '../json/stringify.js';
import { listPythonPath, readCodeFiles } from '../project/code-files.js';
import { listBuilds, listCodes, listPossiblePaths, type Project } from '../project/project.js';

/** An absolute path that is no script of the user's names an installed program, which may differ between machines. */
function isInstalledProgram(word: string): boolean {
  return isAbsolute(word) && (word.includes('node_modules') || !/\.(?:[cm]?[jt]sx?|py|sh|rb)$/.test(word));
}

/** Hashes the matrix file, its schemas and codecs, its builds and adapters, and the local files that those import. */
export function hashMatrix(project: Project): string {
  const dataFiles = project.files.filter(({ role }) => role === 'matrix' || role === 'schema').map(({ path }) => path);
  const codecFiles = project.fields.flatMap(({ at }) => Object.values(at).flatMap(({ codec }) => codec?.file ?? []));
  const codes = listCodes(project).filter(({ kind }) => kind !== 'model');
  const codeWords = codes.flatMap(listPossiblePaths).filter((word) => !isInstalledProgram(word));
  const schemas = project.versions.flatMap(({ schema }) => schema ?? []);
  // A Standard Schema's refinements are code, which its JSON Schema does not show.
  const schemaModules = schemas.flatMap(({ standard }) => standard?.file ?? []);
  const words = [...dataFiles, ...codecFiles, ...codeWords, ...schemaModules];
  const files = [...readCodeFiles(project.dir, words, codes.flatMap(listPythonPath))];
  const hashes = files.map(([, bytes]) => sha256(bytes.toString('latin1').replaceAll('\r\n', '\n')));
  return sha256([...hashes, ...schemas.flatMap(({ pin }) => pin?.hash ?? [])].join('\n'));
}

/**
 * Hashes the scenarios' payloads, which decide what is asked of each build, and the commits that builds with a `ref` run.
 * It is apart from `hashMatrix` because the first stored answers have only that one.
 */
export function hashScenariosAndRefs(project: Project): string {
  const commits = listBuilds(project).flatMap(({ ref }) => (ref === undefined ? [] : resolveCommit(project.dir, ref)));
  return sha256(stringify([project.scenarios.map(({ payloads }) => payloads), commits]));
}
