// The child's side of a replay. It reads one piece of input, puts its records through the cells, and returns the
// counts, samples and receipts.

import { formatPath, indexesToWildcards, type Location } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import { getOwn, type Json, setOwn } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import { formatList } from '../../base/problems/words.js';
import type { TaskChannel } from '../../base/process/serve.js';
import { checkValidPayloads, confirmFailedCheck } from '../../engine/checks/check.js';
import { makeUnstableError } from '../../engine/checks/route.js';
import {
  addCauses,
  Causes,
  describeFailure,
  emptyBounded,
  type FailedCheck,
  makeCauseKey,
} from '../../engine/evidence/cause.js';
import { explainFailure } from '../../engine/evidence/explain.js';
import type { RecordedPayload, RecordPlace } from '../../engine/evidence/finding.js';
import { countVerdict, emptyTally } from '../../engine/evidence/tally.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { type Dependence, listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import { removeAllLegacyKeys } from '../../project/fields/dual.js';
import { defaultContext, listBuilds, type TraceSource } from '../../project/project.js';
import { isRefusal, type Judged, makeWholeFixture, type Receipt } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import type { PieceMeta, Selection } from '../../traces/piece.js';
import { readPiece } from '../../traces/records.js';
import { dropQuotedValues } from '../../traces/redact.js';
import { Samples } from '../../traces/sample-spread.js';
import {
  anyCodeTakesText,
  type Classify,
  makeClassifier,
  makeSelection,
  matchesWhere,
  type Replayable,
  type SetAside,
} from './classify.js';
import { CATEGORIES, type Counts, emptyCounts, type SourceLedger } from './ledger.js';
import { type CellCheck, formatReceipt } from './receipts.js';
import { cutPathAtSecret, Redactor } from './redactor.js';
import { prepareTrafficCounters } from './traffic.js';

/** What the parent asks a child to do with one piece of input. */
export interface PieceTask {
  source: TraceSource;
  sourceIndex: number;
  sourceCount: number;
  file: string;
  meta: PieceMeta;
  dependence: Dependence;
  receipts: 'none' | 'failures' | 'all';
  runsBuilds: boolean;
  /** Whether to send a sample of the payloads back. */
  takesSamples: boolean;
}

/** What is worked out once for each source, and used for all its pieces. */
interface SourceReader {
  selection: Selection;
  classify: Classify;
  context: Json;
  cells: RoutedCell[];
}

/** One cell's check of each record of a batch. Undefined where there was nothing to compare the reading with. */
type CellResults = (Judged | undefined)[];

const SAMPLES_PER_PIECE = 200;
const WITHHELD = 'may show a redacted value, and is withheld';

const isLossy = ({ lossy }: Receipt): boolean => lossy.length > 0;

/** Whether the build or its reference hung or crashed. Its last output may then be about any record. */
const hasCrashed = ({ run, rule }: Judged): boolean =>
  [run.result, rule.expected].some((result) => result?.kind === 'error' && result.cost);

function wasPreserved(checks: readonly (Judged | undefined)[]): boolean {
  const verdicts = checks.flatMap((check) => check?.verdict ?? []);
  return verdicts.length > 0 && verdicts.every(({ ok, outcome }) => ok && outcome === 'preserved');
}

/** Says who failed and where in the reading, and quotes no value. */
function describeWithoutValues({ build, adapter, outcome, paths }: FailedCheck): string {
  const who = adapter === null ? build : `adapter ${adapter}`;
  const places = [...new Set(paths.map((path) => `\`${formatPath(indexesToWildcards(path as Location))}\``))];
  const what =
    places.length > 0
      ? `read a recorded payload wrongly at ${formatList(places, 'and', 3)}`
      : `${outcome === 'error' ? 'failed on' : 'refused'} a recorded payload`;
  return `${who} ${what}; the rest ${WITHHELD}`;
}

class PieceCounter {
  readonly receipts: string[] = [];
  readonly samplesByVersion = new Map<string, Samples<RecordedPayload>>();
  /** Undefined if the source has no `redact`. */
  readonly redactor: Redactor | undefined;
  private readonly runners: Runners;
  private readonly task: PieceTask;
  private readonly counts: Counts;
  private readonly ledger: SourceLedger;
  private readonly reader: SourceReader;
  /** Builds that are also tried with no adapter and no legacy keys, for the gate. */
  private readonly bareCells: RoutedCell[];
  private readonly causesByCell = new Map<RoutedCell, Causes>();
  private readonly causesByCategory = new Map(CATEGORIES.map((category) => [category, new Causes()]));

