import type { Judged, RoutedCell } from '../checks/agreement.js';
import type { Dependence } from '../checks/dependence.js';
import { evidenceOf } from '../checks/evidence.js';
import { explain } from '../checks/explain.js';
import { judgeTrial, type Standard } from '../checks/judge-trial.js';
import { runOne } from '../checks/route.js';
import { assertStable, assertStarted, FIXTURE_HANG_LIMITS, type Home, type SurveyTask } from '../checks/survey.js';
import { unaliased } from '../fields/unaliased.js';
import { type Json, own } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import { judge, judgeZeroAgainstMissing } from '../judge/judge.js';
import { answerOf } from '../judge/model.js';
import { isRefusal, type Outcome, type Result, worstOf } from '../judge/result.js';
import type { Rule } from '../judge/rule.js';
import type { Build, Cell, Consumer, Scenario } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { Check } from './answer.js';
import { fixturesFor } from './fixtures.js';
import { leaksOf } from './leaks.js';
import { modelEvidence } from './model-evidence.js';
import { findReference, type Setting, standardFor, tellingValue } from './standard.js';

export interface ScenarioTask extends SurveyTask {
  homes: Home[];
  dependence: Dependence;
}

/** One cell's share of one scenario. */
export interface CellChecks {
  build: string;
  version: string;
  checks: Check[];
  /** `counts` is false for a scenario that the build's version cannot express, or that it rightly refuses. */
  bare?: { outcome: Outcome; reason: string | undefined; counts: boolean };
  /** It reads a base payload as it is given, but not once the old spellings are out of it. */
  leans?: boolean;
  /** Every text that a model's verdicts rest on. */
  texts: string[];
}

function isRequired({ claim }: Cell, { fixture, field }: Fixture): boolean {
  if (claim === 'cutover' || claim === 'undeclared') return false;
  if (claim === 'reject') return fixture === 'base';
  return fixture !== 'conflict' || (claim !== 'dual-field' && (!field || field.conflict !== undefined));
}

/** In a home cell that passes `missing`, a zero must not be taken for the same thing. */
function againstMissing(trial: Fixture, judged: Judged, earlier: [Fixture, Judged][], standard: Standard): Judged {
  const { field, keys } = trial;
  if (field?.optional || field?.default || !judged.verdict.ok || !standard.depends(trial)) return judged;
  const missing = earlier.find(
    ([t]) => t.fixture === 'missing' && t.field === field && `${t.keys}` === `${keys ?? t.keys}`,
  )?.[1];
  if (!missing?.verdict.ok) return judged;
  const [zero, gone] = [judged.run.result, missing.run.result];
  // A model's answer may rightly stay as it was for both; only one that says "cannot tell" for both is at fault.
  const answers =
    missing.verdict.outcome === 'preserved' ? [] : [answerOf(zero), answerOf(gone)].filter((a) => a !== undefined);
  const verdict =
    judgeZeroAgainstMissing(zero, gone) ??
    (answers.length === 2 ? judgeZeroAgainstMissing(...(answers as [Result, Result])) : undefined);
  return verdict ? { ...judged, verdict } : judged;
}

const isProven = ({ verdict }: Judged): boolean => verdict.ok && verdict.outcome !== 'unverified';

