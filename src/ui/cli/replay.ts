// The `replay` and `merge` commands.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatNumber } from '../../base/problems/words.js';
import { assertNotTrace, chooseSources, listInputs } from '../../commands/replay/inputs.js';
import { mergeShards } from '../../commands/replay/merge.js';
import { type ReplayProgress, replayProject } from '../../commands/replay/replay.js';
import { resolveClock } from '../../project/time.js';
import type { Answer } from '../report/answers.js';
import { type Call, formatDuration, type ProgressBar, parseWholeNumber, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions, publish } from './project.js';

interface ReplayFlags {
  source?: string;
  jobs?: string;
  shard?: string;
  out?: string;
  receipts?: string;
}

/** Draws a replay's progress, with its rate and the time left. */
export function showReplayProgress(bar: ProgressBar): (progress: ReplayProgress) => void {
  const start = Date.now();
  return ({ records, bytes, totalBytes }) => {
    const seconds = Math.max(1, Date.now() - start) / 1000;
    const share = totalBytes && bytes > 0 ? bytes / totalBytes : undefined;
    const left = share === undefined ? '' : `, ${formatDuration(seconds / share - seconds)} left`;
    bar.update(share, `${formatNumber(records)} records, ${formatNumber(Math.round(records / seconds))}/s${left}`);
  };
}

export async function replay(call: Call<ReplayFlags>): Promise<Answer> {
  const { source, shard, receipts = 'failures', dryRun } = call.flags;
  const out = readSetting(call.flags.out, call.io, 'OUT');
  if (receipts !== 'failures' && receipts !== 'all')
    throw new FourcellError('usage', `--receipts cannot be ${receipts}`, 'Use failures or all.');
  if (receipts === 'all' && out === undefined)
    throw new FourcellError('usage', '--receipts has nowhere to write', 'Add --out DIR.');
  const jobs = parseWholeNumber(readSetting(call.flags.jobs, call.io, 'JOBS'), '--jobs', 1);
  const project = loadCallProject(call);
  const receiptsFile = out === undefined ? undefined : resolve(out, 'receipts.jsonl');
  if (out !== undefined && existsSync(resolve(out, 'replay.json'))) {
    const choice = { source, files: call.args };
    assertNotTrace(resolve(out, 'replay.json'), listInputs(project, chooseSources(project, choice), choice));
  }
  const bar = call.progress;
  const found = await replayProject(project, {
    ...makeSessionOptions(call),
    source,
    shard,
    jobs,
    receipts,
    files: call.args,
    stdin: call.args.includes('-') ? call.io.stdin : undefined,
    receiptsFile: dryRun ? undefined : receiptsFile,
    onProgress: showReplayProgress(bar),
  }).finally(bar.clear);
  const reports = await publish(call, project, found, out);
  return { ...found, written: reports && receiptsFile ? [...reports, displayPath(receiptsFile)] : undefined };
}

export async function merge(call: Call<{ out?: string }>): Promise<Answer> {
  const { flags, io } = call;
  const found = mergeShards(call.args, resolveClock(readSetting(flags.asOf, io, 'AS_OF')));
  const written = await publish(call, undefined, found, readSetting(flags.out, io, 'OUT'));
  return { ...found, written };
}