  constructor(runners: Runners, task: PieceTask, counts: Counts, reader: SourceReader) {
    this.runners = runners;
    this.task = task;
    this.counts = counts;
    this.ledger = counts.sources[task.sourceIndex] as SourceLedger;
    this.reader = reader;
    this.bareCells = listBareCells(runners.project, task.dependence);
    if (task.source.redact.length > 0) {
      this.redactor = new Redactor(runners.project, task.source, reader.selection, reader.context);
    }
  }

  async countBatch(batch: readonly (Replayable | SetAside)[]): Promise<void> {
    const { source, receipts, runsBuilds, takesSamples } = this.task;
    const checksForReceipts = new Map<Replayable, CellCheck[]>();
    for (const { name } of this.runners.project.versions) {
      const items = batch.filter((item): item is Replayable => item.version === name && !('category' in item));
      if (items.length === 0) continue;
      if (runsBuilds) await this.runCells(name, items, checksForReceipts);
      if (takesSamples) this.addSamples(name, items);
    }

    // Receipts keep the order of the input, though the records were run version by version.
    const { records } = this.ledger;
    for (const item of batch) {
      records.total++;
      if ('category' in item) {
        const shown = this.countSetAside(item);
        if (receipts !== 'none') this.receipts.push(formatReceipt(source, shown, []));
      } else {
        records.replayed++;
        const checks = receipts === 'none' ? undefined : checksForReceipts.get(item);
        if (checks) this.receipts.push(formatReceipt(source, item, checks));
      }
    }

    // The reason for giving up on a build quotes its last output, which may be about any record.
    const stopped = this.runners.describeAbandoned(this.redactor !== undefined);
    if (stopped === undefined) return;
    const payloads = batch.map((item) => ('payload' in item ? item.payload : null));
    this.counts.stopped = dropQuotedValues(stopped, payloads);
  }

  /** Call this after the last batch. It adds the causes to the counts. */
  finish(): void {
    const { counts, ledger } = this;
    for (const [cell, causes] of this.causesByCell) {
      const total = counts.cells[this.reader.cells.indexOf(cell)]?.causes ?? emptyBounded();
      if (cell.isBare) counts.bare = { ...counts.bare, [JSON.stringify([cell.build.id, cell.version])]: total };
      addCauses(total, causes.all());
    }
    for (const [category, causes] of this.causesByCategory) addCauses(ledger.causes[category], causes.all());
    if (this.redactor) ledger.redacted = [...this.redactor.matchedPaths];
  }

  private addSamples(version: string, items: readonly Replayable[]): void {
    const samples = this.samplesByVersion.get(version) ?? new Samples(SAMPLES_PER_PIECE);
    this.samplesByVersion.set(version, samples);
    for (const item of items) {
      const { payload } = this.redactor?.cleanInput(item) ?? item;
      samples.add({ payload, location: this.locate(item) });
    }
  }

  /** Returns the record as it may be shown. Its reason stays only if it is the same with dummies for the secrets. */
  private countSetAside(item: SetAside): SetAside {
    const cleanRecord = this.redactor?.cleanRecord(item.record) ?? item.record;
    const clean = cleanRecord === item.record ? item : this.reader.classify(cleanRecord);
    const isSafe = 'category' in clean && clean.reason === item.reason;
    const shown = isSafe ? item : { ...item, cause: REDACTED, reason: `the reason ${WITHHELD}` };
    const describe = (): Problem => ({ code: shown.category, message: shown.reason, hint: '' });
    this.causesByCategory.get(shown.category)?.add(shown.cause, describe, undefined, [this.locate(shown)]);
    this.ledger.records[shown.category]++;
    return shown;
  }

  private async runCells(
    version: string,
    items: Replayable[],
    checksForReceipts: Map<Replayable, CellCheck[]>,
  ): Promise<void> {
    const cells = this.reader.cells.filter((cell) => cell.version === version);
    const results = await checkValidPayloads(this.runners, cells, items);
    for (const [c, cell] of cells.entries()) await this.countOutcomes(cell, items, results[c] ?? []);
    await this.runBareCells(version, items);

    const atHome = results.filter((_, c) => cells[c]?.build.reads === version);
    const across = results.filter((_, c) => cells[c]?.build.reads !== version);
    for (let i = 0; i < items.length; i++) {
      if (atHome.some((checks) => isRefusal(checks[i]?.run.result)))
        this.ledger.refused = (this.ledger.refused ?? 0) + 1;
      if (across.every((checks) => checks[i] === undefined)) this.counts.unjudged++;
    }

    if (this.task.receipts === 'none') return;
    for (const [i, item] of items.entries()) {
      const ofRecord = results.map((checks) => checks[i]);
      if (this.task.receipts === 'failures' && wasPreserved(ofRecord)) continue;
      const checks = cells.map((cell, c): CellCheck => {
        const judged = ofRecord[c];
        return { build: cell.build.id, judged, isWithheld: judged !== undefined && this.mustWithhold(item, judged) };
      });
      checksForReceipts.set(item, checks);
    }
  }

