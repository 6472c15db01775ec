import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { FourcellError } from '../problems/error.js';

interface GitOptions {
  env?: Record<string, string>;
  /** Settings for this call alone, as `name=value`. */
  config?: string[];
  input?: string;
  /** `latin1` keeps every byte. */
  encoding?: 'utf8' | 'latin1';
}

/** A hook can be given GIT_DIR alone, with which git would take any folder that it is run in for the top. */
function inherited(): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE, ...rest } = process.env;
  if (!GIT_WORK_TREE) return rest;
  return { ...rest, GIT_WORK_TREE: resolve(GIT_WORK_TREE), ...(GIT_DIR && { GIT_DIR: resolve(GIT_DIR) }) };
}

function tryGit(
  dir: string,
  args: string[],
  { env, config = [], input, encoding = 'utf8' }: GitOptions = {},
): { ok: boolean; stdout: string; stderr: string } {
  const { error, status, stdout, stderr } = spawnSync(
    'git',
    [...config.flatMap((setting) => ['-c', setting]), ...args],
    {
      input,
      cwd: dir,
      env: { ...inherited(), ...env },
      encoding,
      maxBuffer: 1 << 30,
    },
  );
  // A git that fails may leave its input unread.
  if (error && status === null)
    throw new FourcellError('cannot-start', 'git is not installed', 'Install git: a ref cannot be read without it.');
  return { ok: status === 0, stdout, stderr };
}

/** Runs git in a folder and returns what it printed. */
export function git(dir: string, args: string[], options?: GitOptions): string {
  const { ok, stdout, stderr } = tryGit(dir, args, options);
  if (ok) return stdout;
  const reason = stderr
    .trim()
    .split('\n')[0]
    ?.replace(/^fatal: /, '');
  throw new FourcellError(
    'upstream',
    `git ${args[0]} failed: ${reason}`,
    'A git ref needs the matrix file to be in a repository.',
  );
}

/** The commit that a tag, branch or hash names. A checkout in CI may have a branch only as `origin/main`. */
export function resolveCommit(dir: string, ref: string): string {
  const shallow = git(dir, ['rev-parse', '--is-shallow-repository']).trim() === 'true';
  // A remote's HEAD is another commit than ours.
  for (const name of /^HEAD\b/.test(ref) ? [ref] : [ref, `refs/remotes/origin/${ref}`]) {
    const { ok, stdout } = tryGit(dir, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
    if (ok) return stdout.trim();
    // A local branch whose history is too short, as in main~5, is not to be mistaken for the remote's.
    if (tryGit(dir, ['show-ref', '--verify', '--quiet', `refs/heads/${ref.replace(/[~^].*/, '')}`]).ok) break;
  }
  const hint = shallow
    ? 'This clone is shallow. Run "git fetch --unshallow --tags"; in GitHub Actions set fetch-depth: 0, in GitLab GIT_DEPTH: 0.'
    : 'Check the spelling, or fetch it with "git fetch --tags".';
  throw new FourcellError('upstream', `git has no commit named ${ref}`, hint);
}

/** The bytes of a file as of a commit, or undefined if the commit lacks it. `path` is relative to `dir`. */
export function readAtCommit(dir: string, commit: string, path: string): Buffer | undefined {
  const { ok, stdout } = tryGit(dir, ['cat-file', 'blob', `${commit}:./${path}`], { encoding: 'latin1' });
  return ok ? Buffer.from(stdout, 'latin1') : undefined;
}

/** Whether git leaves a path out of every commit. */
export function isIgnored(dir: string, path: string): boolean {
  return tryGit(dir, ['check-ignore', '--quiet', '--', path]).ok;
}
