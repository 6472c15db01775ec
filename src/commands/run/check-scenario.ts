// The part of `run` that is in the child process: runs and judges the fixtures of one scenario, or one saved
// counterexample. For a model, it also shows how each fixture changes the prompt.

import { getValue, walkValues, withoutPath } from '../../base/json/access.js';
import { formatPath, indexesToWildcards, overlaps, type Path } from '../../base/json/path.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { checkFixture, checkValidPayloads } from '../../engine/checks/check.js';
import { assertStable, confirmRun, runOne, toOwnVersion } from '../../engine/checks/route.js';
import { assertStarted, FIXTURE_HANG_LIMITS, type SurveyTask } from '../../engine/checks/survey.js';
import { explainFailure } from '../../engine/evidence/explain.js';
import { GENERATED_ALLOWANCES } from '../../engine/judge/agreement.js';
import {
  type Dependence,
  findDualPhase,
  isRequired,
  listRoutedCells,
  listSampledCells,
  type RoutedCell,
  removeBridge,
} from '../../engine/judge/cells.js';
import { type Baseline, judgeBare, judgeZero, makeDriftBaseline } from '../../engine/judge/fixture-rules.js';
import { pickAnswer } from '../../engine/judge/judge.js';
import { getDualPhase, removeAllLegacyKeys } from '../../project/fields/dual.js';
import { openEmbedded } from '../../project/fields/embedded.js';
import { listVersionPaths } from '../../project/fields/field.js';
import {
  type Consumer,
  defaultContext,
  type Project,
  type SavedCounterexample,
  type Scenario,
} from '../../project/project.js';
import { validatePayload } from '../../project/read-payloads.js';
import {
  type Fixture,
  isRefusal,
  type Judged,
  listAddedKeys,
  makeWholeFixture,
  type Outcome,
  pickWorstOutcome,
  type Result,
} from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import type { ModelEvidence } from './answer.js';
import { findReference, listFixtures, makeBaseline, type ScenarioSurvey } from './fixtures.js';
import { type CellChecks, CheckRecorder } from './packed.js';

const MAX_KEYS_TO_TRY = 50;

/** Lists the outermost keys of a payload that are not in the scenario's oldest payload, and belong to no field. */
function listNewKeys(project: Project, scenario: Scenario, payload: Json): Path[] {
  const oldest = project.versions.map(({ name }) => getOwn(scenario.payloads, name)).find((p) => p !== undefined);
  const declared = project.versions.flatMap(({ name }) => listVersionPaths(project, name));
  const found = new Map<string, Path>();
  for (const [location] of walkValues(payload)) {
    const isNew = getValue(oldest, location) === undefined && getValue(oldest, location.slice(0, -1)) !== undefined;
    if (typeof location.at(-1) !== 'string' || !isNew || declared.some((path) => overlaps(path, location))) continue;
    found.set(formatPath(indexesToWildcards(location)), indexesToWildcards(location));
  }
  return [...found.values()].slice(0, MAX_KEYS_TO_TRY);
}

async function makeUnifiedDiff(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff');
  // The limit is on edits, not on time, so that the same texts always give the same diff.
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 2, maxEditLength: 2000 });
  const markLines = (sign: string, text: string): string[] => text.split('\n').map((line) => sign + line);
  const lines = patch?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return (lines ?? [...markLines('-', before), ...markLines('+', after)]).join('\n');
}

/** Undefined if the build is not a model. A key has leaked if the model is shown another text once it is removed. */
async function makeModelEvidence(
  runners: Runners,
  cell: RoutedCell,
  scenario: Scenario,
  { kind, payload }: Fixture,
  { rule, run, verdict }: Judged,
): Promise<ModelEvidence | undefined> {
  if (run.result.kind !== 'model') return undefined;
  const { text, samples } = run.result;
  const reference = rule.baseTexts?.[0] ?? text;
  const diff = text === reference ? null : await makeUnifiedDiff(reference, text);
  const leaked: string[] = [];
  if (diff !== null && (kind === 'base' || kind === 'extra')) {
    for (const path of listNewKeys(runners.project, scenario, payload)) {
      const { result } = await runOne(runners, cell, withoutPath(payload, path), scenario.context);
      if (result.kind === 'model' && result.text !== text) leaked.push(formatPath(path));
    }
  }
  return { text, diff, samples: samples.length, agreed: verdict.agreed ?? 0, leaked };
}

export type ScenarioTask = SurveyTask & Pick<ScenarioSurvey, 'buildSurveys' | 'dependence'>;

const isVerifiedPass = ({ verdict }: Judged): boolean => verdict.ok && verdict.outcome !== 'unverified';

