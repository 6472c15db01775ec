import { checkValid, confirmValid } from '../checks/check.js';
import { unstable } from '../checks/stable.js';
import { emptyBounded } from '../evidence/bounded.js';
import { addCauses, Causes, causeKey, type FailedCheck, failureOf } from '../evidence/cause.js';
import { explain } from '../evidence/explain.js';
import type { RecordPlace } from '../evidence/finding.js';
import { count, emptyTally } from '../evidence/tally.js';
import { loadCodeWords } from '../evidence/vocabulary.js';
import { unaliased } from '../fields/unaliased.js';
import type { Location } from '../json/path.js';
import { formatPath, generalise } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { own, put } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { bareCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { wholeFixture } from '../judge/fixture.js';
import type { Receipt } from '../judge/result.js';
import { isRefusal } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import { FourcellError } from '../problems/error.js';
import { REDACTED } from '../problems/secrets.js';
import { list } from '../problems/words.js';
import type { TraceSource } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { PieceMeta, Selection } from '../traces/piece.js';
import { dropQuotedValues } from '../traces/quote.js';
import type { Classify, Replayable, SetAside } from './classify.js';
import type { Counts, SourceLedger } from './ledger.js';
import { CATEGORIES } from './ledger.js';
import type { CellCheck } from './receipt.js';
import { formatReceipt } from './receipt.js';
import { Samples } from './samples.js';
import { cutPathAtSecret, Redactor } from './secrets.js';

/** Whether the build or its reference hung or crashed. Its last words may then be about any record. */
const hasCrashed = ({ run, rule }: Judged): boolean =>
  [run.result, rule.expected].some((result) => result?.kind === 'error' && result.cost);

const WITHHELD = 'may show a redacted value, and is withheld';

export interface PieceTask {
  source: TraceSource;
  /** The source's place in the ledger, and how many it has. */
  index: number;
  sources: number;
  file: string;
  meta: PieceMeta;
  dependence: Dependence;
  receipts: 'none' | 'failures' | 'all';
  /** Whether to put the payloads through the cells, and whether to send some of them back. */
  judges: boolean;
  samples: boolean;
}

const SAMPLES_OF_A_PIECE = 200;
const isLossy = ({ lossy }: Receipt): boolean => lossy.length > 0;
const RECORDED = { kind: 'valid', field: undefined } as const;

/** What is worked out once for each source. */
export interface SourceReader {
  selection: Selection;
  classify: Classify;
  context: Json;
  cells: RoutedCell[];
}

/** Says who failed and where in the reading, and quotes no value. */
function describeWithoutValues({ build, adapter, outcome, paths }: FailedCheck): string {
  const who = adapter === null ? build : `adapter ${adapter}`;
  const places = [...new Set(paths.map((path) => `\`${formatPath(generalise(path as Location))}\``))];
  const what =
    places.length > 0
      ? `read a recorded payload wrongly at ${list(places, 'and', 3)}`
      : `${outcome === 'error' ? 'failed on' : 'refused'} a recorded payload`;
  return `${who} ${what}; the rest ${WITHHELD}`;
}

/** Judges and counts the records of one piece, a batch at a time. */
export class PieceCounter {
  readonly receipts: string[] = [];
  /** By version. */
  readonly samples = new Map<string, Samples>();
  readonly redactor: Redactor | undefined;
  private readonly runners: Runners;
  private readonly task: PieceTask;
  private readonly counts: Counts;
  private readonly reader: SourceReader;
  private readonly bare: RoutedCell[];
  private readonly causes = new Map<RoutedCell, Causes>();
  private readonly asides = new Map(CATEGORIES.map((category) => [category, new Causes()]));

  constructor(runners: Runners, task: PieceTask, counts: Counts, reader: SourceReader) {
    [this.runners, this.task, this.counts, this.reader] = [runners, task, counts, reader];
    this.bare = bareCells(runners.project, task.dependence);
    this.redactor =
      task.source.redact.length > 0
        ? new Redactor(runners.project, task.source, reader.selection, reader.context)
        : undefined;
  }

  async count(batch: readonly (Replayable | SetAside)[]): Promise<void> {
    const { source, index, receipts, judges } = this.task;
    const { records } = this.counts.sources[index] as SourceLedger;
    const receipted = new Map<Replayable, CellCheck[]>();
    for (const { name } of this.runners.project.versions) {
      const items = batch.filter((item): item is Replayable => item.version === name && !('category' in item));
      if (items.length > 0 && judges) await this.judge(name, items, receipted);
      if (items.length === 0 || !this.task.samples) continue;
      const samples = this.samples.get(name) ?? new Samples(SAMPLES_OF_A_PIECE);
      this.samples.set(name, samples);
      for (const item of items) samples.add((this.redactor?.cleanInput(item) ?? item).payload);
    }
    for (const found of batch) {
      const item = 'category' in found ? this.setAside(found) : found;
      records.total++;
      records['category' in item ? item.category : 'replayed']++;
      const checks = receipts === 'none' ? undefined : 'category' in item ? [] : receipted.get(item);
      if (checks) this.receipts.push(formatReceipt(source, item, checks));
    }
    // The reason quotes a program's last words, which may be about any record.
    const stopped = this.runners.abandoned(this.redactor !== undefined);
    if (stopped !== undefined)
      this.counts.stopped = dropQuotedValues(
        stopped,
        batch.map((item) => ('payload' in item ? item.payload : null)),
      );
  }

  finish(): void {
    const { cells, sources } = this.counts;
    const ledger = sources[this.task.index] as SourceLedger;
    for (const [cell, causes] of this.causes) {
      const into = cells[this.reader.cells.indexOf(cell)]?.causes ?? emptyBounded();
      if (cell.isBare)
        this.counts.bare = { ...this.counts.bare, [JSON.stringify([cell.build.id, cell.version])]: into };
      addCauses(into, causes.all());
    }
    for (const [category, causes] of this.asides) addCauses(ledger.causes[category], causes.all());
    if (this.redactor) ledger.redacted = [...this.redactor.matchedPaths];
  }

  /** Counts a record that cannot be replayed. The reason is shown only if it is the same with dummies for the secrets. */
  private setAside(found: SetAside): SetAside {
    const clean = this.redactor?.cleanRecord(found.record) ?? found.record;
    const again = clean === found.record ? found : this.reader.classify(clean);
    const item =
      'category' in again && again.reason === found.reason
        ? found
        : { ...found, cause: REDACTED, reason: `the reason ${WITHHELD}` };
    this.asides
      .get(item.category)
      ?.add(item.cause, () => ({ code: item.category, message: item.reason, hint: '' }), undefined, this.placeOf(item));
    return item;
  }

  private async judge(version: string, items: Replayable[], receipted: Map<Replayable, CellCheck[]>): Promise<void> {
    const { receipts } = this.task;
    const cells = this.reader.cells.filter((cell) => cell.version === version);
    const columns = await checkValid(this.runners, cells, items);
    for (const [c, cell] of cells.entries()) await this.tally(cell, items, columns[c] ?? []);
    for (const cell of this.bare.filter((other) => other.version === version)) {
      const plain = items.map((item) => ({
        ...item,
        payload: unaliased(cell.project, version, cell.build.reads, item.payload),
        text: undefined,
      }));
      await this.tally(cell, plain, (await checkValid(this.runners, [cell], plain))[0] ?? []);
    }
    const crossing = columns.filter((_, c) => cells[c]?.build.reads !== version);
    const homes = columns.filter((column) => !crossing.includes(column));
    const ledger = this.counts.sources[this.task.index] as SourceLedger;
    for (let i = 0; i < items.length; i++) {
      for (const column of homes) {
        if (!isRefusal(column[i]?.run.result)) continue;
        ledger.refused = (ledger.refused ?? 0) + 1;
        break;
      }
      if (!crossing.some((column) => column[i] !== undefined)) this.counts.unjudged++;
      if (receipts === 'none') continue;
      const verdicts = columns.flatMap((column) => column[i]?.verdict ?? []);
      if (
        receipts !== 'all' &&
        verdicts.length > 0 &&
        verdicts.every(({ ok, outcome }) => ok && outcome === 'preserved')
      )
        continue;
      const item = items[i] as Replayable;
      const checks = cells.map((cell, c): CellCheck => {
        const judged = columns[c]?.[i];
        return { build: cell.build.id, judged, isWithheld: judged !== undefined && this.mustWithhold(item, judged) };
      });
      receipted.set(item, checks);
    }
  }

  /** Whether what builds and adapters said in a check may show a redacted value. */
  private mustWithhold(item: Replayable, judged: Judged): boolean {
    return this.redactor !== undefined && (hasCrashed(judged) || this.redactor.holdsSecret(item));
  }

  private async tally(cell: RoutedCell, items: Replayable[], column: (Judged | undefined)[]): Promise<void> {
    const tally = this.counts.cells[this.reader.cells.indexOf(cell)] ?? emptyTally();
    for (let i = 0; i < items.length; i++) {
      const found = column[i];
      count(tally, found?.verdict);
      if (found?.run.receipts.some(isLossy)) this.countLosses(items[i] as Replayable, found);
      if (found?.verdict.ok === false) await this.countFailure(cell, items[i] as Replayable, found);
    }
  }

  private countLosses(item: Replayable, judged: Judged): void {
    for (const { name, lossy } of judged.run.receipts.filter(isLossy)) {
      const known = own(this.counts.losses, name);
      if (known) {
        known.count++;
        continue;
      }
      const note = this.mustWithhold(item, judged) ? REDACTED : dropQuotedValues(lossy[0] as string, item.payload);
      put(this.counts.losses, name, { count: 1, note });
    }
  }

  private async countFailure(cell: RoutedCell, item: Replayable, found: Judged): Promise<void> {
    const { runners, redactor } = this;
    const isWithheld = this.mustWithhold(item, found);
    const codeWords = await loadCodeWords(runners, cell);
    const failure = failureOf('replay', cell, { ...RECORDED, payload: item.payload }, found, {
      codeWords,
      context: item.context,
      isRedacted: isWithheld,
    });
    if (redactor && isWithheld) {
      const cleanPayload = stringify(redactor.cleanInput(item).payload);
      failure.paths = failure.paths.map((path) => cutPathAtSecret(path, codeWords, cleanPayload));
    }
    const describe = (): Problem => {
      const fixture = wholeFixture('valid', item.payload, item.payload, 'on a recorded payload');
      const problem = explain(cell, fixture, found) as Problem;
      const message = isWithheld
        ? describeWithoutValues(failure)
        : dropQuotedValues(problem.message, [item.payload, item.context]);
      return { ...problem, message };
    };
    const causes = this.causes.get(cell) ?? new Causes();
    this.causes.set(cell, causes);
    const cause = causes.add(causeKey(failure), describe, failure, this.placeOf(item));
    if (cause.count > 1) return;

    await confirmValid(runners, cell, item, found).catch((thrown) => {
      const namesPaths = thrown instanceof FourcellError && thrown.code === 'unstable-reading';
      throw isWithheld && namesPaths ? unstable(cell.build.id, 'recorded payload') : thrown;
    });
  }

  private placeOf({ record: { line, path } }: Replayable | SetAside): RecordPlace {
    return { file: this.task.file, line, path };
  }
}
