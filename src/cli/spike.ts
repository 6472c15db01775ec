// The command line of `spike`.

import { resolve } from 'node:path';
import { displayPath } from '../files/read.js';
import { writeWhole } from '../files/write.js';
import { FourcellError } from '../problems/error.js';
import { maskValue } from '../problems/secrets.js';
import type { Answer } from '../report/answers.js';
import { formatVerdictFile } from '../report/outline/spike.js';
import { warnOfOpenSchemas } from '../spike/open-schemas.js';
import { spike as runSpike, type SpikeAnswer } from '../spike/spike.js';
import { type Call, readSetting } from './call.js';
import { formatDuration } from './progress.js';
import { loadCallProject, makeSessionOptions } from './project.js';

function parseMinutes(text: string | undefined): number {
  if (text !== undefined && /^(?:\d{1,9}\.?\d*|\.\d+)$/.test(text) && Number(text) > 0) return Number(text);
  const message = text === undefined ? 'spike needs --minutes' : `--minutes cannot be ${JSON.stringify(text)}`;
  throw new FourcellError('usage', message, 'Give a number above 0, as in --minutes 45.');
}

export default async function spike(
  call: Call<{ minutes?: string; hypothesis?: string; out?: string }>,
): Promise<Answer> {
  const { flags } = call;
  const minutes = parseMinutes(flags.minutes);
  const project = loadCallProject(call);
  const warnings = warnOfOpenSchemas(project);
  for (const warning of warnings) call.note(`warning: ${warning}`);
  const bar = call.progress;
  let secondsLeft = minutes * 60;
  let lastSummary: string | undefined;
  const end = await runSpike(project, {
    ...makeSessionOptions(call),
    minutes,
    onTick(seconds) {
      secondsLeft = seconds;
      bar.update(1 - secondsLeft / (minutes * 60), `${formatDuration(secondsLeft)} left`);
    },
    onRun(summary) {
      if (summary === lastSummary) return;
      lastSummary = summary;
      bar.clear();
      call.note(`${formatDuration(secondsLeft)} left, ${summary}`);
    },
  }).finally(bar.clear);

  const ok = end.reason === 'holds';
  const answer: SpikeAnswer = {
    fourcell: 1,
    command: 'spike',
    ok,
    name: project.name,
    verdict: ok ? 'ship' : 'kill',
    hypothesis: flags.hypothesis ?? null,
    minutes,
    ...end,
    warnings,
  };
  const out = readSetting(flags.out, call.io, 'OUT');
  if (out !== undefined) {
    const file = resolve(out, 'spike-verdict.txt');
    if (!flags.dryRun) writeWhole(file, formatVerdictFile(maskValue(answer)));
    answer.written = [displayPath(file)];
  }
  return answer;
}
