// The commands that work on a matrix file, and `merge` and `explain`. Each turns its call into the options of a function
// in commands/, whose code is loaded only when it is called.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readExplanations } from '../../base/problems/catalogue.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatNumber, suggestName } from '../../base/problems/words.js';
import type { FuzzOptions } from '../../commands/fuzz/fuzz.js';
import type { GateOptions } from '../../commands/gate/gate.js';
import type { ReplayOptions, ReplayProgress } from '../../commands/replay/replay.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import { selectConsumers } from '../../project/read-consumers.js';
import { resolveClock } from '../../project/time.js';
import type { Answer } from '../report/answers.js';
import { type Call, formatDuration } from './call.js';
import { usageError } from './flags.js';

export const findMatrixFile = ({ flags }: Call): string => flags.config ?? 'matrix.yaml';

/** Loads the call's matrix file, prints its warnings, and keeps only the consumers that `--consumer` names. */
export function loadCallProject(call: Call): Project {
  const whole = loadProject(findMatrixFile(call));
  for (const warning of whole.warnings) call.note(`warning: ${warning}`);
  // Now that the inputs are known, the old reports can go. A command that is killed then leaves no old verdict.
  call.reports.addInputs(whole.files.map(({ path }) => resolve(whole.dir, path)));
  call.reports.removeOldReports();
  const project = call.flags.consumer ? selectConsumers(whole, call.flags.consumer) : whole;
  call.project = project;
  return project;
}

function showCount({ progress }: Call, noun: string): (done: number, total: number) => void {
  return (done, total) => progress.update(done / total, `${formatNumber(done)} of ${formatNumber(total)} ${noun}`);
}

/** Draws a replay's progress, with its rate and the time left. */
function showReplayProgress({ progress }: Call): (done: ReplayProgress) => void {
  const start = Date.now();
  return ({ records, bytes, totalBytes }) => {
    const seconds = Math.max(1, Date.now() - start) / 1000;
    const share = totalBytes && bytes > 0 ? bytes / totalBytes : undefined;
    const left = share === undefined ? '' : `, ${formatDuration(seconds / share - seconds)} left`;
    progress.update(share, `${formatNumber(records)} records, ${formatNumber(Math.round(records / seconds))}/s${left}`);
  };
}

export async function run(call: Call<{ check?: string }>): Promise<Answer> {
  const { runProject } = await import('../../commands/run/run.js');
  const { flags, reports } = call;
  const project = loadCallProject(call);
  if (project.reports && flags.out === undefined && flags.check === undefined) {
    reports.choose(resolve(project.dir, project.reports));
    reports.removeOldReports();
  }
  return runProject(project, { ...call.session, check: flags.check, structure: reports.files.length > 0 });
}

export async function fuzz(call: Call<FuzzOptions & { save?: string }>): Promise<Answer> {
  const { fuzzProject, saveCounterexamples } = await import('../../commands/fuzz/fuzz.js');
  const { runs, seed, save } = call.flags;
  const project = loadCallProject(call);
  const found = await fuzzProject(project, { ...call.session, runs, seed, onProgress: showCount(call, 'payloads') });
  return save === undefined ? found : { ...found, written: saveCounterexamples(project, found, save, call.flags) };
}

export async function replay(call: Call<ReplayOptions>): Promise<Answer> {
  const { replayProject } = await import('../../commands/replay/replay.js');
  const { assertNotTrace, chooseSources, listInputs } = await import('../../commands/replay/inputs.js');
  const { source, shard, jobs, receipts, out, dryRun } = call.flags;
  if (receipts === 'all' && out === undefined) throw usageError('--receipts has nowhere to write', 'Add --out DIR.');
  const project = loadCallProject(call);
  const choice = { source, files: call.args };
  if (out !== undefined && existsSync(resolve(out, 'replay.json'))) {
    assertNotTrace(resolve(out, 'replay.json'), listInputs(project, chooseSources(project, choice), choice));
  }
  const stdin = call.args.includes('-') ? call.io.stdin : undefined;
  const receiptsFile = out === undefined || dryRun ? undefined : resolve(out, 'receipts.jsonl');
  const onProgress = showReplayProgress(call);
  return replayProject(project, { ...call.session, ...choice, shard, jobs, receipts, stdin, receiptsFile, onProgress });
}

