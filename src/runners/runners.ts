// Starts all the builds and adapters of a project, each in the child process or in a process of its own, and sets up
// the masking of credentials in their readings. Tasks reach them through `Runners`.

import { resolve } from 'node:path';
import { getOwn } from '../base/json/value.js';
import { addSecretVariables, maskValue, type Variables } from '../base/problems/secrets.js';
import { findLastError } from '../base/process/capture.js';
import type { Guard } from '../base/process/guard.js';
import { Pool } from '../base/process/pool.js';
import { HELD_BY, isSandboxOff, type SandboxPolicy } from '../base/process/sandbox.js';
import type { PerformTask } from '../base/process/serve.js';
import { type Adapter, type Build, type Code, type Consumer, listCodes, type Project } from '../project/project.js';
import { addSecretsOfCode } from '../project/read-delivery.js';
import { createRunner, getCapabilities, isServerCommand, whileWaiting } from './kinds.js';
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
  wrapCalls,
} from './runner.js';

/** Registers the matrix file's secrets in this process. Only the parent registered them, as it read the file. */
function addSecretsOfProject(project: Project): void {
  for (const code of listCodes(project)) addSecretsOfCode(code);
}

/** Masks each `expect` too, so that it still equals a masked reading. Call it after the builds have loaded. */
function maskExpectations(project: Project): void {
  // A module may have read a `.env` file as it loaded.
  addSecretVariables(process.env);
  for (const scenario of project.scenarios) scenario.expect = maskValue(scenario.expect);
}

/** This is sent to the build's process before its first task. */
export interface IsolatedOpening {
  code: Code;
  setting: Omit<RunnerOptions, 'hangs' | 'guard'>;
}

/** Inputs or results. The count of lost calls travels with them, so that it survives a restart of the process. */
interface Batch<Item> {
  items: readonly Item[];
  hangs: LostCallCounter;
}

interface Reply extends Batch<Result> {
  /** The environment after the build has loaded. It may have read a `.env` file, whose credentials must be masked. */
  variables?: Variables | undefined;
}

/** Starts the build in its own process, and returns the function that answers `isolatedRunner`'s batches. */
export async function openIsolated({ code, setting }: IsolatedOpening, guard: Guard): Promise<PerformTask> {
  addSecretsOfProject(setting.project);
  process.chdir(setting.dir);
  const hangs = new LostCallCounter();
  const runner = await createRunner(code, { ...setting, hangs, guard });
  guard.announce(setting.name);
  await runner.start();
  addSecretVariables(process.env);
  return async (_, batch): Promise<Reply> => {
    const { items: inputs, hangs: hangsSoFar } = batch as Batch<RunnerInput>;
    hangs.resume(hangsSoFar);
    const items = await runner.read(inputs);
    return { items, hangs, variables: inputs.length === 0 ? { ...process.env } : undefined };
  };
}

