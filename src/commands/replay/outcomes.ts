// Puts recorded payloads through the cells of their version, counts the outcomes, and groups the failures by cause.

import { formatPath, indexesToWildcards, type Location } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import { getOwn, setOwn } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import { formatCodeList } from '../../base/problems/words.js';
import { checkValidPayloads, confirmFailedCheck } from '../../engine/checks/check.js';
import { makeUnstableError } from '../../engine/checks/route.js';
import { addCauses, Causes, describeFailure, type FailedCheck, makeCauseKey } from '../../engine/evidence/cause.js';
import { explainFailure } from '../../engine/evidence/explain.js';
import { countVerdict, emptyTally, type Tally } from '../../engine/evidence/tally.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import { removeAllLegacyKeys } from '../../project/fields/dual.js';
import { isRefusal, type Judged, makeWholeFixture, type Receipt } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import { dropQuotedValues } from '../../traces/redact.js';
import { locateRecord, type Replayable } from './classify.js';
import type { PieceTask, SourceLedger } from './ledger.js';
import type { CellCheck } from './receipts.js';
import { cutPathAtSecret, type Redactor, WITHHELD } from './redactor.js';

interface TalliedCell {
  cell: RoutedCell;
  tally: Tally;
  causes: Causes;
}

/** One cell's check of each record of a batch. Undefined where there was nothing to compare the reading with. */
type CellResults = (Judged | undefined)[];

const isLossy = ({ lossy }: Receipt): boolean => lossy.length > 0;

/** Says who failed and where in the reading, and quotes no value. */
function describeWithoutValues({ build, adapter, outcome, paths }: FailedCheck): string {
  const who = adapter === null ? build : `adapter ${adapter}`;
  const places = paths.map((path) => formatPath(indexesToWildcards(path as Location)));
  const what =
    places.length > 0
      ? `read a recorded payload wrongly at ${formatCodeList(places, 3)}`
      : `${outcome === 'error' ? 'failed on' : 'refused'} a recorded payload`;
  return `${who} ${what}; the rest ${WITHHELD}`;
}

export class OutcomeCounter {
  private readonly cells: TalliedCell[];
  /** Builds that are also tried with no adapter and no legacy keys, for the gate. Only their failures are kept. */
  private readonly bareCells: TalliedCell[];

  /** There is no `redactor` if the source has no `redact`. */
  constructor(
    private readonly runners: Runners,
    private readonly task: PieceTask,
    private readonly redactor: Redactor | undefined,
  ) {
    const startCounting = (cell: RoutedCell): TalliedCell => ({ cell, tally: emptyTally(), causes: new Causes() });
    this.cells = listSampledCells(runners.project, task.dependence).map(startCounting);
    this.bareCells = listBareCells(runners.project, task.dependence).map(startCounting);
  }

  /** Replays a batch, version by version. Returns the checks of each record, unless no receipts are wanted. */
  async replay(batch: readonly Replayable[]): Promise<Map<Replayable, CellCheck[]>> {
    const checksByRecord = new Map<Replayable, CellCheck[]>();
    for (const { name } of this.runners.project.versions) {
      const items = batch.filter(({ version }) => version === name);
      if (items.length === 0) continue;
      const counted = this.cells.filter(({ cell }) => cell.version === name);
      const results = await this.runCells(counted, items);
      this.countRefusedAndUnjudged(counted, results, items.length);
      for (const bare of this.bareCells.filter(({ cell }) => cell.version === name))
        await this.runBareCell(bare, items);

      if (this.task.receipts === 'none') continue;
      for (const [i, item] of items.entries()) {
        const checks = counted.map(({ cell }, c): CellCheck => ({ build: cell.build.id, judged: results[c]?.[i] }));
        checksByRecord.set(item, checks);
      }
    }
    return checksByRecord;
  }

  /** Call this after the last batch. It completes the counts. */
  finish(): void {
    const { counts } = this.task;
    for (const { tally, causes } of [...this.cells, ...this.bareCells]) addCauses(tally.causes, causes.all());
    counts.cells = this.cells.map(({ tally }) => tally);
    for (const { cell, tally } of this.bareCells.filter((bare) => bare.tally.causes.entries.length > 0)) {
      counts.bare = { ...counts.bare, [JSON.stringify([cell.build.id, cell.version])]: tally.causes };
    }
  }

