// The `replay` command; start at `replayProject`. It hands pieces of input to child processes and adds up their counts
// in the order of the input, so the answer is the same for any number of jobs.

import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { sumBy } from '../../base/collections.js';
import { formatPath } from '../../base/json/path.js';
import { FourcellError } from '../../base/problems/error.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { listCellsLeftOut } from '../../engine/evidence/conclude.js';
import type { RecordedPayload } from '../../engine/evidence/finding.js';
import type { Tally } from '../../engine/evidence/tally.js';
import { listSampledCells } from '../../engine/judge/cells.js';
import { listBuilds, type Project, type TraceSource } from '../../project/project.js';
import { type CutPiece, cutInput } from '../../traces/cut.js';
import type { ReplayAnswer } from './answer.js';
import { makeSelection } from './classify.js';
import { concludeReplay } from './conclude.js';
import {
  assertNotTrace,
  chooseSources,
  hashInputs,
  listInputs,
  type PlannedInput,
  selectShard,
  type TraceChoice,
} from './inputs.js';
import {
  addCounts,
  type Counts,
  emptyCounts,
  type Ledger,
  type PieceOutput,
  type PieceTask,
  type Terms,
} from './ledger.js';
import { hashMatrix, hashScenariosAndRefs } from './merge.js';
import { openReceipts } from './receipts.js';
import { withholdError } from './redactor.js';

/** For the commands that are built on a replay. */
export interface ReplayHooks {
  /** If this is given, a source whose command fails is reported here, and the other sources are still read. */
  onFailure?: ((source: string, reason: string) => void) | undefined;
  /** Gets a sample of each piece's valid payloads, in the order of the input. */
  onSample?: ((version: string, record: RecordedPayload) => void) | undefined;
  /** Runs no build. */
  sampleOnly?: boolean | undefined;
}

export interface ReplayProgress {
  records: number;
  bytes: number;
  /** Undefined if an input is a command or a pipe. */
  totalBytes: number | undefined;
}

export interface ReplayOptions extends SessionOptions, TraceChoice {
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

const MAX_JOBS = 256;
/** With less input than this, one process is done before a second has started, so none is started ahead of need. */
const MIN_BYTES_PER_PROCESS = 4 * 1024 * 1024;
const PIECES_AHEAD_PER_JOB = 2;
const MAX_ERRORS_WITHOUT_ANSWER = 20;

function parseShard(text: string | undefined): Ledger['shard'] {
  if (text === undefined) return null;
  const [index = 0, count = 0] = /^(\d{1,5})\/(\d{1,5})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new FourcellError('usage', `--shard cannot be ${text}`, 'Write it as I/N, with I from 1 to N, as in 2/8.');
}

function collectTerms(project: Project, sources: TraceSource[], inputs: PlannedInput[]): Terms {
  return {
    name: project.name,
    matrix: hashMatrix(project),
    inputs: hashInputs(sources, inputs),
    scenariosAndRefs: hashScenariosAndRefs(project),
    sources: sources.map(({ name, trafficOnly, tolerate, timePath, redact }, i) => {
      const own = inputs.filter(({ source }) => source === i);
      const timed = timePath !== undefined;
      const inputsHash = hashInputs(sources, own);
      return { name, redact: redact.map(formatPath), timed, trafficOnly, tolerate, inputs: own.length, inputsHash };
    }),
    cells: listSampledCells(project, {}).map(({ build, version, claim, line }) => ({
      build: build.id,
      version,
      claim,
      line,
    })),
    leftOut: listCellsLeftOut(project),
    builds: listBuilds(project).map(({ id }) => id),
    consumersLeftOut: project.consumersLeftOut,
    waivers: project.waivers,
  };
}

/** A child gives up on a build within one piece. With many small inputs no piece has enough records, so the total counts. */
function onlyHangs({ outcomes, causes }: Tally): boolean {
  const { error, ...others } = outcomes;
  if (error < MAX_ERRORS_WITHOUT_ANSWER || Object.values(others).some((count) => count > 0)) return false;
  return causes.entries.some(([, cause]) => cause.lost);
}

type PlannedPiece = CutPiece & PlannedInput;

/** Yields the pieces of all the inputs, in order. */
async function* cutInputs(
  project: Project,
  sources: readonly TraceSource[],
  inputs: readonly PlannedInput[],
  signal: AbortSignal,
  onFailure: ReplayHooks['onFailure'],
): AsyncGenerator<PlannedPiece> {
  for (const planned of inputs) {
    if (signal.aborted) return;
    const source = sources[planned.source] as TraceSource;
    const pieces = cutInput(planned.input, makeSelection(project, source), planned.range, signal);
    try {
      for await (const piece of pieces) yield { ...planned, ...piece };
    } catch (thrown) {
      const hasCommandFailed = thrown instanceof FourcellError && thrown.code === 'upstream' && !signal.aborted;
      if (!onFailure || !hasCommandFailed) throw thrown;
      onFailure(source.name, thrown.message);
    }
  }
}

/** What a child made of a piece. */
interface ReplayedPiece extends PieceOutput, Pick<CutPiece, 'storedBytes'> {
  receipts: Buffer;
}

/** Reads the traces, and counts what becomes of every record. */
export async function replayIntoLedger(
  { project, pool, survey }: Session,
  sources: TraceSource[],
  options: ReplayOptions,
  hooks: ReplayHooks = {},
): Promise<Ledger> {
  const { jobs = Math.min(MAX_JOBS, availableParallelism()), receiptsFile, onProgress } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_JOBS) {
    throw new FourcellError('usage', `--jobs cannot be ${jobs}`, `Give a whole number from 1 to ${MAX_JOBS}.`);
  }
  const shard = parseShard(options.shard);

