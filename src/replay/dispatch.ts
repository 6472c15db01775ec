import { Readable } from 'node:stream';
import type { Json } from '../json/value.js';
import type { Dependence } from '../judge/dependence.js';
import { FourcellError } from '../problems/error.js';
import type { Done, Pool } from '../process/pool.js';
import type { Project, TraceSource } from '../project/project.js';
import { cutInput, isSplittable } from '../traces/cut.js';
import type { Piece } from '../traces/piece.js';
import { linesBefore } from '../traces/ranges.js';
import type { Planned } from './inputs.js';
import { addCounts, type Counts, causesIn } from './ledger.js';
import type { PieceTask } from './piece-counter.js';
import { addFileAndLine } from './receipt.js';
import { withholdError } from './secrets.js';
import { selectionOf } from './selection.js';
import type { PieceOutput } from './task.js';

/** For the commands that are built on a replay. */
export interface ReplayHooks {
  /** With this, a command that fails ends only its own source. */
  onFailure?: ((source: string, reason: string) => void) | undefined;
  /** Hears some of each piece's valid payloads, in the order of the input. */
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
  /** Where it all adds up. */
  counts: Counts;
  onReceipts(lines: Buffer): void;
  onPiece(weight: number): void;
  hooks: ReplayHooks;
}

interface Pending {
  planned: Planned;
  piece: Pick<Piece, 'weight' | 'damage'>;
  /** How many of the input's lines came before. It is shared by the input's pieces, and grows as they are added. */
  cursor: { lines: number };
  done: Promise<Done<PieceOutput>>;
}

/** Many small inputs each give a build too few records to be given up on, so the sum is watched too. */
const MOST_ERRORS_ALONE = 20;

function add(dispatch: Dispatch, { planned, piece, cursor }: Pending, { output, bytes }: Done<PieceOutput>): void {
  const { counts } = dispatch;
  for (const place of causesIn(output.counts).flatMap(({ locations }) => locations)) place.line += cursor.lines;
  if (bytes.length > 0) dispatch.onReceipts(addFileAndLine(bytes, planned.input.name, cursor.lines));
  cursor.lines += output.lines;
  if (piece.damage !== undefined) output.counts.sources[planned.source]?.damage.push(piece.damage);
  addCounts(counts, output.counts);
  for (const [version, payloads] of output.samples)
    for (const payload of payloads) dispatch.hooks.onSample?.(version, payload);
  const hanging = counts.cells.find(({ outcomes, causes }) => {
    const { error, ...others } = outcomes;
    const hangs = causes.entries.some(([, cause]) => cause.lost);
    return hangs && error >= MOST_ERRORS_ALONE && Object.values(others).every((count) => count === 0);
  });
  if (hanging) counts.stopped ??= hanging.causes.entries[0]?.[1].message ?? null;
  dispatch.onPiece(piece.weight);
}

/**
 * Hands the inputs' pieces to the pool, a few ahead, and adds up their counts in the order of the input. That order is
 * what makes the answer the same for any number of jobs.
 */
export async function dispatchInputs(dispatch: Dispatch, inputs: readonly Planned[]): Promise<void> {
  const { project, pool, sources, dependence, receipts, counts, hooks } = dispatch;
  const pending: Pending[] = [];
  const drain = async (leave: number): Promise<void> => {
    while (pending.length > leave && counts.stopped === null) {
      const oldest = pending.shift() as Pending;
      add(dispatch, oldest, await oldest.done);
    }
  };
  /** Goes on adding up while a read waits, so that a stalled pipe cannot hold back a stop. Undefined after a stop. */
  const whenRead = async <T>(read: Promise<T>): Promise<T | undefined> => {
    const arrived = read.then(() => false);
    arrived.catch(() => {});
    while (pending[0] && counts.stopped === null && (await Promise.race([arrived, pending[0].done.then(() => true)])))
      await drain(pending.length - 1);
    return counts.stopped === null ? read : undefined;
  };
  for (const planned of inputs) {
    const { input, range, source: index } = planned;
    const source = sources[index] as TraceSource;
    const selection = selectionOf(project, source);
    const startsInside =
      'file' in input && range !== undefined && range.start > 0 && isSplittable(input.file, selection);
    const cursor = { lines: startsInside ? linesBefore(input.file, range.start) : 0 };
    const stopper = new AbortController();
    const pieces = cutInput('command' in input ? { ...input, signal: stopper.signal } : input, selection, range);
    try {
      for (let next = await whenRead(pieces.next()); next && !next.done; next = await whenRead(pieces.next())) {
        const { meta, bytes, ...piece } = next.value;
        const task: PieceTask = {
          source,
          index,
          sources: sources.length,
          file: input.name,
          meta,
          dependence,
          receipts,
          judges: !hooks.sampleOnly,
          samples: hooks.onSample !== undefined,
        };
        const done = pool.run<PieceOutput>('replay', task, { bytes }).catch((thrown) => {
          throw withholdError(thrown, task.source);
        });
        // It is awaited in its turn, or never if the replay ends first.
        done.catch(() => {});
        pending.push({ planned, piece, cursor, done });
        await drain(dispatch.jobs * 3);
        if (counts.stopped !== null) break;
      }
      if (counts.stopped !== null) return;
    } catch (thrown) {
      if (!hooks.onFailure || !(thrown instanceof FourcellError) || thrown.code !== 'upstream') throw thrown;
      hooks.onFailure(source.name, thrown.message);
    } finally {
      stopper.abort();
      // A read that is still waiting must be ended first, and what it then says is of no interest.
      if ('stream' in input && input.stream instanceof Readable) input.stream.destroy();
      pieces.return().catch(() => {});
    }
  }
  await drain(0);
}
