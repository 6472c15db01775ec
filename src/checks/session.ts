import type { Dependence } from '../judge/dependence.js';
import { Pool } from '../process/pool.js';
import type { Build } from '../project/project.js';
import { buildsOf, type Project } from '../project/project.js';
import { clockAt } from '../project/time.js';
import { runsAlone } from '../runners/kinds.js';
import type { Opening } from '../runners/runners.js';
import { type Checkouts, withCheckouts } from './checkouts.js';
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

/** Does work in a session. None of its processes outlives it. `checkouts` is for a caller that has the old code already. */
export function withSession<T>(
  project: Project,
  options: SessionOptions & { checkouts?: Checkouts },
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const runWith = async (checkouts: Checkouts): Promise<T> => {
    const now = clockAt(options.asOf);
    let surveyed: Promise<ProjectSurvey> | undefined;
    const opening: Opening = { project, checkouts };
    const pool = new Pool(opening, options.onOutput, {
      alone: runsAlone(project),
      sandbox: chooseChildPolicy(project),
    });
    const stop = (): void => void pool.close();
    options.signal?.addEventListener('abort', stop);
    try {
      options.signal?.throwIfAborted();
      const answer = await work({ project, pool, now, survey: () => (surveyed ??= surveyProject(pool, project)) });
      await pool.assertNothingDenied();
      // Every answer that lists open risks says what ran outside the sandbox.
      (answer as { risks?: object[] } | undefined)?.risks?.push(...listSandboxRisks(project));
      return answer;
    } finally {
      options.signal?.removeEventListener('abort', stop);
      await pool.close();
    }
  };
  const oldBuilds = buildsOf(project).filter(({ id, ref }) => ref !== undefined && !options.checkouts?.[id]);
  return withCheckouts(project.dir, oldBuilds, options, (checkouts) => runWith({ ...options.checkouts, ...checkouts }));
}
