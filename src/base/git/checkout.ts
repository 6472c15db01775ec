// Checks out a git ref into a scratch folder, so that a consumer runs as it was then. It gets today's installed
// packages, or those that its `setup` command installs, which are cached for later runs.

import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { cacheFolder } from '../files/cache.js';
import { isInside, listAncestors, sha256 } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import {
  type CommitFile,
  git,
  isIgnored,
  listCommitFiles,
  nameIndexFile,
  resolveCommit,
  tryGit,
  writeTree,
} from './git.js';
import { findWorkspaceLinks, linkPackages } from './packages.js';

interface Revision {
  ref: string;
  commit: string;
  /** The matrix file's folder. */
  dir: string;
  /** The top folder of the repository. */
  top: string;
  files: CommitFile[];
}

/** Whether a path belongs to the repository at `top`, and not to a package that is installed there. */
const isSource = (top: string, path: string): boolean =>
  isInside(top, path) && !relative(top, path).split(sep).includes('node_modules');

/** Whether a folder is a Python virtual environment, which is treated like node_modules. */
const isVirtualEnvironment = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

function resolveRevision(folder: string, ref: string): Revision {
  const dir = realpathSync(folder);
  const commit = resolveCommit(dir, ref);
  const top = resolve(dir, git(dir, ['rev-parse', '--show-cdup']).trim());
  return { ref, commit, dir, top, files: listCommitFiles(top, commit) };
}

const isInCommit = ({ top, files }: Revision, file: string): boolean =>
  files.some(({ path }) => join(top, path) === file);

/** The absolute paths of those `entries` that are source files in the working tree. Entries are relative to `dir`. */
function findSourceFiles({ dir, top }: Revision, entries: readonly string[]): string[] {
  const paths = entries.filter((entry) => !isAbsolute(entry)).map((entry) => resolve(dir, entry));
  return paths.filter((path) => isSource(top, path) && existsSync(path) && statSync(path).isFile());
}

/**
 * Copies into the checkout at `root` those `entries` that the commit lacks, such as a wrapper that was written later to
 * call the old code. Returns the checkout's copy of `dir`.
 */
function copyMissingEntries(revision: Revision, root: string, entries: readonly string[]): string {
  const { ref, dir, top, files } = revision;
  const inCheckout = (path: string): string => join(root, relative(top, path));
  // Some files are today's code and not a wrapper. To use them would pass today's code off as the old release.
  const cannotRunError = (file: string, why: string, hint: string): FourcellError =>
    new FourcellError('invalid-matrix', `${file} ${why}, so it cannot be run as it was at ${ref}`, hint);
  const absoluteEntry = entries.find((entry) => isAbsolute(entry) && isInCommit(revision, entry));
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

/** A smaller tree is written in less time than it takes to start a consumer. */
const MIN_FILES = 1000;
const MAX_TREES = 3;

/**
 * The checkout of a large repository is kept between runs, so that git writes only the files that differ. Returns its
 * place in the cache, or undefined if this repository should have none.
 */
function findKeptTree(top: string, files: readonly CommitFile[]): string | undefined {
  // The index is kept beside the repository's folder, and the root of a disk has no such place.
  if (files.length < MIN_FILES || dirname(top) === top) return undefined;
  // Settings and attributes, such as those for line endings, change what git writes for the same content.
  const settings = tryGit(top, ['config', '--get-regexp', '^(core|filter)\\.']).stdout;
  const attributes = files.filter(({ path }) => path.endsWith('.gitattributes'));
  // A filter, such as one that decrypts, must run in the working tree and may give something else each time.
  if (/^filter\.(?!lfs\.)/m.test(settings)) return undefined;
  const cache = cacheFolder('trees');
  return cache ? join(cache, sha256(JSON.stringify([top, settings, attributes])).slice(0, 32)) : undefined;
}

/** Removes all under `tree` but the files in `paths`, such as links to packages and what a producer wrote. */
function removeOtherFiles(tree: string, paths: readonly string[]): void {
  const files = new Set(paths);
  const folders = new Set([tree]);
  for (const path of paths) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  const cleanFolder = (folder: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = folder + sep + entry.name;
      // A link to a folder is no folder here, so the walk never leaves the tree.
      if (entry.isDirectory() && folders.has(path)) cleanFolder(path);
      else if (entry.isDirectory() || !files.has(path)) rmSync(path, { recursive: true, force: true });
    }
  };
  cleanFolder(tree);
}

/**
 * Moves the kept tree to `tree`, if there is one, and leaves in it only `paths`. Their content is not yet checked. As
 * it is renamed, two runs never share a tree, and a run that is killed leaves no half of one in the cache.
 */
function takeKeptTree(kept: string, tree: string, paths: readonly string[]): void {
  try {
    if (!lstatSync(kept).isDirectory()) return;
    renameSync(kept, tree);
  } catch {
    // There is none yet, or another run has it.
    return;
  }
  removeOtherFiles(tree, paths);
}

