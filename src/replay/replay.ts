import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { surveyProject } from '../checks/dependence.js';
import { type SessionOptions, withPool } from '../checks/session.js';
import { cellsLeftOut } from '../checks/valid.js';
import { FourcellError } from '../problems/error.js';
import { buildsOf, type Project, type TraceSource } from '../project/project.js';
import { clockAt } from '../project/time.js';
import type { ReplayAnswer } from './answer.js';
import { concludeReplay } from './conclude.js';
import { dispatchInputs } from './dispatch.js';
import { type Choice, checkNotTrace, inputsHash, inputsOf, type Planned, shardOf, sourcesChosen } from './inputs.js';
import { emptyCounts, type Ledger, type Terms } from './ledger.js';
import { matrixHash } from './matrix-hash.js';
import { openReceipts } from './receipts-file.js';
import { routedCellsIn } from './terms.js';

export interface ReplayProgress {
  records: number;
  bytes: number;
  /** Undefined if an input is a command or a pipe. */
  totalBytes: number | undefined;
}

export interface ReplayOptions extends SessionOptions, Choice {
  /** How many processes to use. The default is one for each core. */
  jobs?: number | undefined;
  /** Replay only this part, as in `2/8`. */
  shard?: string | undefined;
  /** A file to write receipts to, as JSON Lines. */
  receiptsFile?: string | undefined;
  /** `all` gives every record a receipt, and not only those that were not preserved. */
  receipts?: 'failures' | 'all' | undefined;
  onProgress?: ((progress: ReplayProgress) => void) | undefined;
}

const MOST_JOBS = 256;
/** Below this, one process is done before a second has started. */
const WORTH_A_PROCESS = 4 * 1024 * 1024;

function parseShard(text: string | undefined): Ledger['shard'] {
  if (text === undefined) return null;
  const [index = 0, count = 0] = /^(\d{1,5})\/(\d{1,5})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new FourcellError('usage', `--shard cannot be ${text}`, 'Write it as I/N, with I from 1 to N, as in 2/8.');
}

function termsOf(project: Project, sources: TraceSource[], inputs: Planned[]): Terms {
  return {
    name: project.name,
    matrix: matrixHash(project),
    inputs: inputsHash(sources, inputs),
    sources: sources.map(({ name, trafficOnly, tolerate }, i) => ({
      name,
      trafficOnly,
      tolerate,
      inputs: inputs.filter(({ source }) => source === i).length,
    })),
    cells: routedCellsIn(project).map(({ cell: { build, version, claim, position } }) => ({
      build,
      version,
      claim,
      line: position.line,
    })),
    leftOut: cellsLeftOut(project),
    builds: buildsOf(project).map(({ id }) => id),
    waivers: project.waivers,
  };
}

/** Reads the traces, and counts what becomes of every record. */
export async function replayLedger(project: Project, options: ReplayOptions): Promise<Ledger> {
  const { jobs = Math.min(MOST_JOBS, availableParallelism()), receiptsFile, onProgress } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS) {
    throw new FourcellError('usage', `--jobs cannot be ${jobs}`, `Give a whole number from 1 to ${MOST_JOBS}.`);
  }
  const shard = parseShard(options.shard);
  const sources = sourcesChosen(project, options);
  const all = inputsOf(project, sources, options);
  if (receiptsFile !== undefined) checkNotTrace(resolve(receiptsFile), all);
  const terms = termsOf(project, sources, all);
  const inputs = shard ? shardOf(all, shard) : all;
  const counts = emptyCounts(sources.length, terms.cells.length, terms.builds.length);
  const sizes = inputs.map(({ size, range }) => (size !== undefined && range ? range.end - range.start : size));
  const totalBytes = sizes.includes(undefined) ? undefined : (sizes as number[]).reduce((sum, size) => sum + size, 0);

  const file = receiptsFile === undefined ? undefined : openReceipts(resolve(receiptsFile));
  try {
    await withPool(project, jobs, options, async (pool) => {
      if ((totalBytes ?? 0) > WORTH_A_PROCESS * jobs) pool.resize(jobs, true);
      const dependence = sources.every(({ trafficOnly }) => trafficOnly)
        ? {}
        : (await surveyProject(pool, project)).dependence;
      let bytes = 0;
      const onPiece = (weight: number): void => {
        bytes += weight;
        onProgress?.({
          records: counts.sources.reduce((sum, { records }) => sum + records.total, 0),
          bytes,
          totalBytes,
        });
      };
      const receipts = file ? (options.receipts ?? 'failures') : 'none';
      await dispatchInputs(
        {
          project,
          pool,
          jobs,
          sources,
          dependence,
          receipts,
          counts,
          onReceipts: (lines) => file?.append(lines),
          onPiece,
        },
        inputs,
      );
    });
    file?.keep();
  } finally {
    file?.discard();
  }
  return { format: 1, terms, counts, shard };
}

export async function replayProject(project: Project, options: ReplayOptions = {}): Promise<ReplayAnswer> {
  const now = clockAt(options.asOf);
  return concludeReplay(await replayLedger(project, options), 'replay', now);
}