export function isolatedRunner(
  code: Code,
  { hangs, guard, ...setting }: RunnerOptions,
  sandbox: SandboxPolicy,
): Runner {
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (items: readonly RunnerInput[]): Promise<Result[]> => {
    const opening: IsolatedOpening = { code, setting };
    pool ??= new Pool(opening, forwardLine, { sandbox, lastWords: (stderr) => findLastError(stderr, setting.dir) });
    try {
      const { output } = await pool.run<Reply>('read', { items, hangs }, { careful: guard.careful });
      hangs.resume(output.hangs);
      if (output.variables) addSecretVariables(output.variables);
      return [...output.items];
    } catch (thrown) {
      await dispose();
      throw thrown;
    }
  };

  /** After a lost call the server's whole process group is killed. The next input starts a new one. */
  const sendToServer = async (input: RunnerInput): Promise<Result> => {
    const result = hangs.abandoned ?? ((await send([input]))[0] as Result);
    if (result.kind === 'error' && result.cost === 'lost') await dispose();
    return result;
  };

  const read = isServerCommand(code) ? readEachWith(sendToServer) : send;
  return whileWaiting(guard, { start: async () => void (await send([])), read, dispose });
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

/** Runs a build in its checkout, so that a relative path finds that commit's file. Only one runner works at a time. */
function inFolder(dir: string, runner: Runner): Runner {
  return wrapCalls(runner, async (call) => {
    const previous = process.cwd();
    process.chdir(dir);
    try {
      return await call();
    } finally {
      process.chdir(previous);
    }
  });
}

export async function openRunners({ project, checkouts }: ProjectOpening, guard: Guard): Promise<Runners> {
  addSecretsOfProject(project);
  process.chdir(project.dir);
  // Read it now, because a module may change the working folder as it loads.
  const projectDir = process.cwd();
  const settings: RunnerOptions[] = [];
  const runnersWithProcess: Runner[] = [];
  const literals = new Map<string, () => Promise<Literals>>();
  const start = async (name: string, role: RunnerOptions['role'], part: Build | Adapter): Promise<Runner> => {
    const checkout = getOwn(checkouts, name);
    const place = { dir: checkout ?? projectDir, temporary: checkout !== undefined };
    const setting: RunnerOptions = {
      name,
      role,
      project,
      timeoutMs: part.timeoutMs,
      hangs: new LostCallCounter(),
      guard,
      ...place,
    };
    settings.push(setting);
    let found: Literals | undefined;
    literals.set(name, async () => (found ??= (await import('./literals.js')).findLiterals(part.code, setting.dir)));
    const { keepsProcess, needsOwnProcess } = getCapabilities(part.code);
    const sandbox = part.sandbox !== false && {
      write: (part.sandbox?.write ?? []).map((path) => resolve(setting.dir, path)),
    };
    const needsOwnSandbox = sandbox && part.code.kind !== 'builtin' && !HELD_BY && !isSandboxOff();
    const isIsolated = needsOwnProcess || needsOwnSandbox;
    const inner = isIsolated ? isolatedRunner(part.code, setting, sandbox) : await createRunner(part.code, setting);
    const runner = wrapCalls(checkout ? inFolder(checkout, inner) : inner, (call) => {
      guard.announce(name);
      return call();
    });
    await runner.start();
    if (keepsProcess || isIsolated) runnersWithProcess.push(runner);
    return runner;
  };

  const builds = new Map<string, LoadedBuild>();
  const adapters = new Map<string, Runner>();
  for (const consumer of project.consumers) {
    for (const build of consumer.builds)
      builds.set(build.id, { build, consumer, runner: await start(build.id, 'build', build) });
  }
  for (const adapter of project.adapters)
    adapters.set(adapter.name, await start(`adapter ${adapter.name}`, 'adapter', adapter));
  maskExpectations(project);

  return {
    project,
    build: (id) => builds.get(id) as LoadedBuild,
    adapter: (name) => adapters.get(name) as Runner,
    literals: (name) => (literals.get(name) as () => Promise<Literals>)(),
    async runInTimeZone(zone, work) {
      if (zone === undefined) return work();
      const setZone = async (to: string | undefined): Promise<void> => {
        if (to === undefined) delete process.env.TZ;
        else process.env.TZ = to;
        for (const runner of runnersWithProcess) {
          await runner.dispose();
          await runner.start();
        }
      };
      const before = process.env.TZ;
      await setZone(zone);
      return work().finally(() => setZone(before));
    },
    limitLostCalls(limits) {
      for (const { hangs } of settings) hangs.reset(limits);
    },
    describeAbandoned(withoutItsWords) {
      const setting = settings.find(({ hangs }) => hangs.abandoned);
      if (!setting) return undefined;
      if (withoutItsWords) return `${setting.name}: it was not called again after too many hangs or crashes`;
      return `${setting.name}: ${setting.hangs.abandoned?.message}`;
    },
  };
}
