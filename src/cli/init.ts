import { initProject } from '../init/init.js';
import { FourcellError } from '../problems/error.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { matrixFileOf } from './project.js';

export default async function init(call: Call): Promise<Answer> {
  const [old, next] = call.args;
  if (old !== undefined && next === undefined) {
    const hint = 'Give the same situation in the old and the new shape, or no sample for an example project.';
    throw new FourcellError('usage', 'init takes two samples, and was given one', hint);
  }
  const samples = old === undefined || next === undefined ? undefined : ([old, next] as const);
  return initProject(matrixFileOf(call), samples, call.flags);
}
