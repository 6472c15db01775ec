// The `run` and `fuzz` commands.

import { resolve } from 'node:path';
import { FourcellError } from '../../base/problems/error.js';
import { formatNumber } from '../../base/problems/words.js';
import { fuzzProject, saveCounterexamples } from '../../commands/fuzz/fuzz.js';
import { runProject } from '../../commands/run/run.js';
import type { Answer } from '../report/answers.js';
import { type Call, nameReports, type ProgressBar, parseWholeNumber, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions, publish } from './project.js';

export async function run(call: Call<{ out?: string; check?: string }>): Promise<Answer> {
  const project = loadCallProject(call);
  const { check } = call.flags;
  if (check !== undefined && call.flags.out !== undefined)
    throw new FourcellError('usage', 'one check makes no report', 'Leave out --out or --check.');
  if (check !== undefined) return runProject(project, { ...makeSessionOptions(call), check });
  const out = readSetting(call.flags.out, call.io, 'OUT') ?? (project.reports && resolve(project.dir, project.reports));
  if (out !== undefined) {
    // A folder that the matrix file names was not known until now.
    call.reports.addOutputs(nameReports('matrix').map((name) => resolve(out, name)));
    call.reports.removeOldReports();
  }
  const answer = await runProject(project, { ...makeSessionOptions(call), structure: out !== undefined });
  return { ...answer, written: await publish(call, project, answer, out) };
}

export interface FuzzFlags {
  runs?: string;
  seed?: string;
}

export function readFuzzSettings({ flags, io }: Call<FuzzFlags>): {
  runs: number | undefined;
  seed: number | undefined;
} {
  return {
    runs: parseWholeNumber(readSetting(flags.runs, io, 'RUNS'), '--runs', 1),
    seed: parseWholeNumber(readSetting(flags.seed, io, 'SEED'), '--seed', -Infinity),
  };
}

export function showFuzzProgress(bar: ProgressBar): (done: number, total: number) => void {
  return (done, total) => bar.update(done / total, `${formatNumber(done)} of ${formatNumber(total)} payloads`);
}

export async function fuzz(call: Call<FuzzFlags & { save?: string }>): Promise<Answer> {
  const { save } = call.flags;
  const settings = readFuzzSettings(call);
  const project = loadCallProject(call);
  const bar = call.progress;
  const onProgress = showFuzzProgress(bar);
  const found = await fuzzProject(project, { ...makeSessionOptions(call), ...settings, onProgress }).finally(bar.clear);
  const answer = {
    ...found,
    written: save === undefined ? undefined : saveCounterexamples(project, found, save, call.flags),
  };
  await publish(call, project, answer, undefined);
  return answer;
}
