import type { ImpactAnswer } from '../impact/answer.js';
import { findProjectImpact } from '../impact/impact.js';
import { type CommandLineCode, findSampleImpact, withCallsIfAny } from '../impact/lone-code.js';
import { readSamples } from '../infer/read-samples.js';
import { FourcellError } from '../problems/error.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { readSetting } from './call.js';
import type { CodeFlags } from './lone-code.js';
import { readCodeFlags } from './lone-code.js';
import { loadCallProject, makeSessionOptions } from './project.js';
import { publish } from './publish.js';

export default async function impact(call: Call<CodeFlags & { out?: string; unrelated?: boolean }>): Promise<Answer> {
  const [old, next] = call.args;
  const code = readCodeFlags(call);
  if (code ? next === undefined : old !== undefined) {
    const hint = 'Give two samples and --module FILE or -- COMMAND; or nothing, to use the matrix file.';
    throw new FourcellError(
      'usage',
      code ? 'impact needs an old and a new sample' : 'impact needs the code that reads these samples',
      hint,
    );
  }
  const { unrelated = false } = call.flags;
  if (unrelated && !code) {
    throw new FourcellError(
      'usage',
      '--unrelated is about two samples',
      "Leave it out: a scenario's payloads always tell one situation.",
    );
  }
  if (code && call.flags.consumer) {
    throw new FourcellError('usage', '--consumer names a consumer of a matrix file', 'Leave it out, or name no code.');
  }
  // With a matrix file, loading it does this.
  if (code) call.reports.removeOldReports();
  const project = code ? undefined : loadCallProject(call);
  const examineSamples = async (): Promise<ImpactAnswer> => {
    const records = [await readSamples(old as string), await readSamples(next as string)] as const;
    return withCallsIfAny(code as CommandLineCode, (one) =>
      findSampleImpact(records, one, unrelated, makeSessionOptions(call)),
    );
  };
  const answer = project ? await findProjectImpact(project, makeSessionOptions(call)) : await examineSamples();
  return { ...answer, written: await publish(call, project, answer, readSetting(call.flags.out, call.io, 'OUT')) };
}
