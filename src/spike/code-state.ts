// Notices edits to a project's code, by hashing the sizes and times of its files.

import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { sha256 } from '../files/sha256.js';
import { listPythonPath, readCodeFiles } from '../project/code-files.js';
import { listCodes, listPossiblePaths, type Project } from '../project/project.js';

const IGNORED_FOLDERS = '**/{node_modules,__pycache__,.git,.venv,venv}';
const MAX_FILES = 50_000;

/** A file may vanish or be half written at any moment while someone edits. */
function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A hash that changes with any file in the project's folder, or in a folder that its code imports from. */
export function hashCodeState(project: Project): string {
  const codes = listCodes(project);
  const words = [...codes.flatMap(listPossiblePaths), ...project.producers.flatMap(({ command }) => command)];
  const relativeWords = words.filter((word) => !isAbsolute(word));
  const codeFiles = readCodeFiles(project.dir, relativeWords, codes.flatMap(listPythonPath));
  const codeFolders = ignoringErrors(() => Array.from(codeFiles, ([file]) => dirname(file))) ?? [];
  const outside = codeFolders.filter((dir) => !dir.startsWith(project.dir + sep));
  const files = [...new Set([project.dir, ...outside])].flatMap((cwd) => {
    // A folder above the project may be a whole monorepo, so its subfolders are left out.
    const glob = project.dir.startsWith(join(cwd, sep)) ? '*' : '**';
    return globSync(glob, { cwd, absolute: true, dot: true, ignore: IGNORED_FOLDERS }).slice(0, MAX_FILES);
  });
  const stamps = files.map((file) => {
    const stats = ignoringErrors(() => statSync(file));
    return `${file} ${stats?.size} ${stats?.ctimeMs} ${stats?.mtimeMs}`;
  });
  return sha256(stamps.sort().join('\n'));
}
