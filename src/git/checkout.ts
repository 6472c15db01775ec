import { copyFileSync, existsSync, mkdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { FourcellError } from '../problems/error.js';
import { git, isIgnored, resolveCommit } from './git.js';
import { linkPackages } from './link-packages.js';
import { filesOf, writeTree } from './tree.js';
import { workspaceLinks } from './workspaces.js';

/** A ref, as seen from the matrix file's folder `dir` in the repository at `top`. */
export interface Revision {
  ref: string;
  commit: string;
  dir: string;
  top: string;
  files: ReturnType<typeof filesOf>;
}

const ancestorsOf = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];

const isInside = (folder: string, path: string): boolean => (path + sep).startsWith(folder + sep);

/** Whether a path belongs to the repository at `top`, and not to a package that is installed there. */
export const isSource = (top: string, path: string): boolean =>
  isInside(top, path) && !relative(top, path).split(sep).includes('node_modules');

/** A virtual environment is to Python what node_modules is to Node. */
export const isVirtualEnvironment = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

export function revisionOf(folder: string, ref: string): Revision {
  const dir = realpathSync(folder);
  const commit = resolveCommit(dir, ref);
  const top = resolve(dir, git(dir, ['rev-parse', '--show-cdup']).trim());
  return { ref, commit, dir, top, files: filesOf(top, commit) };
}

/** The files of the working tree that `entries` name, relative to `dir`. */
export function filesNamed({ dir, top }: Revision, entries: readonly string[]): string[] {
  const paths = entries.filter((entry) => !isAbsolute(entry)).map((entry) => resolve(dir, entry));
  return paths.filter((path) => isSource(top, path) && existsSync(path) && statSync(path).isFile());
}

/** Copies to the checkout at `root` those of `entries` that it lacks, and returns the counterpart of `dir` there. */
export function addShims(revision: Revision, root: string, entries: readonly string[]): string {
  const { ref, dir, top, files } = revision;
  const mirror = (path: string): string => join(root, relative(top, path));
  // Such a file is no shim but today's code, and to copy it would pass that off as the code that shipped.
  const notOld = (file: string, why: string, hint: string): FourcellError =>
    new FourcellError('invalid-matrix', `${file} ${why}, so it cannot be run as it was at ${ref}`, hint);
  const fixed = entries.find((entry) => isAbsolute(entry) && files.some(({ path }) => join(top, path) === entry));
  if (fixed) throw notOld(fixed, 'is an absolute path', 'Make it relative to the matrix file.');
  mkdirSync(mirror(dir), { recursive: true });
  for (const path of filesNamed(revision, entries)) {
    if (existsSync(mirror(path))) continue;
    const environment = ancestorsOf(dirname(path)).find(isVirtualEnvironment);
    const taken = environment && isInside(top, environment) && !existsSync(mirror(environment)) ? environment : path;
    mkdirSync(dirname(mirror(taken)), { recursive: true });
    if (taken === environment) symlinkSync(taken, mirror(taken), 'junction');
    else if (files.some((file) => file.isSubmodule && isInside(join(top, file.path), path)))
      throw notOld(relative(dir, path), 'is in a submodule', 'Check that version out elsewhere, and drop ref.');
    else if (isIgnored(top, path))
      throw notOld(relative(dir, path), 'is ignored by git', 'Name the source that it is built from.');
    else copyFileSync(path, mirror(path));
  }
  return mirror(dir);
}

/**
 * Writes a commit's files under `scratch`, and returns the counterpart of `folder` there. Installed packages are links
 * to today's, and workspace packages are the commit's. Of `entries`, relative to `folder`, those that the commit lacks
 * are copied from the working tree.
 */
export function checkOut(folder: string, ref: string, entries: string[], scratch: string): string {
  const revision = revisionOf(folder, ref);
  const { commit, dir, top, files } = revision;
  // The whole path is mirrored, so that packages above the repository are found as they are today.
  const root = join(scratch, 'tree', relative(parse(top).root, top));
  const mirror = (path: string): string => join(root, relative(top, path));
  writeTree(
    top,
    commit,
    root,
    entries.map((entry) => resolve(dir, entry)),
  );
  const counterpart = addShims(revision, root, entries);

  // A link to a package that the commit lacks is left to dangle. What git ignores was installed, as by yalc.
  const redirect = (target: string): string =>
    isSource(top, target) && (existsSync(mirror(target)) || !isIgnored(top, target)) ? mirror(target) : target;
  const workspaces = workspaceLinks(
    root,
    files.map(({ path }) => path),
  );
  const packages = [...workspaces.keys()].map((path) => join(top, relative(root, path)));
  const others = [dir, ...filesNamed(revision, entries).map((path) => dirname(path))].flatMap(ancestorsOf);
  for (const owner of new Set([...packages, ...others])) {
    const modules = join(owner, 'node_modules');
    linkPackages(modules, mirror(modules), redirect, workspaces.get(mirror(owner)));
  }
  return counterpart;
}
