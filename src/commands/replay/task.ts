// The child's side of a replay. It reads one piece of input, has its records put through the cells, and returns the
// counts, samples and receipts.

import { getOrCreate } from '../../base/collections.js';
import type { Problem } from '../../base/problems/catalogue.js';
import type { TaskChannel } from '../../base/process/serve.js';
import { addCauses, Causes } from '../../engine/evidence/cause.js';
import type { RecordedPayload } from '../../engine/evidence/finding.js';
import type { Runners } from '../../runners/runners.js';
import type { TraceRecord } from '../../traces/piece.js';
import { readPiece } from '../../traces/records.js';
import { dropQuotedValues } from '../../traces/redact.js';
import { Samples } from '../../traces/sample-spread.js';
import { Classifier, locateRecord, matchesWhere, type Replayable, type SetAside } from './classify.js';
import type { Category, PieceOutput, PieceTask, SourceLedger } from './ledger.js';
import { OutcomeCounter } from './outcomes.js';
import { type CellCheck, formatReceipt } from './receipts.js';
import { Redactor } from './redactor.js';
import { TrafficCounter } from './traffic.js';

const SAMPLES_PER_PIECE = 200;
/** Small enough for a batch's garbage to be collected cheaply, and large enough to keep a `stream` command busy. */
const BATCH_SIZE = 512;

function wasPreserved(checks: readonly CellCheck[]): boolean {
  const verdicts = checks.flatMap(({ judged }) => judged?.verdict ?? []);
  return verdicts.length > 0 && verdicts.every(({ ok, outcome }) => ok && outcome === 'preserved');
}

/** Replays one piece, and fills the task's counts. */
export async function replayPiece(runners: Runners, task: PieceTask, channel: TaskChannel): Promise<PieceOutput> {
  const { project } = runners;
  const { source, file, contents, counts } = task;
  const ledger = counts.sources[task.sourceIndex] as SourceLedger;
  const classifier = new Classifier(project, source);
  const redactor = source.redact.length > 0 ? new Redactor(classifier) : undefined;
  const traffic = source.consumerPaths.length > 0 ? new TrafficCounter(project, source, counts, ledger) : undefined;
  const outcomes = new OutcomeCounter(runners, task, redactor);
  const setAsideCauses = new Map<Category, Causes>();
  const samplesByVersion = new Map<string, Samples<RecordedPayload>>();
  const receipts: string[] = [];

  /** Counts the traffic, and yields the records that the source selects. */
  function* readBatches(records: Iterable<TraceRecord>): Generator<(Replayable | SetAside)[]> {
    const batch: (Replayable | SetAside)[] = [];
    for (const record of records) {
      const parsed = record.value === undefined ? record.envelope : record.value;
      if (parsed === undefined) ledger.torn++;
      else if (matchesWhere(source, parsed)) {
        traffic?.count(parsed);
        redactor?.noteMatches(record);
      } else continue;
      ledger.records.total++;
      if (parsed === undefined || !source.trafficOnly) batch.push(classifier.classify(record));
      if (batch.length === BATCH_SIZE) yield batch.splice(0);
    }
    yield batch;
  }

  function countSetAside(item: SetAside): void {
    const shown = redactor?.withholdReason(item) ?? item;
    const { category, cause, reason } = shown;
    const describe = (): Problem => ({ code: category, message: reason, hint: '' });
    getOrCreate(setAsideCauses, category, () => new Causes()).add(cause, describe, undefined, [
      locateRecord(file, item),
    ]);
    ledger.records[category]++;
    if (task.receipts !== 'none') receipts.push(formatReceipt(task, shown, [], redactor));
  }

  function addSample(item: Replayable): void {
    const { payload } = redactor?.cleanInput(item) ?? item;
    const samples = getOrCreate(samplesByVersion, item.version, () => new Samples(SAMPLES_PER_PIECE));
    samples.add({ payload, location: locateRecord(file, item) });
  }

  async function countBatch(batch: readonly (Replayable | SetAside)[]): Promise<void> {
    const replayable = batch.filter((item): item is Replayable => !('category' in item));
    ledger.records.replayed += replayable.length;
    const checksByRecord = task.runsBuilds ? await outcomes.replay(replayable) : undefined;
    for (const item of batch) {
      if ('category' in item) countSetAside(item);
      else {
        if (task.takesSamples) addSample(item);
        const checks = checksByRecord?.get(item);
        if (checks && (task.receipts === 'all' || !wasPreserved(checks)))
          receipts.push(formatReceipt(task, item, checks, redactor));
      }
    }
    // The reason for giving up on a build quotes its last output, which may be about any record.
    const stopped = runners.describeAbandoned(redactor !== undefined);
    if (stopped !== undefined) {
      counts.stopped = dropQuotedValues(
        stopped,
        replayable.map(({ payload }) => payload),
      );
    }
  }

  runners.limitLostCalls({ beforeFirstAnswer: 5, inARow: 20, total: 100 });
  for (const batch of readBatches(readPiece({ bytes: channel.bytes, contents }, classifier.selection))) {
    await countBatch(batch);
    if (counts.stopped !== null) break;
  }
  traffic?.finish();
  outcomes.finish();
  for (const [category, causes] of setAsideCauses) addCauses(ledger.causes[category], causes.all());
  if (redactor) ledger.redacted = [...redactor.matchedPaths];
  channel.reply = Buffer.from(receipts.join(''));
  return { counts, samples: [...samplesByVersion].map(([version, samples]) => [version, samples.all()]) };
}
