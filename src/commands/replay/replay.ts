// The `replay` command; start at `replayProject`. It hands pieces of input to child processes and adds up their counts
// in the order of the input, so the answer is the same for any number of jobs.

import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { formatPath } from '../../base/json/path.js';
import { FourcellError } from '../../base/problems/error.js';
import type { Done, Pool } from '../../base/process/pool.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { listCellsLeftOut } from '../../engine/evidence/conclude.js';
import type { RecordedPayload } from '../../engine/evidence/finding.js';
import type { Tally } from '../../engine/evidence/tally.js';
import { type Dependence, listSampledCells } from '../../engine/judge/cells.js';
import { listBuilds, type Project, type TraceSource } from '../../project/project.js';
import { cutInput, isSplittable } from '../../traces/cut.js';
import type { Piece, Selection } from '../../traces/piece.js';
import { countLinesBefore } from '../../traces/ranges.js';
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
import { addCounts, type Counts, emptyCounts, type Ledger, listAllCauses, type Terms } from './ledger.js';
import { hashMatrix, hashScenariosAndRefs } from './merge.js';
import { addFileAndLine, openReceipts } from './receipts.js';
import { withholdError } from './redactor.js';
import type { PieceOutput, PieceTask } from './task.js';

/** For the commands that are built on a replay. */
export interface ReplayHooks {
  /** If this is given, a source whose command fails is reported here, and the other sources are still read. */
  onFailure?: ((source: string, reason: string) => void) | undefined;
  /** Gets a sample of each piece's valid payloads, in the order of the input. */
  onSample?: ((version: string, record: RecordedPayload) => void) | undefined;
  /** Runs no build. */
  sampleOnly?: boolean | undefined;
}

export interface Dispatch {
  project: Project;
  pool: Pool;
  jobs: number;
  sources: readonly TraceSource[];
  dependence: Dependence;
  receipts: PieceTask['receipts'];
  /** The total, to which each piece's counts are added. */
  counts: Counts;
  onReceipts(lines: Buffer): void;
  onPiece(weight: number): void;
  hooks: ReplayHooks;
}

/** A piece that has been sent to a child, and whose counts are not yet added. */
interface PendingPiece extends Pick<Piece, 'weight' | 'damage'> {
  planned: PlannedInput;
  /** How many of the input's lines came before. The input's pieces share it, and it grows as each is added. */
  position: { lines: number };
  done: Promise<Done<PieceOutput>>;
}

const PIECES_AHEAD_PER_JOB = 3;
const MAX_ERRORS_WITHOUT_ANSWER = 20;

/** A child gives up on a build within one piece. With many small inputs no piece has enough records, so the total counts. */
function onlyHangs({ outcomes, causes }: Tally): boolean {
  const { error, ...others } = outcomes;
  if (error < MAX_ERRORS_WITHOUT_ANSWER || Object.values(others).some((count) => count > 0)) return false;
  return causes.entries.some(([, cause]) => cause.lost);
}

function countSkippedLines({ input, range }: PlannedInput, selection: Selection): number {
  const startsInside = 'file' in input && range !== undefined && range.start > 0 && isSplittable(input.file, selection);
  return startsInside ? countLinesBefore(input.file, range.start) : 0;
}

class Dispatcher {
  private readonly dispatch: Dispatch;
  private readonly pending: PendingPiece[] = [];

  constructor(dispatch: Dispatch) {
    this.dispatch = dispatch;
  }

  get hasStopped(): boolean {
    return this.dispatch.counts.stopped !== null;
  }

  async sendInput(planned: PlannedInput): Promise<void> {
    const { project, sources, jobs, hooks } = this.dispatch;
    const { input, range } = planned;
    const source = sources[planned.source] as TraceSource;
    const selection = makeSelection(project, source);
    const position = { lines: countSkippedLines(planned, selection) };
    const stopper = new AbortController();
    const pieces = cutInput('command' in input ? { ...input, signal: stopper.signal } : input, selection, range);
    try {
      while (!this.hasStopped) {
        const next = await this.addCountsWhileWaiting(pieces.next());
        if (!next || next.done) return;
        const { weight, damage } = next.value;
        this.pending.push({ planned, position, weight, damage, done: this.sendPiece(planned, next.value) });
        await this.addCountsUntil(jobs * PIECES_AHEAD_PER_JOB);
      }
    } catch (thrown) {
      if (!hooks.onFailure || !(thrown instanceof FourcellError) || thrown.code !== 'upstream') throw thrown;
      hooks.onFailure(source.name, thrown.message);
    } finally {
      // The iterator cannot be closed while a read waits, so the command or the stream is ended first.
      stopper.abort();
      if ('stream' in input && input.stream instanceof Readable) input.stream.destroy();
      pieces.return().catch(() => {});
    }
  }