/** Finds out what the build does with the scenario with no bridge, and whether its bridge needs the legacy keys. */
async function checkBare(
  runners: Runners,
  cell: RoutedCell,
  scenario: Scenario,
  baseline: Baseline,
  recorder: CheckRecorder,
): Promise<Pick<CellChecks, 'bare' | 'needsLegacyKeys'>> {
  const { project, consumer, build, version, claim } = cell;
  const refuses = scenario.refuses.includes(consumer.name);
  const read = async (route: readonly string[], payload: Json): Promise<Judged> => {
    const run = await runOne(runners, { build, version, route }, payload, scenario.context);
    const found = judgeBare(cell, payload, run, baseline, refuses);
    recorder.addModelTexts(found);
    return found;
  };
  const written = scenario.fixtures.filter((fixture) => fixture.kind === 'base' && fixture.version === version);
  const bareRuns: [Json, Judged][] = [];
  let needsLegacyKeys = false;
  for (const payload of [scenario.payloads[version] as Json, ...written.map((fixture) => fixture.payload)]) {
    const withoutLegacy = removeAllLegacyKeys(project, version, build.reads, payload);
    bareRuns.push([withoutLegacy, await read([], withoutLegacy)]);
    // The checks saw this payload only with its legacy keys, which a home build or an adapter may be reading.
    if (withoutLegacy === payload || (claim !== 'adapter' && version !== build.reads)) continue;
    const given = await read(cell.route, payload);
    const without = await read(cell.route, withoutLegacy);
    needsLegacyKeys ||= isVerifiedPass(given) && !isVerifiedPass(without);
  }
  const outcome = pickWorstOutcome(bareRuns.map(([, { verdict }]) => verdict.outcome)) as Outcome;
  const [withoutLegacy, worst] = bareRuns.find(([, { verdict }]) => verdict.outcome === outcome) as [Json, Judged];
  const fixture = makeWholeFixture(
    'base',
    withoutLegacy,
    withoutLegacy,
    `on the ${version} payload of ${scenario.name}`,
  );
  const reason = explainFailure(removeBridge(cell), fixture, worst, getOwn(scenario.expect, consumer.name))?.message;
  const counts =
    getOwn(scenario.payloads, build.reads) !== undefined && !(refuses && isRefusal(pickAnswer(worst.run.result)));
  return { bare: { outcome, reason, counts }, needsLegacyKeys };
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
  const recorder = new CheckRecorder(runners, cell, scenario);
  const missingChecks = new Map<string, Parameters<typeof judgeZero>[2]>();
  for (const fixture of listFixtures(cell, survey)) {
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
    const model = await makeModelEvidence(runners, cell, scenario, fixture, found);
    await recorder.addCheck(fixture, found, { model });
  }
  return { ...recorder.recorded, ...(await checkBare(runners, cell, scenario, baseline, recorder)) };
}

export async function checkScenario(runners: Runners, task: ScenarioTask): Promise<CellChecks[]> {
  const { project } = runners;
  const consumer = project.consumers[task.consumer] as Consumer;
  const scenario = project.scenarios[task.scenario] as Scenario;
  const survey: ScenarioSurvey = { consumer, scenario, buildSurveys: task.buildSurveys, dependence: task.dependence };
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
  if (results.some(({ checks }) => checks.some(({ ok }) => !ok))) await assertReadingsUnchanged(runners, survey);
  return results;
}

/** A reading that holds the time in seconds may have been the same twice in the survey, and have changed since. */
async function assertReadingsUnchanged(runners: Runners, { scenario, buildSurveys }: ScenarioSurvey): Promise<void> {
  for (const { build, result } of buildSurveys) {
    if (result.kind === 'error') continue;
    const home = toOwnVersion(runners.build(build).build);
    const again = await runOne(runners, home, scenario.payloads[home.version] as Json, scenario.context);
    assertStable(build, `payload of ${scenario.name}`, result, again.result);
  }
}

export interface SavedTask {
  index: number;
  dependence: Dependence;
}

/** Judges a saved counterexample as `fuzz` did. If it no longer applies, returns a sentence that says why. */
export async function checkSaved(runners: Runners, { index, dependence }: SavedTask): Promise<CellChecks | string> {
  const { project } = runners;
  const { file, build, version, fixture: kind, field, zone, ...saved } = project.saved[index] as SavedCounterexample;
  const payload = openEmbedded(project, version, saved.payload);
  const from = saved.from === undefined ? undefined : openEmbedded(project, version, saved.from);
  const cell = listSampledCells(project, dependence).find(
    (other) => other.build.id === build && other.version === version,
  );
  if (!cell) return `the matrix no longer runs ${build} on ${version}`;
  const [issue] = validatePayload(project, version, from ?? payload);
  if (issue) return `${version} no longer allows its payload (${issue.message})`;

  runners.limitLostCalls(FIXTURE_HANG_LIMITS);
  const context = saved.context ?? defaultContext(project);
  const phase = findDualPhase(cell);
  const withoutLegacy = (phase ?? getDualPhase(project, version)).removeLegacyKeys(payload);
  const sent = from === undefined ? (phase?.addLegacyKeys(payload) ?? withoutLegacy) : payload;
  const fixture: Fixture = {
    ...makeWholeFixture(kind, sent, withoutLegacy, `on the counterexample ${file}`),
    field: project.fields.find(({ name }) => name === field),
    addedKeys: from === undefined ? [] : listAddedKeys(payload, from),
  };
  const found = await runners.runInTimeZone(zone, async () => {
    if (from !== undefined) {
      const beforeDrift = await runOne(runners, cell, from, context);
      return checkFixture(runners, cell, fixture, makeDriftBaseline(from, beforeDrift.result, context));
    }
    const getSent = (): RunnerInput[] => [{ payload: sent, context }];
    const judged = await checkValidPayloads(
      runners,
      [cell],
      [{ payload: withoutLegacy, context }],
      getSent,
      GENERATED_ALLOWANCES,
    );
    return judged[0]?.[0];
  });
  if (!found) return `there is nothing to compare ${build} with on ${version}`;
  const recorder = new CheckRecorder(runners, cell, { name: file, payloads: {}, expect: {} });
  await recorder.addCheck(fixture, found, { required: true });
  return recorder.recorded;
}
