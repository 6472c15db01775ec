import { resolve } from 'node:path';
import type { Answer } from '../report/answers.js';
import { runProject } from '../run/run.js';
import { type Call, setting } from './call.js';
import { projectOf, sessionOf } from './project.js';
import { publish } from './publish.js';

export default async function run(call: Call<{ out?: string }>): Promise<Answer> {
  const project = projectOf(call);
  const out = setting(call.flags.out, call.io, 'OUT') ?? (project.reports && resolve(project.dir, project.reports));
  const found = await runProject(project, { ...sessionOf(call), structure: out !== undefined });
  const written = await publish(call, project, found, out);
  const answer = { ...found, written };
  return answer;
}