  private async runCells(counted: TalliedCell[], items: Replayable[]): Promise<CellResults[]> {
    const cells = counted.map(({ cell }) => cell);
    const results = await checkValidPayloads(this.runners, cells, items);
    for (const [c, { cell, tally, causes }] of counted.entries()) {
      for (let i = 0; i < items.length; i++) {
        const item = items[i] as Replayable;
        const judged = results[c]?.[i];
        countVerdict(tally, judged?.verdict);
        if (judged?.run.receipts.some(isLossy)) this.countLosses(item, judged);
        if (judged?.verdict.ok === false) await this.countFailure(cell, causes, item, judged);
      }
    }
    return results;
  }

  private async runBareCell(bare: TalliedCell, items: Replayable[]): Promise<void> {
    const { project, version, build } = bare.cell;
    const withoutLegacyKeys = items.map((item) => ({
      ...item,
      payload: removeAllLegacyKeys(project, version, build.reads, item.payload),
      text: undefined,
    }));
    await this.runCells([bare], withoutLegacyKeys);
  }

  /** Counts the records that a build of their own version refused, and those that no other build judged. */
  private countRefusedAndUnjudged(counted: TalliedCell[], results: CellResults[], recordCount: number): void {
    const { counts, sourceIndex } = this.task;
    const ledger = counts.sources[sourceIndex] as SourceLedger;
    const isHome = counted.map(({ cell }) => cell.build.reads === cell.version);
    const atHome = results.filter((_, c) => isHome[c]);
    const across = results.filter((_, c) => !isHome[c]);
    for (let i = 0; i < recordCount; i++) {
      if (atHome.some((checks) => isRefusal(checks[i]?.run.result))) ledger.refused = (ledger.refused ?? 0) + 1;
      if (across.every((checks) => checks[i] === undefined)) counts.unjudged++;
    }
  }

  /** Counts each adapter's losses, and keeps its first note. */
  private countLosses(item: Replayable, judged: Judged): void {
    const { losses } = this.task.counts;
    for (const { name, lossy } of judged.run.receipts.filter(isLossy)) {
      const known = getOwn(losses, name);
      if (known) known.count++;
      else {
        const isWithheld = this.redactor?.mustWithhold(item, judged);
        setOwn(losses, name, {
          count: 1,
          note: isWithheld ? REDACTED : dropQuotedValues(lossy[0] as string, item.payload),
        });
      }
    }
  }

  private async countFailure(cell: RoutedCell, causes: Causes, item: Replayable, judged: Judged): Promise<void> {
    const { runners, redactor } = this;
    const { payload, context } = item;
    const isRedacted = redactor?.mustWithhold(item, judged);
    const codeWords = await loadCodeWords(runners, cell);
    const options = { codeWords, context, isRedacted };
    const failure = describeFailure('replay', cell, { kind: 'valid', field: undefined, payload }, judged, options);
    if (redactor && isRedacted) {
      const cleanPayload = stringify(redactor.cleanInput(item).payload);
      failure.paths = failure.paths.map((path) => cutPathAtSecret(path, codeWords, cleanPayload));
    }
    const describe = (): Problem => {
      const fixture = makeWholeFixture('valid', payload, payload, 'on a recorded payload');
      const problem = explainFailure(cell, fixture, judged) as Problem;
      const message = isRedacted
        ? describeWithoutValues(failure)
        : dropQuotedValues(problem.message, [payload, context]);
      return { ...problem, message };
    };
    const cause = causes.add(makeCauseKey(failure), describe, failure, [locateRecord(this.task.file, item)]);
    if (cause.count > 1) return;

    // Before a cause is reported, its first record is run again, to show that the builds read it the same way twice.
    await confirmFailedCheck(runners, cell, item, judged).catch((thrown) => {
      const namesPaths = thrown instanceof FourcellError && thrown.code === 'unstable-reading';
      throw isRedacted && namesPaths ? makeUnstableError(cell.build.id, 'recorded payload') : thrown;
    });
  }
}
