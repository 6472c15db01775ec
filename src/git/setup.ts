// Checks out a git ref and runs its `setup` command, such as `npm ci`. The result is cached for later runs.

import { createHash } from 'node:crypto';
import {
  constants,
  cpSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { cacheFolder } from '../files/cache-folder.js';
import { FourcellError } from '../problems/error.js';
import {
  copyMissingEntries,
  findSourceFiles,
  isSource,
  isVirtualEnvironment,
  type Revision,
  resolveRevision,
} from './checkout.js';
import { linkPackages } from './link-packages.js';
import { writeTree } from './tree.js';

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
  const { commit, dir, top, files } = revision;
  const facts = [commit, relative(top, dir), command, process.platform, process.arch, process.versions.modules];
  const hash = createHash('sha256').update(JSON.stringify(facts));
  for (const file of findSourceFiles(revision, command)) {
    if (!files.some(({ path }) => join(top, path) === file)) hash.update(readFileSync(file));
  }
  const folder = cacheFolder(join('checkouts', hash.digest('hex').slice(0, 32)));
  if (folder) return realpathSync(folder);
  throw new FourcellError(
    'no-permission',
    'there is nowhere to run setup',
    'Set XDG_CACHE_HOME to a folder that you can write to.',
  );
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
  for (const path of installed)
    linkPackages(path, inCheckout(path), (target) =>
      basename(path) === 'node_modules' && isSource(cached, target) ? inCheckout(target) : target,
    );
  return copyMissingEntries(revision, root, entries);
}
