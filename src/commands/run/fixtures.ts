// Makes the fixtures of one scenario for one cell, and works out what they are compared with.

import type { Location } from '../../base/json/path.js';
import { getOwn, type Json } from '../../base/json/value.js';
import {
  type FixtureSource,
  listRecordLocations,
  makeAbsentFixtures,
  makeConflictFixtures,
  makePlaceholderFixtures,
  makeUnknownKeyFixture,
  makeUnknownUnitFixtures,
  makeZeroFixtures,
} from '../../engine/checks/mutations.js';
import { runOne } from '../../engine/checks/route.js';
import type { BuildSurvey, FieldProbe } from '../../engine/checks/survey.js';
import { adjustForAddedKeys } from '../../engine/judge/agreement.js';
import { type Dependence, dependsOn, findDualPhase, type RoutedCell } from '../../engine/judge/cells.js';
import { type Baseline, pickReference } from '../../engine/judge/fixture-rules.js';
import { createConverter } from '../../project/fields/convert.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { getPlace, previousVersion, Refusal } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues } from '../../project/fields/field-values.js';
import { explainFirstPlaceholder, findDisagreement, readCurrency } from '../../project/fields/read.js';
import { convertValue } from '../../project/fields/value.js';
import type { Build, Consumer, FixtureKind, Scenario, WrittenFixture } from '../../project/project.js';
import { type Fixture, listAddedKeys, makeWholeFixture, type Result } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';

/** One consumer in one scenario, with what the survey found. */
export interface ScenarioSurvey {
  consumer: Consumer;
  scenario: Scenario;
  buildSurveys: BuildSurvey[];
  dependence: Dependence;
}

/**
 * Finds the right result for a scenario. That is usually a home build's. If no build has a payload of its own version,
 * a build's reading of another version is used, as long as it needs no field that its version cannot hold.
 */
