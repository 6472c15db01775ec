// Finds the commit that a pull request starts from, and what the messages of its commits accept.

import { FourcellError } from '../problems/error.js';
import type { Variables } from '../problems/secrets.js';
import { findCommit, git, missingCommitError, resolveCommit, tryGit } from './git.js';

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
