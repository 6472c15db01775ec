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
export interface IsolatedOpening {
  code: Code;
  setting: Omit<RunnerOptions, 'lostCalls' | 'guard'>;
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
export async function openIsolated({ code, setting }: IsolatedOpening, guard: Guard): Promise<PerformTask> {
  addSecretsOfProject(setting.project);
  process.chdir(setting.dir);
  const lostCalls = new LostCallCounter();
  guard.announce(setting.name);
  const runner = await startRunner(code, { ...setting, lostCalls, guard });
  addSecretVariables(process.env);
  return async (_, batch): Promise<Reply> => {
    const { inputs, lostCalls: lostSoFar } = batch as Batch;
    lostCalls.resume(lostSoFar);
    const results = await runner.read(inputs);
    return { results, lostCalls, variables: inputs.length === 0 ? { ...process.env } : undefined };
  };
}

/** Starts a runner that sends its inputs to a child process, which runs only this build. */
export function startIsolatedRunner(code: Code, options: RunnerOptions, sandbox: SandboxPolicy): Promise<Runner> {
  const { lostCalls, guard, ...setting } = options;
  const opening: IsolatedOpening = { code, setting };
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (inputs: readonly RunnerInput[]): Promise<Result[]> => {
    pool ??= new Pool(opening, forwardLine, { sandbox, lastWords: (stderr) => findLastError(stderr, setting.dir) });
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
    if (result.kind === 'error' && result.cost === 'lost') await dispose();
    return result;
  };

  return startWaitingRunner(guard, async () => {
    await send([]);
    return { read: isServerCommand(code) ? readEachWith(sendToServer) : send, dispose };
  });
}

/** The parent sends this to a child before its first task. */
export interface ProjectOpening {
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
  /** Says which runner was abandoned and why, if any was. `withoutItsWords` leaves out what it printed or threw. */
  describeAbandoned(withoutItsWords?: boolean): string | undefined;
}

/** A build or an adapter, once it has started. */
interface StartedPart extends Runner {
  setting: RunnerOptions;
  /** Starts its process again, if it keeps one, so that it sees the environment as it is now. */
  restart(): Promise<void>;
  findLiterals(): Promise<Literals>;
}

async function startPart({ code, sandbox: written }: Build | Adapter, setting: RunnerOptions): Promise<StartedPart> {
  const { name, dir, temporary, guard } = setting;
  const sandbox = written !== false && { write: (written?.write ?? []).map((path) => resolve(dir, path)) };
  const needsOwnSandbox = sandbox && code.kind !== 'builtin' && !SANDBOX_KIND && !isSandboxOff();
  const isIsolated = needsOwnSandbox || getCapabilities(code).needsOwnProcess;

  /** A build with a ref works in its checkout, so that a relative path finds that commit's file. */
  const runAsPart = <T>(work: () => Promise<T>): Promise<T> => {
    guard.announce(name);
    if (!temporary) return work();
    // Only one runner works at a time.
    const previous = process.cwd();
    process.chdir(dir);
    return work().finally(() => process.chdir(previous));
  };
  const start = (): Promise<Runner> =>
    runAsPart(() => (isIsolated ? startIsolatedRunner(code, setting, sandbox) : startRunner(code, setting)));

  let runner = await start();
  let literals: Literals | undefined;
  return {
    setting,
    read: (inputs) => runAsPart(() => runner.read(inputs)),
    async restart() {
      if (!runner.dispose) return;
      await runner.dispose();
      runner = await start();
    },
    findLiterals: async () => (literals ??= (await import('./literals.js')).findLiterals(code, dir)),
  };
}

export async function openRunners({ project, checkouts }: ProjectOpening, guard: Guard): Promise<Runners> {
  addSecretsOfProject(project);
  process.chdir(project.dir);
  // Read it now, because a module may change the working folder as it loads.
  const projectDir = process.cwd();
  const parts = new Map<string, StartedPart>();
  const start = async (name: string, role: RunnerOptions['role'], part: Build | Adapter): Promise<Runner> => {
    const checkout = getOwn(checkouts, name);
    const place = { dir: checkout ?? projectDir, temporary: checkout !== undefined };
    const setting = {
      name,
      role,
      project,
      timeoutMs: part.timeoutMs,
      lostCalls: new LostCallCounter(),
      guard,
      ...place,
    };
    const started = await startPart(part, setting);
    parts.set(name, started);
    return started;
  };
  const setTimeZone = async (zone: string | undefined): Promise<void> => {
    if (zone === undefined) delete process.env.TZ;
    else process.env.TZ = zone;
    for (const part of parts.values()) await part.restart();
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
    adapter: (name) => parts.get(`adapter ${name}`) as Runner,
    literals: (name) => (parts.get(name) as StartedPart).findLiterals(),
    async runInTimeZone(zone, work) {
      if (zone === undefined) return work();
      const before = process.env.TZ;
      await setTimeZone(zone);
      return work().finally(() => setTimeZone(before));
    },
    limitLostCalls(limits) {
      for (const { setting } of parts.values()) setting.lostCalls.reset(limits);
    },
    describeAbandoned(withoutItsWords) {
      const { name, lostCalls } = [...parts.values()].find(({ setting }) => setting.lostCalls.abandoned)?.setting ?? {};
      if (!lostCalls?.abandoned) return undefined;
      if (withoutItsWords) return `${name}: it was not called again after too many hangs or crashes`;
      return `${name}: ${lostCalls.abandoned.message}`;
    },
  };
}