async function checkCell(
  runners: Runners,
  setting: Setting,
  build: Build,
  cell: Cell,
  standard: Standard,
): Promise<CellChecks> {
  const { consumer, scenario, dependence } = setting;
  const refuses = scenario.refuses.includes(consumer.name);
  const expectation = own(scenario.expect, consumer.name);
  const routed: RoutedCell = { cell, route: cell.claim === 'adapter' ? (cell.route ?? []) : [] };
  const judgeBase = async ({ route }: RoutedCell, payload: Json, mustRefuse: boolean): Promise<Judged> => {
    const run = await runOne(runners, build.id, route, payload, scenario.context);
    const rule: Rule = {
      ...standard.base,
      kind: mustRefuse ? 'refuse' : 'preserve',
      expected: standard.reference,
      mayRefuse: false,
    };
    return { rule, run, verdict: judge(rule, run) };
  };

  const trials = fixturesFor(runners.project, scenario, cell, build.reads, (target) =>
    tellingValue(setting, build, target),
  );
  const done: [Fixture, Judged][] = [];
  for (const trial of refuses ? trials.filter(({ fixture }) => fixture === 'base') : trials) {
    const mustRefuse = trial.fixture === 'base' && (refuses || cell.claim === 'reject');
    const judged = await (mustRefuse
      ? judgeBase(routed, trial.payload, true)
      : judgeTrial(runners, routed, trial, standard));
    if (judged && trial.fixture === 'base' && !mustRefuse && judged.run.delivered === undefined) {
      assertStarted(`adapter ${judged.run.receipts.at(-1)?.name}`, judged.run.result);
    }
    const isHomeZero = trial.fixture === 'zero' && cell.version === build.reads;
    if (judged) done.push([trial, isHomeZero ? againstMissing(trial, judged, done, standard) : judged]);
  }
  const checks: Check[] = [];
  for (const [trial, judged] of done) {
    checks.push({
      scenario: scenario.name,
      variant: trial.variant,
      required: isRequired(cell, trial),
      ok: judged.verdict.ok,
      waived: false,
      ...evidenceOf(trial, judged, explain(runners, routed, trial, judged, dependence, expectation)),
      model: await modelEvidence(judged, await leaksOf(runners, routed, scenario, trial, judged)),
    });
  }

  const direct: RoutedCell = { cell: { ...cell, claim: 'direct' }, route: [] };
  const written = scenario.fixtures.filter(({ kind, version }) => kind === 'base' && version === cell.version);
  const bares: [Json, Judged][] = [];
  const weaned: [Json, Judged][] = [];
  let leans = false;
  for (const payload of [scenario.payloads[cell.version] as Json, ...written.map((fixture) => fixture.payload)]) {
    const plain = unaliased(runners.project, cell.version, build.reads, payload);
    bares.push([plain, await judgeBase(direct, plain, refuses)]);
    // The checks have seen only the payload with its old spellings, which a home build or an adapter may be reading.
    if (plain === payload || (cell.claim !== 'adapter' && cell.version !== build.reads)) continue;
    const [given, without] = [await judgeBase(routed, payload, refuses), await judgeBase(routed, plain, refuses)];
    weaned.push([plain, without]);
    leans ||= isProven(given) && !isProven(without);
  }
  const worst = worstOf(bares.map(([, { verdict }]) => verdict.outcome));
  const [plain, bare] = bares.find(([, { verdict }]) => verdict.outcome === worst) as [Json, Judged];
  const situation = `on the ${cell.version} payload of ${scenario.name}`;
  const bareTrial = { ...(trials[0] as Fixture), payload: plain, plain, situation };
  const reason = explain(runners, direct, bareTrial, bare, dependence, expectation);
  const counts =
    own(scenario.payloads, build.reads) !== undefined && !(refuses && isRefusal(answerOf(bare.run.result)));
  const results = [...done, ...bares, ...weaned].flatMap(([, { run, rule }]) => [run.result, rule.expected]);
  const texts = [...new Set(results.flatMap((result) => (result?.kind === 'model' ? [result.text] : [])))];
  return {
    build: build.id,
    version: cell.version,
    checks,
    bare: { outcome: bare.verdict.outcome, reason: reason?.message, counts },
    leans,
    texts,
  };
}

/** Runs and judges every fixture of one scenario in every cell of one consumer. */
export async function checkScenario(runners: Runners, task: ScenarioTask): Promise<CellChecks[]> {
  const consumer = runners.project.consumers[task.consumer] as Consumer;
  const scenario = runners.project.scenarios[task.scenario] as Scenario;
  const setting: Setting = { consumer, scenario, homes: task.homes, dependence: task.dependence };
  runners.limitHangs(FIXTURE_HANG_LIMITS);
  const reference = scenario.refuses.includes(consumer.name) ? undefined : await findReference(runners, setting);
  const results: CellChecks[] = [];
  for (const build of consumer.builds) {
    const standard = standardFor(setting, build, reference);
    // The home cell goes first, so that a build that hangs only on other versions is known to answer.
    const isHome = (cell: Cell): number => Number(cell.version === build.reads);
    for (const cell of build.cells.toSorted((a, b) => isHome(b) - isHome(a))) {
      if (own(scenario.payloads, cell.version) !== undefined)
        results.push(await checkCell(runners, setting, build, cell, standard));
    }
  }
  // A reading that holds the time in seconds may have held still for the survey, and moved since.
  for (const { build, result } of results.some(({ checks }) => checks.some(({ ok }) => !ok)) ? task.homes : []) {
    if (result.kind === 'error') continue;
    const payload = scenario.payloads[runners.build(build).build.reads] as Json;
    assertStable(build, scenario, result, (await runOne(runners, build, [], payload, scenario.context)).result);
  }
  return results;
}
