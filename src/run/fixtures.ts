// Makes the fixtures of one scenario for one cell: those that are derived from its payload, and those that the user
// wrote.

import type { FixtureSource } from '../checks/changes.js';
import {
  listRecordLocations,
  makeAbsentFixtures,
  makeConflictFixtures,
  makePlaceholderFixtures,
  makeUnknownKeyFixture,
  makeUnknownUnitFixtures,
  makeZeroFixtures,
} from '../checks/changes.js';
import { createConverter } from '../fields/convert.js';
import { getDualPhase } from '../fields/dual.js';
import { getPlace, previousVersion } from '../fields/field.js';
import type { FieldValue } from '../fields/field-values.js';
import { listFieldValues } from '../fields/field-values.js';
import { explainFirstPlaceholder, findDisagreement } from '../fields/read.js';
import type { Json } from '../json/value.js';
import { getOwn } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { findDualPhase } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { listAddedKeys, makeWholeFixture } from '../judge/fixture.js';
import type { FixtureKind, Scenario, WrittenFixture } from '../project/project.js';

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
    plain: dual.removeLegacyKeys(payload),
    situation: kind === 'conflict' && conflict ? `when ${conflict.message}` : `on the ${kind} fixture ${variant}`,
  };
  const placeholder =
    (kind === 'missing' || kind === 'null') &&
    explainFirstPlaceholder(field ? [field] : project.fields, version, payload);
  if (placeholder) fixture.situation += ` (${placeholder})`;
  if (kind === 'extra') fixture.addedKeys = listAddedKeys(fixture.plain, origin.plain);
  const place = field && getPlace(field, version);
  if (kind !== 'conflict' || !place || !field.conflict?.startsWith('prefer')) return fixture;
  const resolved = createConverter(project, version, version)(payload).payload;
  const prefersOtherValue =
    findDisagreement(field, { payload: resolved, place }, { payload: origin.plain, place }) !== undefined;
  return { ...fixture, plain: resolved, prefersOtherValue };
}

/**
 * Yields the fixtures kind by kind. `findNoticed` gives another value for a field that the build is known to notice.
 */
function* generateFixtures(
  cell: RoutedCell,
  scenario: Scenario,
  findNoticed: (target: FieldValue) => Json | undefined,
): Generator<Fixture> {
  const { project, version, build } = cell;
  const written = scenario.fixtures.filter((fixture) => fixture.version === version);
  const [firstDual, ...moreDuals] = written.filter(({ kind }) => kind === 'dual');
  const phase = findDualPhase(cell);
  const dual = phase ?? getDualPhase(project, version);
  const start = (phase && firstDual?.payload) ?? (scenario.payloads[version] as Json);
  const plain = dual.removeLegacyKeys(start);
  // An older payload, from which legacy keys take what the new keys cannot give them.
  const older =
    plain === start
      ? getOwn(scenario.payloads, phase ? build.reads : (previousVersion(project, version) ?? version))
      : start;
  // If the payload has both spellings of a field, a change must be made to both, or it would be a conflict.
  const addLegacyKeys = (changed: Json): Json =>
    phase || plain !== start ? dual.addLegacyKeys(changed, older) : changed;
  const origin: FixtureSource = { project, version, plain, addLegacyKeys };
  const both = dual.addLegacyKeys(plain, older);
  const targets = listFieldValues(project, version, plain);
  function* forEachValue(make: (target: FieldValue) => Fixture[]): Generator<Fixture> {
    for (const target of targets) yield* make(target);
  }

  const situation = `on the ${phase ? 'dual ' : ''}${version} payload of ${scenario.name}`;
  const derived: Record<FixtureKind, () => Iterable<Fixture>> = {
    base: () => [makeWholeFixture('base', plain === start ? addLegacyKeys(start) : start, plain, situation)],
    *dual() {
      if (!firstDual && dual.hasLegacyKeys(both))
        yield makeWholeFixture('dual', both, plain, 'when the payload also has the old spellings');
    },
    conflict: () => forEachValue((target) => makeConflictFixtures(origin, target, dual, both, findNoticed(target))),
    missing: () => forEachValue((target) => makeAbsentFixtures(origin, target, 'missing')),
    null: () =>
      forEachValue((target) => [
        ...makeAbsentFixtures(origin, target, 'null'),
        ...makePlaceholderFixtures(origin, target),
      ]),
    zero: () => forEachValue((target) => makeZeroFixtures(origin, target)),
    *'unknown-unit'() {
      // The matches of a field may share one currency.
      const seen = new Set<string>();
      for (const fixture of forEachValue((target) => makeUnknownUnitFixtures(origin, target))) {
        const key = `${fixture.field?.name}\n${fixture.variant}`;
        if (!seen.has(key)) yield fixture;
        seen.add(key);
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
export function* listFixtures(...source: Parameters<typeof generateFixtures>): Generator<Fixture> {
  const seen = new Map<string, number>();
  for (const fixture of generateFixtures(...source)) {
    const key = JSON.stringify([fixture.kind, fixture.field?.name, fixture.variant]);
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    yield count === 1 ? fixture : { ...fixture, variant: `${fixture.variant ?? 'again'} (${count})` };
  }
}
