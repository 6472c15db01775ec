// The command line of `gate`.

import { type GateOptions, gateProject } from '../gate/gate.js';
import type { Answer } from '../report/answers.js';
import { type Call, parseWholeNumber, readSetting } from './call.js';
import { type FuzzFlags, readFuzzSettings, showFuzzProgress } from './fuzz.js';
import { loadCallProject, makeSessionOptions } from './project.js';
import { publish } from './publish.js';
import { showReplayProgress } from './replay.js';

type GateFlags = FuzzFlags &
  Pick<GateOptions, 'to' | 'skip' | 'release' | 'since' | 'replayed' | 'strict'> & { jobs?: string; out?: string };

export default async function gate(call: Call<GateFlags>): Promise<Answer> {
  const { to, skip, release, since, replayed, strict } = call.flags;
  const out = readSetting(call.flags.out, call.io, 'OUT');
  const jobs = parseWholeNumber(readSetting(call.flags.jobs, call.io, 'JOBS'), '--jobs', 1);
  const settings = { ...makeSessionOptions(call), ...readFuzzSettings(call), jobs, structure: out !== undefined };
  const project = loadCallProject(call);
  const bar = call.progress;
  const found = await gateProject(
    project,
    { ...settings, to, skip, release, since, replayed, strict },
    { fuzz: showFuzzProgress(bar), replay: () => showReplayProgress(bar) },
  ).finally(bar.clear);

  const written = await publish(call, project, found, out);
  const answer = { ...found, written };
  return answer;
}
