import type { Judged, RoutedCell } from '../checks/agreement.js';
import { explain } from '../checks/explain.js';
import { judgeValid } from '../checks/valid.js';
import { causeOf } from '../evidence/cause.js';
import type { Outcomes } from '../evidence/outcomes.js';
import { own, put } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import type { Problem } from '../problems/catalogue.js';
import type { Runners } from '../runners/runners.js';
import { Causes, type Wording } from './causes.js';
import type { Replayable } from './classify.js';
import type { CellLedger, Counts } from './ledger.js';
import type { Fared } from './receipt.js';
import { secretsOf } from './secrets.js';

import type { PieceTask } from './task.js';

/** Judges the replayable records of one piece, and counts the outcomes. */
export class Judging {
  private readonly runners: Runners;
  private readonly task: PieceTask;
  private readonly counts: Counts;
  private readonly routes: RoutedCell[];
  private readonly causes: Causes[];
  /** How each record fared, for those that get a receipt. */
  readonly receipted = new Map<Replayable, Fared[]>();

  constructor(runners: Runners, task: PieceTask, counts: Counts, routes: RoutedCell[]) {
    [this.runners, this.task, this.counts, this.routes] = [runners, task, counts, routes];
    this.causes = routes.map(() => new Causes(task.file));
  }

  /** The records must be of one version. */
  async judge(version: string, items: Replayable[]): Promise<void> {
    const { runners, task } = this;
    const columns: { routed: RoutedCell; judged: (Judged | undefined)[] }[] = [];
    for (const consumer of runners.project.consumers) {
      const routes = this.routes.filter(
        ({ cell }) => cell.version === version && runners.build(cell.build).consumer === consumer,
      );
      const results = await judgeValid(runners, routes, items, task.dependence);
      for (const [i, routed] of routes.entries()) columns.push({ routed, judged: results[i] ?? [] });
    }
    for (const { routed, judged } of columns) this.count(routed, items, judged);
    const crossing = columns.filter(({ routed }) => runners.build(routed.cell.build).build.reads !== version);
    items.forEach((item, i) => {
      if (!crossing.some(({ judged }) => judged[i] !== undefined)) this.counts.unjudged++;
      if (task.receipts === 'none') return;
      const fared = columns.map(({ routed, judged }) => ({ routed, judged: judged[i] }));
      const verdicts = fared.flatMap(({ judged }) => judged?.verdict ?? []);
      const isPreserved = verdicts.length > 0 && verdicts.every(({ ok, outcome }) => ok && outcome === 'preserved');
      if (task.receipts === 'all' || !isPreserved) this.receipted.set(item, fared);
    });
  }

  finish(): void {
    for (const [i, causes] of this.causes.entries()) causes.addTo((this.counts.cells[i] as CellLedger).causes);
  }

  private count(routed: RoutedCell, items: Replayable[], results: (Judged | undefined)[]): void {
    const index = this.routes.indexOf(routed);
    const cell = this.counts.cells[index] as CellLedger;
    for (let i = 0; i < items.length; i++) {
      const [item, judged] = [items[i] as Replayable, results[i]];
      if (!judged) {
        cell.unjudged++;
        continue;
      }
      cell.outcomes[judged.verdict.outcome as keyof Outcomes]++;
      for (const { name, lossy } of judged.run.receipts) if (lossy.length > 0) this.countLoss(name, lossy, item);
      if (!judged.verdict.ok)
        this.causes[index]?.add(causeOf(judged), item.record, () => this.word(routed, item, judged));
    }
  }

  private countLoss(adapter: string, [note]: string[], { record }: Replayable): void {
    const known = own(this.counts.losses, adapter);
    if (known) known.count++;
    else
      put(this.counts.losses, adapter, {
        count: 1,
        note: secretsOf(record.text, this.task.source.redact).hide(note as string),
      });
  }

  private word(routed: RoutedCell, { payload, record }: Replayable, judged: Judged): Wording {
    const trial: Fixture = {
      fixture: 'valid',
      field: undefined,
      variant: null,
      payload,
      plain: payload,
      situation: 'on a recorded payload',
    };
    const problem = explain(this.runners, routed, trial, judged, this.task.dependence) as Problem;
    return { ...problem, message: secretsOf(record.text, this.task.source.redact).hide(problem.message) };
  }
}