  const all = listInputs(project, sources, options);
  if (receiptsFile !== undefined) assertNotTrace(resolve(receiptsFile), all);
  const terms = collectTerms(project, sources, all);
  const inputs = shard ? selectShard(all, shard) : all;
  const makeEmptyCounts = (): Counts => emptyCounts(sources.length, terms.cells.length, terms.builds.length);
  const counts = makeEmptyCounts();
  const totalBytes = inputs.every(({ size }) => size !== undefined)
    ? sumBy(inputs, ({ size = 0, range }) => (range ? range.end - range.start : size))
    : undefined;

  const file = receiptsFile === undefined ? undefined : openReceipts(resolve(receiptsFile));
  const stopper = new AbortController();
  try {
    pool.resize(jobs, (totalBytes ?? 0) > MIN_BYTES_PER_PROCESS * jobs);
    const runsBuilds = !hooks.sampleOnly && sources.some(({ trafficOnly }) => !trafficOnly);
    const { dependence, silentBuilds } = runsBuilds ? await survey() : { dependence: {}, silentBuilds: [] };
    if (silentBuilds.length > 0) terms.silentBuilds = silentBuilds;

    const sendToChild = async (piece: PlannedPiece): Promise<ReplayedPiece> => {
      const task: PieceTask = {
        source: sources[piece.source] as TraceSource,
        sourceIndex: piece.source,
        file: piece.input.name,
        contents: piece.contents,
        counts: makeEmptyCounts(),
        dependence,
        receipts: file ? (options.receipts ?? 'failures') : 'none',
        runsBuilds,
        takesSamples: hooks.onSample !== undefined,
      };
      const { output, bytes } = await pool.run<PieceOutput>('replay', task, { bytes: piece.bytes }).catch((thrown) => {
        throw withholdError(thrown, task.source);
      });
      if (piece.damage !== undefined) output.counts.sources[piece.source]?.damage.push(piece.damage);
      return { ...output, storedBytes: piece.storedBytes, receipts: bytes };
    };

    // `map` keeps the order. It also passes results on while a read waits, so a stalled pipe cannot delay a stop.
    const pieces = Readable.from(cutInputs(project, sources, inputs, stopper.signal, hooks.onFailure));
    const results: AsyncIterable<ReplayedPiece> = pieces.map(sendToChild, { concurrency: jobs * PIECES_AHEAD_PER_JOB });
    let bytes = 0;
    for await (const result of results) {
      addCounts(counts, result.counts);
      file?.append(result.receipts);
      for (const [version, records] of result.samples) for (const record of records) hooks.onSample?.(version, record);
      bytes += result.storedBytes;
      onProgress?.({ records: sumBy(counts.sources, ({ records }) => records.total), bytes, totalBytes });
      counts.stopped ??= counts.cells.find(onlyHangs)?.causes.entries[0]?.[1].message ?? null;
      if (counts.stopped !== null) break;
    }
    file?.keep();
  } finally {
    stopper.abort();
    file?.discard();
  }
  return { format: 1, terms, counts, shard };
}

/** The `replay` command: it puts recorded payloads through every cell, and counts who called. */
export async function replayProject(project: Project, options: ReplayOptions = {}): Promise<ReplayAnswer> {
  const sources = chooseSources(project, options);
  return withSession(project, options, async (session) =>
    concludeReplay(await replayIntoLedger(session, sources, options), 'replay', session.now),
  );
}
