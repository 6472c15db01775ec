// Runs the git program. It writes the files of a commit into a folder, including those in Git LFS, and finds the commit
// that a pull request starts from.

import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { FourcellError } from '../problems/error.js';
import type { Variables } from '../problems/secrets.js';

const SHALLOW_CLONE_HINT =
  'This clone is shallow. Run "git fetch --unshallow --tags"; in GitHub Actions set fetch-depth: 0, in GitLab GIT_DEPTH: 0.';

interface GitOptions {
  env?: Record<string, string>;
  /** Settings for this call alone, as `name=value`. */
  config?: string[];
  input?: string;
  /** `latin1` keeps every byte. */
  encoding?: 'utf8' | 'latin1';
}

/**
 * The environment for git. A git hook may set GIT_DIR without GIT_WORK_TREE, and git would then take the folder that it
 * runs in for the top of the repository. So GIT_DIR alone is dropped.
 */
function inheritEnvironment(): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE, ...rest } = process.env;
  if (!GIT_WORK_TREE) return rest;
  return { ...rest, GIT_WORK_TREE: resolve(GIT_WORK_TREE), ...(GIT_DIR && { GIT_DIR: resolve(GIT_DIR) }) };
}

export function tryGit(
  dir: string,
  args: string[],
  { env, config = [], input, encoding = 'utf8' }: GitOptions = {},
): { ok: boolean; stdout: string; stderr: string } {
  const settings = config.flatMap((setting) => ['-c', setting]);
  const options = { input, cwd: dir, env: { ...inheritEnvironment(), ...env }, encoding, maxBuffer: 1 << 30 };
  const { error, status, stdout, stderr } = spawnSync('git', [...settings, ...args], options);
  // An error that comes with a status only means that git exited before it had read its input.
  if (error && status === null)
    throw new FourcellError('cannot-start', 'git is not installed', 'Install git: a ref cannot be read without it.');
  return { ok: status === 0, stdout, stderr };
}

/** Runs git in a folder and returns what it printed. */
export function git(dir: string, args: string[], options?: GitOptions): string {
  const { ok, stdout, stderr } = tryGit(dir, args, options);
  if (ok) return stdout;
  const [firstLine = ''] = stderr.trim().split('\n');
  const message = `git ${args[0]} failed: ${firstLine.replace(/^fatal: /, '')}`;
  throw new FourcellError('upstream', message, 'A git ref needs the matrix file to be in a repository.');
}

/** The error for a commit that is not there. In a shallow clone, the hint says how to fetch the rest instead. */
function missingCommitError(dir: string, message: string, hint: string): FourcellError {
  const isShallow = git(dir, ['rev-parse', '--is-shallow-repository']).trim() === 'true';
  return new FourcellError('upstream', message, isShallow ? SHALLOW_CLONE_HINT : hint);
}

