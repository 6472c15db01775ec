import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Risk } from '../evidence/finding.js';
import { put } from '../json/value.js';
import type { Dependence } from '../judge/dependence.js';
import { FourcellError } from '../problems/error.js';
import { capture } from '../process/capture.js';
import { atEnd } from '../process/cleanup.js';
import { Pool } from '../process/pool.js';
import type { Build } from '../project/project.js';
import { buildsOf, modulesOf, type Project, pathsNamedBy } from '../project/project.js';
import { clockAt } from '../project/time.js';
import { runsAlone } from '../runners/kinds.js';
import type { Opening } from '../runners/runners.js';
import { dependenceOf } from './dependence-of.js';
import { chooseChildPolicy, listSandboxRisks } from './sandboxing.js';
import type { Home, SurveyTask } from './survey.js';

/** What every function that runs builds takes. */
export interface SessionOptions {
  /** The clock for waivers and traffic. A bare date is 00:00 UTC. The default is now. */
  asOf?: string | Date | undefined;
  /** Hears each line that builds and adapters print. Without it their output is dropped. */
  onOutput?: ((line: string) => void) | undefined;
  /** Ends the work and its processes when it fires. The promise is then rejected. */
  signal?: AbortSignal | undefined;
}

/** Checks out what the builds of one ref and setup need, and returns the matrix file's folder there. */
async function checkOutFor(
  project: Project,
  builds: Build[],
  scratch: string,
  { onOutput, signal }: SessionOptions,
): Promise<string> {
  const [{ id: name, ref = '', setup }] = builds as [Build];
  const entries = builds.flatMap(({ code }) => pathsNamedBy(code));
  const run = (dir: string): Promise<unknown> =>
    capture({ name: `the setup of ${name}`, argv: setup ?? [], dir, onOutput, signal });
  const dir = setup
    ? await (await import('../git/setup.js')).checkOutWithSetup(project.dir, ref, entries, scratch, {
        command: setup,
        run,
        atEnd,
      })
    : (await import('../git/checkout.js')).checkOut(project.dir, ref, entries, scratch);
  for (const { id, code } of builds) {
    const absent = modulesOf(code).find((file) => !existsSync(resolve(dir, file)));
    if (absent !== undefined)
      throw new FourcellError(
        'not-found',
        `${id}: ${absent} is neither in ${ref} nor in the working tree`,
        'Check the path.',
      );
  }
  return dir;
}

/** What every build makes of every scenario in its own version. */
export interface ProjectSurvey {
  /** By consumer, then by scenario, as the project lists them. */
  homes: Home[][][];
  dependence: Dependence;
  /** The builds that record their calls, gave a reading, and never made a call. They have shown nothing. */
  silentBuilds: string[];
}

/** A project with the child processes that have its builds. Every source of evidence in it shares one survey. */
export interface Session {
  project: Project;
  pool: Pool;
  /** The clock for waivers and traffic. */
  now: number;
  survey(): Promise<ProjectSurvey>;
}

function findSilentBuilds(project: Project, homes: Home[]): string[] {
  const isSilent = ({ id, code }: Build): boolean => {
    // A client that fetches its payload has made a call, though that one is not recorded.
    if (code.kind !== 'delivered' || !code.effects?.calls || code.via?.kind === 'response') return false;
    const own = homes.filter(({ build }) => build === id);
    return own.some(({ result }) => result.kind === 'reading') && !own.some(({ madeCall }) => madeCall);
  };
  return buildsOf(project)
    .filter(isSilent)
    .map(({ id }) => id);
}

async function surveyProject(pool: Pool, project: Project): Promise<ProjectSurvey> {
  const homes: Home[][][] = project.consumers.map(() => []);
  for (const [consumer, found] of homes.entries()) {
    for (const scenario of project.scenarios.keys()) {
      const task: SurveyTask = { consumer, scenario };
      found.push((await pool.run<Home[]>('survey', task, { careful: true })).output);
    }
  }
  return { homes, dependence: dependenceOf(project, homes), silentBuilds: findSilentBuilds(project, homes.flat(2)) };
}

/** Does work in a session. None of its processes outlives it. */
export async function withSession<T>(
  project: Project,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const now = clockAt(options.asOf);
  let surveyed: Promise<ProjectSurvey> | undefined;
  const opening: Opening = { project, checkouts: {} };
  const removals: (() => void)[] = [];
  const pool = new Pool(opening, options.onOutput, { alone: runsAlone(project), sandbox: chooseChildPolicy(project) });

  const stop = (): void => void pool.close();
  options.signal?.addEventListener('abort', stop);
  try {
    options.signal?.throwIfAborted();
    const keyOf = ({ ref, setup }: Build): string => JSON.stringify([ref, setup]);
    const old = buildsOf(project).filter(({ ref }) => ref !== undefined);
    for (const key of new Set(old.map(keyOf))) {
      const builds = old.filter((build) => keyOf(build) === key);
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-ref-')));
      removals.push(atEnd(() => rmSync(scratch, { recursive: true, force: true })));
      const dir = await checkOutFor(project, builds, scratch, options);
      for (const { id } of builds) put(opening.checkouts, id, dir);
    }
    const answer = await work({ project, pool, now, survey: () => (surveyed ??= surveyProject(pool, project)) });
    await pool.assertNothingDenied();
    // Every answer that lists open risks says what ran outside the sandbox.
    (answer as { risks?: Risk[] } | undefined)?.risks?.push(...listSandboxRisks(project));
    return answer;
  } finally {
    options.signal?.removeEventListener('abort', stop);
    await pool.close();
    for (const remove of removals) remove();
  }
}
