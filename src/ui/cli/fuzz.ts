// The `fuzz` command.

import { formatNumber } from '../../base/problems/words.js';
import { fuzzProject } from '../../commands/fuzz/fuzz.js';
import { saveCounterexamples } from '../../commands/fuzz/save.js';
import type { Answer } from '../report/answers.js';
import { type Call, type ProgressBar, parseWholeNumber, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions } from './project.js';
import { publish } from './publish.js';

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