  /** Adds the oldest pieces to the total, until only so many are pending. */
  async addCountsUntil(pendingLeft: number): Promise<void> {
    while (this.pending.length > pendingLeft && !this.hasStopped) {
      const oldest = this.pending.shift() as PendingPiece;
      this.addPiece(oldest, await oldest.done);
    }
  }

  private sendPiece({ input, source: sourceIndex }: PlannedInput, { meta, bytes }: Piece): Promise<Done<PieceOutput>> {
    const { pool, sources, dependence, receipts, hooks } = this.dispatch;
    const task: PieceTask = {
      source: sources[sourceIndex] as TraceSource,
      sourceIndex,
      sourceCount: sources.length,
      file: input.name,
      meta,
      dependence,
      receipts,
      runsBuilds: !hooks.sampleOnly,
      takesSamples: hooks.onSample !== undefined,
    };
    const done = pool.run<PieceOutput>('replay', task, { bytes }).catch((thrown) => {
      throw withholdError(thrown, task.source);
    });
    // It is awaited later, or never if the replay ends first. Until then a failure must not count as unhandled.
    done.catch(() => {});
    return done;
  }

  /** Waits for a read, and meanwhile adds up pieces, so that a stalled pipe cannot delay a stop. Undefined after a stop. */
  private async addCountsWhileWaiting<T>(read: Promise<T>): Promise<T | undefined> {
    const readEnded = read.then(() => 'read');
    readEnded.catch(() => {});
    while (this.pending[0] && !this.hasStopped) {
      if ((await Promise.race([readEnded, this.pending[0].done.then(() => 'piece')])) === 'read') break;
      await this.addCountsUntil(this.pending.length - 1);
    }
    return this.hasStopped ? undefined : read;
  }

  private addPiece({ planned, position, weight, damage }: PendingPiece, { output, bytes }: Done<PieceOutput>): void {
    const { counts, hooks, onReceipts, onPiece } = this.dispatch;
    for (const place of listAllCauses(output.counts).flatMap(({ locations }) => locations))
      place.line += position.lines;
    for (const [version, records] of output.samples) {
      for (const record of records) {
        record.location.line += position.lines;
        hooks.onSample?.(version, record);
      }
    }
    if (bytes.length > 0) onReceipts(addFileAndLine(bytes, planned.input.name, position.lines));
    position.lines += output.lines;
    if (damage !== undefined) output.counts.sources[planned.source]?.damage.push(damage);
    addCounts(counts, output.counts);
    const hanging = counts.cells.find(onlyHangs);
    if (hanging) counts.stopped ??= hanging.causes.entries[0]?.[1].message ?? null;
    onPiece(weight);
  }
}

/** Replays the inputs into `dispatch.counts`. */
async function dispatchInputs(dispatch: Dispatch, inputs: readonly PlannedInput[]): Promise<void> {
  const dispatcher = new Dispatcher(dispatch);
  for (const planned of inputs) {
    if (!dispatcher.hasStopped) await dispatcher.sendInput(planned);
  }
  await dispatcher.addCountsUntil(0);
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
    sources: sources.map(({ name, trafficOnly, tolerate, timePath, redact }, i) => ({
      name,
      redact: redact.map(formatPath),
      timed: timePath !== undefined,
      trafficOnly,
      tolerate,
      inputs: inputs.filter(({ source }) => source === i).length,
      inputsHash: hashInputs(
        sources,
        inputs.filter(({ source }) => source === i),
      ),
    })),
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
  const counts = emptyCounts(sources.length, terms.cells.length, terms.builds.length);
  const sizes = inputs.map(({ size, range }) => (size !== undefined && range ? range.end - range.start : size));
  const totalBytes = sizes.includes(undefined) ? undefined : (sizes as number[]).reduce((sum, size) => sum + size, 0);

  const file = receiptsFile === undefined ? undefined : openReceipts(resolve(receiptsFile));
  try {
    pool.resize(jobs, (totalBytes ?? 0) > MIN_BYTES_PER_PROCESS * jobs);
    const runsBuilds = !hooks.sampleOnly && sources.some(({ trafficOnly }) => !trafficOnly);
    const { dependence, silentBuilds } = runsBuilds ? await survey() : { dependence: {}, silentBuilds: [] };
    if (silentBuilds.length > 0) terms.silentBuilds = silentBuilds;
    let bytes = 0;
    const onPiece = (weight: number): void => {
      bytes += weight;
      onProgress?.({ records: counts.sources.reduce((sum, { records }) => sum + records.total, 0), bytes, totalBytes });
    };
    const receipts = file ? (options.receipts ?? 'failures') : 'none';
    const onReceipts = (lines: Buffer): void => file?.append(lines);
    await dispatchInputs(
      { project, pool, jobs, sources, dependence, receipts, counts, onReceipts, onPiece, hooks },
      inputs,
    );
    file?.keep();
  } finally {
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
