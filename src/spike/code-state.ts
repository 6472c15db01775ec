import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { sha256 } from '../files/sha256.js';
import { codesOf, type Project, pathsNamedBy } from '../project/project.js';

const NOT_CODE = /^(?:node_modules|__pycache__|\.git|\.venv|venv)$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const OUTWARD_PATH = /["'](\.\.\/[^"'\n]+)["']/g;
const MOST_FILES = 50_000;
const LARGEST_SCRIPT = 1 << 20;

/** A file may vanish or be half written at any moment while someone edits. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * A function whose result changes whenever a file does: in the project's folder, or in a folder outside it that the
 * matrix file or a relative import leads to.
 */
export function codeState(project: Project): () => string {
  const named = [...codesOf(project).flatMap(pathsNamedBy), ...project.producers.flatMap(({ command }) => command)];
  const outside = named.filter((path) => path.startsWith('../')).map((path) => dirname(resolve(project.dir, path)));
  const imports = new Map<string, { stamp: string; folders: string[] }>();

  const foldersImportedBy = (file: string, stamp: string): string[] => {
    const known = imports.get(file);
    if (known?.stamp === stamp) return known.folders;
    const paths = [...(attempt(() => readFileSync(file, 'utf8')) ?? '').matchAll(OUTWARD_PATH)];
    const folders = paths.map(([, path]) => dirname(resolve(dirname(file), path as string)));
    imports.set(file, { stamp, folders });
    return folders;
  };

  return () => {
    const stamps: string[] = [];
    const folders = new Set([project.dir, ...outside]);
    for (const folder of folders) {
      // A folder above the project is looked at without what lies below it, which may be a whole monorepo.
      const isAbove = project.dir.startsWith(folder.endsWith(sep) ? folder : folder + sep);
      for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) {
          if (!isAbove && !NOT_CODE.test(entry.name)) folders.add(path);
          continue;
        }
        const stats: Stats | undefined = attempt(() => statSync(path));
        if (!stats?.isFile()) continue;
        const stamp = `${path} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
        stamps.push(stamp);
        if (!SCRIPT.test(path) || stats.size > LARGEST_SCRIPT) continue;
        for (const imported of foldersImportedBy(path, stamp)) folders.add(imported);
      }
      if (stamps.length > MOST_FILES) break;
    }
    return sha256(stamps.join('\n'));
  };
}
