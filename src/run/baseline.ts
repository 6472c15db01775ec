// Works out what a scenario's fixtures are compared with in each cell: the right reading, and the fields that the build
// uses.

import { runOne } from '../checks/route.js';
import type { BuildSurvey, FieldProbe } from '../checks/survey.js';
import { getPlace, Refusal } from '../fields/field.js';
import type { FieldValue } from '../fields/field-values.js';
import { readCurrency } from '../fields/read.js';
import { convertValue } from '../fields/value.js';
import type { Location } from '../json/path.js';
import { getOwn, type Json } from '../json/value.js';
import { adjustForAddedKeys } from '../judge/alike.js';
import type { RoutedCell } from '../judge/claims.js';
import { type Dependence, dependsOn } from '../judge/dependence.js';
import type { Baseline } from '../judge/fixture-rules.js';
import { pickReference } from '../judge/fixture-rules.js';
import type { Result } from '../judge/result.js';
import type { Build, Consumer, Scenario } from '../project/project.js';
import type { Runners } from '../runners/runners.js';

/** One consumer in one scenario, with what the survey found. */
export interface ScenarioSurvey {
  consumer: Consumer;
  scenario: Scenario;
  homes: BuildSurvey[];
  dependence: Dependence;
}

/**
 * Finds the right result for a scenario. That is usually a home build's. If no build has a payload of its own version,
 * a build's reading of another version is used, as long as it needs no field that its version cannot hold.
 */
export async function findReference(
  runners: Runners,
  { consumer, scenario, homes, dependence }: ScenarioSurvey,
): Promise<Result | undefined> {
  const pick = (results: Result[]): Result | undefined =>
    pickReference(results, getOwn(scenario.expect, consumer.name), consumer.tolerance);
  if (homes.length > 0) return pick(homes.map(({ result }) => result));
  const results: Result[] = [];
  for (const build of consumer.builds) {
    const lost = scenario.inexpressibleIn.find(({ version }) => version === build.reads)?.fields ?? [];
    if (lost.some((field) => dependsOn(dependence, build.id, field))) continue;
    for (const { version, claim, route = [] } of build.cells) {
      const payload = getOwn(scenario.payloads, version);
      if (payload === undefined) continue;
      const destination = { build, version, route: claim === 'adapter' ? route : [] };
      const run = await runOne(runners, destination, payload, scenario.context);
      results.push(run.result);
    }
  }
  return pick(results);
}

function findProbes({ homes }: ScenarioSurvey, build: Build, field: string, keys: Location | undefined): FieldProbe[] {
  const all = homes.find((home) => home.build === build.id)?.probes.filter((probe) => probe.field === field) ?? [];
  const exact = all.filter((probe) => JSON.stringify(probe.keys) === JSON.stringify(keys));
  return exact.length > 0 ? exact : all;
}

export function makeBaseline(survey: ScenarioSurvey, cell: RoutedCell, reference: Result | undefined): Baseline {
  const { build, claim, version } = cell;
  const { consumer, scenario, homes, dependence } = survey;
  const home = homes.find((found) => found.build === build.id)?.result;
  const shown = [reference, home].filter((result) => result?.kind === 'model');
  const noise = homes.flatMap(({ result }) =>
    result.kind === 'model' && result.text === shown[0]?.text ? result.samples : [],
  );
  return {
    reference: reference && adjustForAddedKeys(cell, reference, home),
    unchanged: getOwn(scenario.payloads, version),
    context: scenario.context,
    mustRefuse: claim === 'reject' || scenario.refuses.includes(consumer.name),
    depends({ field, keys }) {
      if (!field) return true;
      if (!home || home.kind === 'error') return dependsOn(dependence, build.id, field.name);
      return findProbes(survey, build, field.name, keys).some(({ witness }) => witness !== undefined);
    },
    allowed: { mayRefuse: home === undefined, baseTexts: shown.map(({ text }) => text), noise },
  };
}

/** Finds another value for a field that is known to change this build's result, spelt as the target's version does. */
export function findNoticedValue(
  survey: ScenarioSurvey,
  build: Build,
  { field, place, keys }: FieldValue,
): Json | undefined {
  const value = findProbes(survey, build, field.name, keys).find(({ witness }) => witness !== undefined)?.witness;
  const from = getPlace(field, build.reads);
  const payload = getOwn(survey.scenario.payloads, build.reads);
  if (value === undefined || !from || payload === undefined) return undefined;
  const converted = convertValue({ value, place: from, currency: readCurrency(payload, from, keys) }, place);
  return converted instanceof Refusal ? undefined : converted;
}
