// The `fuzz` command: divides the cells into tasks for child processes, builds the answer from their counts, and saves
// counterexamples.

import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { displayPath, sha256 } from '../../base/files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../../base/files/write.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatCount, quoteForShell } from '../../base/problems/words.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { collectMisreadBare, conclude, listCellsLeftOut, type SampledCell } from '../../engine/evidence/conclude.js';
import type { Evidence } from '../../engine/evidence/explain.js';
import { makeGeneralFinding, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import { findExceededWaivers } from '../../engine/evidence/tally.js';
import { isWaived } from '../../engine/evidence/waivers.js';
import { listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import { listBuilds, type Project } from '../../project/project.js';
import {
  formatSaved,
  formatSavedIndex,
  locateSavedIndex,
  readSavedIndex,
  SAVED_SUFFIX,
} from '../../project/stored-files.js';
import { BUDGETS, type FuzzAnswer, type FuzzCell, findPace } from './answer.js';
import type { FuzzTally } from './cell-run.js';
import type { FuzzOutput, FuzzTask } from './task.js';

// `fuzz --save`: writes counterexamples to files, which `run` then checks every time.

/**
 * Writes each counterexample that is not waived into a folder, and lists that folder for `run`. A file is named for
 * its content, so saving never replaces another. Returns the files that changed.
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

/** A finding for a task that ended early, or could not make enough payloads. */
function findShortfall({ ranOutAt, abandoned, origin, variety, monotonous, cells }: FuzzOutput): NewFinding[] {
  const version = cells[0]?.version;
  const makeFinding = (message: string, hint: string): NewFinding[] => [
    { ...makeGeneralFinding('too-few', message, hint), cells: cells.map(({ build, version }) => ({ build, version })) },
  ];
  if (abandoned !== undefined)
    return makeFinding(`Fuzzing ${version} ended early. ${abandoned}`, 'Mend the hang or the crash first.');
  if (ranOutAt === undefined && !(origin === 'fallback' && monotonous)) return [];
  const made =
    ranOutAt === undefined
      ? formatCount(variety, `different ${version} payload`)
      : `${ranOutAt} valid ${version} payloads`;
  return makeFinding(
    `Too few payloads: only ${made} could be made`,
    'Add scenarios, or simplify the part of the schema that is hard to satisfy.',
  );
}

function listGeneratorRisks({ origin, variety, monotonous, cells }: FuzzOutput): Risk[] {
  const version = cells[0]?.version;
  if (origin === 'fallback') {
    return [
      {
        code: 'schema-unsatisfied',
        message: `Nothing could be generated from the schema of ${version}, so its scenarios' payloads were varied instead`,
      },
    ];
  }
  if (origin === 'schema' || !monotonous) return [];
  return [
    {
      code: 'little-variety',
      message: `${version} has no schema, and its scenarios gave only ${formatCount(variety, 'different payload')}`,
    },
  ];
}

/** Counts the payloads that no build of another version judged. */
function countUnjudged(project: Project, cells: readonly FuzzTally[]): number {
  const versionByBuild = new Map(listBuilds(project).map(({ id, reads }) => [id, reads]));
  return project.versions.reduce((sum, { name }) => {
    const ofVersion = cells.filter(({ version }) => version === name);
    const judged = ofVersion
      .filter(({ build }) => versionByBuild.get(build) !== name)
      .map(({ runs, unjudged }) => runs - unjudged);
    return sum + Math.max(0, ...ofVersion.map(({ runs }) => runs)) - Math.max(0, ...judged);
  }, 0);
}

function listRisks(outputs: readonly FuzzOutput[], tallies: readonly FuzzTally[], unjudged: number): Risk[] {
  // Several consumers' tasks may share a version, whose risks are said once.
  const risksByVersion = new Map(outputs.map((output) => [output.cells[0]?.version, listGeneratorRisks(output)]));
  const risks = [...risksByVersion.values()].flat();
  for (const { build, version, unvouched } of tallies) {
    if (unvouched === 0) continue;
    const payloads = formatCount(unvouched, `generated ${version} payload`);
    const message = `An adapter for ${build} refused ${payloads}, and ${version} has no schema to say whether they are valid`;
    risks.push({ code: 'refused-unvouched', message });
  }
  if (unjudged > 0) {
    const message = `No build of another version judged ${formatCount(unjudged, 'generated payload')}`;
    risks.push({ code: 'unjudged', message });
  }
  return risks;
}

function buildFuzzAnswer(
  project: Project,
  outputs: readonly FuzzOutput[],
  seed: number,
  reproduce: string,
  now: number,
  silentBuilds: readonly string[],
): FuzzAnswer {
  const all = outputs.flatMap((output) =>
    output.cells.map((cell) => ({ ...cell, mustPreserve: findShortfall(output).length === 0 })),
  );
  const tallies = listSampledCells(project, {}).flatMap(({ build, version }) =>
    all.filter((cell) => cell.build === build.id && cell.version === version),
  );
  const unjudged = countUnjudged(project, tallies);
  const untested = makeGeneralFinding(
    'untested',
    'No cell takes generated payloads',
    'Add a consumer that is code. Models and producers are judged by "fourcell run".',
  );
  const { ok, findings, risks, waivers, ...concluded } = conclude(
    {
      command: 'fuzz',
      waivers: project.waivers,
      cells: tallies,
      silentBuilds,
      findings: tallies.length === 0 ? [untested] : outputs.flatMap(findShortfall),
      risks: listRisks(outputs, tallies, unjudged),
    },
    now,
  );
  const exceeded = findExceededWaivers(project.waivers, tallies, 'fuzz');
  const cells = tallies.map(
    ({ runs, drifted, unresolved, examples, causes }, i): FuzzCell => ({
      ...(concluded.cells[i] as SampledCell),
      runs,
      drifted,
      unresolved,
      counterexamples: causes.entries.map(([, cause], n) => ({
        ...(examples[n] as Evidence),
        count: cause.count,
        waived: isWaived(project.waivers, cause, now, exceeded),
        reproduce,
      })),
    }),
  );
  return {
    fourcell: 1,
    command: 'fuzz',
    ok,
    name: project.name,
    seed,
    cells,
    leftOut: listCellsLeftOut(project),
    unjudged,
    findings,
    risks,
    waivers,
  };
}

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
