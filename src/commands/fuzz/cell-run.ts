// Fuzzes one cell: counts how its valid payloads fare, drifts some that passed, and shrinks a counterexample for each
// cause of failure.

import { equal } from '../../base/json/compare.js';
import { show, stringify } from '../../base/json/text.js';
import { getOwn, type Json } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { checkFixture, checkValidPayloads, confirmFailedCheck } from '../../engine/checks/check.js';
import { assertStable, confirmRun, runOne } from '../../engine/checks/route.js';
import {
  type Cause,
  Causes,
  describeFailure,
  type FailedCheck,
  makeCauseKey,
  wasAbandoned,
} from '../../engine/evidence/cause.js';
import type { CellTally } from '../../engine/evidence/conclude.js';
import { type Evidence, explainFailure, makeEvidence } from '../../engine/evidence/explain.js';
import { hasMapKey, listFixedPaths } from '../../engine/evidence/print-waiver.js';
import { countPayloads, countVerdict, emptyTally, type Tally } from '../../engine/evidence/tally.js';
import { type CodeWords, Vocabulary } from '../../engine/evidence/vocabulary.js';
import { GENERATED_ALLOWANCES } from '../../engine/judge/agreement.js';
import { findDualPhase, type RoutedCell } from '../../engine/judge/cells.js';
import { makeDriftBaseline } from '../../engine/judge/fixture-rules.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import { defaultContext } from '../../project/project.js';
import { type Allowances, type Fixture, isRefusal, type Judged, type Result } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { proposeSimpler } from '../../schema/generate/shrink.js';
import type { Counterexample, FuzzCell, RefusedAlike } from './answer.js';
import { type Drift, listDrifts } from './drifts.js';

/** A checked payload. `start` is the valid payload that it was made from, which is what gets shrunk. */
interface Example {
  start: Json;
  context: Json;
  from?: Json;
  fixture: Fixture;
  found: Judged;
}

/** Checks some valid payloads, and returns the first example that fails for the same cause. */
type Retry = (starts: Json[]) => Promise<Example | undefined>;

const MAX_CANDIDATES = 20_000;

/** Stops when no smaller payload fails, or when `budget` payloads have been tried. */
async function shrink(
  example: Example,
  retry: Retry,
  accepts: (payload: Json) => boolean,
  budget: number,
  batch: number,
): Promise<Example> {
  const tried = new Set<string>();
  const findSmaller = async (start: Json): Promise<Example | undefined> => {
    const candidates = proposeSimpler(start)[Symbol.iterator]();
    for (let looked = 0, more = true; more && tried.size < budget; ) {
      const starts: Json[] = [];
      while (more && starts.length < batch) {
        const next = candidates.next();
        more = !next.done && ++looked < MAX_CANDIDATES;
        if (next.done || !accepts(next.value)) continue;
        const text = stringify(next.value);
        if (!tried.has(text)) starts.push(next.value);
        tried.add(text);
      }
      const found = await retry(starts);
      if (found) return found;
    }
    return undefined;
  };
  let best = example;
  for (let next = await findSmaller(best.start); next; next = await findSmaller(best.start)) best = next;
  return best;
}

/** One cell's tally, with a counterexample for each of its causes, in their order. */
export interface FuzzTally extends CellTally, Pick<FuzzCell, 'runs' | 'drifted' | 'unresolved'> {
  examples: (Evidence & Pick<Counterexample, 'from' | 'context' | 'zone'>)[];
  /** How many payloads a user's adapter refused, with no schema to say whether they were valid. */
  unvouched: number;
}

/** The conditions under which a batch is judged. Batches under any but the usual conditions are counted as drifted. */
export interface BatchConditions {
  allowed: Allowances;
  zone?: string;
}

export const USUAL: BatchConditions = { allowed: GENERATED_ALLOWANCES };

/** One in this many preserved payloads is kept, to be drifted later. */
const DRIFT_EVERY = 5;
const MAX_DRIFT_SOURCES = 400;
const MAX_REFUSAL_GROUPS = 5;
/** The most causes for each kind of check and field. One fault can make readings differ at very many keys. */
const MAX_CAUSES = 3;

