// Fuzzes one cell: counts how its valid payloads fare, drifts some that passed, and shrinks a counterexample for each
// cause of failure.

import { take } from '../../base/collections.js';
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
import { explainFailure, makeEvidence } from '../../engine/evidence/explain.js';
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
import type { Budget, Counterexample, FuzzCell, RefusedAlike } from './answer.js';
import { type Drift, listDrifts } from './drifts.js';

/** What is done with a valid payload. Those that get any test but `USUAL` are counted as drifted. */
export interface PayloadTest {
  allowed: Allowances;
  zone?: string;
  /** A mistake to make in the payload, and which of its variants. */
  drift?: { apply: Drift; turn: number };
}

export const USUAL: PayloadTest = { allowed: GENERATED_ALLOWANCES };

/** A checked payload. To shrink it, the same `test` is made with a smaller `input`. */
interface Example {
  input: RunnerInput;
  test: PayloadTest;
  fixture: Fixture;
  found: Judged;
}

/** One cell's tally, with a counterexample for each of its causes, in their order. */
export interface FuzzTally extends CellTally, Pick<FuzzCell, 'runs' | 'drifted' | 'unresolved'> {
  examples: Omit<Counterexample, 'count' | 'waived' | 'reproduce'>[];
  /** How many payloads a user's adapter refused, with no schema to say whether they were valid. */
  refusedWithoutSchema: number;
}

/** One in this many preserved payloads is kept, to be drifted later. */
const DRIFT_EVERY = 5;
const MAX_DRIFT_SOURCES = 400;
const MAX_REFUSAL_GROUPS = 5;
/** The most causes for each kind of check and field. One fault can make readings differ at very many keys. */
const MAX_CAUSES = 3;
/** A share among fewer payloads than this is mostly chance. */
const MIN_SAMPLE = 50;
/** The most smaller payloads to look at in one step of shrinking, invalid ones included. */
const MAX_CANDIDATES = 20_000;

/** Yields the valid payloads that are simpler than `payload` and not yet in `tried`, and adds each to it. */
function* proposeUntried(payload: Json, accepts: (payload: Json) => boolean, tried: Set<string>): Generator<Json> {
  let candidates = 0;
  for (const simpler of proposeSimpler(payload)) {
    if (++candidates > MAX_CANDIDATES) return;
    if (!accepts(simpler)) continue;
    const text = stringify(simpler);
    if (tried.has(text)) continue;
    tried.add(text);
    yield simpler;
  }
}

export class CellRun {
  private readonly tally = emptyTally();
  private readonly driftCounts: NonNullable<Tally['driftCounts']> = [];
  private readonly causes = new Causes();
  /** By the key of the cause. Causes of one `kind` share the limit `MAX_CAUSES`. */
  private readonly firstFailures = new Map<string, { example: Example; kind: string }>();
  private readonly randomFailures = new Map<Cause, number>();
  private readonly unresolved = new Map<string, RefusedAlike>();
  private readonly driftSources: { input: RunnerInput; reading: Result }[] = [];
  private drifted = 0;
  private refusedWithoutSchema = 0;
  /** In a `dual-field` cell this adds the legacy keys. In any other it changes nothing. */
  private readonly addLegacyKeys: (withoutLegacy: Json) => Json;

  /** `edgeCount` says how many edge cases come before the random payloads. */
  constructor(
    private readonly runners: Runners,
    private readonly cell: RoutedCell,
    private readonly codeWords: CodeWords,
    private readonly edgeCount: number,
  ) {
    const phase = findDualPhase(cell);
    const older = cell.project.scenarios
      .map(({ payloads }) => getOwn(payloads, cell.build.reads))
      .find((payload) => payload !== undefined);
    this.addLegacyKeys = (withoutLegacy) => phase?.addLegacyKeys(withoutLegacy, older) ?? withoutLegacy;
  }

  /** The inputs as this cell is sent them. */
  toSentInputs(inputs: readonly RunnerInput[]): readonly RunnerInput[] {
    if (this.cell.claim !== 'dual-field') return inputs;
    return inputs.map((input) => ({ ...input, payload: this.addLegacyKeys(input.payload) }));
  }

