// The child's side of a replay: it reads one piece of input, and returns its counts, samples and receipts.

import type { Json } from '../json/value.js';
import { listSampledCells } from '../judge/claims.js';
import type { TaskChannel } from '../process/serve.js';
import { defaultContext, listBuilds } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import { readPiece } from '../traces/records.js';
import { makeClassifier, matchesWhere, type Replayable, type SetAside } from './classify.js';
import { type Counts, emptyCounts, type SourceLedger } from './ledger.js';
import type { PieceTask, SourceReader } from './piece-counter.js';
import { PieceCounter } from './piece-counter.js';
import { anyCodeTakesText, makeSelection } from './selection.js';
import { prepareTrafficCounters } from './traffic.js';

export interface PieceOutput {
  /** The line numbers in them count from the piece's first line. */
  counts: Counts;
  /** How many lines the piece took. */
  lines: number;
  samples: [version: string, payloads: Json[]][];
}

/** Small enough for a batch's garbage to be collected cheaply, and large enough to keep a `stream` command busy. */
const BATCH_SIZE = 256;

interface PreparedSource extends SourceReader {
  /** Undefined if the source's records do not say who called. */
  makeTrafficCounter: ReturnType<typeof prepareTrafficCounters> | undefined;
}

const preparedSources = new Map<string, PreparedSource>();

function prepareSource({ project }: Runners, { source, dependence }: PieceTask): PreparedSource {
  const known = preparedSources.get(source.name);
  if (known) return known;
  const selection = makeSelection(project, source);
  const context = source.context ?? defaultContext(project);
  const prepared = {
    selection,
    context,
    classify: makeClassifier(project, source, selection, anyCodeTakesText(project), context),
    makeTrafficCounter: source.consumerPaths.length > 0 ? prepareTrafficCounters(project, source) : undefined,
    cells: listSampledCells(project, dependence),
  };
  preparedSources.set(source.name, prepared);
  return prepared;
}

export async function replayPiece(runners: Runners, task: PieceTask, channel: TaskChannel): Promise<PieceOutput> {
  const { source } = task;
  const prepared = prepareSource(runners, task);
  const { selection, classify, makeTrafficCounter, cells } = prepared;
  const counts = emptyCounts(task.sourceCount, cells.length, listBuilds(runners.project).length);
  const ledger = counts.sources[task.sourceIndex] as SourceLedger;
  const traffic = makeTrafficCounter?.(counts, ledger);
  const counter = new PieceCounter(runners, task, counts, prepared);
  const records = readPiece({ meta: task.meta, bytes: channel.bytes, weight: 0 }, selection);
  /** Known once the last record has been read. */
  let lines: number | undefined;

  const readBatch = (): (Replayable | SetAside)[] => {
    const batch: (Replayable | SetAside)[] = [];
    while (batch.length < BATCH_SIZE) {
      const next = records.next();
      if (next.done) {
        lines = next.value;
        break;
      }
      const record = next.value;
      const parsed = record.value === undefined ? record.envelope : record.value;
      if (parsed === undefined) {
        ledger.torn++;
        batch.push(classify(record));
      } else if (source.where.length === 0 || matchesWhere(source, parsed)) {
        traffic?.count(parsed);
        counter.redactor?.noteMatches(record);
        if (source.trafficOnly) ledger.records.total++;
        else batch.push(classify(record));
      }
    }
    return batch;
  };

  runners.limitLostCalls({ beforeFirstAnswer: 5, inARow: 20, total: 100 });
  while (lines === undefined && counts.stopped === null) await counter.countBatch(readBatch());
  traffic?.finish();
  counter.finish();
  channel.reply = Buffer.from(counter.receipts.join(''));
  return {
    counts,
    lines: lines ?? 0,
    samples: [...counter.samplesByVersion].map(([version, samples]) => [version, samples.all()]),
  };
}
