// The commands that are built on other commands: `gate`, `spike` and `soak`.

import { resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { writeWhole } from '../../base/files/write.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import { formatNumber } from '../../base/problems/words.js';
import { type GateOptions, gateProject } from '../../commands/gate/gate.js';
import { soakProject } from '../../commands/soak/soak.js';
import { spike as runSpike, type SpikeAnswer, warnOfOpenSchemas } from '../../commands/spike/spike.js';
import type { Answer } from '../report/answers.js';
import { formatVerdictFile } from '../report/outline/answer.js';
import { type Call, formatDuration, parseWholeNumber, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions, publish } from './project.js';
import { showReplayProgress } from './replay.js';
import { type FuzzFlags, readFuzzSettings, showFuzzProgress } from './run.js';

type GateFlags = FuzzFlags &
  Pick<GateOptions, 'to' | 'skip' | 'release' | 'since' | 'replayed' | 'strict'> & { jobs?: string; out?: string };

export async function gate(call: Call<GateFlags>): Promise<Answer> {
  const { to, skip, release, since, replayed, strict } = call.flags;
  const out = readSetting(call.flags.out, call.io, 'OUT');
  const jobs = parseWholeNumber(readSetting(call.flags.jobs, call.io, 'JOBS'), '--jobs', 1);
  const settings = { ...makeSessionOptions(call), ...readFuzzSettings(call), jobs, structure: out !== undefined };
  const project = loadCallProject(call);
  const bar = call.progress;
  const found = await gateProject(
    project,
    { ...settings, to, skip, release, since, replayed, strict },
    { fuzz: showFuzzProgress(bar), replay: () => showReplayProgress(bar) },
  ).finally(bar.clear);

  const written = await publish(call, project, found, out);
  const answer = { ...found, written };
  return answer;
}

function parseMinutes(text: string | undefined): number {
  if (text !== undefined && /^(?:\d{1,9}\.?\d*|\.\d+)$/.test(text) && Number(text) > 0) return Number(text);
  const message = text === undefined ? 'spike needs --minutes' : `--minutes cannot be ${JSON.stringify(text)}`;
  throw new FourcellError('usage', message, 'Give a number above 0, as in --minutes 45.');
}

export async function spike(call: Call<{ minutes?: string; hypothesis?: string; out?: string }>): Promise<Answer> {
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

function parseTimeoutSeconds(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+(\.\d{1,3})?$/.test(text) && Number(text) > 0 && Number(text) <= 3600) return Number(text);
  const hint = 'Give seconds, above 0 and up to 3600.';
  throw new FourcellError('usage', `--timeout cannot be ${JSON.stringify(text)}`, hint);
}

export async function soak(call: Call<{ timeout?: string; maxRequests?: string }>): Promise<Answer> {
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