  /** Counts a batch of valid payloads. `judged` has the verdict on each, or undefined if it had no reference. */
  async count(
    inputs: readonly RunnerInput[],
    judged: readonly (Judged | undefined)[],
    test: PayloadTest,
  ): Promise<void> {
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i] as RunnerInput;
      const found = judged[i];
      if (found && wasAbandoned(found)) continue;
      if (test === USUAL) this.countUsual(input, found);
      else this.drifted++;
      if (test.zone) this.tally.secondZoneCount = (this.tally.secondZoneCount ?? 0) + 1;
      if (!found || found.verdict.ok) continue;
      const cause = this.countFailure(this.makeValidExample(input, test, found));
      if (cause.count === 1) await confirmFailedCheck(this.runners, this.cell, input, found);
    }
  }

  /** Tries every drift on the first `thorough` kept payloads, and then one drift each on up to `more` others. */
  async drift(thorough: number, more: number): Promise<void> {
    const { runners, cell } = this;
    const drifts = listDrifts(cell);
    const hanging = new Set<Drift>();
    for (const [n, { input, reading }] of this.driftSources.slice(0, thorough + more).entries()) {
      const turn = n < thorough ? n : Math.floor(n / drifts.length);
      const chosen = n < thorough ? drifts : [drifts[n % drifts.length] as Drift];
      for (const apply of chosen.filter((drift) => !hanging.has(drift))) {
        const example = await this.checkDrifted(input, { ...USUAL, drift: { apply, turn } }, reading);
        if (!example) continue;
        const { fixture, found } = example;
        this.drifted++;
        if (fixture.kind !== 'valid')
          this.driftCounts.push({ fixture: fixture.kind, field: fixture.field?.name ?? null, count: 1 });
        if (found.verdict.ok) continue;
        if (found.verdict.outcome === 'error') hanging.add(apply);
        if (this.countFailure(example).count > 1) continue;
        await confirmRun(runners, cell, found.run, input.context);
        const again = await runOne(runners, cell, this.addLegacyKeys(input.payload), input.context);
        assertStable(cell.build.id, 'payload', reading, again.result);
      }
    }
  }

  /** Shrinks a counterexample for each cause, puts it into words, and returns the cell's tally. */
  async finish(accepts: (payload: Json) => boolean, budget: Budget): Promise<FuzzTally> {
    const { runners, tally, driftCounts, drifted, refusedWithoutSchema } = this;
    const causes = this.causes.all();
    const examples: FuzzTally['examples'] = [];
    for (const [key, cause] of causes.entries) {
      let example = this.firstFailures.get(key)?.example as Example;
      // A hang is not shrunk, since each try would cost a whole time limit.
      if (!cause.lost && !runners.describeAbandoned())
        example = await runners.runInTimeZone(example.test.zone, () => this.shrink(example, key, accepts, budget));
      const explained = this.explain(example);
      examples.push(explained);
      Object.assign(cause, explained.problem);
      this.completeForWaiver(cause);
    }
    const { build, version, claim, line } = this.cell;
    const names = { build: build.id, reads: build.reads, version, claim, line };
    const counts = { ...tally, causes, driftCounts, runs: countPayloads(tally), drifted, refusedWithoutSchema };
    return { ...names, ...counts, mustPreserve: true, examples, unresolved: [...this.unresolved.values()] };
  }

  private countUsual(input: RunnerInput, found: Judged | undefined): void {
    const isKept = this.tally.outcomes.preserved % DRIFT_EVERY === 0 && this.driftSources.length < MAX_DRIFT_SOURCES;
    countVerdict(this.tally, found?.verdict);
    if (!found?.verdict.ok) return;
    const { result } = found.run;
    if (isRefusal(result)) {
      this.countRefusal(input.payload, result.message);
      if (found.rule.mayBeInvalid) this.refusedWithoutSchema++;
    } else if (isKept && found.verdict.outcome === 'preserved') this.driftSources.push({ input, reading: result });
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

  /** Counts a failure, and returns its cause. */
  private countFailure(example: Example): Cause {
    const { test, fixture } = example;
    const failure = this.describeFailure(example);
    let key = makeCauseKey(failure);
    if (!this.firstFailures.has(key)) {
      const kind = `${failure.waiverGroups.join(' ')} ${failure.fixture} ${failure.field}`;
      const alike = [...this.firstFailures].filter(([, first]) => first.kind === kind);
      if (alike.length < MAX_CAUSES) this.firstFailures.set(key, { example, kind });
      else key = alike.at(-1)?.[0] as string;
    }
    // It is put into words once it has been shrunk.
    const cause = this.causes.add(key, () => ({ code: failure.code, message: '', hint: '' }), failure);
    if (test === USUAL) this.trackShare(cause);
    else if (fixture.kind === 'valid') cause.outsideSample = (cause.outsideSample ?? 0) + 1;
    if (test.zone) cause.inSecondZone = (cause.inSecondZone ?? 0) + 1;
    return cause;
  }

  /** Notes the share that would fail if the run ended here. The edge cases come first, so it varies with `--runs`. */
  private trackShare(cause: Cause): void {
    const position = countPayloads(this.tally);
    cause.peakShare = Math.max(cause.peakShare ?? 0, cause.count / Math.max(position, MIN_SAMPLE));
    if (position > this.edgeCount) this.randomFailures.set(cause, (this.randomFailures.get(cause) ?? 0) + 1);
  }

  /** Adds what a cause's printed waiver needs to know about the payloads that did not fail. */
  private completeForWaiver(cause: Cause): void {
    // A much longer run would be nearly all random payloads.
    const randomCount = Math.max(countPayloads(this.tally) - this.edgeCount, MIN_SAMPLE);
    cause.peakShare = Math.max(cause.peakShare ?? 0, (this.randomFailures.get(cause) ?? 0) / randomCount);
    if (!cause.scope?.paths.some(hasMapKey)) return;
    const fixedPaths = this.driftSources.flatMap(({ input, reading }) => {
      if (reading.kind !== 'reading') return [];
      return listFixedPaths(reading.reading, new Vocabulary(this.cell, this.codeWords, [input.payload], 'made'));
    });
    cause.scope.guarded = [...new Set([...cause.scope.guarded, ...fixedPaths])].sort();
  }

  /** Looks for smaller payloads that fail with the cause `key`, until there is none or the budget is spent. */
  private async shrink(
    example: Example,
    key: string,
    accepts: (payload: Json) => boolean,
    budget: Budget,
  ): Promise<Example> {
    const hasSameCause = (other: Example): boolean =>
      !other.found.verdict.ok && makeCauseKey(this.describeFailure(other)) === key;
    const { context } = example.input;
    const tried = new Set<string>();
    let best = example;
    let candidates = proposeUntried(best.input.payload, accepts, tried);
    while (tried.size < budget.shrinks) {
      const inputs = take(candidates, budget.shrinkBatch).map((payload) => ({ payload, context }));
      if (inputs.length === 0) break;
      const smaller = (await this.repeatTest(inputs, example.test)).find(hasSameCause);
      if (!smaller) continue;
      best = smaller;
      candidates = proposeUntried(best.input.payload, accepts, tried);
    }
    return best;
  }

  /** Repeats a test with other payloads. It leaves out those that have no reference, or cannot be drifted. */
  private async repeatTest(inputs: readonly RunnerInput[], test: PayloadTest): Promise<Example[]> {
    const getSent = (): readonly RunnerInput[] => this.toSentInputs(inputs);
    const [judged = []] = await checkValidPayloads(this.runners, [this.cell], inputs, getSent, test.allowed);
    const examples: Example[] = [];
    for (const [i, input] of inputs.entries()) {
      const found = judged[i];
      if (!found) continue;
      if (!test.drift) examples.push(this.makeValidExample(input, test, found));
      else if (found.verdict.ok && found.verdict.outcome === 'preserved') {
        const drifted = await this.checkDrifted(input, test, found.run.result);
        if (drifted) examples.push(drifted);
      }
    }
    return examples;
  }

  private describeFailure({ fixture, found }: Example): FailedCheck {
    return describeFailure('fuzz', this.cell, fixture, found, { codeWords: this.codeWords });
  }

  /** `reading` is what the build made of the payload before it drifted. */
  private async checkDrifted(input: RunnerInput, test: PayloadTest, reading: Result): Promise<Example | undefined> {
    const { runners, cell, addLegacyKeys } = this;
    const { payload: withoutLegacy, context } = input;
    const origin = { project: cell.project, version: cell.version, withoutLegacy, addLegacyKeys };
    const fixture = test.drift?.apply(origin, test.drift.turn);
    const found =
      fixture && (await checkFixture(runners, cell, fixture, makeDriftBaseline(withoutLegacy, reading, context)));
    return found && { input, test, fixture, found };
  }

  private makeValidExample(input: RunnerInput, test: PayloadTest, found: Judged): Example {
    const { addLegacyKeys, cell } = this;
    const withoutLegacy = input.payload;
    const fixture: Fixture = {
      kind: 'valid',
      field: undefined,
      variant: null,
      withoutLegacy,
      // Most failing payloads are only counted, so these are worked out on demand.
      get payload() {
        return addLegacyKeys(withoutLegacy);
      },
      get description() {
        return `on ${show(closeEmbeddedJson(cell.project, cell.version, addLegacyKeys(withoutLegacy)))}`;
      },
    };
    return { input, test, fixture, found };
  }

  private explain({ input, test: { drift, zone }, fixture, found }: Example): FuzzTally['examples'][number] {
    const context = equal(input.context, defaultContext(this.cell.project)) ? undefined : input.context;
    const { message, ...problem } = explainFailure(this.cell, fixture, found) as Problem;
    const conditions = [context !== undefined && `the context ${show(context)}`, zone && `TZ=${zone}`].filter(Boolean);
    const under = conditions.length > 0 ? `, under ${conditions.join(' and ')}` : '';
    const evidence = makeEvidence(this.cell, fixture, found, { ...problem, message: message + under });
    return { ...evidence, from: drift && this.toWireForm(this.addLegacyKeys(input.payload)), context, zone };
  }

  private toWireForm(payload: Json): Json {
    return closeEmbeddedJson(this.cell.project, this.cell.version, payload);
  }
}
