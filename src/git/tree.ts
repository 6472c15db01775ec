import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { git } from './git.js';

const WITHOUT_LFS = ['filter.lfs.process=', 'filter.lfs.smudge=', 'filter.lfs.required=false'];
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\n/;
const LARGEST_POINTER = 1024;

/** The files and submodules of a commit, by their paths from the top of the repository. */
export function filesOf(top: string, commit: string): { path: string; isSubmodule: boolean }[] {
  const lines = git(top, ['ls-tree', '-r', '-z', commit]).split('\0').filter(Boolean);
  return lines.map((line) => ({ path: line.slice(line.indexOf('\t') + 1), isSubmodule: line.startsWith('160000') }));
}

/** Where Git LFS would keep the file that this one stands for, if it is a pointer. */
function storedAt(file: string, store: string): string | undefined {
  const stats = lstatSync(file);
  if (!stats.isFile() || stats.size > LARGEST_POINTER) return undefined;
  const [, hash, first = '', second = ''] = LFS_POINTER.exec(readFileSync(file, 'utf8')) ?? [];
  return hash && join(store, first, second, hash);
}

/**
 * Writes a commit's files into `root`. An LFS file is downloaded only if it is among `named`, which are absolute paths
 * in the working tree. Any other that this clone has not fetched is left out, so that nothing reads its pointer as data.
 */
export function writeTree(top: string, commit: string, root: string, named: readonly string[]): void {
  mkdirSync(root, { recursive: true });
  // An index of our own leaves the user's untouched, and unlike `git archive` it honours no export-ignore.
  const env = { GIT_INDEX_FILE: `${root}.index` };
  const write = ['checkout-index', '--force', `--prefix=${root}${sep}`];
  git(top, ['read-tree', '--no-sparse-checkout', commit], { env });
  git(top, [...write, '--all'], { env, config: WITHOUT_LFS });

  const input = git(top, ['ls-files', '-z'], { env });
  const filters = git(top, ['check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input }).split('\0');
  const large = filters.filter((_, i) => i % 3 === 0 && filters[i + 2] === 'lfs');
  if (large.length === 0) return;
  const storage = git(top, ['config', '--default', 'lfs', '--get', 'lfs.storage']).trim();
  const store = resolve(top, git(top, ['rev-parse', '--git-common-dir']).trim(), storage, 'objects');
  const wanted: string[] = [];
  for (const path of large) {
    const stored = storedAt(join(root, path), store);
    if (stored === undefined) continue;
    if (existsSync(stored) || named.includes(join(top, path))) wanted.push(path);
    else rmSync(join(root, path));
  }
  git(top, [...write, '-z', '--stdin'], { env, input: wanted.join('\0') });
}
