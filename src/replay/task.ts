import type { RoutedCell } from '../checks/agreement.js';
import type { Dependence } from '../checks/dependence.js';
import { defaultContext } from '../checks/drifted.js';
import type { Channel } from '../process/serve.js';
import { buildsOf, type TraceSource } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { PieceMeta, Selection } from '../traces/piece.js';
import { readPiece } from '../traces/records.js';
import { Causes, type Wording } from './causes.js';
import { classifier, isWanted, type Replayable, type SetAside } from './classify.js';
import { Judging } from './judging.js';
import { CATEGORIES, type Counts, emptyCounts, type SourceLedger } from './ledger.js';
import { receiptOf } from './receipt.js';
import { secretsOf } from './secrets.js';
import { routedCellsIn, selectionOf, wantsText } from './terms.js';
import { trafficCounters } from './traffic.js';

export interface PieceTask {
  source: TraceSource;
  /** The source's place in the ledger, and how many it has. */
  index: number;
  sources: number;
  file: string;
  meta: PieceMeta;
  dependence: Dependence;
  receipts: 'none' | 'failures' | 'all';
}

export interface PieceOutput {
  /** Their lines count from the piece's first. */
  counts: Counts;
  lines: number;
}

/** Small enough that what a batch allocates dies young, and large enough to keep a long-lived process busy. */
const BATCH = 256;

/** What is worked out once for each source. */
interface Reader {
  selection: Selection;
  classify: ReturnType<typeof classifier>;
  counterFor: ReturnType<typeof trafficCounters> | undefined;
  routes: RoutedCell[];
}

const readers = new Map<number, Reader>();

function readerOf({ project }: Runners, { source, index }: PieceTask): Reader {
  if (!readers.has(index)) {
    const selection = selectionOf(project, source);
    readers.set(index, {
      selection,
      classify: classifier(project, source, selection, wantsText(project), source.context ?? defaultContext(project)),
      counterFor: source.consumerPaths.length > 0 ? trafficCounters(project, source) : undefined,
      routes: routedCellsIn(project),
    });
  }
  return readers.get(index) as Reader;
}

/** Reads, judges and counts one piece of one input. */
export async function replayPiece(runners: Runners, task: PieceTask, channel: Channel): Promise<PieceOutput> {
  const { project } = runners;
  const { source, file } = task;
  const { selection, classify, counterFor, routes } = readerOf(runners, task);
  const counts = emptyCounts(task.sources, routes.length, buildsOf(project).length);
  const ledger = counts.sources[task.index] as SourceLedger;
  const traffic = counterFor?.(counts, ledger);
  const asides = new Map(CATEGORIES.map((category) => [category, new Causes(file)]));
  const records = readPiece({ meta: task.meta, bytes: channel.bytes, weight: 0 }, selection);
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
      } else if (source.where.length === 0 || isWanted(source, parsed)) {
        traffic?.count(parsed);
        if (source.trafficOnly) ledger.records.total++;
        else batch.push(classify(next.value));
      }
    }
    return batch;
  };

  runners.limitHangs({ fromStart: 5, inARow: 20, inAll: 100 });
  const judging = new Judging(runners, task, counts, routes);
  const receipts: string[] = [];
  while (lines === undefined && counts.stopped === null) {
    const batch = nextBatch();
    for (const { name } of project.versions) {
      const replayable = batch.filter((item): item is Replayable => item.version === name && !('category' in item));
      if (replayable.length > 0) await judging.judge(name, replayable);
    }
    for (const item of batch) {
      const isAside = 'category' in item;
      ledger.records.total++;
      ledger.records[isAside ? item.category : 'replayed']++;
      if (isAside) {
        const word = (): Wording => ({
          code: item.category,
          message: secretsOf(item.record.text, source.redact).hide(item.reason),
          hint: '',
        });
        asides.get(item.category)?.add(item.cause, item.record, word);
      }
      const fared = task.receipts === 'none' ? undefined : isAside ? [] : judging.receipted.get(item);
      if (fared) receipts.push(receiptOf(source, item, fared));
    }
    judging.receipted.clear();
    // The reason quotes a program's last words, which may be about any record of the batch.
    const reason = runners.abandoned();
    if (reason)
      counts.stopped = batch.reduce((text, { record }) => secretsOf(record.text, source.redact).hide(text), reason);
  }
  traffic?.finish();
  judging.finish();
  for (const [category, causes] of asides) causes.addTo(ledger.causes[category]);
  channel.reply = Buffer.from(receipts.join(''));
  return { counts, lines: lines ?? 0 };
}