/** The commit that has exactly this name, if there is one. */
function findCommit(dir: string, name: string): string | undefined {
  const { ok, stdout } = tryGit(dir, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  return ok ? stdout.trim() : undefined;
}

/** The commit that a tag, branch or hash names. A checkout in CI may have a branch only as `origin/main`. */
export function resolveCommit(dir: string, ref: string): string {
  const local = findCommit(dir, ref);
  if (local) return local;
  // origin/HEAD is another commit than HEAD. And a local branch that is only too short for main~5 is the one meant.
  const branch = `refs/heads/${ref.replace(/[~^].*/, '')}`;
  const isLocalName = /^HEAD\b/.test(ref) || tryGit(dir, ['show-ref', '--verify', '--quiet', branch]).ok;
  const remote = !isLocalName && findCommit(dir, `refs/remotes/origin/${ref}`);
  if (remote) return remote;
  const hint = 'Check the spelling, or fetch it with "git fetch --tags".';
  throw missingCommitError(dir, `git has no commit named ${ref}`, hint);
}

/** The bytes of a file as of a commit, or undefined if the commit lacks it. `path` is relative to `dir`. */
export function readAtCommit(dir: string, commit: string, path: string): Buffer | undefined {
  const { ok, stdout } = tryGit(dir, ['cat-file', 'blob', `${commit}:./${path}`], { encoding: 'latin1' });
  return ok ? Buffer.from(stdout, 'latin1') : undefined;
}

/** Whether a rule such as one in .gitignore excludes a path. */
export function isIgnored(dir: string, path: string): boolean {
  return tryGit(dir, ['check-ignore', '--quiet', '--', path]).ok;
}

const WITHOUT_LFS = ['filter.lfs.process=', 'filter.lfs.smudge=', 'filter.lfs.required=false'];
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\n/;
const MAX_POINTER_BYTES = 1024;

/** With these, git looks at each file itself to see whether it has changed, and keeps its whole index in one file. */
const TRUST_NOTHING = [
  'core.fsmonitor=',
  'core.ignoreStat=false',
  'core.checkStat=default',
  'core.trustctime=true',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'submodule.recurse=false',
];

export interface CommitFile {
  /** From the top of the repository. */
  path: string;
  /** Its mode, type and hash. */
  entry: string;
  isSubmodule: boolean;
}

/** The files and submodules of a commit. */
export function listCommitFiles(top: string, commit: string): CommitFile[] {
  const lines = git(top, ['ls-tree', '-r', '-z', commit]).split('\0').filter(Boolean);
  return lines.map((line) => {
    const tab = line.indexOf('\t');
    return { path: line.slice(tab + 1), entry: line.slice(0, tab), isSubmodule: line.startsWith('160000') };
  });
}

/** The index of the checkout at `root`. */
export const nameIndexFile = (root: string): string => `${root}.index`;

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
 * With `isKept`, git notes each file's size and times in the index, and skips those that are as it last left them.
 */
export function writeTree(
  top: string,
  commit: string,
  root: string,
  neededPaths: readonly string[],
  isKept: boolean = false,
): void {
  mkdirSync(root, { recursive: true });
  // A separate index leaves the user's untouched. `git archive` would skip files that are marked export-ignore.
  const env = { GIT_INDEX_FILE: nameIndexFile(root) };
  const checkoutArgs = ['checkout-index', '--force', `--prefix=${root}${sep}`];
  if (isKept) {
    const gitDir = git(top, ['rev-parse', '--absolute-git-dir']).trim();
    git(root, ['read-tree', '--no-sparse-checkout', '--reset', '-u', commit], {
      env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: root },
      config: [...WITHOUT_LFS, ...TRUST_NOTHING, 'checkout.workers=0'],
    });
  } else {
    git(top, ['read-tree', '--no-sparse-checkout', commit], { env });
    git(top, [...checkoutArgs, '--all'], { env, config: WITHOUT_LFS });
  }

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

export interface Base {
  /** The branch, tag or commit that the working tree is compared with. */
  ref: string;
  /** The last commit that `ref` and HEAD have in common. */
  commit: string;
  /** That commit is HEAD itself, so only uncommitted changes differ from it. */
  isHead: boolean;
}

const BASE_HINT = 'Name the branch that this one will be merged into, with --base.';

/** The remote's copy of a branch comes first, since that is what the pull request will be merged into. */
function findBranch(dir: string, branch: string): string | undefined {
  return [`origin/${branch}`, branch].find((ref) => findCommit(dir, ref));
}

function chooseBaseRef(dir: string, env: Variables): string {
  const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  // GitLab does not fetch the target branch of a merge request, but names the commit.
  if (target) return findBranch(dir, target) ?? (env.CI_MERGE_REQUEST_DIFF_BASE_SHA || target);
  const remoteDefault = tryGit(dir, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']).stdout.trim();
  for (const branch of [env.CI_DEFAULT_BRANCH, remoteDefault.replace(/^origin\//, ''), 'main', 'master']) {
    const found = branch && findBranch(dir, branch);
    if (found) return found;
  }
  throw missingCommitError(dir, 'there is no main, master or other default branch to compare with', BASE_HINT);
}

/** With no `ref`, it is the pull request's target on GitHub or GitLab, or else the default branch. */
export function findBase(dir: string, ref: string | undefined, env: Variables): Base {
  const head = findCommit(dir, 'HEAD');
  if (!head) {
    const hint = 'check compares the working tree with an earlier commit. Run it in a git repository that has one.';
    throw new FourcellError('upstream', 'this folder has no git history', hint);
  }
  const chosen = ref ?? chooseBaseRef(dir, env);
  const { ok, stdout } = tryGit(dir, ['merge-base', resolveCommit(dir, chosen), 'HEAD']);
  if (ok) return { ref: chosen, commit: stdout.trim(), isHead: stdout.trim() === head };
  throw missingCommitError(dir, `${chosen} and HEAD have no commit in common`, BASE_HINT);
}

/** The value of each `Fourcell-Accept:` line in the commits since the base. */
export function readAcceptTrailers(dir: string, { commit }: Base): string[] {
  const messages = git(dir, ['log', '--no-show-signature', '--format=%B', `${commit}..HEAD`, '--']);
  return [...messages.matchAll(/^Fourcell-Accept:[ \t]*(\S.*)$/gim)].map(([, path = '']) => path.trim());
}