/** A share among fewer payloads than this is mostly chance. */
const MIN_SAMPLE = 50;

/** Checks other valid payloads in the way that an example was checked, so that the example can be shrunk. */
type MakeExamples = (starts: Json[]) => Promise<(Example | undefined)[]>;

/** The first failure of a cause, and how to try it again. */
interface FirstFailure {
  example: Example;
  attempt: MakeExamples;
  /** Causes of one kind share the limit `MAX_CAUSES`. */
  kind: string;
  zone: string | undefined;
}

export class CellRun {
  readonly cell: RoutedCell;
  /** How many edge cases come before the random payloads, once that is known. */
  edgeCount: number = Infinity;
  private readonly codeWords: CodeWords;
  private readonly randomFailures = new Map<Cause, number>();
  private readonly driftCounts: NonNullable<Tally['driftCounts']> = [];
  private readonly runners: Runners;
  private readonly tally = emptyTally();
  private readonly causes = new Causes();
  private readonly firstFailures = new Map<string, FirstFailure>();
  private readonly unresolved = new Map<string, RefusedAlike>();
  private readonly driftSources: { plain: Json; context: Json; reading: Result }[] = [];
  private drifted = 0;
  private unvouched = 0;
  /** In a `dual-field` cell this adds the legacy keys. In any other it changes nothing. */
  private readonly addLegacyKeys: (plain: Json) => Json;

  constructor(runners: Runners, cell: RoutedCell, codeWords: CodeWords) {
    this.runners = runners;
    this.cell = cell;
    this.codeWords = codeWords;
    const phase = findDualPhase(cell);
    const older = cell.project.scenarios
      .map(({ payloads }) => getOwn(payloads, cell.build.reads))
      .find((payload) => payload !== undefined);
    this.addLegacyKeys = (plain) => phase?.addLegacyKeys(plain, older) ?? plain;
  }

  inputsFor(inputs: readonly RunnerInput[]): readonly RunnerInput[] {
    return this.cell.claim === 'dual-field'
      ? inputs.map((input) => ({ ...input, payload: this.addLegacyKeys(input.payload) }))
      : inputs;
  }

