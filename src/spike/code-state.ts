import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { sha256 } from '../files/sha256.js';
import { codeFilesOf, listPythonPath } from '../project/code-files.js';
import { codesOf, type Project, pathsNamedBy } from '../project/project.js';

const NOT_CODE = '**/{node_modules,__pycache__,.git,.venv,venv}';
const MOST_FILES = 50_000;

/** A file may vanish or be half written at any moment while someone edits. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Changes whenever a file does: in the project's folder, or in one that the matrix file or a relative import leads to. */
export function codeState(project: Project): string {
  const named = [...codesOf(project).flatMap(pathsNamedBy), ...project.producers.flatMap(({ command }) => command)];
  const relative = named.filter((name) => !isAbsolute(name));
  const code =
    attempt(() =>
      Array.from(codeFilesOf(project.dir, relative, codesOf(project).flatMap(listPythonPath)), ([file]) =>
        dirname(file),
      ),
    ) ?? [];
  const outside = code.filter((dir) => !dir.startsWith(project.dir + sep));
  const files = [...new Set([project.dir, ...outside])].flatMap((cwd) => {
    // A folder above the project is looked at without what lies below it, which may be a whole monorepo.
    const glob = project.dir.startsWith(join(cwd, sep)) ? '*' : '**';
    return globSync(glob, { cwd, absolute: true, dot: true, ignore: NOT_CODE }).slice(0, MOST_FILES);
  });
  const stamps = files.map((file) => {
    const stats = attempt(() => statSync(file));
    return `${file} ${stats?.size} ${stats?.ctimeMs} ${stats?.mtimeMs}`;
  });
  return sha256(stamps.sort().join('\n'));
}
