// Checks out a git ref into a scratch folder, so that a consumer runs as it was then, with today's installed packages.

import { copyFileSync, existsSync, mkdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { FourcellError } from '../problems/error.js';
import { git, isIgnored, resolveCommit } from './git.js';
import { linkPackages } from './link-packages.js';
import { listCommitFiles, writeTree } from './tree.js';
import { findWorkspaceLinks } from './workspaces.js';

export interface Revision {
  ref: string;
  commit: string;
  /** The matrix file's folder. */
  dir: string;
  /** The top folder of the repository. */
  top: string;
  files: ReturnType<typeof listCommitFiles>;
}

const listAncestors = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...listAncestors(dirname(folder))];

const isInside = (folder: string, path: string): boolean => (path + sep).startsWith(folder + sep);

/** Whether a path belongs to the repository at `top`, and not to a package that is installed there. */
export const isSource = (top: string, path: string): boolean =>
  isInside(top, path) && !relative(top, path).split(sep).includes('node_modules');

/** Whether a folder is a Python virtual environment, which is treated like node_modules. */
export const isVirtualEnvironment = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

export function resolveRevision(folder: string, ref: string): Revision {
  const dir = realpathSync(folder);
  const commit = resolveCommit(dir, ref);
  const top = resolve(dir, git(dir, ['rev-parse', '--show-cdup']).trim());
  return { ref, commit, dir, top, files: listCommitFiles(top, commit) };
}

/** The absolute paths of those `entries` that are source files in the working tree. Entries are relative to `dir`. */
export function findSourceFiles({ dir, top }: Revision, entries: readonly string[]): string[] {
  const paths = entries.filter((entry) => !isAbsolute(entry)).map((entry) => resolve(dir, entry));
  return paths.filter((path) => isSource(top, path) && existsSync(path) && statSync(path).isFile());
}

/**
 * Copies into the checkout at `root` those `entries` that the commit lacks, such as a wrapper that was written later to
 * call the old code. Returns the checkout's copy of `dir`.
 */
export function copyMissingEntries(revision: Revision, root: string, entries: readonly string[]): string {
  const { ref, dir, top, files } = revision;
  const inCheckout = (path: string): string => join(root, relative(top, path));
  // Some files are today's code and not a wrapper. To use them would pass today's code off as the old release.
  const cannotRunError = (file: string, why: string, hint: string): FourcellError =>
    new FourcellError('invalid-matrix', `${file} ${why}, so it cannot be run as it was at ${ref}`, hint);
  const absoluteEntry = entries.find(
    (entry) => isAbsolute(entry) && files.some(({ path }) => join(top, path) === entry),
  );
  if (absoluteEntry) throw cannotRunError(absoluteEntry, 'is an absolute path', 'Make it relative to the matrix file.');
  mkdirSync(inCheckout(dir), { recursive: true });
  for (const path of findSourceFiles(revision, entries)) {
    if (existsSync(inCheckout(path))) continue;
    const environment = listAncestors(dirname(path)).find(isVirtualEnvironment);
    const linksEnvironment = environment && isInside(top, environment) && !existsSync(inCheckout(environment));
    mkdirSync(dirname(inCheckout(linksEnvironment ? environment : path)), { recursive: true });
    if (linksEnvironment) symlinkSync(environment, inCheckout(environment), 'junction');
    else if (files.some((file) => file.isSubmodule && isInside(join(top, file.path), path)))
      throw cannotRunError(relative(dir, path), 'is in a submodule', 'Check that version out elsewhere, and drop ref.');
    else if (isIgnored(top, path))
      throw cannotRunError(relative(dir, path), 'is ignored by git', 'Name the source that it is built from.');
    else copyFileSync(path, inCheckout(path));
  }
  return inCheckout(dir);
}

/**
 * Writes a commit's files under `scratch`, and returns the checkout's copy of `folder`. Installed packages are links to
 * today's, and workspace packages are the commit's own. `entries` are the files to run, relative to `folder`.
 */
export function checkOut(folder: string, ref: string, entries: string[], scratch: string): string {
  const revision = resolveRevision(folder, ref);
  const { commit, dir, top, files } = revision;
  // The repository's whole path is repeated, so that a node_modules above the repository can be linked too.
  const root = join(scratch, 'tree', relative(parse(top).root, top));
  const inCheckout = (path: string): string => join(root, relative(top, path));
  const entryPaths = entries.map((entry) => resolve(dir, entry));
  writeTree(top, commit, root, entryPaths);
  const checkoutDir = copyMissingEntries(revision, root, entries);

  // Links to the repository's own packages lead into the checkout, even if the commit lacks the package. A package that
  // git ignores was installed, as by yalc, and keeps its link.
  const redirect = (target: string): string =>
    isSource(top, target) && (existsSync(inCheckout(target)) || !isIgnored(top, target)) ? inCheckout(target) : target;
  const commitPaths = files.map(({ path }) => path);
  const workspaces = findWorkspaceLinks(root, commitPaths);
  const packages = [...workspaces.keys()].map((path) => join(top, relative(root, path)));
  const others = [dir, ...findSourceFiles(revision, entries).map((path) => dirname(path))].flatMap(listAncestors);
  for (const owner of new Set([...packages, ...others])) {
    const modules = join(owner, 'node_modules');
    linkPackages(modules, inCheckout(modules), redirect, workspaces.get(inCheckout(owner)));
  }
  return checkoutDir;
}
