// A session holds what the steps of one command share: the checkouts of old code, the child processes, their sandbox,
// and what each build was found to read.

import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { setOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatList } from '../../base/problems/words.js';
import { captureOutput } from '../../base/process/capture.js';
import { registerCleanup } from '../../base/process/cleanup.js';
import { hasSystemSandbox } from '../../base/process/landstrip.js';
import { Pool } from '../../base/process/pool.js';
import type { ProgramOptions } from '../../base/process/program.js';
import {
  DEFAULT_POLICY,
  isSandboxOff,
  refuseInDryRun,
  SANDBOX_KIND,
  type SandboxPolicy,
} from '../../base/process/sandbox.js';
import {
  type Adapter,
  type Build,
  type Code,
  listBuilds,
  listModuleFiles,
  listPossiblePaths,
  type Project,
} from '../../project/project.js';
import { resolveClock } from '../../project/time.js';
import { getCapabilities, needsSingleChild } from '../../runners/kinds.js';
import type { ProjectInitData } from '../../runners/runners.js';
import type { Dependence } from '../judge/cells.js';
import { type BuildSurvey, mustMakeCall, type SurveyTask, summariseSurveys } from './survey.js';

/** A build or a producer that is run as it was at `ref`. */
type OldCode = Pick<Build, 'id' | 'code' | 'ref' | 'setup'>;
type SetupOptions = Pick<ProgramOptions, 'onOutput' | 'signal'>;

/** For each build or producer, by its id: the matrix file's folder as of its commit. */
export type Checkouts = Record<string, string>;

/** `group` has one ref and one setup. Returns the checkout's copy of `folder`. */
async function checkOutGroup(
  folder: string,
  group: OldCode[],
  scratch: string,
  options: SetupOptions,
  beforeRemoval: (work: () => void) => void,
): Promise<string> {
  const [{ id: name, ref = '', setup }] = group as [OldCode];
  const { onOutput, signal } = options;
  const entries = group.flatMap(({ code }) => listPossiblePaths(code));
  const run = (dir: string): Promise<unknown> =>
    captureOutput({ name: `the setup of ${name}`, argv: setup ?? [], dir, onOutput, signal });
  const { checkOut, checkOutWithSetup } = await import('../../base/git/checkout.js');
  const dir = setup
    ? await checkOutWithSetup(folder, ref, entries, scratch, { command: setup, run, atEnd: registerCleanup })
    : checkOut(folder, ref, entries, scratch, beforeRemoval);
  for (const { id, code } of group) {
    const absent = listModuleFiles(code).find((file) => !existsSync(resolve(dir, file)));
    if (absent === undefined) continue;
    const message = `${id}: ${absent} is neither in ${ref} nor in the working tree`;
    throw new FourcellError('not-found', message, 'Check the path.');
  }
  return dir;
}

export async function withCheckouts<T>(
  folder: string,
  oldCode: readonly OldCode[],
  options: SetupOptions,
  work: (checkouts: Checkouts) => Promise<T>,
): Promise<T> {
  const checkouts: Checkouts = {};
  const cleanups: (() => void)[] = [];
  // The last to be added runs first.
  const addCleanup = (cleanup: () => void): void => void cleanups.unshift(registerCleanup(cleanup));
  try {
    for (const group of groupBy(oldCode, ({ ref, setup }) => JSON.stringify([ref, setup])).values()) {
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-ref-')));
      addCleanup(() => rmSync(scratch, { recursive: true, force: true }));
      const dir = await checkOutGroup(folder, group, scratch, options, addCleanup);
      for (const { id } of group) setOwn(checkouts, id, dir);
    }
    return await work(checkouts);
  } finally {
    for (const cleanup of cleanups) cleanup();
  }
}

type UserCode = Pick<Build | Adapter, 'code' | 'sandbox'> & { name: string };

function listUserCode(project: Project): UserCode[] {
  const builds = listBuilds(project).map((build) => ({ ...build, name: build.id }));
  const adapters = project.adapters.map((adapter) => ({ ...adapter, name: `adapter ${adapter.name}` }));
  return [...builds, ...adapters].filter(({ code }) => code.kind !== 'builtin');
}

function isJavaScript(code: Code): boolean {
  if (code.kind === 'delivered') return code.via?.kind !== 'program' && isJavaScript(code.code);
  return code.kind === 'module' || code.kind === 'model';
}

/**
 * The sandbox policy of the child that runs a project's tasks, or false for no sandbox. Usually all the builds share the
 * child's sandbox. If any sets `sandbox`, the child has none, and each build that needs one gets its own process.
 */
