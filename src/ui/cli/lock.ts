// The `lock` and `explain` commands.

import { readExplanations } from '../../base/problems/catalogue.js';
import { FourcellError } from '../../base/problems/error.js';
import { suggestName } from '../../base/problems/words.js';
import { checkLock, checkLockWithoutProject, writeLock } from '../../commands/lock/lock.js';
import type { LockAnswer } from '../../commands/lock/pins.js';
import type { Project } from '../../project/project.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { findMatrixFile, loadCallProject } from './project.js';

type LockCall = Call<{ check?: boolean; since?: string }>;

/** If the project does not load, a changed pin is reported in place of the error that it probably caused. */
function checkPins(call: LockCall): LockAnswer {
  let project: Project;
  try {
    project = loadCallProject(call);
  } catch (thrown) {
    const answer = thrown instanceof FourcellError && checkLockWithoutProject(findMatrixFile(call), thrown.message);
    if (answer) return answer;
    throw thrown;
  }
  return checkLock(project, call.flags);
}

export async function lock(call: LockCall): Promise<Answer> {
  const { flags } = call;
  if (flags.since !== undefined && !flags.check) {
    throw new FourcellError('usage', '--since only goes with --check', 'Add --check.');
  }
  return flags.check ? checkPins(call) : writeLock(loadCallProject(call), flags);
}

export async function explainCode({ args: [code = ''] }: Call): Promise<Answer> {
  const pages = readExplanations();
  const text = pages.get(code);
  if (text === undefined)
    throw new FourcellError('usage', `there is no code named ${code}`, suggestName(code, [...pages.keys()]));
  return { fourcell: 1, command: 'explain', ok: true, code, text };
}
