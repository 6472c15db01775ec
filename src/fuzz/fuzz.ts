// The `fuzz` command: divides the cells into tasks, and hands those to child processes.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Session, SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import { collectMisreadBare } from '../evidence/conclude.js';
import { displayPath } from '../files/read.js';
import type { RoutedCell } from '../judge/claims.js';
import { listBareCells, listSampledCells } from '../judge/claims.js';
import { FourcellError } from '../problems/error.js';
import { quoteForShell } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { FuzzAnswer } from './answer.js';
import { BUDGETS, findPace } from './budget.js';
import type { FuzzTally } from './cell-run.js';
import { buildFuzzAnswer } from './conclude.js';
import type { FuzzOutput, FuzzTask } from './task.js';

export interface FuzzOptions extends SessionOptions {
  /** Valid payloads for each cell. The default suits how the cell is run. */
  runs?: number | undefined;
  /** 1 unless given. */
  seed?: number | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Below this many payloads, starting another process costs more than it saves. */
const MIN_PAYLOADS_FOR_PARALLEL = 20_000;

/** Cells with the same consumer, version and pace are one task, so they share their payloads and home readings. */
function groupIntoTasks(cells: readonly RoutedCell[]): Pick<FuzzTask, 'version' | 'builds' | 'pace'>[] {
  const tasks = new Map<string, Pick<FuzzTask, 'version' | 'builds' | 'pace'>>();
  for (const cell of cells) {
    const { consumer, version, build } = cell;
    const pace = findPace(cell);
    const key = JSON.stringify([consumer.name, version, pace]);
    tasks.set(key, { version, pace, builds: [...(tasks.get(key)?.builds ?? []), build.id] });
  }
  return [...tasks.values()];
}

function formatRerunCommand(project: Project, seed: number, runs: number | undefined): string {
  const file = displayPath(join(project.dir, project.file));
  const flags = [runs !== undefined && `--runs ${runs}`, file !== 'matrix.yaml' && `--config ${quoteForShell(file)}`];
  return ['fourcell fuzz', `--seed ${seed}`, ...flags].filter(Boolean).join(' ');
}

/** Puts generated and drifted payloads through every cell. `bareOn` names a version whose `listBareCells` are tried too. */
export async function fuzzCells(
  { project, pool, now, survey }: Session,
  options: FuzzOptions,
  bareOn?: string,
): Promise<FuzzAnswer> {
  const { runs, seed = 1, onProgress } = options;
  if (!Number.isSafeInteger(seed) || (runs !== undefined && !(Number.isSafeInteger(runs) && runs > 0))) {
    throw new FourcellError(
      'usage',
      'seed must be a whole number, and runs a whole number above 0',
      'Correct the options.',
    );
  }

  const tasks = groupIntoTasks(listSampledCells(project, {}));
  const total = tasks.reduce((sum, { pace }) => sum + (runs ?? BUDGETS[pace].runs), 0);
  const done = tasks.map(() => 0);
  const isParallel = total >= MIN_PAYLOADS_FOR_PARALLEL && tasks.every(({ pace }) => pace === 'quick');
  pool.resize(isParallel ? Math.min(tasks.length, availableParallelism()) : 1, true);
  const { dependence, silentBuilds } = await survey();
  const running = tasks.map(async (part, i) => {
    const task: FuzzTask = { ...part, seed, runs, dependence };
    const report = (count: number): void => {
      done[i] = count;
      const sum = done.reduce((a, b) => a + b);
      onProgress?.(Math.min(total, sum), total);
    };
    return (await pool.run<FuzzOutput>('fuzz', task, { onProgress: report })).output;
  });
  const answer = buildFuzzAnswer(
    project,
    await Promise.all(running),
    seed,
    formatRerunCommand(project, seed, runs),
    now,
    silentBuilds,
  );
  if (bareOn === undefined) return answer;
  const tallies: FuzzTally[] = [];
  for (const part of groupIntoTasks(listBareCells(project, dependence).filter(({ version }) => version === bareOn))) {
    const task: FuzzTask = { ...part, seed, runs, dependence, bare: true };
    tallies.push(...(await pool.run<FuzzOutput>('fuzz', task)).output.cells);
  }
  return { ...answer, misreadBare: collectMisreadBare(tallies, project.waivers, now, 'fuzz') };
}

export function fuzzProject(project: Project, options: FuzzOptions = {}): Promise<FuzzAnswer> {
  return withSession(project, options, (session) => fuzzCells(session, options));
}
