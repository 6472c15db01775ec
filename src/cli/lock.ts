import type { LockAnswer } from '../lock/answer.js';
import { checkLock, checkUnloadable, writeLock } from '../lock/lock.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { matrixFileOf, projectOf } from './project.js';

type LockCall = Call<{ check?: boolean; since?: string }>;

function check(call: LockCall): LockAnswer {
  let project: Project;
  try {
    project = projectOf(call);
  } catch (thrown) {
    const answer = thrown instanceof FourcellError && checkUnloadable(matrixFileOf(call), thrown.message);
    if (answer) return answer;
    throw thrown;
  }
  return checkLock(project, call.flags);
}

export default async function lock(call: LockCall): Promise<Answer> {
  const { flags } = call;
  if (flags.since !== undefined && !flags.check) {
    throw new FourcellError('usage', '--since only goes with --check', 'Add --check.');
  }
  return flags.check ? check(call) : writeLock(projectOf(call), flags);
}
