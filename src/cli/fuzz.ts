// The `fuzz` command.
import { fuzzProject } from '../fuzz/fuzz.js';
import { saveCounterexamples } from '../fuzz/save.js';
import { digits } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import { type Call, type ProgressBar, setting, wholeNumber } from './call.js';
import { projectOf, sessionOf } from './project.js';
import { publish } from './publish.js';

export interface FuzzFlags {
  runs?: string;
  seed?: string;
}

export function fuzzSettings({ flags, io }: Call<FuzzFlags>): { runs: number | undefined; seed: number | undefined } {
  return {
    runs: wholeNumber(setting(flags.runs, io, 'RUNS'), '--runs', 1),
    seed: wholeNumber(setting(flags.seed, io, 'SEED'), '--seed', -Infinity),
  };
}

export function fuzzProgress(bar: ProgressBar): (done: number, total: number) => void {
  return (done, total) => bar.update(done / total, `${digits(done)} of ${digits(total)} payloads`);
}

export default async function fuzz(call: Call<FuzzFlags & { save?: string }>): Promise<Answer> {
  const { save } = call.flags;
  const settings = fuzzSettings(call);
  const project = projectOf(call);
  const bar = call.progress;
  const onProgress = fuzzProgress(bar);
  const found = await fuzzProject(project, { ...sessionOf(call), ...settings, onProgress }).finally(bar.clear);
  const answer = {
    ...found,
    written: save === undefined ? undefined : saveCounterexamples(project, found, save, call.flags),
  };
  await publish(call, project, answer, undefined);
  return answer;
}
