// Writes the files of a git commit into a folder, including those in Git LFS.

import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { git } from './git.js';

const WITHOUT_LFS = ['filter.lfs.process=', 'filter.lfs.smudge=', 'filter.lfs.required=false'];
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\n/;
const MAX_POINTER_BYTES = 1024;

/** The files and submodules of a commit, by their paths from the top of the repository. */
export function listCommitFiles(top: string, commit: string): { path: string; isSubmodule: boolean }[] {
  const lines = git(top, ['ls-tree', '-r', '-z', commit]).split('\0').filter(Boolean);
  return lines.map((line) => ({ path: line.slice(line.indexOf('\t') + 1), isSubmodule: line.startsWith('160000') }));
}

/** If `file` is an LFS pointer, the path in `store` at which its content would be. */
function findLfsObject(file: string, store: string): string | undefined {
  const stats = lstatSync(file);
  if (!stats.isFile() || stats.size > MAX_POINTER_BYTES) return undefined;
  const [, hash, first = '', second = ''] = LFS_POINTER.exec(readFileSync(file, 'utf8')) ?? [];
  return hash && join(store, first, second, hash);
}

/**
 * Writes a commit's files into `root`. An LFS file is downloaded only if it is in `neededPaths`, which are absolute
 * paths in the working tree. Other unfetched LFS files are left out, so that nothing reads a pointer as data.
 */
export function writeTree(top: string, commit: string, root: string, neededPaths: readonly string[]): void {
  mkdirSync(root, { recursive: true });
  // A separate index leaves the user's untouched. `git archive` would skip files that are marked export-ignore.
  const env = { GIT_INDEX_FILE: `${root}.index` };
  const checkoutArgs = ['checkout-index', '--force', `--prefix=${root}${sep}`];
  git(top, ['read-tree', '--no-sparse-checkout', commit], { env });
  git(top, [...checkoutArgs, '--all'], { env, config: WITHOUT_LFS });

  const input = git(top, ['ls-files', '-z'], { env });
  const filters = git(top, ['check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input }).split('\0');
  // git prints three fields for each file: its path, the attribute's name, and the attribute's value.
  const lfsPaths = filters.filter((_, i) => i % 3 === 0 && filters[i + 2] === 'lfs');
  if (lfsPaths.length === 0) return;
  const storage = git(top, ['config', '--default', 'lfs', '--get', 'lfs.storage']).trim();
  const store = resolve(top, git(top, ['rev-parse', '--git-common-dir']).trim(), storage, 'objects');
  const wanted: string[] = [];
  for (const path of lfsPaths) {
    const lfsObject = findLfsObject(join(root, path), store);
    if (lfsObject === undefined) continue;
    if (existsSync(lfsObject) || neededPaths.includes(join(top, path))) wanted.push(path);
    else rmSync(join(root, path));
  }
  git(top, [...checkoutArgs, '-z', '--stdin'], { env, input: wanted.join('\0') });
}
