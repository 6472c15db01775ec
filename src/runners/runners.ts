// Starts all the builds and adapters of a project in the child process. Tasks reach them through `Runners`.

import { resolve } from 'node:path';
import { own } from '../json/value.js';
import type { Guard } from '../process/guard.js';
import { HELD_BY, isSandboxOff } from '../process/sandbox.js';
import type { Adapter, Build, Consumer, Project } from '../project/project.js';
import { type HangLimits, Hangs } from './hangs.js';
import { isolatedRunner } from './isolated.js';
import { capabilitiesOf, runnerFor } from './kinds.js';
import type { Literals } from './literals.js';
import { type Runner, type Setting, wrapCalls } from './runner.js';
import { addSecretsOfProject, maskExpectations } from './secrets.js';

/** The parent sends this to a child before its first task. */
export interface Opening {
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
  inZone<T>(zone: string | undefined, work: () => Promise<T>): Promise<T>;
  /** Sets the limits on lost calls, and resets the counts. */
  limitHangs(limits: HangLimits): void;
  /** Says which runner was abandoned and why, if any was. `withoutItsWords` leaves out what it printed or threw. */
  abandoned(withoutItsWords?: boolean): string | undefined;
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

export async function openRunners({ project, checkouts }: Opening, guard: Guard): Promise<Runners> {
  addSecretsOfProject(project);
  process.chdir(project.dir);
  // Read it now, because a module may change the working folder as it loads.
  const projectDir = process.cwd();
  const settings: Setting[] = [];
  const runnersWithProcess: Runner[] = [];
  const literals = new Map<string, () => Promise<Literals>>();
  const start = async (name: string, role: Setting['role'], part: Build | Adapter): Promise<Runner> => {
    const checkout = own(checkouts, name);
    const place = { dir: checkout ?? projectDir, temporary: checkout !== undefined };
    const setting: Setting = { name, role, project, timeoutMs: part.timeoutMs, hangs: new Hangs(), guard, ...place };
    settings.push(setting);
    let found: Literals | undefined;
    literals.set(name, async () => (found ??= (await import('./literals.js')).literalsOf(part.code, setting.dir)));
    const { keepsProcess, needsOwnProcess } = capabilitiesOf(part.code);
    const sandbox = part.sandbox !== false && {
      write: (part.sandbox?.write ?? []).map((path) => resolve(setting.dir, path)),
    };
    const needsOwnSandbox = sandbox && part.code.kind !== 'builtin' && !HELD_BY && !isSandboxOff();
    const isIsolated = needsOwnProcess || needsOwnSandbox;
    const inner = isIsolated ? isolatedRunner(part.code, setting, sandbox) : await runnerFor(part.code, setting);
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
    async inZone(zone, work) {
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
    limitHangs(limits) {
      for (const { hangs } of settings) hangs.reset(limits);
    },
    abandoned(withoutItsWords) {
      const setting = settings.find(({ hangs }) => hangs.abandoned);
      if (!setting) return undefined;
      if (withoutItsWords) return `${setting.name}: it was not called again after too many hangs or crashes`;
      return `${setting.name}: ${setting.hangs.abandoned?.message}`;
    },
  };
}
