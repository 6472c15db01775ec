import { checkFixture } from '../checks/check.js';
import { atHome, runOne } from '../checks/route.js';
import { assertStable, confirmRun } from '../checks/stable.js';
import type { Home, SurveyTask } from '../checks/survey.js';
import { assertStarted, FIXTURE_HANG_LIMITS } from '../checks/survey.js';
import { explain } from '../evidence/explain.js';
import { unaliased } from '../fields/unaliased.js';
import type { Patch } from '../json/patch.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { bare, isRequired, routedCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { wholeFixture } from '../judge/fixture.js';
import type { Baseline } from '../judge/fixture-rules.js';
import { judgeBare, judgeZero } from '../judge/fixture-rules.js';
import { answerOf } from '../judge/model.js';
import type { Outcome, Result } from '../judge/result.js';
import { isRefusal, worstOf } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { Consumer, Scenario } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { ScenarioSurvey } from './baseline.js';
import { baselineFor, findReference, tellingValue } from './baseline.js';
import { fixturesFor } from './fixtures.js';
import { leaksOf } from './leaks.js';
import { modelEvidence } from './model-evidence.js';
import type { PackedCheck } from './packed.js';
import { Packer } from './packed.js';

export interface ScenarioTask extends SurveyTask {
  homes: Home[];
  dependence: Dependence;
}

/** One cell's share of one scenario. */
export interface CellChecks {
  build: string;
  version: string;
  bases: Patch[];
  checks: PackedCheck[];
  /** `counts` is false for a scenario that the build's version cannot express, or that it rightly refuses. */
  bare?: { outcome: Outcome; reason: string | undefined; counts: boolean };
  /** It reads a base payload as it is given, but not once the old spellings are out of it. */
  leans?: boolean;
  /** Every text that a model's verdicts rest on. */
  texts: string[];
}

const textsOf = ({ run, rule }: Judged): string[] =>
  [run.result, rule.expected].flatMap((result) => (result?.kind === 'model' ? [result.text] : []));

const isProven = ({ verdict }: Judged): boolean => verdict.ok && verdict.outcome !== 'unverified';

/** What the build makes of the scenario with no bridge, and whether its bridge leans on old spellings. */
async function checkBare(
  runners: Runners,
  cell: RoutedCell,
  scenario: Scenario,
  baseline: Baseline,
): Promise<Pick<CellChecks, 'bare' | 'leans' | 'texts'>> {
  const { project, consumer, build, version, claim } = cell;
  const refuses = scenario.refuses.includes(consumer.name);
  const texts: string[] = [];
  const read = async (route: readonly string[], payload: Json): Promise<Judged> => {
    const found = judgeBare(
      cell,
      payload,
      await runOne(runners, { build, version, route }, payload, scenario.context),
      baseline,
      refuses,
    );
    texts.push(...textsOf(found));
    return found;
  };
  const written = scenario.fixtures.filter((fixture) => fixture.kind === 'base' && fixture.version === version);
  const bares: [Json, Judged][] = [];
  let leans = false;
  for (const payload of [scenario.payloads[version] as Json, ...written.map((fixture) => fixture.payload)]) {
    const plain = unaliased(project, version, build.reads, payload);
    bares.push([plain, await read([], plain)]);
    // The checks have seen only the payload with its old spellings, which a home build or an adapter may be reading.
    if (plain === payload || (claim !== 'adapter' && version !== build.reads)) continue;
    const [given, without] = [await read(cell.route, payload), await read(cell.route, plain)];
    leans ||= isProven(given) && !isProven(without);
  }
  const outcome = worstOf(bares.map(([, { verdict }]) => verdict.outcome)) as Outcome;
  const [plain, worst] = bares.find(([, { verdict }]) => verdict.outcome === outcome) as [Json, Judged];
  const fixture = wholeFixture('base', plain, plain, `on the ${version} payload of ${scenario.name}`);
  const reason = explain(bare(cell), fixture, worst, own(scenario.expect, consumer.name))?.message;
  const counts =
    own(scenario.payloads, build.reads) !== undefined && !(refuses && isRefusal(answerOf(worst.run.result)));
  return { bare: { outcome, reason, counts }, leans, texts };
}

