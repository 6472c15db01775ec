// The `fuzz` command: divides the cells into tasks for child processes, builds the answer from their counts, and saves
// counterexamples.

import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { groupBy, sumBy } from '../../base/collections.js';
import { displayPath, sha256 } from '../../base/files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../../base/files/write.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatCount, quoteForShell } from '../../base/problems/words.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import {
  collectMisreadBare,
  conclude,
  listCellsLeftOut,
  type MisreadBare,
  type SampledCell,
} from '../../engine/evidence/conclude.js';
import { makeGeneralFinding, type Risk } from '../../engine/evidence/finding.js';
import { findExceededWaivers } from '../../engine/evidence/tally.js';
import { isWaived } from '../../engine/evidence/waivers.js';
import { listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import type { Project } from '../../project/project.js';
import {
  formatSaved,
  formatSavedIndex,
  locateSavedIndex,
  readSavedIndex,
  SAVED_SUFFIX,
} from '../../project/stored-files.js';
import { BUDGETS, type Counterexample, type FuzzAnswer, type FuzzCell, findPace } from './answer.js';
import type { FuzzTally } from './cell-run.js';
import type { FuzzOutput, FuzzTask } from './task.js';

/**
 * `fuzz --save`: writes each counterexample that is not waived into a folder, and lists that folder for `run`. A file is
 * named for its content, so saving never replaces another. Returns the files that changed.
 */
export function saveCounterexamples(
  project: Project,
  answer: FuzzAnswer,
  dir: string,
  options: WriteOptions,
): string[] {
  const files = new Map<string, string>();
  for (const { build, version, counterexamples } of answer.cells) {
    for (const example of counterexamples.filter(({ waived }) => !waived)) {
      const text = formatSaved({ build, version, ...example });
      const stem = [build, 'on', version, example.fixture]
        .join('-')
        .replace(/[^\w@.-]+/g, '_')
        .slice(0, 100);
      files.set(join(resolve(dir), `${stem}-${sha256(text).slice(0, 8)}${SAVED_SUFFIX}`), text);
    }
  }
  const written = writeUserFiles(files, options);
  const indexFile = locateSavedIndex(project.dir, project.file);
  const folders = readSavedIndex(indexFile);
  const folder = displayPath(resolve(dir), project.dir);
  if (files.size > 0 && !folders.includes(folder)) {
    if (!options.dryRun) writeWhole(indexFile, formatSavedIndex([...folders, folder]));
    written.push(indexFile);
  }
  return written.map((file) => displayPath(file));
}

/** Counts the payloads that no build of another version judged. */
function countUnjudged(tallies: readonly FuzzTally[]): number {
  return sumBy(
    groupBy(tallies, ({ version }) => version),
    ([version, cells]) => {
      const judged = cells.filter(({ reads }) => reads !== version).map(({ runs, unjudged }) => runs - unjudged);
      return Math.max(...cells.map(({ runs }) => runs)) - Math.max(0, ...judged);
    },
  );
}

function listRisks(outputs: readonly FuzzOutput[], tallies: readonly FuzzTally[], unjudged: number): Risk[] {
  // Several consumers' tasks may share a version, whose risks are said once.
  const risks = [...new Map(outputs.map((output) => [output.cells[0]?.version, output.risks])).values()].flat();
  for (const { build, version, refusedWithoutSchema } of tallies) {
    if (refusedWithoutSchema === 0) continue;
    const payloads = formatCount(refusedWithoutSchema, `generated ${version} payload`);
    const message = `An adapter for ${build} refused ${payloads}, and ${version} has no schema to say whether they are valid`;
    risks.push({ code: 'refused-unvouched', message });
  }
  if (unjudged > 0) {
    const message = `No build of another version judged ${formatCount(unjudged, 'generated payload')}`;
    risks.push({ code: 'unjudged', message });
  }
  return risks;
}

const UNTESTED = makeGeneralFinding(
  'untested',
  'No cell takes generated payloads',
  'Add a consumer that is code. Models and producers are judged by "fourcell run".',
);

export interface FuzzOptions extends SessionOptions {
  /** Valid payloads for each cell. The default suits how the cell is run. */
  runs?: number | undefined;
  /** 1 unless given. */
  seed?: number | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Below this many payloads, starting another process costs more than it saves. */
const MIN_PAYLOADS_FOR_PARALLEL = 20_000;

/** Runs a task for each consumer, version and pace. The cells of a task share their payloads and home readings. */
async function runTasks(
  { pool, survey }: Session,
  cells: readonly RoutedCell[],
  { runs, seed = 1, onProgress }: FuzzOptions,
): Promise<FuzzOutput[]> {
  const groups = [
    ...groupBy(cells, (cell) => JSON.stringify([cell.consumer.name, cell.version, findPace(cell)])).values(),
  ];
  const total = sumBy(groups, ([first]) => runs ?? BUDGETS[findPace(first)].runs);
  const isParallel = total >= MIN_PAYLOADS_FOR_PARALLEL && cells.every((cell) => findPace(cell) === 'quick');
  pool.resize(isParallel ? Math.min(groups.length, availableParallelism()) : 1, true);
  const { dependence } = await survey();
  const done = groups.map(() => 0);
  const running = groups.map(async (group, i) => {
    const { version, isBare } = group[0];
    const builds = group.map(({ build }) => build.id);
    const task: FuzzTask = { version, builds, pace: findPace(group[0]), seed, runs, dependence, isBare };
    const report = (count: number): void => {
      done[i] = count;
      const sum = sumBy(done, (one) => one);
      onProgress?.(Math.min(total, sum), total);
    };
    return (await pool.run<FuzzOutput>('fuzz', task, { onProgress: report })).output;
  });
  return Promise.all(running);
}

function formatRerunCommand(project: Project, seed: number, runs: number | undefined): string {
  const file = displayPath(join(project.dir, project.file));
  const flags = [runs !== undefined && `--runs ${runs}`, file !== 'matrix.yaml' && `--config ${quoteForShell(file)}`];
  return ['fourcell fuzz', `--seed ${seed}`, ...flags].filter(Boolean).join(' ');
}

/** Puts generated and drifted payloads through every cell. */
export async function fuzzCells(session: Session, options: FuzzOptions): Promise<FuzzAnswer> {
  const { project, now } = session;
  const { runs, seed = 1 } = options;
  if (!Number.isSafeInteger(seed) || (runs !== undefined && !(Number.isSafeInteger(runs) && runs > 0))) {
    const message = 'seed must be a whole number, and runs a whole number above 0';
    throw new FourcellError('usage', message, 'Correct the options.');
  }
  const sampled = listSampledCells(project, {});
  const outputs = await runTasks(session, sampled, options);
  const unordered = outputs.flatMap(({ cells }) => cells);
  const tallies = sampled.flatMap(({ build, version }) =>
    unordered.filter((cell) => cell.build === build.id && cell.version === version),
  );
  const unjudged = countUnjudged(tallies);
  const { ok, cells, ...concluded } = conclude(
    {
      command: 'fuzz',
      waivers: project.waivers,
      cells: tallies,
      silentBuilds: (await session.survey()).silentBuilds,
      findings: tallies.length === 0 ? [UNTESTED] : outputs.flatMap(({ findings }) => findings),
      risks: listRisks(outputs, tallies, unjudged),
    },
    now,
  );
  const exceeded = findExceededWaivers(project.waivers, tallies, 'fuzz');
  const reproduce = formatRerunCommand(project, seed, runs);
  const fuzzed = tallies.map(({ runs, drifted, unresolved, examples, causes }, i): FuzzCell => {
    const counterexamples = causes.entries.map(([, cause], n) => {
      const waived = isWaived(project.waivers, cause, now, exceeded);
      return { ...examples[n], count: cause.count, waived, reproduce } as Counterexample;
    });
    return { ...(cells[i] as SampledCell), runs, drifted, unresolved, counterexamples };
  });
  const leftOut = listCellsLeftOut(project);
  return { fourcell: 1, command: 'fuzz', ok, name: project.name, seed, cells: fuzzed, leftOut, unjudged, ...concluded };
}

/** For the gate: puts generated payloads through a version's `listBareCells`, and lists what their builds misread. */
export async function fuzzBareCells(session: Session, version: string, options: FuzzOptions): Promise<MisreadBare[]> {
  const { project, now, survey } = session;
  const bare = listBareCells(project, (await survey()).dependence).filter((cell) => cell.version === version);
  const tallies = (await runTasks(session, bare, options)).flatMap(({ cells }) => cells);
  return collectMisreadBare(tallies, project.waivers, now, 'fuzz');
}

export function fuzzProject(project: Project, options: FuzzOptions = {}): Promise<FuzzAnswer> {
  return withSession(project, options, (session) => fuzzCells(session, options));
}