  private async runBareCells(version: string, items: readonly Replayable[]): Promise<void> {
    for (const cell of this.bareCells.filter((other) => other.version === version)) {
      const withoutLegacyKeys = items.map((item) => ({
        ...item,
        payload: removeAllLegacyKeys(cell.project, version, cell.build.reads, item.payload),
        text: undefined,
      }));
      const [results = []] = await checkValidPayloads(this.runners, [cell], withoutLegacyKeys);
      await this.countOutcomes(cell, withoutLegacyKeys, results);
    }
  }

  /** Whether what builds and adapters said in a check may show a redacted value. */
  private mustWithhold(item: Replayable, judged: Judged): boolean {
    return this.redactor !== undefined && (hasCrashed(judged) || this.redactor.holdsSecret(item));
  }

  private async countOutcomes(cell: RoutedCell, items: Replayable[], results: CellResults): Promise<void> {
    // A bare cell has no tally in the counts. Only its failures are kept.
    const tally = this.counts.cells[this.reader.cells.indexOf(cell)] ?? emptyTally();
    for (let i = 0; i < items.length; i++) {
      const judged = results[i];
      countVerdict(tally, judged?.verdict);
      if (judged?.run.receipts.some(isLossy)) this.countLosses(items[i] as Replayable, judged);
      if (judged?.verdict.ok === false) await this.countFailure(cell, items[i] as Replayable, judged);
    }
  }

  /** Counts each adapter's losses, and keeps its first note. */
  private countLosses(item: Replayable, judged: Judged): void {
    for (const { name, lossy } of judged.run.receipts.filter(isLossy)) {
      const known = getOwn(this.counts.losses, name);
      if (known) {
        known.count++;
        continue;
      }
      const note = this.mustWithhold(item, judged) ? REDACTED : dropQuotedValues(lossy[0] as string, item.payload);
      setOwn(this.counts.losses, name, { count: 1, note });
    }
  }

  private async countFailure(cell: RoutedCell, item: Replayable, judged: Judged): Promise<void> {
    const { runners, redactor } = this;
    const isWithheld = this.mustWithhold(item, judged);
    const codeWords = await loadCodeWords(runners, cell);
    const failure = describeFailure(
      'replay',
      cell,
      { kind: 'valid', field: undefined, payload: item.payload },
      judged,
      {
        codeWords,
        context: item.context,
        isRedacted: isWithheld,
      },
    );
    if (redactor && isWithheld) {
      const cleanPayload = stringify(redactor.cleanInput(item).payload);
      failure.paths = failure.paths.map((path) => cutPathAtSecret(path, codeWords, cleanPayload));
    }
    const describe = (): Problem => {
      const fixture = makeWholeFixture('valid', item.payload, item.payload, 'on a recorded payload');
      const problem = explainFailure(cell, fixture, judged) as Problem;
      const message = isWithheld
        ? describeWithoutValues(failure)
        : dropQuotedValues(problem.message, [item.payload, item.context]);
      return { ...problem, message };
    };
    const causes = this.causesByCell.get(cell) ?? new Causes();
    this.causesByCell.set(cell, causes);
    const cause = causes.add(makeCauseKey(failure), describe, failure, [this.locate(item)]);
    if (cause.count > 1) return;

    // Before a cause is reported, its first record is run again, to show that the builds read it the same way twice.
    await confirmFailedCheck(runners, cell, item, judged).catch((thrown) => {
      const namesPaths = thrown instanceof FourcellError && thrown.code === 'unstable-reading';
      throw isWithheld && namesPaths ? makeUnstableError(cell.build.id, 'recorded payload') : thrown;
    });
  }

  private locate({ record: { line, path } }: Replayable | SetAside): RecordPlace {
    return { file: this.task.file, line, path };
  }
}

export interface PieceOutput {
  /** The line numbers in these, and in the samples, count from the piece's first line. */
  counts: Counts;
  /** How many lines the piece took. */
  lines: number;
  samples: [version: string, records: RecordedPayload[]][];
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