export async function findReference(
  runners: Runners,
  { consumer, scenario, buildSurveys, dependence }: ScenarioSurvey,
): Promise<Result | undefined> {
  const pick = (results: Result[]): Result | undefined =>
    pickReference(results, getOwn(scenario.expect, consumer.name), consumer.tolerance);
  if (buildSurveys.length > 0) return pick(buildSurveys.map(({ result }) => result));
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

function findProbes(
  { buildSurveys }: ScenarioSurvey,
  build: Build,
  field: string,
  keys: Location | undefined,
): FieldProbe[] {
  const all =
    buildSurveys.find((home) => home.build === build.id)?.probes.filter((probe) => probe.field === field) ?? [];
  const exact = all.filter((probe) => JSON.stringify(probe.keys) === JSON.stringify(keys));
  return exact.length > 0 ? exact : all;
}

export function makeBaseline(survey: ScenarioSurvey, cell: RoutedCell, reference: Result | undefined): Baseline {
  const { build, claim, version } = cell;
  const { consumer, scenario, buildSurveys, dependence } = survey;
  const home = buildSurveys.find((found) => found.build === build.id)?.result;
  const shown = [reference, home].filter((result) => result?.kind === 'model');
  const noise = buildSurveys.flatMap(({ result }) =>
    result.kind === 'model' && result.text === shown[0]?.text ? result.samples : [],
  );
  return {
    reference: reference && adjustForAddedKeys(cell, reference, home),
    unchanged: getOwn(scenario.payloads, version),
    context: scenario.context,
    mustRefuse: claim === 'reject' || scenario.refuses.includes(consumer.name),
    usesField({ field, keys }) {
      if (!field) return true;
      if (!home || home.kind === 'error') return dependsOn(dependence, build.id, field.name);
      return findProbes(survey, build, field.name, keys).some(({ noticedValue }) => noticedValue !== undefined);
    },
    allowed: { mayRefuse: home === undefined, baseTexts: shown.map(({ text }) => text), noise },
  };
}

/** Finds another value for a field that is known to change this build's result, in the form of the target's version. */
function findNoticedValue(survey: ScenarioSurvey, build: Build, { field, place, keys }: FieldValue): Json | undefined {
  const value = findProbes(survey, build, field.name, keys).find(
    ({ noticedValue }) => noticedValue !== undefined,
  )?.noticedValue;
  const from = getPlace(field, build.reads);
  const payload = getOwn(survey.scenario.payloads, build.reads);
  if (value === undefined || !from || payload === undefined) return undefined;
  const converted = convertValue({ value, place: from, currency: readCurrency(payload, from, keys) }, place);
  return converted instanceof Refusal ? undefined : converted;
}

function prepareWrittenFixture(
  origin: FixtureSource,
  { kind, field: name, payload, name: variant }: WrittenFixture,
): Fixture {
  const { project, version } = origin;
  const field = project.fields.find((candidate) => candidate.name === name);
  const dual = getDualPhase(project, version);
  const conflict = dual.findConflicts(payload).find((found) => (field ?? found.field) === found.field);
  const fixture: Fixture = {
    kind,
    field,
    variant,
    conflict: conflict?.message,
    payload: kind === 'conflict' || kind === 'dual' ? payload : origin.addLegacyKeys(payload),
    withoutLegacy: dual.removeLegacyKeys(payload),
    description: kind === 'conflict' && conflict ? `when ${conflict.message}` : `on the ${kind} fixture ${variant}`,
  };
  const placeholder =
    (kind === 'missing' || kind === 'null') &&
    explainFirstPlaceholder(field ? [field] : project.fields, version, payload);
  if (placeholder) fixture.description += ` (${placeholder})`;
  if (kind === 'extra') fixture.addedKeys = listAddedKeys(fixture.withoutLegacy, origin.withoutLegacy);
  const place = field && getPlace(field, version);
  if (kind !== 'conflict' || !place || !field.conflict?.startsWith('prefer')) return fixture;
  const resolved = createConverter(project, version, version)(payload).payload;
  const prefersOtherValue =
    findDisagreement(field, { payload: resolved, place }, { payload: origin.withoutLegacy, place }) !== undefined;
  return { ...fixture, withoutLegacy: resolved, prefersOtherValue };
}

const nameFixture = ({ kind, field, variant }: Fixture): string => JSON.stringify([kind, field?.name, variant]);

/** Yields the fixtures kind by kind. */
function* generateFixtures(cell: RoutedCell, survey: ScenarioSurvey): Generator<Fixture> {
  const { scenario } = survey;
  const { project, version, build } = cell;
  const written = scenario.fixtures.filter((fixture) => fixture.version === version);
  const [firstDual, ...moreDuals] = written.filter(({ kind }) => kind === 'dual');
  const phase = findDualPhase(cell);
  const dual = phase ?? getDualPhase(project, version);
  const start = (phase && firstDual?.payload) ?? (scenario.payloads[version] as Json);
  const withoutLegacy = dual.removeLegacyKeys(start);
  // An older payload, from which legacy keys take what the new keys cannot give them.
  const older =
    withoutLegacy === start
      ? getOwn(scenario.payloads, phase ? build.reads : (previousVersion(project, version) ?? version))
      : start;
  // If the payload has a field under a legacy key too, a change must be made to both, or it would be a conflict.
  const addLegacyKeys = (changed: Json): Json =>
    phase || withoutLegacy !== start ? dual.addLegacyKeys(changed, older) : changed;
  const origin: FixtureSource = { project, version, withoutLegacy, addLegacyKeys };
  const both = dual.addLegacyKeys(withoutLegacy, older);
  const targets = listFieldValues(project, version, withoutLegacy);
  function* forEachValue(make: (target: FieldValue) => Fixture[]): Generator<Fixture> {
    for (const target of targets) yield* make(target);
  }

  const description = `on the ${phase ? 'dual ' : ''}${version} payload of ${scenario.name}`;
  const derived: Record<FixtureKind, () => Iterable<Fixture>> = {
    base: () => [
      makeWholeFixture('base', withoutLegacy === start ? addLegacyKeys(start) : start, withoutLegacy, description),
    ],
    *dual() {
      if (!firstDual && dual.hasLegacyKeys(both))
        yield makeWholeFixture('dual', both, withoutLegacy, 'when the payload also has the old spellings');
    },
    conflict: () =>
      forEachValue((target) =>
        makeConflictFixtures(origin, target, dual, both, findNoticedValue(survey, build, target)),
      ),
    missing: () => forEachValue((target) => makeAbsentFixtures(origin, target, 'missing')),
    null: () =>
      forEachValue((target) => [
        ...makeAbsentFixtures(origin, target, 'null'),
        ...makePlaceholderFixtures(origin, target),
      ]),
    zero: () => forEachValue((target) => makeZeroFixtures(origin, target)),
    *'unknown-unit'() {
      // The matches of a field may share one currency. Each fixture copies the payload, so they are not collected.
      const seen = new Set<string>();
      for (const fixture of forEachValue((target) => makeUnknownUnitFixtures(origin, target))) {
        const name = nameFixture(fixture);
        if (!seen.has(name)) yield fixture;
        seen.add(name);
      }
    },
    extra: () => listRecordLocations(origin).map((location) => makeUnknownKeyFixture(origin, location)),
  };
  for (const [kind, make] of Object.entries(derived)) {
    // In a `dual-field` cell every payload already has the legacy keys, and those fix its currency.
    if (phase && (kind === 'dual' || kind === 'unknown-unit')) continue;
    yield* make();
    for (const fixture of written) {
      if (fixture.kind === kind) yield prepareWrittenFixture(origin, fixture);
      else if (phase && kind === 'base' && moreDuals.includes(fixture))
        yield { ...prepareWrittenFixture(origin, fixture), kind };
    }
  }
}

/** Yields every fixture of a scenario. If two would have the same name, the later one gets a number. */
export function* listFixtures(cell: RoutedCell, survey: ScenarioSurvey): Generator<Fixture> {
  const seen = new Map<string, number>();
  for (const fixture of generateFixtures(cell, survey)) {
    const key = nameFixture(fixture);
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    yield count === 1 ? fixture : { ...fixture, variant: `${fixture.variant ?? 'again'} (${count})` };
  }
}
