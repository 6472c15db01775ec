import { checkValid, confirmValid } from '../checks/check.js';
import { unstable } from '../checks/stable.js';
import { emptyBounded } from '../evidence/bounded.js';
import { addCauses, Causes, causeKey, failureOf } from '../evidence/cause.js';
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
import { list } from '../problems/words.js';
import type { TraceSource } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import type { PieceMeta, Selection } from '../traces/piece.js';
import { REDACTED } from '../traces/redact.js';
import type { classifier, Replayable, SetAside } from './classify.js';
import type { Counts, SourceLedger } from './ledger.js';
import { CATEGORIES } from './ledger.js';
import type { Fared } from './receipt.js';
import { receiptOf, receiptsIn } from './receipt.js';
import { Samples } from './samples.js';
import { quotesSecret, Secrets, safePath, withheldText } from './secrets.js';

/** A check of a record with stand-ins for its secrets. */
interface Harmless {
  input: Input;
  found: Judged;
}

const isLost = ({ run, rule }: Judged): boolean =>
  [run.result, rule.expected].some((result) => result?.kind === 'error' && result.cost);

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
  classify: ReturnType<typeof classifier>;
  context: Json;
  cells: RoutedCell[];
}

/** Judges and counts the records of one piece, a batch at a time. */
export class PieceCounter {
  readonly receipts: string[] = [];
  /** By version. */
  readonly samples = new Map<string, Samples>();
  readonly secrets: Secrets | undefined;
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
    this.secrets =
      task.source.redact.length > 0
        ? new Secrets(runners.project, task.source, reader.selection, reader.context)
        : undefined;
  }

  async count(batch: readonly (Replayable | SetAside)[]): Promise<void> {
    const { source, index, receipts, judges } = this.task;
    const { records } = this.counts.sources[index] as SourceLedger;
    const receipted = new Map<Replayable, Fared[]>();
    for (const { name } of this.runners.project.versions) {
      const items = batch.filter((item): item is Replayable => item.version === name && !('category' in item));
      if (items.length > 0 && judges) await this.judge(name, items, receipted);
      if (items.length === 0 || !this.task.samples) continue;
      const samples = this.samples.get(name) ?? new Samples(SAMPLES_OF_A_PIECE);
      this.samples.set(name, samples);
      for (const item of items) samples.add((this.secrets?.input(item) ?? item).payload);
    }
    for (const found of batch) {
      const item = 'category' in found ? this.setAside(found) : found;
      records.total++;
      records['category' in item ? item.category : 'replayed']++;
      const fared = receipts === 'none' ? undefined : 'category' in item ? [] : receipted.get(item);
      if (fared) this.receipts.push(receiptOf(source, item, fared));
    }
    // The reason quotes a program's last words, which may be about any record.
    this.counts.stopped = this.runners.abandoned(this.secrets !== undefined) ?? null;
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
    if (this.secrets) ledger.redacted = [...this.secrets.matched];
  }

  /** Counts a record that cannot be replayed. Its reason stands only if it would be the same with nothing secret in it. */
  private setAside(found: SetAside): SetAside {
    const clean = this.secrets ? this.secrets.record(found.record) : found.record;
    const other = clean === undefined || clean === found.record ? found : this.reader.classify(clean);
    const isSame = 'category' in other && other.cause === found.cause;
    const reason = withheldText(found.reason, isSame ? other.reason : undefined);
    const item =
      reason === REDACTED
        ? { ...found, cause: REDACTED, reason: 'the reason may tell of a redacted value, and is withheld' }
        : { ...found, reason };
    this.asides
      .get(item.category)
      ?.add(item.cause, () => ({ code: item.category, message: item.reason, hint: '' }), undefined, this.placeOf(item));
    return item;
  }

  private async judge(version: string, items: Replayable[], receipted: Map<Replayable, Fared[]>): Promise<void> {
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
    const wanted: number[] = [];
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
      wanted.push(i);
    }
    const kept = wanted.map((i) => items[i] as Replayable);
    for (const item of kept) receipted.set(item, []);
    for (const [c, cell] of cells.entries()) {
      const judged = wanted.map((i) => columns[c]?.[i]);
      const others = await this.harmless(cell, kept, judged);
      for (const [i, item] of kept.entries())
        receipted.get(item)?.push({ build: cell.build.id, judged: judged[i], harmless: others[i]?.found });
    }
  }

  /**
   * The same checks with stand-ins for the records' secrets, by builds that cannot remember those. A crash is not tried
   * again: its last words may be anyone's.
   */
  private async harmless(
    cell: RoutedCell,
    items: readonly Replayable[],
    column: readonly (Judged | undefined)[],
  ): Promise<(Harmless | undefined)[]> {
    const all: (Harmless | undefined)[] = [];
    const asked: { at: number; item: Replayable; input: Input }[] = [];
    for (const [at, item] of items.entries()) {
      const found = column[at];
      if (!found || (this.secrets && isLost(found))) continue;
      const input = this.secrets?.input(item) ?? item;
      if (input === item) all[at] = { input, found };
      else asked.push({ at, item, input });
    }
    if (asked.length === 0) return all;
    const inputs = asked.map(({ input }) => input);
    const [again = []] = await checkValid(this.runners.apart(), [cell], inputs);
    for (const [i, { at, item, input }] of asked.entries()) {
      const found = again[i];
      if (!found || isLost(found)) continue;
      const said = stringify([found.run.result, found.run.receipts, found.rule.expected]);
      if (!quotesSecret(said, item, input)) all[at] = { input, found };
    }
    return all;
  }

  private async tally(cell: RoutedCell, items: Replayable[], column: (Judged | undefined)[]): Promise<void> {
    const tally = this.counts.cells[this.reader.cells.indexOf(cell)] ?? emptyTally();
    for (let i = 0; i < items.length; i++) {
      const found = column[i];
      count(tally, found?.verdict);
      if (found?.run.receipts.some(isLossy)) await this.countLosses(cell, items[i] as Replayable, found);
      if (found?.verdict.ok === false) await this.countFailure(cell, items[i] as Replayable, found);
    }
  }

  private async countLosses(cell: RoutedCell, item: Replayable, judged: Judged): Promise<void> {
    for (const [i, { name }] of judged.run.receipts.entries()) {
      const known = own(this.counts.losses, name);
      if (!isLossy(judged.run.receipts[i] as Receipt)) continue;
      if (known) known.count++;
      else
        put(this.counts.losses, name, {
          count: 1,
          note: receiptsIn({ judged, harmless: (await this.harmless(cell, [item], [judged]))[0]?.found })[i]
            ?.lossy[0] as string,
        });
    }
  }

  private async countFailure(cell: RoutedCell, item: Replayable, found: Judged): Promise<void> {
    const { runners, secrets } = this;
    const clean = secrets?.input(item) ?? item;
    const failure = failureOf('replay', cell, { ...RECORDED, payload: item.payload }, found, {
      codeWords: await loadCodeWords(runners, cell),
      context: item.context,
      isRedacted: clean !== item || (secrets !== undefined && isLost(found)),
    });
    if (clean !== item) {
      const words = await Promise.all(cell.consumer.builds.map(async ({ id }) => (await runners.literals(id)).words));
      failure.paths = failure.paths.map((path) => safePath(path, words, stringify(clean.payload)));
    }
    const causes = this.causes.get(cell) ?? new Causes();
    this.causes.set(cell, causes);
    const wordsFor = (input: Input, judged: Judged): Problem | undefined =>
      explain(cell, wholeFixture('valid', input.payload, input.payload, 'on a recorded payload'), judged);
    const cause = causes.add(causeKey(failure), () => wordsFor(item, found) as Problem, failure, this.placeOf(item));
    if (cause.count > 1) return;

    await confirmValid(runners, cell, item, found).catch((thrown) => {
      throw clean !== item && thrown instanceof FourcellError && thrown.code === 'unstable-reading'
        ? unstable(cell.build.id, 'recorded payload')
        : thrown;
    });
    const [other] = await this.harmless(cell, [item], [found]);
    const said = withheldText(cause.message, other && wordsFor(other.input, other.found)?.message);
    const where = [...new Set(failure.paths.map((path) => `\`${formatPath(generalise(path as Location))}\``))];
    const what =
      where.length > 0
        ? `read a recorded payload wrongly at ${list(where, 'and', 3)}`
        : `${found.verdict.outcome === 'error' ? 'failed on' : 'refused'} a recorded payload`;
    cause.message =
      said === REDACTED
        ? `${failure.adapter === null ? cell.build.id : `adapter ${failure.adapter}`} ${what}; the rest may tell of a redacted value, and is withheld`
        : said;
  }

  private placeOf({ record: { line, path } }: Replayable | SetAside): RecordPlace {
    return { file: this.task.file, line, path };
  }
}
