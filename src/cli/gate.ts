// The command line of `gate`.

import { type GateOptions, gateProject } from '../gate/gate.js';
import type { Answer } from '../report/answers.js';
import { type Call, setting, wholeNumber } from './call.js';
import { type FuzzFlags, fuzzProgress, fuzzSettings } from './fuzz.js';
import { projectOf, sessionOf } from './project.js';
import { publish } from './publish.js';
import { replayProgress } from './replay.js';

type GateFlags = FuzzFlags &
  Pick<GateOptions, 'to' | 'skip' | 'release' | 'since' | 'replayed' | 'strict'> & { jobs?: string; out?: string };

export default async function gate(call: Call<GateFlags>): Promise<Answer> {
  const { to, skip, release, since, replayed, strict } = call.flags;
  const out = setting(call.flags.out, call.io, 'OUT');
  const jobs = wholeNumber(setting(call.flags.jobs, call.io, 'JOBS'), '--jobs', 1);
  const settings = { ...sessionOf(call), ...fuzzSettings(call), jobs, structure: out !== undefined };
  const project = projectOf(call);
  const bar = call.progress;
  const found = await gateProject(
    project,
    { ...settings, to, skip, release, since, replayed, strict },
    { fuzz: fuzzProgress(bar), replay: () => replayProgress(bar) },
  ).finally(bar.clear);

  const written = await publish(call, project, found, out);
  const answer = { ...found, written };
  return answer;
}
