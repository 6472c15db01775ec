// Makes the fixtures of one scenario for one cell: those that are derived from its payload, and those that the user
// wrote.

import type { Origin } from '../checks/changes.js';
import { absence, conflicts, extra, placeholders, recordsIn, unknownUnit, zero } from '../checks/changes.js';
import { converter } from '../fields/convert.js';
import { dualOf } from '../fields/dual.js';
import { placeOf, previousOf } from '../fields/field.js';
import type { FieldValue } from '../fields/field-values.js';
import { fieldValuesOf } from '../fields/field-values.js';
import { disagreement, placeholderIn } from '../fields/read.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { dualPhaseOf } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { listAddedKeys, wholeFixture } from '../judge/fixture.js';
import type { FixtureKind, Scenario, WrittenFixture } from '../project/project.js';

function prepareWrittenFixture(origin: Origin, { kind, field: name, payload, name: variant }: WrittenFixture): Fixture {
  const { project, version } = origin;
  const field = project.fields.find((candidate) => candidate.name === name);
  const dual = dualOf(project, version);
  const conflict = dual.conflictsIn(payload).find((found) => (field ?? found.field) === found.field);
  const fixture: Fixture = {
    kind,
    field,
    variant,
    conflict: conflict?.message,
    payload: kind === 'conflict' || kind === 'dual' ? payload : origin.dress(payload),
    plain: dual.withoutOldSpellings(payload),
    situation: kind === 'conflict' && conflict ? `when ${conflict.message}` : `on the ${kind} fixture ${variant}`,
  };
  const placeholder =
    (kind === 'missing' || kind === 'null') && placeholderIn(field ? [field] : project.fields, version, payload);
  if (placeholder) fixture.situation += ` (${placeholder})`;
  if (kind === 'extra') fixture.addedKeys = listAddedKeys(fixture.plain, origin.plain);
  const place = field && placeOf(field, version);
  if (kind !== 'conflict' || !place || !field.conflict?.startsWith('prefer')) return fixture;
  const resolved = converter(project, version, version)(payload).payload;
  const departs = disagreement(field, { payload: resolved, place }, { payload: origin.plain, place }) !== undefined;
  return { ...fixture, plain: resolved, departs };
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
  const phase = dualPhaseOf(cell);
  const dual = phase ?? dualOf(project, version);
  const start = (phase && firstDual?.payload) ?? (scenario.payloads[version] as Json);
  const plain = dual.withoutOldSpellings(start);
  // An older payload, from which legacy keys take what the new keys cannot give them.
  const older =
    plain === start ? own(scenario.payloads, phase ? build.reads : (previousOf(project, version) ?? version)) : start;
  // If the payload has both spellings of a field, a change must be made to both, or it would be a conflict.
  const addLegacyKeys = (changed: Json): Json =>
    phase || plain !== start ? dual.withOldSpellings(changed, older) : changed;
  const origin: Origin = { project, version, plain, dress: addLegacyKeys };
  const both = dual.withOldSpellings(plain, older);
  const targets = fieldValuesOf(project, version, plain);
  function* forEachValue(make: (target: FieldValue) => Fixture[]): Generator<Fixture> {
    for (const target of targets) yield* make(target);
  }

  const situation = `on the ${phase ? 'dual ' : ''}${version} payload of ${scenario.name}`;
  const derived: Record<FixtureKind, () => Iterable<Fixture>> = {
    base: () => [wholeFixture('base', plain === start ? addLegacyKeys(start) : start, plain, situation)],
    *dual() {
      if (!firstDual && dual.isDual(both))
        yield wholeFixture('dual', both, plain, 'when the payload also has the old spellings');
    },
    conflict: () => forEachValue((target) => conflicts(origin, target, dual, both, findNoticed(target))),
    missing: () => forEachValue((target) => absence(origin, target, 'missing')),
    null: () => forEachValue((target) => [...absence(origin, target, 'null'), ...placeholders(origin, target)]),
    zero: () => forEachValue((target) => zero(origin, target)),
    *'unknown-unit'() {
      // The matches of a field may share one currency.
      const seen = new Set<string>();
      for (const fixture of forEachValue((target) => unknownUnit(origin, target))) {
        const key = `${fixture.field?.name}\n${fixture.variant}`;
        if (!seen.has(key)) yield fixture;
        seen.add(key);
      }
    },
    extra: () => recordsIn(origin).map((location) => extra(origin, location)),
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
