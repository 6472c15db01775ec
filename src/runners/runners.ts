import { resolve } from 'node:path';
import { own } from '../json/value.js';
import type { Guard } from '../process/guard.js';
import { HELD_BY, isSandboxOff } from '../process/sandbox.js';
import type { Adapter, Build, Consumer, Project } from '../project/project.js';
import type { HangLimits } from './hangs.js';
import { Hangs } from './hangs.js';
import { capabilitiesOf, runnerFor } from './kinds.js';
import type { Literals } from './literals.js';
import type { Runner, Setting } from './runner.js';
import { addSecretsOfProject, maskExpectations } from './secrets.js';

/** What a child is told before its first task. */
export interface Opening {
  project: Project;
  /** For each build that names a git ref, the matrix file's folder as of that commit. */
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
  /** The constants in the source of a build, by its id, or of `adapter NAME`. */
  literals(name: string): Promise<Literals>;
  /** Does work with the builds in another time zone. */
  inZone<T>(zone: string | undefined, work: () => Promise<T>): Promise<T>;
  /** Starts counting lost calls afresh. */
  limitHangs(limits: HangLimits): void;
  /** Which runner is no longer being called, and why, if one has reached a limit. */
  abandoned(unquoted?: boolean): string | undefined;
}

/** Old code that opens a file by a relative path must find the commit's file. One runner works at a time. */
function inFolder(dir: string, runner: Runner): Runner {
  const there = async <T>(work: () => Promise<T>): Promise<T> => {
    const before = process.cwd();
    process.chdir(dir);
    try {
      return await work();
    } finally {
      process.chdir(before);
    }
  };
  return {
    start: () => there(() => runner.start()),
    read: (inputs) => there(() => runner.read(inputs)),
    dispose: () => runner.dispose(),
  };
}

function announced({ guard, name }: Setting, runner: Runner): Runner {
  return {
    start() {
      guard.announce(name);
      return runner.start();
    },
    read(inputs) {
      guard.announce(name);
      return runner.read(inputs);
    },
    dispose: () => runner.dispose(),
  };
}

export async function openRunners({ project, checkouts }: Opening, guard: Guard): Promise<Runners> {
  addSecretsOfProject(project);
  process.chdir(project.dir);
  // Taken once: a module may change the working folder as it loads.
  const home = process.cwd();
  const settings: Setting[] = [];
  const lasting: Runner[] = [];
  const literals = new Map<string, () => Promise<Literals>>();
  const start = async (name: string, role: Setting['role'], part: Build | Adapter): Promise<Runner> => {
    const checkout = own(checkouts, name);
    const place = { dir: checkout ?? home, temporary: checkout !== undefined };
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
    const plain = isIsolated
      ? (await import('./isolated.js')).isolatedRunner(part.code, setting, sandbox)
      : await runnerFor(part.code, setting);
    const runner = announced(setting, checkout ? inFolder(checkout, plain) : plain);
    await runner.start();
    if (keepsProcess || isIsolated) lasting.push(runner);
    return runner;
  };

  const [builds, adapters] = [new Map<string, LoadedBuild>(), new Map<string, Runner>()];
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
      const move = async (to: string | undefined): Promise<void> => {
        if (to === undefined) delete process.env.TZ;
        else process.env.TZ = to;
        for (const runner of lasting) {
          await runner.dispose();
          await runner.start();
        }
      };
      const before = process.env.TZ;
      await move(zone);
      return work().finally(() => move(before));
    },
    limitHangs(limits) {
      for (const { hangs } of settings) hangs.reset(limits);
    },
    abandoned(unquoted) {
      const setting = settings.find(({ hangs }) => hangs.abandoned);
      return (
        setting &&
        `${setting.name}: ${unquoted ? 'it was not called again after too many hangs or crashes' : setting.hangs.abandoned?.message}`
      );
    },
  };
}