  async count(
    inputs: readonly RunnerInput[],
    judged: readonly (Judged | undefined)[],
    conditions: BatchConditions,
  ): Promise<void> {
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i] as RunnerInput;
      const found = judged[i];
      if (found && wasAbandoned(found)) continue;
      const { preserved } = this.tally.outcomes;
      if (conditions === USUAL) countVerdict(this.tally, found?.verdict);
      else this.drifted++;
      if (conditions.zone) this.tally.secondZoneCount = (this.tally.secondZoneCount ?? 0) + 1;
      if (!found) continue;
      const { verdict, run, rule } = found;
      if (!verdict.ok) {
        const cause = this.countFailure(
          this.makeValidExample(input, found),
          (starts) => this.attemptValid(starts, input.context, conditions),
          conditions.zone,
        );
        if (conditions === USUAL) this.trackShare(cause);
        else cause.outsideSample = (cause.outsideSample ?? 0) + 1;
        if (conditions.zone) cause.inSecondZone = (cause.inSecondZone ?? 0) + 1;
        if (cause.count === 1) await confirmFailedCheck(this.runners, this.cell, input, found);
      } else if (conditions !== USUAL) continue;
      else if (isRefusal(run.result)) {
        this.countRefusal(input.payload, run.result.message);
        if (rule.mayBeInvalid) this.unvouched++;
      } else if (
        verdict.outcome === 'preserved' &&
        preserved % DRIFT_EVERY === 0 &&
        this.driftSources.length < MAX_DRIFT_SOURCES
      ) {
        this.driftSources.push({ plain: input.payload, context: input.context, reading: run.result });
      }
    }
  }

  /** Tries every drift on the first `thorough` kept payloads, and then one drift each on up to `more` others. */
  async drift(thorough: number, more: number): Promise<void> {
    const drifts = listDrifts(this.cell);
    const hanging = new Set<Drift>();
    for (const [n, { plain, context, reading }] of this.driftSources.slice(0, thorough + more).entries()) {
      const turn = n < thorough ? n : Math.floor(n / drifts.length);
      for (const drift of n < thorough ? drifts : [drifts[n % drifts.length] as Drift]) {
        const example = hanging.has(drift) ? undefined : await this.tryDrift(drift, turn, plain, context, reading);
        if (!example) continue;
        this.drifted++;
        this.countDrift(example.fixture);
        if (example.found.verdict.ok) continue;
        if (example.found.verdict.outcome === 'error') hanging.add(drift);
        const cause = this.countFailure(example, (starts) => this.attemptDrift(drift, turn, starts, context));
        if (example.fixture.kind === 'valid') cause.outsideSample = (cause.outsideSample ?? 0) + 1;
        if (cause.count > 1) continue;
        await confirmRun(this.runners, this.cell, example.found.run, context);
        assertStable(
          this.cell.build.id,
          'payload',
          reading,
          (await runOne(this.runners, this.cell, this.addLegacyKeys(plain), context)).result,
        );
      }
    }
  }

  /** Shrinks a counterexample for each cause, puts it into words, and returns the cell's tally. */
  async finish(accepts: (payload: Json) => boolean, budget: number, batch: number): Promise<FuzzTally> {
    const { cell, tally, drifted, unvouched } = this;
    const causes = this.causes.all();
    const examples: FuzzTally['examples'] = [];
    for (const [key, cause] of causes.entries) {
      const { example, attempt, zone } = this.firstFailures.get(key) as FirstFailure;
      const retry: Retry = async (starts) =>
        (await attempt(starts)).find(
          (other) => other && !other.found.verdict.ok && makeCauseKey(this.describeFailure(other)) === key,
        );
      // A hang is not shrunk, since each try would cost a whole time limit.
      const shrunk = (): Promise<Example> =>
        this.runners.runInTimeZone(zone, () => shrink(example, retry, accepts, budget, batch));
      const { fixture, found, from, context } =
        cause.lost || this.runners.describeAbandoned() ? example : await shrunk();
      const otherContext = equal(context, defaultContext(cell.project)) ? undefined : context;
      const { message, ...rest } = explainFailure(cell, fixture, found) as Problem;
      const under = [otherContext !== undefined && `the context ${show(otherContext)}`, zone && `TZ=${zone}`]
        .filter(Boolean)
        .join(' and ');
      const problem = { ...rest, message: under ? `${message}, under ${under}` : message };
      Object.assign(cause, problem);
      this.completeForWaiver(cause);
      examples.push({
        ...makeEvidence(cell, fixture, found, problem),
        from: from === undefined ? from : this.toWireForm(from),
        context: otherContext,
        zone,
      });
    }
    const { build, version, claim, line } = cell;
    const runs = countPayloads(tally);
    return {
      ...tally,
      causes,
      driftCounts: this.driftCounts,
      build: build.id,
      reads: build.reads,
      version,
      claim,
      line,
      mustPreserve: true,
      runs,
      drifted,
      unvouched,
      examples,
      unresolved: [...this.unresolved.values()],
    };
  }

  private toWireForm(payload: Json): Json {
    return closeEmbeddedJson(this.cell.project, this.cell.version, payload);
  }

  private describeFailure({ fixture, found }: Example): FailedCheck {
    return describeFailure('fuzz', this.cell, fixture, found, { codeWords: this.codeWords });
  }

  private countDrift({ kind, field }: Fixture): void {
    if (kind === 'valid') return;
    const name = field?.name ?? null;
    const known = this.driftCounts.find((drift) => drift.fixture === kind && drift.field === name);
    if (known) known.count++;
    else this.driftCounts.push({ fixture: kind, field: name, count: 1 });
  }

  /** Notes the share that would fail if the run ended here. The edge cases come first, so it varies with `--runs`. */
  private trackShare(cause: Cause): void {
    const position = countPayloads(this.tally);
    const failed = cause.count - (cause.outsideSample ?? 0);
    cause.peakShare = Math.max(cause.peakShare ?? 0, failed / Math.max(position, MIN_SAMPLE));
    if (position > this.edgeCount) this.randomFailures.set(cause, (this.randomFailures.get(cause) ?? 0) + 1);
  }

  /** Adds what a cause's printed waiver needs to know about the payloads that did not fail. */
  private completeForWaiver(cause: Cause): void {
    // A much longer run would be nearly all random payloads.
    const randomCount = Math.max(countPayloads(this.tally) - this.edgeCount, MIN_SAMPLE);
    cause.peakShare = Math.max(cause.peakShare ?? 0, (this.randomFailures.get(cause) ?? 0) / randomCount);
    if (!cause.scope?.paths.some(hasMapKey)) return;
    const fixedPaths = this.driftSources.flatMap(({ plain, reading }) => {
      if (reading.kind !== 'reading') return [];
      return listFixedPaths(reading.reading, new Vocabulary(this.cell, this.codeWords, [plain], 'made'));
    });
    cause.scope.guarded = [...new Set([...cause.scope.guarded, ...fixedPaths])].sort();
  }

  /** Counts a failure, and returns its cause. */
  private countFailure(example: Example, attempt: MakeExamples, zone?: string): Cause {
    const failure = this.describeFailure(example);
    let key = makeCauseKey(failure);
    if (!this.firstFailures.has(key)) {
      const kind = `${failure.waiverGroups.join(' ')} ${failure.fixture} ${failure.field}`;
      const alike = [...this.firstFailures].filter(([, first]) => first.kind === kind);
      if (alike.length < MAX_CAUSES) this.firstFailures.set(key, { example, attempt, kind, zone });
      else key = alike.at(-1)?.[0] as string;
    }
    // It is put into words once it has been shrunk.
    return this.causes.add(key, () => ({ code: failure.code, message: '', hint: '' }), failure);
  }

  private countRefusal(payload: Json, message: string): void {
    // Messages that differ only in a number or a quoted value are counted together.
    const key = this.unresolved.has(message) ? message : message.replace(/"[^"]*"|-?\d[\d.e+-]*/g, '');
    const known =
      this.unresolved.get(key) ??
      (this.unresolved.size < MAX_REFUSAL_GROUPS ? undefined : [...this.unresolved.values()].at(-1));
    if (known) known.count++;
    else this.unresolved.set(key, { count: 1, message, payload: this.toWireForm(payload) });
  }

  private makeValidExample({ payload: plain, context }: RunnerInput, found: Judged): Example {
    const { addLegacyKeys, cell } = this;
    const fixture: Fixture = {
      kind: 'valid',
      field: undefined,
      variant: null,
      plain,
      // Most failing payloads are only counted, so these are worked out on demand.
      get payload() {
        return addLegacyKeys(plain);
      },
      get situation() {
        return `on ${show(closeEmbeddedJson(cell.project, cell.version, addLegacyKeys(plain)))}`;
      },
    };
    return { start: plain, context, fixture, found };
  }

  private async attemptValid(
    starts: Json[],
    context: Json,
    { allowed }: BatchConditions,
  ): Promise<(Example | undefined)[]> {
    const inputs = starts.map((payload) => ({ payload, context }));
    const [all = []] = await checkValidPayloads(
      this.runners,
      [this.cell],
      inputs,
      () => this.inputsFor(inputs),
      allowed,
    );
    return all.map((found, i) => found && this.makeValidExample(inputs[i] as RunnerInput, found));
  }

  private async tryDrift(
    drift: Drift,
    turn: number,
    plain: Json,
    context: Json,
    reading: Result,
  ): Promise<Example | undefined> {
    const { runners, cell, addLegacyKeys } = this;
    const fixture = drift({ project: cell.project, version: cell.version, plain, addLegacyKeys }, turn);
    const found = fixture && (await checkFixture(runners, cell, fixture, makeDriftBaseline(plain, reading, context)));
    return found && { start: plain, context, from: addLegacyKeys(plain), fixture, found };
  }

  private async attemptDrift(
    drift: Drift,
    turn: number,
    starts: Json[],
    context: Json,
  ): Promise<(Example | undefined)[]> {
    const examples: (Example | undefined)[] = [];
    for (const valid of await this.attemptValid(starts, context, USUAL)) {
      const preserved = valid?.found.verdict.ok && valid.found.verdict.outcome === 'preserved';
      examples.push(
        preserved ? await this.tryDrift(drift, turn, valid.start, context, valid.found.run.result) : undefined,
      );
    }
    return examples;
  }
}
