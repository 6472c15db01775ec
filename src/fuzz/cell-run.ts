import type { Judged, RoutedCell } from '../checks/agreement.js';
import type { Dependence } from '../checks/dependence.js';
import { defaultContext, judgeDrifted } from '../checks/drifted.js';
import { evidenceOf } from '../checks/evidence.js';
import { explain } from '../checks/explain.js';
import { dualPhaseOf, judgeValid } from '../checks/valid.js';
import { wasAbandoned } from '../evidence/cause.js';
import { noOutcomes, type Outcomes } from '../evidence/outcomes.js';
import { show } from '../json/stringify.js';
import { type Json, own } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import { isRefusal, type Result } from '../judge/result.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import type { Counterexample, FuzzCell, Unresolved } from './answer.js';
import { type Drift, driftsFor } from './drifts.js';
import { type Case, Failures, type Retry, shrink } from './failures.js';

/** One cell's counts, before waivers and verdict. */
export type CellTally = Omit<FuzzCell, 'holds' | 'counterexamples'> & {
  counterexamples: Omit<Counterexample, 'waived' | 'reproduce'>[];
};

/** The first preserved payloads get every drift. After them, one in this many gets one. */
const DRIFT_EVERY = 5;
const MOST_STARTS = 400;
const MOST_UNRESOLVED = 5;

/** Everything that one cell is put through. */
export class CellRun {
  readonly routed: RoutedCell;
  private readonly runners: Runners;
  private readonly dependence: Dependence;
  private readonly failures = new Failures();
  private readonly outcomes: Outcomes = noOutcomes();
  private readonly unresolved = new Map<string, Unresolved>();
  private readonly starts: { plain: Json; reading: Result }[] = [];
  private counts = { runs: 0, drifted: 0, unjudged: 0 };
  /** In a dual phase it adds the old spellings, where they can be said. */
  readonly dress: (plain: Json) => Json;

  constructor(runners: Runners, routed: RoutedCell, dependence: Dependence) {
    [this.runners, this.routed, this.dependence] = [runners, routed, dependence];
    const { reads } = runners.build(routed.cell.build).build;
    const phase = dualPhaseOf(runners.project, routed.cell, reads);
    const older = runners.project.scenarios
      .map(({ payloads }) => own(payloads, reads))
      .find((payload) => payload !== undefined);
    this.dress = (plain) => phase?.withOldSpellings(plain, older) ?? plain;
  }

  inputsFor(inputs: readonly Input[]): readonly Input[] {
    return this.routed.cell.claim === 'dual-field'
      ? inputs.map((input) => ({ ...input, payload: this.dress(input.payload) }))
      : inputs;
  }

  countValid(plain: Json, judged: Judged | undefined): void {
    if (judged && wasAbandoned(judged)) return;
    this.counts.runs++;
    if (!judged) {
      this.counts.unjudged++;
      return;
    }
    const { verdict, run } = judged;
    const seen = this.outcomes[verdict.outcome as keyof Outcomes]++;
    if (!verdict.ok) this.failures.add(this.validCase(plain, judged), this.retryValid);
    else if (isRefusal(run.result)) this.countRefusal(plain, run.result.message);
    else if (verdict.outcome === 'preserved' && seen % DRIFT_EVERY === 0 && this.starts.length < MOST_STARTS) {
      this.starts.push({ plain, reading: run.result });
    }
  }

  /** Every drift of the first `thorough` starts, and then one each of up to `more` others. */
  async drift(thorough: number, more: number): Promise<void> {
    const drifts = driftsFor(this.runners.project, this.routed);
    const hanging = new Set<Drift>();
    for (const [n, { plain, reading }] of this.starts.slice(0, thorough + more).entries()) {
      const turn = n < thorough ? n : Math.floor(n / drifts.length);
      for (const drift of n < thorough ? drifts : [drifts[n % drifts.length] as Drift]) {
        const found = hanging.has(drift) ? undefined : await this.driftCase(drift, turn, plain, reading);
        if (!found) continue;
        this.counts.drifted++;
        if (found.judged.verdict.ok) continue;
        if (found.judged.verdict.outcome === 'error') hanging.add(drift);
        this.failures.add(found, (starts) => this.retryDrift(drift, turn, starts));
      }
    }
  }

  async finish(accepts: (payload: Json) => boolean, budget: number, batch: number): Promise<CellTally> {
    const { build, version, claim } = this.routed.cell;
    const counterexamples: CellTally['counterexamples'] = [];
    for (const failure of this.failures.all()) {
      const { trial, judged, from } = this.runners.abandoned()
        ? failure.example
        : await shrink(failure, accepts, budget, batch);
      const problem = explain(this.runners, this.routed, trial, judged, this.dependence);
      counterexamples.push({ ...evidenceOf(trial, judged, problem), from, count: failure.count });
    }
    return {
      build,
      version,
      claim,
      ...this.counts,
      outcomes: this.outcomes,
      unresolved: [...this.unresolved.values()],
      counterexamples,
    };
  }

  private countRefusal(payload: Json, message: string): void {
    // Messages that differ only in a number or a quoted value are one combination.
    const key = this.unresolved.has(message) ? message : message.replace(/"[^"]*"|-?\d[\d.e+-]*/g, '');
    const known =
      this.unresolved.get(key) ??
      (this.unresolved.size < MOST_UNRESOLVED ? undefined : [...this.unresolved.values()].at(-1));
    if (known) known.count++;
    else this.unresolved.set(key, { count: 1, message, payload });
  }

  private validCase(plain: Json, judged: Judged): Case {
    const { dress } = this;
    const trial: Fixture = {
      fixture: 'valid',
      field: undefined,
      variant: null,
      plain,
      // Most failing payloads are only counted, so these are worked out on demand.
      get payload() {
        return dress(plain);
      },
      get situation() {
        return `on ${show(dress(plain))}`;
      },
    };
    return { start: plain, trial, judged };
  }

  private async judgeAll(starts: Json[]): Promise<(Judged | undefined)[]> {
    const inputs = starts.map((payload) => ({ payload, context: defaultContext(this.runners.project) }));
    return (
      (await judgeValid(this.runners, [this.routed], inputs, this.dependence, () => this.inputsFor(inputs)))[0] ?? []
    );
  }

  private readonly retryValid: Retry = async (starts) =>
    (await this.judgeAll(starts)).map((judged, i) => judged && this.validCase(starts[i] as Json, judged));

  private async driftCase(drift: Drift, turn: number, plain: Json, reading: Result): Promise<Case | undefined> {
    const { runners, routed, dress } = this;
    const trial = drift({ project: runners.project, version: routed.cell.version, plain, dress }, turn);
    const judged = trial && (await judgeDrifted(runners, routed, trial, reading, this.dependence));
    return judged && { start: plain, from: dress(plain), trial, judged };
  }

  private async retryDrift(drift: Drift, turn: number, starts: Json[]): Promise<(Case | undefined)[]> {
    const cases: (Case | undefined)[] = [];
    for (const [i, judged] of (await this.judgeAll(starts)).entries()) {
      const preserved = judged?.verdict.ok && judged.verdict.outcome === 'preserved';
      cases.push(preserved ? await this.driftCase(drift, turn, starts[i] as Json, judged.run.result) : undefined);
    }
    return cases;
  }
}
