import { checkFixture, checkValid, confirmValid } from '../checks/check.js';
import { runOne } from '../checks/route.js';
import { assertStable, confirmRun } from '../checks/stable.js';
import type { Cause, FailedCheck } from '../evidence/cause.js';
import { Causes, causeKey, failureOf, wasAbandoned } from '../evidence/cause.js';
import type { CellTally } from '../evidence/conclude.js';
import type { Evidence } from '../evidence/evidence.js';
import { evidenceOf } from '../evidence/evidence.js';
import { explain } from '../evidence/explain.js';
import { hasMapKey, listFixedPaths } from '../evidence/print-waiver.js';
import { count, countPayloads, emptyTally, type Tally } from '../evidence/tally.js';
import { type CodeWords, Vocabulary } from '../evidence/vocabulary.js';
import { closed } from '../fields/embedded.js';
import { equal } from '../json/equal.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import { GENERATED } from '../judge/agreement.js';
import type { RoutedCell } from '../judge/claims.js';
import { dualPhaseOf } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { driftedFrom } from '../judge/fixture-rules.js';
import type { Result } from '../judge/result.js';
import { isRefusal } from '../judge/result.js';
import type { Allowances, Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import { defaultContext } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import type { Counterexample, FuzzCell, RefusedAlike } from './answer.js';
import type { Drift } from './drifts.js';
import { driftsFor } from './drifts.js';
import type { Example, Retry } from './shrink.js';
import { shrink } from './shrink.js';

/** One cell's tally, with a counterexample for each of its causes, in their order. */
export interface FuzzTally extends CellTally, Pick<FuzzCell, 'runs' | 'drifted' | 'unresolved'> {
  examples: (Evidence & Pick<Counterexample, 'from' | 'context' | 'zone'>)[];
  /** Payloads that an adapter in code refused, with no schema to say whether it may. */
  unvouched: number;
}

/** What a batch of payloads is judged under. Any but the usual ones are counted with the drifted. */
export interface Occasion {
  allowed: Allowances;
  zone?: string;
}

export const USUAL: Occasion = { allowed: GENERATED };

/** The first preserved payloads get every drift. After them, one in this many gets one. */
const DRIFT_EVERY = 5;
const MOST_STARTS = 400;
const MOST_UNRESOLVED = 5;
/** For each kind and field. Readings that are maps can part at any number of keys, all for one reason. */
const MOST_CAUSES = 3;

/** A share among fewer payloads than this is mostly chance. */
const MIN_SAMPLE = 50;

/** Makes one kind of example from each valid payload, whether or not it fails. */
type MakeExamples = (starts: Json[]) => Promise<(Example | undefined)[]>;

/** Everything that one cell is put through. */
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
  private readonly firsts = new Map<
    string,
    { example: Example; attempt: MakeExamples; kind: string; zone: string | undefined }
  >();
  private readonly unresolved = new Map<string, RefusedAlike>();
  private readonly starts: { plain: Json; context: Json; reading: Result }[] = [];
  private drifted = 0;
  private unvouched = 0;
  /** In a dual phase it adds the old spellings, where they can be said. */
  private readonly dress: (plain: Json) => Json;

  constructor(runners: Runners, cell: RoutedCell, codeWords: CodeWords) {
    this.runners = runners;
    this.cell = cell;
    this.codeWords = codeWords;
    const phase = dualPhaseOf(cell);
    const older = cell.project.scenarios
      .map(({ payloads }) => own(payloads, cell.build.reads))
      .find((payload) => payload !== undefined);
    this.dress = (plain) => phase?.withOldSpellings(plain, older) ?? plain;
  }

  inputsFor(inputs: readonly Input[]): readonly Input[] {
    return this.cell.claim === 'dual-field'
      ? inputs.map((input) => ({ ...input, payload: this.dress(input.payload) }))
      : inputs;
  }

  async count(inputs: readonly Input[], judged: readonly (Judged | undefined)[], occasion: Occasion): Promise<void> {
    for (let i = 0; i < inputs.length; i++) {
      const [input, found] = [inputs[i] as Input, judged[i]];
      if (found && wasAbandoned(found)) continue;
      const { preserved } = this.tally.outcomes;
      if (occasion === USUAL) count(this.tally, found?.verdict);
      else this.drifted++;
      if (!found) continue;
      const { verdict, run, rule } = found;
      if (!verdict.ok) {
        const cause = this.fail(
          this.validExample(input, found),
          (starts) => this.attemptValid(starts, input.context, occasion),
          occasion.zone,
        );
        if (occasion === USUAL) this.trackShare(cause);
        else cause.outsideSample = (cause.outsideSample ?? 0) + 1;
        if (cause.count === 1) await confirmValid(this.runners, this.cell, input, found);
      } else if (occasion !== USUAL) continue;
      else if (isRefusal(run.result)) {
        this.countRefusal(input.payload, run.result.message);
        if (rule.unvouched) this.unvouched++;
      } else if (verdict.outcome === 'preserved' && preserved % DRIFT_EVERY === 0 && this.starts.length < MOST_STARTS) {
        this.starts.push({ plain: input.payload, context: input.context, reading: run.result });
      }
    }
  }

  /** Every drift of the first `thorough` starts, and then one each of up to `more` others. */
  async drift(thorough: number, more: number): Promise<void> {
    const drifts = driftsFor(this.cell);
    const hanging = new Set<Drift>();
    for (const [n, { plain, context, reading }] of this.starts.slice(0, thorough + more).entries()) {
      const turn = n < thorough ? n : Math.floor(n / drifts.length);
      for (const drift of n < thorough ? drifts : [drifts[n % drifts.length] as Drift]) {
        const example = hanging.has(drift)
          ? undefined
          : await this.driftedExample(drift, turn, plain, context, reading);
        if (!example) continue;
        this.drifted++;
        this.countDrift(example.fixture);
        if (example.found.verdict.ok) continue;
        if (example.found.verdict.outcome === 'error') hanging.add(drift);
        const cause = this.fail(example, (starts) => this.attemptDrift(drift, turn, starts, context));
        if (example.fixture.kind === 'valid') cause.outsideSample = (cause.outsideSample ?? 0) + 1;
        if (cause.count > 1) continue;
        await confirmRun(this.runners, this.cell, example.found.run, context);
        assertStable(
          this.cell.build.id,
          'payload',
          reading,
          (await runOne(this.runners, this.cell, this.dress(plain), context)).result,
        );
      }
    }
  }

  async finish(accepts: (payload: Json) => boolean, budget: number, batch: number): Promise<FuzzTally> {
    const { cell, tally, drifted, unvouched } = this;
    const causes = this.causes.all();
    const examples: FuzzTally['examples'] = [];
    for (const [key, cause] of causes.entries) {
      const { example, attempt, zone } = this.firsts.get(key) as NonNullable<ReturnType<typeof this.firsts.get>>;
      const retry: Retry = async (starts) =>
        (await attempt(starts)).find(
          (other) => other && !other.found.verdict.ok && causeKey(this.failureOf(other)) === key,
        );
      // Each try at a hang would cost a whole time limit.
      const shrunk = (): Promise<Example> =>
        this.runners.inZone(zone, () => shrink(example, retry, accepts, budget, batch));
      const { fixture, found, from, context } = cause.lost || this.runners.abandoned() ? example : await shrunk();
      const other = equal(context, defaultContext(cell.project)) ? undefined : context;
      const { message, ...rest } = explain(cell, fixture, found) as Problem;
      const under = [other !== undefined && `the context ${show(other)}`, zone && `TZ=${zone}`]
        .filter(Boolean)
        .join(' and ');
      const problem = { ...rest, message: under ? `${message}, under ${under}` : message };
      Object.assign(cause, problem);
      this.completeForWaiver(cause);
      examples.push({
        ...evidenceOf(cell, fixture, found, problem),
        from: from === undefined ? from : this.shown(from),
        context: other,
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

  private shown(payload: Json): Json {
    return closed(this.cell.project, this.cell.version, payload);
  }

  private failureOf({ fixture, found }: Example): FailedCheck {
    return failureOf('fuzz', this.cell, fixture, found, { codeWords: this.codeWords });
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
    const fixedPaths = this.starts.flatMap(({ plain, reading }) => {
      if (reading.kind !== 'reading') return [];
      return listFixedPaths(reading.reading, new Vocabulary(this.cell, this.codeWords, [plain], 'made'));
    });
    cause.scope.guarded = [...new Set([...cause.scope.guarded, ...fixedPaths])].sort();
  }

  /** Counts a failure, and returns its cause. */
  private fail(example: Example, attempt: MakeExamples, zone?: string): Cause {
    const failure = this.failureOf(example);
    let key = causeKey(failure);
    if (!this.firsts.has(key)) {
      const kind = `${failure.waiverGroups.join(' ')} ${failure.fixture} ${failure.field}`;
      const alike = [...this.firsts].filter(([, first]) => first.kind === kind);
      if (alike.length < MOST_CAUSES) this.firsts.set(key, { example, attempt, kind, zone });
      else key = alike.at(-1)?.[0] as string;
    }
    // It is put into words once it has been shrunk.
    return this.causes.add(key, () => ({ code: failure.code, message: '', hint: '' }), failure);
  }

  private countRefusal(payload: Json, message: string): void {
    // The user's own messages that differ only in a number or a quoted value are one combination.
    const key = this.unresolved.has(message) ? message : message.replace(/"[^"]*"|-?\d[\d.e+-]*/g, '');
    const known =
      this.unresolved.get(key) ??
      (this.unresolved.size < MOST_UNRESOLVED ? undefined : [...this.unresolved.values()].at(-1));
    if (known) known.count++;
    else this.unresolved.set(key, { count: 1, message, payload: this.shown(payload) });
  }

  private validExample({ payload: plain, context }: Input, found: Judged): Example {
    const { dress, cell } = this;
    const fixture: Fixture = {
      kind: 'valid',
      field: undefined,
      variant: null,
      plain,
      // Most failing payloads are only counted, so these are worked out on demand.
      get payload() {
        return dress(plain);
      },
      get situation() {
        return `on ${show(closed(cell.project, cell.version, dress(plain)))}`;
      },
    };
    return { start: plain, context, fixture, found };
  }

  private async attemptValid(starts: Json[], context: Json, { allowed }: Occasion): Promise<(Example | undefined)[]> {
    const inputs = starts.map((payload) => ({ payload, context }));
    const [all = []] = await checkValid(this.runners, [this.cell], inputs, () => this.inputsFor(inputs), allowed);
    return all.map((found, i) => found && this.validExample(inputs[i] as Input, found));
  }

  private async driftedExample(
    drift: Drift,
    turn: number,
    plain: Json,
    context: Json,
    reading: Result,
  ): Promise<Example | undefined> {
    const { runners, cell, dress } = this;
    const fixture = drift({ project: cell.project, version: cell.version, plain, dress }, turn);
    const found = fixture && (await checkFixture(runners, cell, fixture, driftedFrom(plain, reading, context)));
    return found && { start: plain, context, from: dress(plain), fixture, found };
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
        preserved ? await this.driftedExample(drift, turn, valid.start, context, valid.found.run.result) : undefined,
      );
    }
    return examples;
  }
}
