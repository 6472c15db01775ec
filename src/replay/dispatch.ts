// The parent's side of a replay. It hands pieces of input to the child processes, a few ahead, and adds up their counts
// in the order of the input. That order makes the answer the same for any number of jobs.

import { Readable } from 'node:stream';
import type { Tally } from '../evidence/tally.js';
import type { Json } from '../json/value.js';
import type { Dependence } from '../judge/dependence.js';
import { FourcellError } from '../problems/error.js';
import type { Done, Pool } from '../process/pool.js';
import type { Project, TraceSource } from '../project/project.js';
import { cutInput, isSplittable } from '../traces/cut.js';
import type { Piece, Selection } from '../traces/piece.js';
import { countLinesBefore } from '../traces/ranges.js';
import type { PlannedInput } from './inputs.js';
import { addCounts, type Counts, listAllCauses } from './ledger.js';
import type { PieceTask } from './piece-counter.js';
import { addFileAndLine } from './receipt.js';
import { withholdError } from './secrets.js';
import { makeSelection } from './selection.js';
import type { PieceOutput } from './task.js';

/** For the commands that are built on a replay. */
export interface ReplayHooks {
  /** If this is given, a source whose command fails is reported here, and the other sources are still read. */
  onFailure?: ((source: string, reason: string) => void) | undefined;
  /** Gets a sample of each piece's valid payloads, in the order of the input. */
  onSample?: ((version: string, payload: Json) => void) | undefined;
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
    if (bytes.length > 0) onReceipts(addFileAndLine(bytes, planned.input.name, position.lines));
    position.lines += output.lines;
    if (damage !== undefined) output.counts.sources[planned.source]?.damage.push(damage);
    addCounts(counts, output.counts);
    for (const [version, payloads] of output.samples) {
      for (const payload of payloads) hooks.onSample?.(version, payload);
    }
    const hanging = counts.cells.find(onlyHangs);
    if (hanging) counts.stopped ??= hanging.causes.entries[0]?.[1].message ?? null;
    onPiece(weight);
  }
}

/** Replays the inputs into `dispatch.counts`. */
export async function dispatchInputs(dispatch: Dispatch, inputs: readonly PlannedInput[]): Promise<void> {
  const dispatcher = new Dispatcher(dispatch);
  for (const planned of inputs) {
    if (!dispatcher.hasStopped) await dispatcher.sendInput(planned);
  }
  await dispatcher.addCountsUntil(0);
}