/** Each fixture is made, run, judged and packed before the next, so that only one is ever held. */
async function checkCell(
  runners: Runners,
  cell: RoutedCell,
  survey: ScenarioSurvey,
  reference: Result | undefined,
): Promise<CellChecks> {
  const { consumer, build, version } = cell;
  const { scenario } = survey;
  const baseline = baselineFor(survey, cell, reference);
  const packer = new Packer(scenario.payloads[version]);
  const [checks, texts]: [PackedCheck[], string[]] = [[], []];
  const missing = new Map<string, Parameters<typeof judgeZero>[2]>();
  for (const fixture of fixturesFor(cell, scenario, (target) => tellingValue(survey, build, target))) {
    const { kind, field, keys } = fixture;
    if (kind !== 'base' && scenario.refuses.includes(consumer.name)) break;
    let found = await checkFixture(runners, cell, fixture, baseline);
    if (!found) continue;
    const { run, verdict } = found;
    if (kind === 'base' && !baseline.mustRefuse && run.delivered === undefined)
      assertStarted(`adapter ${run.receipts.at(-1)?.name}`, run.result);
    for (const key of kind === 'missing' && version === build.reads
      ? [`${field?.name}\n${keys}`, `${field?.name}\n${undefined}`]
      : []) {
      // A hand-written zero does not say which match it changed, and is held against the field's first.
      if (!missing.has(key)) missing.set(key, { ...verdict, result: run.result });
    }
    const gone = kind === 'zero' ? missing.get(`${field?.name}\n${keys}`) : undefined;
    if (gone) found = judgeZero(fixture, found, gone, baseline);
    if (!found.verdict.ok && isRequired(cell, fixture)) await confirmRun(runners, cell, run, scenario.context);
    const model = await modelEvidence(found, await leaksOf(runners, cell, scenario, fixture, found));
    checks.push({
      ...(await packer.check(runners, cell, scenario.name, fixture, found, own(scenario.expect, consumer.name))),
      model,
    });
    texts.push(...textsOf(found));
  }
  const unaided = await checkBare(runners, cell, scenario, baseline);
  return {
    build: build.id,
    version,
    bases: packer.bases,
    checks,
    ...unaided,
    texts: [...new Set([...texts, ...unaided.texts])],
  };
}

/** Runs and judges every fixture of one scenario in every cell of one consumer. */
export async function checkScenario(runners: Runners, task: ScenarioTask): Promise<CellChecks[]> {
  const { project } = runners;
  const consumer = project.consumers[task.consumer] as Consumer;
  const scenario = project.scenarios[task.scenario] as Scenario;
  const survey: ScenarioSurvey = { consumer, scenario, homes: task.homes, dependence: task.dependence };
  runners.limitHangs(FIXTURE_HANG_LIMITS);
  const reference = scenario.refuses.includes(consumer.name) ? undefined : await findReference(runners, survey);
  // The home cells go first, so that a build that hangs only on other versions is known to answer.
  const isHome = ({ version, build }: RoutedCell): number => Number(version === build.reads);
  const cells = routedCells(project, task.dependence)
    .filter((cell) => cell.consumer === consumer && own(scenario.payloads, cell.version) !== undefined)
    .sort((a, b) => isHome(b) - isHome(a));
  const results: CellChecks[] = [];
  for (const cell of cells)
    results.push(await checkCell(runners, cell.claim === 'adapter' ? cell : { ...cell, route: [] }, survey, reference));
  // A reading that holds the time in seconds may have held still for the survey, and moved since.
  for (const { build, result } of results.some(({ checks }) => checks.some(({ ok }) => !ok)) ? task.homes : []) {
    if (result.kind === 'error') continue;
    const home = atHome(runners.build(build).build);
    const payload = scenario.payloads[home.version] as Json;
    assertStable(
      build,
      `payload of ${scenario.name}`,
      result,
      (await runOne(runners, home, payload, scenario.context)).result,
    );
  }
  return results;
}
