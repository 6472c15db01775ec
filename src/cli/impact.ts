import type { SessionOptions } from '../checks/session.js';
import type { ImpactAnswer } from '../impact/answer.js';
import { impactProject } from '../impact/impact.js';
import { embeddedInAny } from '../impact/samples/embedded-in.js';
import type { LoneCode } from '../impact/samples/old-code.js';
import { OldCode } from '../impact/samples/old-code.js';
import { readSamples } from '../impact/samples/read-samples.js';
import { FourcellError } from '../problems/error.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { setting } from './call.js';
import type { CodeFlags } from './lone-code.js';
import { loneCodeOf } from './lone-code.js';
import { projectOf, sessionOf } from './project.js';
import { publish } from './publish.js';

async function impactOfSamples(
  old: string,
  next: string,
  code: LoneCode,
  options: SessionOptions,
): Promise<ImpactAnswer> {
  const given = [await readSamples(old), await readSamples(next)] as const;
  return new OldCode(code, { given, embedded: embeddedInAny(given), names: ['old', 'new'] }, options).impact();
}

export default async function impact(call: Call<CodeFlags & { out?: string }>): Promise<Answer> {
  const [old, next] = call.args;
  const code = loneCodeOf(call);
  if (code ? next === undefined : old !== undefined) {
    const hint = 'Give two samples and --module FILE or -- COMMAND; or nothing, to use the matrix file.';
    throw new FourcellError(
      'usage',
      code ? 'impact needs an old and a new sample' : 'impact needs the code that reads these samples',
      hint,
    );
  }
  const project = code ? undefined : projectOf(call);
  const answer = project
    ? await impactProject(project, sessionOf(call))
    : await impactOfSamples(old as string, next as string, code as LoneCode, sessionOf(call));
  return { ...answer, written: await publish(call, project, answer, setting(call.flags.out, call.io, 'OUT')) };
}
