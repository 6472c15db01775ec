// Runs and judges all the fixtures of one scenario, for one consumer. This runs in the child process.

import { checkFixture } from '../checks/check.js';
import { runOne, toOwnVersion } from '../checks/route.js';
import { assertStable, confirmRun } from '../checks/stable.js';
import type { BuildSurvey, SurveyTask } from '../checks/survey.js';
import { assertStarted, FIXTURE_HANG_LIMITS } from '../checks/survey.js';
import { explainFailure } from '../evidence/explain.js';
import { removeAllLegacyKeys } from '../fields/unaliased.js';
import type { Patch } from '../json/patch.js';
import type { Json } from '../json/value.js';
import { getOwn } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { isRequired, listRoutedCells, removeBridge } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { makeWholeFixture } from '../judge/fixture.js';
import type { Baseline } from '../judge/fixture-rules.js';
import { judgeBare, judgeZero } from '../judge/fixture-rules.js';
import { pickAnswer } from '../judge/model.js';
import type { Outcome, Result } from '../judge/result.js';
import { isRefusal, pickWorstOutcome } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { Consumer, Scenario } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { ScenarioSurvey } from './baseline.js';
import { findNoticedValue, findReference, makeBaseline } from './baseline.js';
import { listFixtures } from './fixtures.js';
import { findLeakedKeys } from './leaks.js';
import { makeModelEvidence } from './model-evidence.js';
import type { PackedCheck } from './packed.js';
import { Packer } from './packed.js';

export interface ScenarioTask extends SurveyTask {
  homes: BuildSurvey[];
  dependence: Dependence;
}

/** The checks of one scenario in one cell. */
export interface CellChecks {
  build: string;
  version: string;
  bases: Patch[];
  checks: PackedCheck[];
  /**
   * The result with no bridge. `counts` is false if the build's version cannot hold the scenario, or it rightly
   * refuses.
   */
  bare?: { outcome: Outcome; reason: string | undefined; counts: boolean };
  /** The cell passes only while the old keys are still sent. */
  needsLegacyKeys?: boolean;
  /** For a model: every text whose recorded answers were used. */
  texts: string[];
}

const listModelTexts = ({ run, rule }: Judged): string[] =>
  [run.result, rule.expected].flatMap((result) => (result?.kind === 'model' ? [result.text] : []));

const isVerifiedPass = ({ verdict }: Judged): boolean => verdict.ok && verdict.outcome !== 'unverified';

/** Finds out what the build does with the scenario with no bridge, and whether its bridge needs the legacy keys. */
async function checkBare(
  runners: Runners,
  cell: RoutedCell,
  scenario: Scenario,
  baseline: Baseline,
): Promise<Pick<CellChecks, 'bare' | 'needsLegacyKeys' | 'texts'>> {
  const { project, consumer, build, version, claim } = cell;
  const refuses = scenario.refuses.includes(consumer.name);
  const texts: string[] = [];
  const read = async (route: readonly string[], payload: Json): Promise<Judged> => {
    const run = await runOne(runners, { build, version, route }, payload, scenario.context);
    const found = judgeBare(cell, payload, run, baseline, refuses);
    texts.push(...listModelTexts(found));
    return found;
  };
  const written = scenario.fixtures.filter((fixture) => fixture.kind === 'base' && fixture.version === version);
  const bareRuns: [Json, Judged][] = [];
  let needsLegacyKeys = false;
  for (const payload of [scenario.payloads[version] as Json, ...written.map((fixture) => fixture.payload)]) {
    const plain = removeAllLegacyKeys(project, version, build.reads, payload);
    bareRuns.push([plain, await read([], plain)]);
    // The checks saw this payload only with its legacy keys, which a home build or an adapter may be reading.
    if (plain === payload || (claim !== 'adapter' && version !== build.reads)) continue;
    const given = await read(cell.route, payload);
    const without = await read(cell.route, plain);
    needsLegacyKeys ||= isVerifiedPass(given) && !isVerifiedPass(without);
  }
  const outcome = pickWorstOutcome(bareRuns.map(([, { verdict }]) => verdict.outcome)) as Outcome;
  const [plain, worst] = bareRuns.find(([, { verdict }]) => verdict.outcome === outcome) as [Json, Judged];
  const fixture = makeWholeFixture('base', plain, plain, `on the ${version} payload of ${scenario.name}`);
  const reason = explainFailure(removeBridge(cell), fixture, worst, getOwn(scenario.expect, consumer.name))?.message;
  const counts =
    getOwn(scenario.payloads, build.reads) !== undefined && !(refuses && isRefusal(pickAnswer(worst.run.result)));
  return { bare: { outcome, reason, counts }, needsLegacyKeys, texts };
}

