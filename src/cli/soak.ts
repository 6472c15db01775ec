// The command line of `soak`.

import { FourcellError } from '../problems/error.js';
import { digits } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import { soakProject } from '../soak/soak.js';
import { type Call, setting, wholeNumber } from './call.js';
import { projectOf, sessionOf } from './project.js';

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
    maxRequests: wholeNumber(flags.maxRequests, '--max-requests', 1),
  };
  const project = projectOf(call);
  const bar = call.progress;
  return soakProject(project, {
    ...sessionOf(call),
    ...limits,
    url: setting(undefined, io, 'MODEL_URL'),
    key: setting(undefined, io, 'MODEL_KEY'),
    yes: flags.yes,
    dryRun: flags.dryRun,
    onProgress: (done, total) => bar.update(done / total, `${digits(done)} of ${digits(total)} answers`),
  }).finally(bar.clear);
}