export async function merge({ args, flags }: Call): Promise<Answer> {
  const { mergeShards } = await import('../../commands/replay/merge.js');
  return mergeShards(args, resolveClock(flags.asOf));
}

export async function gate(call: Call<GateOptions>): Promise<Answer> {
  const { gateProject } = await import('../../commands/gate/gate.js');
  const options = { ...call.flags, ...call.session, structure: call.flags.out !== undefined };
  const progress = { fuzz: showCount(call, 'payloads'), replay: () => showReplayProgress(call) };
  return gateProject(loadCallProject(call), options, progress);
}

export async function spike(call: Call<{ minutes?: number; hypothesis?: string }>): Promise<Answer> {
  const { spike: runSpike, warnOfOpenSchemas } = await import('../../commands/spike/spike.js');
  const { minutes, hypothesis = null } = call.flags;
  if (minutes === undefined) throw usageError('spike needs --minutes', 'Give a number above 0, as in --minutes 45.');
  const project = loadCallProject(call);
  const warnings = warnOfOpenSchemas(project);
  for (const warning of warnings) call.note(`warning: ${warning}`);
  let secondsLeft = minutes * 60;
  let lastSummary: string | undefined;
  const end = await runSpike(project, {
    ...call.session,
    minutes,
    onTick(seconds) {
      secondsLeft = seconds;
      call.progress.update(1 - secondsLeft / (minutes * 60), `${formatDuration(secondsLeft)} left`);
    },
    onRun(summary) {
      if (summary === lastSummary) return;
      lastSummary = summary;
      call.progress.clear();
      call.note(`${formatDuration(secondsLeft)} left, ${summary}`);
    },
  });
  const ok = end.reason === 'holds';
  const verdict = ok ? 'ship' : 'kill';
  return { fourcell: 1, command: 'spike', ok, name: project.name, verdict, hypothesis, minutes, ...end, warnings };
}

export async function soak(call: Call<{ timeout?: number; maxRequests?: number }>): Promise<Answer> {
  const { soakProject } = await import('../../commands/soak/soak.js');
  return soakProject(loadCallProject(call), {
    ...call.flags,
    ...call.session,
    timeoutSeconds: call.flags.timeout,
    url: call.io.env.FOURCELL_MODEL_URL || undefined,
    key: call.io.env.FOURCELL_MODEL_KEY || undefined,
    onProgress: showCount(call, 'answers'),
  });
}

export async function lock(call: Call<{ check?: boolean; since?: string }>): Promise<Answer> {
  const { checkLock, checkLockWithoutProject, writeLock } = await import('../../commands/lock/lock.js');
  const { flags } = call;
  if (flags.since !== undefined && !flags.check) throw usageError('--since only goes with --check', 'Add --check.');
  if (!flags.check) return writeLock(loadCallProject(call), flags);
  let project: Project;
  try {
    project = loadCallProject(call);
  } catch (thrown) {
    // If a locked file has changed, report that instead. It probably caused the error.
    const answer = thrown instanceof FourcellError && checkLockWithoutProject(findMatrixFile(call), thrown.message);
    if (answer) return answer;
    throw thrown;
  }
  return checkLock(project, flags);
}

export async function explain({ args: [code = ''] }: Call): Promise<Answer> {
  const pages = readExplanations();
  const text = pages.get(code);
  if (text === undefined) throw usageError(`there is no code named ${code}`, suggestName(code, [...pages.keys()]));
  return { fourcell: 1, command: 'explain', ok: true, code, text };
}
