// Starts all the builds and adapters of a project, each in the child process or in a process of its own, and sets up
// the masking of credentials in their readings. Tasks reach them through `Runners`.

import { resolve } from 'node:path';
import { getOwn } from '../base/json/value.js';
import { addSecretVariables, maskValue, type Variables } from '../base/problems/secrets.js';
import { findLastError } from '../base/process/capture.js';
import type { Guard } from '../base/process/guard.js';
import { Pool } from '../base/process/pool.js';
import { isSandboxOff, SANDBOX_KIND, type SandboxPolicy } from '../base/process/sandbox.js';
import type { PerformTask } from '../base/process/serve.js';
import { type Adapter, type Build, type Code, type Consumer, listCodes, type Project } from '../project/project.js';
import { addSecretsOfCode } from '../project/read-delivery.js';
import { getCapabilities, isServerCommand, startRunner } from './kinds.js';
import type { Literals } from './literals.js';
import type { Result } from './result.js';
import {
  forwardLine,
  LostCallCounter,
  type LostCallLimits,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  readEachWith,
  startWaitingRunner,
} from './runner.js';

/** This is sent to the build's process before its first task. */
export interface IsolatedInitData {
  code: Code;
  options: Omit<RunnerOptions, 'lostCalls' | 'guard'>;
}

/** The count of lost calls travels with the inputs and the results, so that it survives a restart of the process. */
interface Batch {
  inputs: readonly RunnerInput[];
  lostCalls: LostCallCounter;
}

interface Reply {
  results: Result[];
  lostCalls: LostCallCounter;
  /** The environment after the build has loaded. It may have read a `.env` file, whose credentials must be masked. */
  variables?: Variables | undefined;
}

/** Registers the matrix file's secrets in this process. Only the parent registered them, as it read the file. */
function addSecretsOfProject(project: Project): void {
  for (const code of listCodes(project)) addSecretsOfCode(code);
}

/** Starts the build in its own process, and returns the function that answers the batches of an isolated runner. */
export async function openIsolated({ code, options }: IsolatedInitData, guard: Guard): Promise<PerformTask> {
  addSecretsOfProject(options.project);
  process.chdir(options.dir);
  const lostCalls = new LostCallCounter();
  guard.setRunningName(options.name);
  const runner = await startRunner(code, { ...options, lostCalls, guard });
  addSecretVariables(process.env);
  return async (_, batch): Promise<Reply> => {
    const { inputs, lostCalls: lostSoFar } = batch as Batch;
    lostCalls.resume(lostSoFar);
    const results = await runner.read(inputs);
    return { results, lostCalls, variables: inputs.length === 0 ? { ...process.env } : undefined };
  };
}

/** Starts a runner that sends its inputs to a child process, which runs only this build. */
export function startIsolatedRunner(code: Code, allOptions: RunnerOptions, sandbox: SandboxPolicy): Promise<Runner> {
  const { lostCalls, guard, ...options } = allOptions;
  const initData: IsolatedInitData = { code, options };
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (inputs: readonly RunnerInput[]): Promise<Result[]> => {
    pool ??= new Pool(initData, forwardLine, {
      sandbox,
      findDeathReason: (stderr) => findLastError(stderr, options.dir),
    });
    try {
      const { output } = await pool.run<Reply>('read', { inputs, lostCalls }, { tracesEachCall: guard.tracesEachCall });
      lostCalls.resume(output.lostCalls);
      if (output.variables) addSecretVariables(output.variables);
      return output.results;
    } catch (thrown) {
      await dispose();
      throw thrown;
    }
  };

  /** After a lost call the server's whole process group is killed. The next input starts a new one. */
  const sendToServer = async (input: RunnerInput): Promise<Result> => {
    const result = lostCalls.abandoned ?? ((await send([input]))[0] as Result);
    if (result.kind === 'error' && result.callState === 'lost') await dispose();
    return result;
  };

  return startWaitingRunner(guard, async () => {
    await send([]);
    return { read: isServerCommand(code) ? readEachWith(sendToServer) : send, dispose };
  });
}

/** The parent sends this to a child before its first task. */
export interface ProjectInitData {
  project: Project;
  /** For each build that names a git ref, the matrix file's folder in the checkout of that ref. */
  checkouts: Record<string, string>;
}

export interface LoadedBuild {
  build: Build;
  consumer: Consumer;
  runner: Runner;
  /** Whether an HTTP call of it has been recorded in this process. */
  madeCall?: boolean;
}