function chooseChildPolicy(project: Project): SandboxPolicy {
  const all = listUserCode(project);
  for (const { name, sandbox } of all) if (sandbox === false || isSandboxOff()) refuseInDryRun(name);
  if (isSandboxOff() || SANDBOX_KIND) return false;
  const isAllDefault = all.every(({ sandbox }) => sandbox === undefined);
  if (hasSystemSandbox()) return isAllDefault ? DEFAULT_POLICY : false;

  const unprotected = all.find(({ code, sandbox }) => sandbox !== false && !isJavaScript(code));
  if (unprotected) {
    const message = `${unprotected.name} is no JavaScript module, and this machine has no sandbox to run it in`;
    const hint =
      'Use Linux 5.13 or later with Landlock, or macOS, and install optional packages. If it has no side effects, set "sandbox: false" on it, or pass --no-sandbox.';
    throw new FourcellError('cannot-start', message, hint);
  }
  // Under Node's permission flag, the child could not start the process that such a build needs.
  const needsOwnProcess = all.some(({ code }) => getCapabilities(code).needsOwnProcess);
  return isAllDefault && !needsOwnProcess ? DEFAULT_POLICY : false;
}

/** The open risks that name what runs outside the sandbox, if anything does. */
function listSandboxRisks(project: Project): { code: string; message: string }[] {
  const all = listUserCode(project);
  const unsandboxed = all.filter(({ sandbox }) => isSandboxOff() || sandbox === false);
  const sandboxed = all.filter((code) => !unsandboxed.includes(code));
  const listNames = (codes: UserCode[]): string => formatList(codes.map(({ name }) => name));
  const messages: string[] = [];
  if (unsandboxed.length > 0)
    messages.push(`${listNames(unsandboxed)} ran outside the sandbox, so any files and connections were real`);
  if (sandboxed.length > 0 && !hasSystemSandbox())
    messages.push(`this machine has no sandbox, so only Node's own checks restricted ${listNames(sandboxed)}`);
  return messages.map((message) => ({ code: 'no-sandbox', message }));
}

/** What every function that runs builds takes. */
export interface SessionOptions {
  /** The clock for waivers and traffic. A bare date is 00:00 UTC. The default is now. */
  asOf?: string | Date | undefined;
  /** Is called with each line that builds and adapters print. Without it their output is dropped. */
  onOutput?: ((line: string) => void) | undefined;
  /** Ends the work and its processes when it fires. The promise is then rejected. */
  signal?: AbortSignal | undefined;
}

/** What every build makes of every scenario in its own version. */
export interface ProjectSurvey {
  /** Indexed by consumer, then scenario, then build, in the order that the project lists them. */
  buildSurveys: BuildSurvey[][][];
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

function findSilentBuilds(project: Project, buildSurveys: BuildSurvey[]): string[] {
  const isSilent = ({ id, code }: Build): boolean => {
    if (!mustMakeCall(code)) return false;
    const own = buildSurveys.filter(({ build }) => build === id);
    return own.some(({ result }) => result.kind === 'reading') && !own.some(({ madeCall }) => madeCall);
  };
  return listBuilds(project)
    .filter(isSilent)
    .map(({ id }) => id);
}

async function surveyProject(pool: Pool, project: Project): Promise<ProjectSurvey> {
  const buildSurveys: BuildSurvey[][][] = project.consumers.map(() => []);
  for (const [consumer, found] of buildSurveys.entries()) {
    for (const scenario of project.scenarios.keys()) {
      const task: SurveyTask = { consumer, scenario };
      found.push((await pool.run<BuildSurvey[]>('survey', task, { tracesEachCall: true })).output);
    }
  }
  return {
    buildSurveys,
    dependence: summariseSurveys(project, buildSurveys),
    silentBuilds: findSilentBuilds(project, buildSurveys.flat(2)),
  };
}

/** Does work in a session. None of its processes outlives it. `checkouts` is for a caller that has the old code already. */
export function withSession<T>(
  project: Project,
  options: SessionOptions & { checkouts?: Checkouts },
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const runWith = async (checkouts: Checkouts): Promise<T> => {
    const now = resolveClock(options.asOf);
    let surveyed: Promise<ProjectSurvey> | undefined;
    const initData: ProjectInitData = { project, checkouts };
    const pool = new Pool(initData, options.onOutput, {
      hasSingleChild: needsSingleChild(project),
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
  const oldBuilds = listBuilds(project).filter(({ id, ref }) => ref !== undefined && !options.checkouts?.[id]);
  return withCheckouts(project.dir, oldBuilds, options, (checkouts) => runWith({ ...options.checkouts, ...checkouts }));
}
