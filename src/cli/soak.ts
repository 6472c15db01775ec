// The command line of `soak`.

import { FourcellError } from '../problems/error.js';
import { formatNumber } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import { soakProject } from '../soak/soak.js';
import { type Call, parseWholeNumber, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions } from './project.js';

function parseTimeoutSeconds(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+(\.\d{1,3})?$/.test(text) && Number(text) > 0 && Number(text) <= 3600) return Number(text);
  const hint = 'Give seconds, above 0 and up to 3600.';
  throw new FourcellError('usage', `--timeout cannot be ${JSON.stringify(text)}`, hint);
}

export default async function soak(call: Call<{ timeout?: string; maxRequests?: string }>): Promise<Answer> {
  const { flags, io } = call;
  const limits = {
    timeoutSeconds: parseTimeoutSeconds(flags.timeout),
    maxRequests: parseWholeNumber(flags.maxRequests, '--max-requests', 1),
  };
  const project = loadCallProject(call);
  const bar = call.progress;
  return soakProject(project, {
    ...makeSessionOptions(call),
    ...limits,
    url: readSetting(undefined, io, 'MODEL_URL'),
    key: readSetting(undefined, io, 'MODEL_KEY'),
    yes: flags.yes,
    dryRun: flags.dryRun,
    onProgress: (done, total) => bar.update(done / total, `${formatNumber(done)} of ${formatNumber(total)} answers`),
  }).finally(bar.clear);
}