/** Moves `tree` into the cache, and removes the trees that were used longest ago. */
function keepTree(tree: string, kept: string): void {
  try {
    utimesSync(tree, new Date(), new Date());
    renameSync(tree, kept);
    const cache = dirname(kept);
    const trees = readdirSync(cache).map((name) => join(cache, name));
    trees.sort((a, b) => lstatSync(b).mtimeMs - lstatSync(a).mtimeMs);
    for (const old of trees.slice(MAX_TREES)) rmSync(old, { recursive: true, force: true });
  } catch {
    // Another run has put its tree back first, or the cache is on another disk. The next run writes a new tree.
  }
}

/**
 * Writes a commit's files under `scratch`, and returns the checkout's copy of `folder`. Installed packages are links to
 * today's, and workspace packages are the commit's own. `entries` are the files to run, relative to `folder`.
 * `beforeRemoval` registers work to do before `scratch` is removed. With it, a large tree is kept for the next run.
 */
export function checkOut(
  folder: string,
  ref: string,
  entries: string[],
  scratch: string,
  beforeRemoval?: (work: () => void) => void,
): string {
  const revision = resolveRevision(folder, ref);
  const { commit, dir, top, files } = revision;
  // The repository's whole path is repeated, so that a node_modules above the repository can be linked too.
  const tree = join(scratch, 'tree');
  const root = join(tree, relative(parse(top).root, top));
  const inCheckout = (path: string): string => join(root, relative(top, path));
  const entryPaths = entries.map((entry) => resolve(dir, entry));
  const kept = beforeRemoval && findKeptTree(top, files);
  if (kept) takeKeptTree(kept, tree, [nameIndexFile(root), ...files.map(({ path }) => join(root, path))]);
  writeTree(top, commit, root, entryPaths, kept !== undefined);
  if (kept) beforeRemoval(() => keepTree(tree, kept));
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

export interface Setup {
  command: readonly string[];
  /** Runs the command in a folder, and rejects if it fails. */
  run(dir: string): Promise<unknown>;
  /** Registers `work` to run when the process ends. Returns a function that runs it at once instead. */
  atEnd(work: () => void): () => void;
}

/** A setup attempt that is this old was killed before it could clean up. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const READY = 'ready';

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/** The cache folder for this commit, command and Node version. Scripts that the commit lacks are part of the key. */
function createCacheFolder(revision: Revision, command: readonly string[]): string {
  const { commit, dir, top } = revision;
  const facts = [commit, relative(top, dir), command, process.platform, process.arch, process.versions.modules];
  const scripts = findSourceFiles(revision, command).filter((file) => !isInCommit(revision, file));
  const key = sha256(Buffer.concat([Buffer.from(JSON.stringify(facts)), ...scripts.map((file) => readFileSync(file))]));
  const folder = cacheFolder(join('checkouts', key.slice(0, 32)));
  if (folder) return realpathSync(folder);
  const hint = 'Set XDG_CACHE_HOME to a folder that you can write to.';
  throw new FourcellError('no-permission', 'there is nowhere to run setup', hint);
}

/**
 * Returns a checkout in which the command has succeeded. Installers write absolute paths into files, so a finished
 * checkout is never moved. The link `ready` points to it instead. If two runs race, only one can create that link.
 */
async function prepareCachedCheckout(
  revision: Revision,
  neededPaths: string[],
  { command, run, atEnd }: Setup,
): Promise<string> {
  const cache = createCacheFolder(revision, command);
  const ready = join(cache, READY);
  if (existsSync(join(ready, 'tree'))) return realpathSync(join(ready, 'tree'));
  for (const name of readdirSync(cache)) {
    const age = Date.now() - (lstatSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    const isStale = name === READY ? !existsSync(join(ready, 'tree')) : age > ABANDONED_MS;
    if (isStale) remove(join(cache, name));
  }
  const attempt = mkdtempSync(join(cache, 'attempt-'));
  let isKept = false;
  const cleanUp = atEnd(() => isKept || remove(attempt));
  try {
    writeTree(revision.top, revision.commit, join(attempt, 'tree'), neededPaths);
    await run(copyMissingEntries(revision, join(attempt, 'tree'), command));
    try {
      symlinkSync(attempt, ready, 'junction');
      isKept = true;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    }
    return realpathSync(join(ready, 'tree'));
  } finally {
    cleanUp();
  }
}

/**
 * Like `checkOut`, but with the packages that `setup` installs instead of today's. Each run gets its own copy of the
 * cached checkout, so that files written in one run do not reach another. Only installed packages are shared.
 */
export async function checkOutWithSetup(
  folder: string,
  ref: string,
  entries: string[],
  scratch: string,
  setup: Setup,
): Promise<string> {
  const revision = resolveRevision(folder, ref);
  const neededPaths = [...entries, ...setup.command].map((entry) => resolve(revision.dir, entry));
  const cached = await prepareCachedCheckout(revision, neededPaths, setup);
  const root = join(scratch, 'tree');
  const inCheckout = (path: string): string => join(root, relative(cached, path));
  const installed: string[] = [];
  const filter = (path: string): boolean => {
    if (basename(path) !== 'node_modules' && !isVirtualEnvironment(path)) return true;
    installed.push(path);
    return false;
  };
  cpSync(cached, root, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
  for (const path of installed) {
    linkPackages(path, inCheckout(path), (target) =>
      basename(path) === 'node_modules' && isSource(cached, target) ? inCheckout(target) : target,
    );
  }
  return copyMissingEntries(revision, root, entries);
}
