import { checkValid, confirmValid } from '../checks/check.js';
import { emptyBounded } from '../evidence/bounded.js';
import { addCauses, Causes, causeKey, failureOf } from '../evidence/cause.js';
import { explain } from '../evidence/explain.js';
import type { RecordPlace } from '../evidence/finding.js';
import { count, emptyTally } from '../evidence/tally.js';
import { unaliased } from '../fields/unaliased.js';
import { own, put } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { bareCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { wholeFixture } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import type { TraceSource } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { PieceMeta } from '../traces/piece.js';
import type { Replayable, SetAside } from './classify.js';
import type { Counts, SourceLedger } from './ledger.js';
import { CATEGORIES } from './ledger.js';
import type { Fared } from './receipt.js';
import { receiptOf } from './receipt.js';
import { Samples } from './samples.js';
import { secretsOf } from './secrets.js';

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
const RECORDED = { kind: 'valid', field: undefined } as const;

/** Judges and counts the records of one piece, a batch at a time. */
export class PieceCounter {
  readonly receipts: string[] = [];
  /** By version. */
  readonly samples = new Map<string, Samples>();
  private readonly runners: Runners;
  private readonly task: PieceTask;
  private readonly counts: Counts;
  private readonly cells: RoutedCell[];
  private readonly bare: RoutedCell[];
  private readonly causes = new Map<RoutedCell, Causes>();
  private readonly asides = new Map(CATEGORIES.map((category) => [category, new Causes()]));

  constructor(runners: Runners, task: PieceTask, counts: Counts, cells: RoutedCell[]) {
    [this.runners, this.task, this.counts, this.cells] = [runners, task, counts, cells];
    this.bare = bareCells(runners.project, task.dependence);
  }

  async count(batch: readonly (Replayable | SetAside)[]): Promise<void> {
    const { source, index, receipts } = this.task;
    const { records } = this.counts.sources[index] as SourceLedger;
    const receipted = new Map<Replayable | SetAside, Fared[]>();
    for (const { name } of this.runners.project.versions) {
      const items = batch.filter((item): item is Replayable => item.version === name && !('category' in item));
      if (items.length > 0 && this.task.judges) await this.judge(name, items, receipted);
      if (items.length === 0 || !this.task.samples) continue;
      const samples = this.samples.get(name) ?? new Samples(SAMPLES_OF_A_PIECE);
      this.samples.set(name, samples);
      for (const item of items) samples.add(item.payload);
    }
    for (const item of batch) {
      records.total++;
      if ('category' in item) {
        records[item.category]++;
        const word = (): Problem => ({ code: item.category, message: this.hide(item, item.reason), hint: '' });
        this.asides.get(item.category)?.add(item.cause, word, undefined, this.placeOf(item));
      } else records.replayed++;
      const fared = receipts === 'none' ? undefined : 'category' in item ? [] : receipted.get(item);
      if (fared) this.receipts.push(receiptOf(source, item, fared));
    }
    // The reason quotes a program's last words, which may be about any record of the batch.
    const reason = this.runners.abandoned();
    if (reason) this.counts.stopped = batch.reduce((text, item) => this.hide(item, text), reason);
  }

  finish(): void {
    const { cells, sources } = this.counts;
    for (const [cell, causes] of this.causes) {
      const into = cells[this.cells.indexOf(cell)]?.causes ?? emptyBounded();
      if (cell.isBare)
        this.counts.bare = { ...this.counts.bare, [JSON.stringify([cell.build.id, cell.version])]: into };
      addCauses(into, causes.all());
    }
    for (const [category, causes] of this.asides)
      addCauses((sources[this.task.index] as SourceLedger).causes[category], causes.all());
  }

  private async judge(
    version: string,
    items: Replayable[],
    receipted: Map<Replayable | SetAside, Fared[]>,
  ): Promise<void> {
    const { receipts } = this.task;
    const cells = this.cells.filter((cell) => cell.version === version);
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
    items.forEach((item, i) => {
      if (!crossing.some((column) => column[i] !== undefined)) this.counts.unjudged++;
      if (receipts === 'none') return;
      const fared = cells.map(({ build }, c) => ({ build: build.id, judged: columns[c]?.[i] }));
      const verdicts = fared.flatMap(({ judged }) => judged?.verdict ?? []);
      const isPreserved = verdicts.length > 0 && verdicts.every(({ ok, outcome }) => ok && outcome === 'preserved');
      if (receipts === 'all' || !isPreserved) receipted.set(item, fared);
    });
  }

  private async tally(cell: RoutedCell, items: Replayable[], column: (Judged | undefined)[]): Promise<void> {
    const tally = this.counts.cells[this.cells.indexOf(cell)] ?? emptyTally();
    for (let i = 0; i < items.length; i++) {
      const item = items[i] as Replayable;
      const found = column[i];
      count(tally, found?.verdict);
      if (!found) continue;
      for (const { name, lossy } of found.run.receipts) if (lossy.length > 0) this.countLoss(name, lossy, item);
      if (found.verdict.ok) continue;
      const failure = failureOf('replay', cell, RECORDED, found);
      const causes = this.causes.get(cell) ?? new Causes();
      this.causes.set(cell, causes);
      const isNew =
        causes.add(causeKey(failure), () => this.word(cell, item, found), failure, this.placeOf(item)).count === 1;
      if (isNew) await confirmValid(this.runners, cell, item, found);
    }
  }

  private countLoss(adapter: string, [note]: string[], item: Replayable): void {
    const known = own(this.counts.losses, adapter);
    if (known) known.count++;
    else put(this.counts.losses, adapter, { count: 1, note: this.hide(item, note as string) });
  }

  private word(cell: RoutedCell, item: Replayable, found: Judged): Problem {
    const problem = explain(
      cell,
      wholeFixture('valid', item.payload, item.payload, 'on a recorded payload'),
      found,
    ) as Problem;
    return { ...problem, message: this.hide(item, problem.message) };
  }

  private placeOf({ record: { line, path } }: Replayable | SetAside): RecordPlace {
    return { file: this.task.file, line, path };
  }

  private hide({ record }: Replayable | SetAside, text: string): string {
    return secretsOf(record.text, this.task.source.redact).hide(text);
  }
}
