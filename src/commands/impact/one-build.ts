// `impact` with no matrix file, on code that is named on the command line or passed as a function. It makes up a
// project with one build.

import { parse } from 'node:path';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import { mapSides, type OldAndNew } from '../../infer/columns.js';
import { findEmbeddedInAny, makeVersionsSection } from '../../infer/embedded.js';
import { MANY_RECORDS, MAX_SAMPLES, pairRecords, type SampleRecord } from '../../infer/samples.js';
import { openEmbedded } from '../../project/fields/embedded.js';
import type { Embedded } from '../../project/fields/field.js';
import { projectFromArguments } from '../../project/load.js';
import { type Build, type Consumer, listBuilds, type Project } from '../../project/project.js';
import type { RawBuild, RawConsumer, RawMatrix } from '../../project/raw.js';
import { findLiterals } from '../../runners/literals.js';
import { type CallGuard, createFunctionRunner } from '../../runners/module.js';
import { toPayload } from '../../runners/reading.js';
import { LostCallCounter } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { Samples } from '../../traces/sample-spread.js';
import type { ImpactAnswer } from './answer.js';
import { concludeImpact } from './impact.js';
import { findImpacts, type ImpactOutput, type ImpactTask } from './task.js';
import type { SamplePayload } from './trial.js';

/** Code that is named on the command line, with the keys that a matrix file would give it. */
export interface CommandLineCode {
  build: RawBuild;
  consumer?: Omit<RawConsumer, 'builds'>;
  context?: Json | undefined;
}

const SAMPLE_VERSIONS: OldAndNew<string> = ['old', 'new'];

/** A name for the code: its file's, or its program's. */
export function nameCode({ module, command = [] }: RawBuild): string {
  const script = command.find((word, i) => i > 0 && /^[\w./-]*\w\.(py|rb|sh|jq|[cm]?[jt]s)$/.test(word)) ?? command[0];
  return parse((module ?? script ?? '').split('#')[0] as string).name.replace(/[^\w.-]/g, '') || 'code';
}

/** A project whose one build is written for the first of two versions, and gets the second as it is. */
export function makeOneBuildProject(
  code: CommandLineCode,
  names: OldAndNew<string>,
  embedded: OldAndNew<Embedded[]>,
  more: Pick<RawMatrix, 'fields' | 'scenarios'> = {},
): Project {
  const name = nameCode(code.build);
  const builds = { [names[0]]: { ...code.build, handles: { [names[1]]: 'direct' } } };
  const consumers = { [name]: { ...code.consumer, builds } };
  return projectFromArguments({
    fourcell: 1,
    name,
    versions: makeVersionsSection(embedded, names),
    consumers,
    ...more,
  });
}

/** About `max` payloads, spread evenly over the records, plus the first to have each key or type. */
export function pickSpread(records: readonly SampleRecord[], max: number = MAX_SAMPLES): Json[] {
  const spread = new Samples<SampleRecord>(max);
  for (const record of records) spread.add(record);
  return spread.all().map(({ payload }) => payload);
}

/** A payload with its embedded JSON opened. The first of each version also shows the project how such strings are written. */
export function openSample(project: Project, version: string, payload: Json, position: number): Json {
  return openEmbedded(project, version, payload, position === 0);
}

/** Pairs the records, unless they are said to be unrelated, and makes them the samples of a project's two versions. */
export function makeSampleTask(
  project: Project,
  records: OldAndNew<SampleRecord[]>,
  context: Json,
  areUnrelated: boolean,
): ImpactTask {
  const { pairs, lookAlike } = areUnrelated ? { pairs: [], lookAlike: false } : pairRecords(...records);
  const halves = [pairs.map(({ old }) => old), pairs.map(({ next }) => next)] as const;
  const samples = mapSides((side): [string, SamplePayload[]] => {
    const version = project.versions[side]?.name as string;
    const paired = new Set(halves[side]);
    const unpaired =
      pairs.length === records[side].length
        ? []
        : pickSpread(records[side].filter(({ payload }) => !paired.has(payload)));
    const all = [...halves[side], ...unpaired].map((payload, i) => ({
      payload: openSample(project, version, payload, i),
      context,
      pairLabel: i < pairs.length ? String(i) : undefined,
    }));
    return [version, all];
  });
  const judgesShapeOnly = areUnrelated || records.every(({ length }) => length >= MANY_RECORDS);
  return { samples: Object.fromEntries(samples), pairsAreSure: lookAlike, judgesShapeOnly, dependence: {} };
}

/** With no matrix file, the hint for a reading that varies must name the flag --ignore, and not the key `ignore`. */
export function rethrowWithFlagHint(thrown: unknown): never {
  if (!(thrown instanceof FourcellError) || thrown.code !== 'unstable-reading') throw thrown;
  const hint =
    'It must depend only on its payload and its context. Leave a part that does not matter out with --ignore PATH.';
  throw new FourcellError(thrown.code, thrown.message, hint);
}

/** Takes the line and the waiver out of each finding, since there is no matrix file for them. */
function withoutMatrixHints(answer: ImpactAnswer): ImpactAnswer {
  return { ...answer, findings: answer.findings.map((finding) => ({ ...finding, line: null, waiver: undefined })) };
}

export function findEmbedded(records: OldAndNew<SampleRecord[]>): OldAndNew<Embedded[]> {
  return findEmbeddedInAny(mapSides((side) => pickSpread(records[side])));
}

/**
 * With no matrix file, a module's HTTP calls need no flag to be answered and judged. Recording them costs a process and
 * changes the shape of the reading, so `work` is done again with that only if the module turns out to make one.
 */
export async function withCallsIfAny<T>(
  code: CommandLineCode,
  work: (code: CommandLineCode) => Promise<T>,
): Promise<T> {
  try {
    return await work(code);
  } catch (thrown) {
    const isScript = code.build.module !== undefined && !/\.py(#|$)/.test(code.build.module);
    if (
      !(thrown instanceof FourcellError) ||
      thrown.code !== 'denied-connection' ||
      !isScript ||
      code.consumer?.effects
    )
      throw thrown;
    return work({ ...code, consumer: { ...code.consumer, effects: { calls: true } } });
  }
}

export async function findSampleImpact(
  records: OldAndNew<SampleRecord[]>,
  code: CommandLineCode,
  areUnrelated: boolean,
  options: SessionOptions,
): Promise<ImpactAnswer> {
  const project = makeOneBuildProject(code, SAMPLE_VERSIONS, findEmbedded(records));
  const task = makeSampleTask(project, records, code.context ?? {}, areUnrelated);
  return withSession(project, options, async ({ pool, now }) => {
    const { output } = await pool.run<ImpactOutput>('impact', task).catch(rethrowWithFlagHint);
    return withoutMatrixHints(concludeImpact(project, output, now, false));
  });
}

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
  enterCall: () => undefined,
  call: (work, first, second) => work(first, second),
  leaveCall: () => undefined,
};

function toRecords(payload: unknown, name: string): SampleRecord[] {
  const json: Json | undefined = toPayload(payload);
  if (json === undefined)
    throw new FourcellError('usage', `${name} is no JSON value`, `Give the ${name} payload, parsed.`);
  return [{ payload: json }];
}

/**
 * `impact` on a function in the caller's own process. Consumers in tests are often closures over mocks, which no child
 * process can reach. Only the runner differs: there is no sandbox, and no time limit.
 */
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
    lostCalls: new LostCallCounter(),
    guard: NO_GUARD,
  } as const;
  const runner = createFunctionRunner((payload) => read(payload), setting);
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
