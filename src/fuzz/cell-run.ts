import { checkFixture, checkValid, confirmValid } from '../checks/check.js';
import { runOne } from '../checks/route.js';
import { assertStable, confirmRun } from '../checks/stable.js';
import type { FailedCheck } from '../evidence/cause.js';
import { Causes, causeKey, failureOf, wasAbandoned } from '../evidence/cause.js';
import type { CellTally } from '../evidence/conclude.js';
import type { Evidence } from '../evidence/evidence.js';
import { evidenceOf } from '../evidence/evidence.js';
import { explain } from '../evidence/explain.js';
import { totalOf } from '../evidence/outcomes.js';
import { count, emptyTally } from '../evidence/tally.js';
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

/** Makes one kind of example from each valid payload, whether or not it fails. */
type MakeExamples = (starts: Json[]) => Promise<(Example | undefined)[]>;

/** Everything that one cell is put through. */
export class CellRun {
  readonly cell: RoutedCell;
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

  constructor(runners: Runners, cell: RoutedCell) {
    [this.runners, this.cell] = [runners, cell];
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
        const isNew = this.fail(
          this.validExample(input, found),
          (starts) => this.attemptValid(starts, input.context, occasion),
          occasion.zone,
        );
        if (isNew) await confirmValid(this.runners, this.cell, input, found);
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
        if (example.found.verdict.ok) continue;
        if (example.found.verdict.outcome === 'error') hanging.add(drift);
        if (!this.fail(example, (starts) => this.attemptDrift(drift, turn, starts, context))) continue;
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
      examples.push({
        ...evidenceOf(cell, fixture, found, problem),
        from: from === undefined ? from : this.shown(from),
        context: other,
        zone,
      });
    }
    const { build, version, claim, line } = cell;
    const runs = totalOf(tally.outcomes) + tally.unjudged;
    return {
      ...tally,
      causes,
      build: build.id,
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
    return failureOf('fuzz', this.cell, fixture, found);
  }

  /** Counts a failure. True if it is the first of its cause. */
  private fail(example: Example, attempt: MakeExamples, zone?: string): boolean {
    const failure = this.failureOf(example);
    let key = causeKey(failure);
    if (!this.firsts.has(key)) {
      const kind = `${failure.waivers} ${failure.fixture} ${failure.field}`;
      const alike = [...this.firsts].filter(([, first]) => first.kind === kind);
      if (alike.length < MOST_CAUSES) this.firsts.set(key, { example, attempt, kind, zone });
      else key = alike.at(-1)?.[0] as string;
    }
    // It is put into words once it has been shrunk.
    return this.causes.add(key, () => ({ code: failure.code, message: '', hint: '' }), failure).count === 1;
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