/** A project's builds and adapters, started in the child process. */
export interface Runners {
  project: Project;
  build(id: string): LoadedBuild;
  adapter(name: string): Runner;
  /** Finds the constants in the source code. `name` is a build's id, or `adapter NAME`. */
  literals(name: string): Promise<Literals>;
  /** Runs `work` with the builds set to another time zone. */
  runInTimeZone<T>(zone: string | undefined, work: () => Promise<T>): Promise<T>;
  /** Sets the limits on lost calls, and resets the counts. */
  limitLostCalls(limits: LostCallLimits): void;
  /** Says which runner was abandoned and why, if any was. `omitMessage` leaves out what it printed or threw. */
  describeAbandoned(omitMessage?: boolean): string | undefined;
}

/** A build or an adapter, once it has started. */
interface StartedRunner extends Runner {
  options: RunnerOptions;
  /** Starts its process again, if it keeps one, so that it sees the environment as it is now. */
  restart(): Promise<void>;
  findLiterals(): Promise<Literals>;
}

async function startBuildOrAdapter(
  { code, sandbox: written }: Build | Adapter,
  options: RunnerOptions,
): Promise<StartedRunner> {
  const { name, dir, isCheckout, guard } = options;
  const sandbox = written !== false && { write: (written?.write ?? []).map((path) => resolve(dir, path)) };
  const needsOwnSandbox = sandbox && code.kind !== 'builtin' && !SANDBOX_KIND && !isSandboxOff();
  const isIsolated = needsOwnSandbox || getCapabilities(code).needsOwnProcess;

  /** A build with a ref works in its checkout, so that a relative path finds that commit's file. */
  const runInItsFolder = <T>(work: () => Promise<T>): Promise<T> => {
    guard.setRunningName(name);
    if (!isCheckout) return work();
    // Only one runner works at a time.
    const previous = process.cwd();
    process.chdir(dir);
    return work().finally(() => process.chdir(previous));
  };
  const start = (): Promise<Runner> =>
    runInItsFolder(() => (isIsolated ? startIsolatedRunner(code, options, sandbox) : startRunner(code, options)));

  let runner = await start();
  let literals: Literals | undefined;
  return {
    options,
    read: (inputs) => runInItsFolder(() => runner.read(inputs)),
    async restart() {
      if (!runner.dispose) return;
      await runner.dispose();
      runner = await start();
    },
    findLiterals: async () => (literals ??= (await import('./literals.js')).findLiterals(code, dir)),
  };
}

export async function openRunners({ project, checkouts }: ProjectInitData, guard: Guard): Promise<Runners> {
  addSecretsOfProject(project);
  process.chdir(project.dir);
  // Read it now, because a module may change the working folder as it loads.
  const projectDir = process.cwd();
  const runnersByName = new Map<string, StartedRunner>();
  const start = async (name: string, role: RunnerOptions['role'], part: Build | Adapter): Promise<Runner> => {
    const checkout = getOwn(checkouts, name);
    const place = { dir: checkout ?? projectDir, isCheckout: checkout !== undefined };
    const options = {
      name,
      role,
      project,
      timeoutMs: part.timeoutMs,
      lostCalls: new LostCallCounter(),
      guard,
      ...place,
    };
    const started = await startBuildOrAdapter(part, options);
    runnersByName.set(name, started);
    return started;
  };
  const setTimeZone = async (zone: string | undefined): Promise<void> => {
    if (zone === undefined) delete process.env.TZ;
    else process.env.TZ = zone;
    for (const part of runnersByName.values()) await part.restart();
  };

  const builds = new Map<string, LoadedBuild>();
  for (const consumer of project.consumers) {
    for (const build of consumer.builds)
      builds.set(build.id, { build, consumer, runner: await start(build.id, 'build', build) });
  }
  for (const adapter of project.adapters) await start(`adapter ${adapter.name}`, 'adapter', adapter);
  // A module may have read a `.env` file as it loaded. Each `expect` is masked, so that it equals a masked reading.
  addSecretVariables(process.env);
  for (const scenario of project.scenarios) scenario.expect = maskValue(scenario.expect);

  return {
    project,
    build: (id) => builds.get(id) as LoadedBuild,
    adapter: (name) => runnersByName.get(`adapter ${name}`) as Runner,
    literals: (name) => (runnersByName.get(name) as StartedRunner).findLiterals(),
    async runInTimeZone(zone, work) {
      if (zone === undefined) return work();
      const before = process.env.TZ;
      await setTimeZone(zone);
      return work().finally(() => setTimeZone(before));
    },
    limitLostCalls(limits) {
      for (const { options } of runnersByName.values()) options.lostCalls.reset(limits);
    },
    describeAbandoned(omitMessage) {
      const { name, lostCalls } =
        [...runnersByName.values()].find(({ options }) => options.lostCalls.abandoned)?.options ?? {};
      if (!lostCalls?.abandoned) return undefined;
      if (omitMessage) return `${name}: it was not called again after too many hangs or crashes`;
      return `${name}: ${lostCalls.abandoned.message}`;
    },
  };
}
