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
import { addShims, filesNamed, isSource, isVirtualEnvironment, type Revision, revisionOf } from './checkout.js';
import { linkPackages } from './link-packages.js';
import { writeTree } from './tree.js';

export interface Setup {
  command: readonly string[];
  /** Runs the command in a folder, and rejects if it fails. */
  run(dir: string): Promise<unknown>;
  /** Sees to it that `work` is done if the process ends. The function that it returns does the work at once. */
  atEnd(work: () => void): () => void;
}

/** An attempt that is this old was killed before it could clear up. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const READY = 'ready';

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/** The folder for this commit and command. A script that the commit lacks counts by its text, and addons by their Node. */
function cacheFor(revision: Revision, command: readonly string[]): string {
  const { commit, dir, top, files } = revision;
  const facts = [commit, relative(top, dir), command, process.platform, process.arch, process.versions.modules];
  const hash = createHash('sha256').update(JSON.stringify(facts));
  for (const file of filesNamed(revision, command)) {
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
 * A checkout in which the command has succeeded. Installers write their own path into files, so a finished one is never
 * moved: a link marks it, and of two runs that finish together only one can make that link.
 */
async function prepare(revision: Revision, named: string[], { command, run, atEnd }: Setup): Promise<string> {
  const cache = cacheFor(revision, command);
  const ready = join(cache, READY);
  if (existsSync(join(ready, 'tree'))) return realpathSync(join(ready, 'tree'));
  for (const name of readdirSync(cache)) {
    const age = Date.now() - (lstatSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (name === READY ? !existsSync(join(ready, 'tree')) : age > ABANDONED_MS) remove(join(cache, name));
  }
  const attempt = mkdtempSync(join(cache, 'attempt-'));
  let isKept = false;
  const clearUp = atEnd(() => isKept || remove(attempt));
  try {
    writeTree(revision.top, revision.commit, join(attempt, 'tree'), named);
    await run(addShims(revision, join(attempt, 'tree'), command));
    try {
      symlinkSync(attempt, ready, 'junction');
      isKept = true;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    }
    return realpathSync(join(ready, 'tree'));
  } finally {
    clearUp();
  }
}

/**
 * As `checkOut`, with the packages that `setup` installs and none of today's. Each run gets a copy of the cached
 * checkout, so that neither its shims nor what its builds write reach another run. Only installed packages are shared.
 */
export async function checkOutWithSetup(
  folder: string,
  ref: string,
  entries: string[],
  scratch: string,
  setup: Setup,
): Promise<string> {
  const revision = revisionOf(folder, ref);
  const named = [...entries, ...setup.command].map((entry) => resolve(revision.dir, entry));
  const cached = await prepare(revision, named, setup);
  const root = join(scratch, 'tree');
  const mirror = (path: string): string => join(root, relative(cached, path));
  const installed: string[] = [];
  const filter = (path: string): boolean => {
    if (basename(path) !== 'node_modules' && !isVirtualEnvironment(path)) return true;
    installed.push(path);
    return false;
  };
  cpSync(cached, root, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
  for (const path of installed)
    linkPackages(path, mirror(path), (target) =>
      basename(path) === 'node_modules' && isSource(cached, target) ? mirror(target) : target,
    );
  return addShims(revision, root, entries);
}
