// `impact` on a function in the caller's own process. Consumers in tests are often closures over mocks, which no child
// process can reach. Only the runner differs: there is no sandbox, and no time limit.

import type { SampleRecord } from '../infer/pairing.js';
import type { Json } from '../json/value.js';
import { toPayload } from '../judge/reading.js';
import { FourcellError } from '../problems/error.js';
import { maskValue } from '../problems/secrets.js';
import { type Build, type Consumer, listBuilds } from '../project/project.js';
import { LostCallCounter } from '../runners/hangs.js';
import { findLiterals } from '../runners/literals.js';
import { type CallGuard, functionRunner } from '../runners/module.js';
import type { Runners } from '../runners/runners.js';
import type { ImpactAnswer } from './answer.js';
import { concludeImpact } from './impact.js';
import { findEmbedded, makeOneBuildProject, makeSampleTask, SAMPLE_VERSIONS, withoutMatrixHints } from './lone-code.js';
import { findImpacts } from './task.js';

export interface ClosureOptions {
  /** The two payloads are different records, so only their shape is judged. */
  unrelated?: boolean | undefined;
  /** Parts of the reading to leave uncompared, as paths such as `calls[*].sentAt`. */
  ignore?: string | readonly string[] | undefined;
}

/** One payload in each version, and the function that reads them. */
export interface ClosureImpact extends ClosureOptions {
  old: unknown;
  new: unknown;
  /** It is called many times, with altered copies of the payloads. What it returns is its reading, and a throw is a refusal. */
  // biome-ignore lint/suspicious/noExplicitAny: the caller's function names its own payload type.
  read: (payload: any) => unknown;
}

const NO_GUARD: CallGuard = {
  enter: () => undefined,
  call: (work, first, second) => work(first, second),
  leave: () => undefined,
};

function toRecords(payload: unknown, name: string): SampleRecord[] {
  const json: Json | undefined = toPayload(payload);
  if (json === undefined)
    throw new FourcellError('usage', `${name} is no JSON value`, `Give the ${name} payload, parsed.`);
  return [{ payload: json }];
}

export async function findClosureImpact({
  old,
  new: next,
  read,
  unrelated = false,
  ignore,
}: ClosureImpact): Promise<ImpactAnswer> {
  if (typeof read !== 'function')
    throw new FourcellError('usage', 'read is no function', 'Give the function that reads a payload.');
  const records = [toRecords(old, 'old'), toRecords(next, 'new')] as const;
  // The build's command is never started. It only gives the build its name.
  const code = {
    build: { command: [read.name || 'read'], stream: true },
    consumer: { ignore: ignore && [ignore].flat() },
  };
  const project = makeOneBuildProject(code, SAMPLE_VERSIONS, findEmbedded(records));
  const [build] = listBuilds(project) as [Build];
  const setting = {
    name: build.id,
    role: 'build',
    dir: project.dir,
    timeoutMs: 0,
    hangs: new LostCallCounter(),
    guard: NO_GUARD,
  } as const;
  const runner = functionRunner({ load: async () => (payload) => read(payload), asText: false }, setting);
  await runner.start();
  const literals = findLiterals(build.code, project.dir, read.toString());
  const runners: Runners = {
    project,
    build: () => ({ build, consumer: project.consumers[0] as Consumer, runner }),
    adapter: () => runner,
    literals: async () => literals,
    runInTimeZone: (_, work) => work(),
    limitLostCalls: () => {},
    describeAbandoned: () => undefined,
  };
  const output = await findImpacts(runners, makeSampleTask(project, records, {}, unrelated)).catch((thrown) => {
    if (!(thrown instanceof FourcellError) || thrown.code !== 'unstable-reading') throw thrown;
    throw new FourcellError(
      thrown.code,
      thrown.message,
      'Make new mocks inside the function for each call, or list the part that varies under ignore.',
    );
  });
  return maskValue(withoutMatrixHints(concludeImpact(project, output, Date.now(), false)));
}