/** Each fixture is made, run, judged and packed before the next, so only one payload is in memory at a time. */
async function checkCell(
  runners: Runners,
  cell: RoutedCell,
  survey: ScenarioSurvey,
  reference: Result | undefined,
): Promise<CellChecks> {
  const { consumer, build, version } = cell;
  const { scenario } = survey;
  const baseline = makeBaseline(survey, cell, reference);
  const packer = new Packer(scenario.payloads[version]);
  const checks: PackedCheck[] = [];
  const texts: string[] = [];
  const missingChecks = new Map<string, Parameters<typeof judgeZero>[2]>();
  for (const fixture of listFixtures(cell, scenario, (target) => findNoticedValue(survey, build, target))) {
    const { kind, field, keys } = fixture;
    if (kind !== 'base' && scenario.refuses.includes(consumer.name)) break;
    let found = await checkFixture(runners, cell, fixture, baseline);
    if (!found) continue;
    const { run, verdict } = found;
    if (kind === 'base' && !baseline.mustRefuse && run.delivered === undefined)
      assertStarted(`adapter ${run.receipts.at(-1)?.name}`, run.result);
    const valueKey = `${field?.name}\n${keys}`;
    if (kind === 'missing' && version === build.reads) {
      // A user's own `zero` fixture does not say which match of the field it changed, so it is compared with the first.
      for (const key of [valueKey, `${field?.name}\n${undefined}`]) {
        if (!missingChecks.has(key)) missingChecks.set(key, { ...verdict, result: run.result });
      }
    }
    const missing = kind === 'zero' ? missingChecks.get(valueKey) : undefined;
    if (missing) found = judgeZero(fixture, found, missing, baseline);
    if (!found.verdict.ok && isRequired(cell, fixture)) await confirmRun(runners, cell, run, scenario.context);
    const model = await makeModelEvidence(found, await findLeakedKeys(runners, cell, scenario, fixture, found));
    checks.push({
      ...(await packer.check(runners, cell, scenario.name, fixture, found, getOwn(scenario.expect, consumer.name))),
      model,
    });
    texts.push(...listModelTexts(found));
  }
  const withoutBridge = await checkBare(runners, cell, scenario, baseline);
  return {
    build: build.id,
    version,
    bases: packer.bases,
    checks,
    ...withoutBridge,
    texts: [...new Set([...texts, ...withoutBridge.texts])],
  };
}

export async function checkScenario(runners: Runners, task: ScenarioTask): Promise<CellChecks[]> {
  const { project } = runners;
  const consumer = project.consumers[task.consumer] as Consumer;
  const scenario = project.scenarios[task.scenario] as Scenario;
  const survey: ScenarioSurvey = { consumer, scenario, homes: task.homes, dependence: task.dependence };
  runners.limitLostCalls(FIXTURE_HANG_LIMITS);
  const reference = scenario.refuses.includes(consumer.name) ? undefined : await findReference(runners, survey);
  // The home cells go first, so that a build that hangs only on other versions is known to answer.
  const isHome = ({ version, build }: RoutedCell): number => Number(version === build.reads);
  const cells = listRoutedCells(project, task.dependence)
    .filter((cell) => cell.consumer === consumer && getOwn(scenario.payloads, cell.version) !== undefined)
    .sort((a, b) => isHome(b) - isHome(a));
  const results: CellChecks[] = [];
  for (const cell of cells)
    results.push(await checkCell(runners, cell.claim === 'adapter' ? cell : { ...cell, route: [] }, survey, reference));
  if (results.some(({ checks }) => checks.some(({ ok }) => !ok))) await assertHomesUnchanged(runners, survey);
  return results;
}

/** A reading that holds the time in seconds may have been the same twice in the survey, and have changed since. */
async function assertHomesUnchanged(runners: Runners, { scenario, homes }: ScenarioSurvey): Promise<void> {
  for (const { build, result } of homes) {
    if (result.kind === 'error') continue;
    const home = toOwnVersion(runners.build(build).build);
    const again = await runOne(runners, home, scenario.payloads[home.version] as Json, scenario.context);
    assertStable(build, `payload of ${scenario.name}`, result, again.result);
  }
}
