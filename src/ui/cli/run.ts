// The `run` command.
import { resolve } from 'node:path';
import { FourcellError } from '../../base/problems/error.js';
import { runProject } from '../../commands/run/run.js';
import type { Answer } from '../report/answers.js';
import { type Call, nameReports, readSetting } from './call.js';
import { loadCallProject, makeSessionOptions } from './project.js';
import { publish } from './publish.js';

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
