import type { Json } from '../json/value.js';
import { sampledCells } from '../judge/claims.js';
import type { Channel } from '../process/serve.js';
import { buildsOf, defaultContext } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import { readPiece } from '../traces/records.js';
import { makeClassifier, matchesWhere, type Replayable, type SetAside } from './classify.js';
import { type Counts, emptyCounts, type SourceLedger } from './ledger.js';
import type { PieceTask, SourceReader } from './piece-counter.js';
import { PieceCounter } from './piece-counter.js';
import { selectionOf, wantsText } from './selection.js';
import { trafficCounters } from './traffic.js';

export interface PieceOutput {
  /** Their lines count from the piece's first. */
  counts: Counts;
  lines: number;
  samples: [version: string, payloads: Json[]][];
}

/** Small enough that what a batch allocates dies young, and large enough to keep a long-lived process busy. */
const BATCH = 256;

type CountingReader = SourceReader & { counterFor: ReturnType<typeof trafficCounters> | undefined };

const readers = new Map<string, CountingReader>();

function readerOf({ project }: Runners, { source, dependence }: PieceTask): CountingReader {
  if (!readers.has(source.name)) {
    const [selection, context] = [selectionOf(project, source), source.context ?? defaultContext(project)];
    readers.set(source.name, {
      selection,
      context,
      classify: makeClassifier(project, source, selection, wantsText(project), context),
      counterFor: source.consumerPaths.length > 0 ? trafficCounters(project, source) : undefined,
      cells: sampledCells(project, dependence),
    });
  }
  return readers.get(source.name) as CountingReader;
}

/** Reads, judges and counts one piece of one input. */
export async function replayPiece(runners: Runners, task: PieceTask, channel: Channel): Promise<PieceOutput> {
  const { project } = runners;
  const { source } = task;
  const reader = readerOf(runners, task);
  const { selection, classify, counterFor, cells } = reader;
  const counts = emptyCounts(task.sources, cells.length, buildsOf(project).length);
  const ledger = counts.sources[task.index] as SourceLedger;
  const traffic = counterFor?.(counts, ledger);

  const records = readPiece({ meta: task.meta, bytes: channel.bytes, weight: 0 }, selection);
  const counter = new PieceCounter(runners, task, counts, reader);
  let lines: number | undefined;

  const nextBatch = (): (Replayable | SetAside)[] => {
    const batch: (Replayable | SetAside)[] = [];
    while (batch.length < BATCH && lines === undefined) {
      const next = records.next();
      if (next.done) {
        lines = next.value;
        break;
      }
      const parsed = next.value.value === undefined ? next.value.envelope : next.value.value;
      if (parsed === undefined) {
        ledger.torn++;
        batch.push(classify(next.value));
      } else if (source.where.length === 0 || matchesWhere(source, parsed)) {
        traffic?.count(parsed);
        counter.redactor?.noteMatches(next.value);
        if (source.trafficOnly) ledger.records.total++;
        else batch.push(classify(next.value));
      }
    }
    return batch;
  };

  runners.limitHangs({ fromStart: 5, inARow: 20, inAll: 100 });

  while (lines === undefined && counts.stopped === null) await counter.count(nextBatch());
  traffic?.finish();
  counter.finish();
  channel.reply = Buffer.from(counter.receipts.join(''));
  return {
    counts,
    lines: lines ?? 0,
    samples: [...counter.samples].map(([version, samples]) => [version, samples.all()]),
  };
}
