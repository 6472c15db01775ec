import { initProject } from '../init/init.js';
import { FourcellError } from '../problems/error.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { type CodeFlags, hasCodeFlags, readCodeFlags } from './lone-code.js';
import { findMatrixFile, makeSessionOptions } from './project.js';

export default async function init(call: Call<CodeFlags & { ref?: string }>): Promise<Answer> {
  const { module, ref, yes, dryRun } = call.flags;
  const lone = readCodeFlags(call);
  if (ref !== undefined && !lone)
    throw new FourcellError('usage', '--ref needs the code that shipped', 'Add --module FILE or -- COMMAND.');
  // With one sample, a command is the producer.
  const isConsumer = module !== undefined || ref !== undefined || hasCodeFlags(call.flags);
  if (lone && call.args.length < (isConsumer ? 2 : 1)) {
    const hint = 'Give the old payload and the new. To pin a producer, give one sample and only -- COMMAND.';
    throw new FourcellError('usage', 'init needs two samples for the code to read', hint);
  }
  const code = lone && { ...lone, build: { ...lone.build, ref } };
  return initProject(findMatrixFile(call), call.args, { ...makeSessionOptions(call), yes, dryRun, code });
}
