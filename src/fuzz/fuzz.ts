import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { surveyProject } from '../checks/dependence.js';
import { type SessionOptions, withPool } from '../checks/session.js';
import { routedCellsOf } from '../checks/valid.js';
import { nameOf } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { shellWord } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { clockAt } from '../project/time.js';
import type { FuzzAnswer } from './answer.js';
import { BUDGETS, paceOf } from './budget.js';
import { concludeFuzz } from './conclude.js';
import type { FuzzOutput, FuzzTask } from './task.js';

export interface FuzzOptions extends SessionOptions {
  /** Valid payloads for each cell. The default suits how the cell is run. */
  runs?: number | undefined;
  /** 1 unless given. */
  seed?: number | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Below this many payloads, starting another process costs more than it saves. */
const WORTH_A_PROCESS = 20_000;

function tasksOf(project: Project): Pick<FuzzTask, 'consumer' | 'version' | 'builds' | 'pace'>[] {
  return project.consumers.flatMap((consumer, index) =>
    project.versions.flatMap(({ name: version }) =>
      (['quick', 'spawned'] as const).flatMap((pace) => {
        const routes = routedCellsOf(consumer, version).filter((routed) => paceOf(project, consumer, routed) === pace);
        return routes.length === 0
          ? []
          : [{ consumer: index, version, builds: routes.map(({ cell }) => cell.build), pace }];
      }),
    ),
  );
}

function commandFor(project: Project, seed: number, runs: number | undefined): string {
  const file = nameOf(join(project.dir, project.file));
  const flags = [runs !== undefined && `--runs ${runs}`, file !== 'matrix.yaml' && `--config ${shellWord(file)}`];
  return ['fourcell fuzz', `--seed ${seed}`, ...flags].filter(Boolean).join(' ');
}

/** Puts generated and drifted payloads through every cell. */
export async function fuzzProject(project: Project, options: FuzzOptions = {}): Promise<FuzzAnswer> {
  const { runs, seed = 1, onProgress } = options;
  if (!Number.isSafeInteger(seed) || (runs !== undefined && !(Number.isSafeInteger(runs) && runs > 0))) {
    throw new FourcellError(
      'usage',
      'seed must be a whole number, and runs a whole number above 0',
      'Correct the options.',
    );
  }
  const now = clockAt(options.asOf);
  const tasks = tasksOf(project);
  const total = tasks.reduce((sum, { pace }) => sum + (runs ?? BUDGETS[pace].runs), 0);
  const done = tasks.map(() => 0);
  const isParallel = total >= WORTH_A_PROCESS && tasks.every(({ pace }) => pace === 'quick');
  const size = isParallel ? Math.min(tasks.length, availableParallelism()) : 1;
  const outputs = await withPool(project, size, options, async (pool) => {
    pool.resize(size, true);
    const { dependence } = await surveyProject(pool, project);
    const running = tasks.map(async (part, i) => {
      const task: FuzzTask = { ...part, seed, runs, dependence };
      const report = (count: number): void => {
        done[i] = count;
        onProgress?.(
          Math.min(
            total,
            done.reduce((a, b) => a + b),
          ),
          total,
        );
      };
      return (await pool.run<FuzzOutput>('fuzz', task, { onProgress: report })).output;
    });
    return Promise.all(running);
  });
  return concludeFuzz(project, outputs, seed, commandFor(project, seed, runs), now);
}
