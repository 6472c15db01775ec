import { absences, conflicts, extra, type Origin, recordsIn, unknownUnit, zero } from '../checks/changes.js';
import { dualPhaseOf } from '../checks/valid.js';
import { converter } from '../fields/convert.js';
import { dualOf } from '../fields/dual.js';
import { placeOf, previousOf } from '../fields/field.js';
import { type FieldValue, fieldValuesOf } from '../fields/field-values.js';
import { disagreement } from '../fields/read.js';
import { type Json, own } from '../json/value.js';
import { type Fixture, keysAdded } from '../judge/fixture.js';
import type { Cell, FixtureKind, Project, Scenario, WrittenFixture } from '../project/project.js';

const ORDER: readonly FixtureKind[] = ['base', 'dual', 'conflict', 'missing', 'null', 'zero', 'unknown-unit', 'extra'];

function handWritten(origin: Origin, { kind, field: name, payload, name: variant }: WrittenFixture): Fixture {
  const { project, version } = origin;
  const field = project.fields.find((candidate) => candidate.name === name);
  const dual = dualOf(project, version);
  const conflict = dual.conflictsIn(payload).find((found) => (field ?? found.field) === found.field);
  const trial: Fixture = {
    fixture: kind,
    field,
    variant,
    payload: kind === 'conflict' || kind === 'dual' ? payload : origin.dress(payload),
    plain: dual.withoutOldSpellings(payload),
    situation: kind === 'conflict' && conflict ? `when ${conflict.message}` : `on the ${kind} fixture ${variant}`,
  };
  if (kind === 'extra') trial.addedKeys = keysAdded(trial.plain, origin.plain);
  const place = field && placeOf(field, version);
  if (kind !== 'conflict' || !place || !field.conflict?.startsWith('prefer')) return trial;
  const resolved = converter(project, version, version)(payload).payload;
  const departs = disagreement(field, { payload: resolved, place }, { payload: origin.plain, place }) !== undefined;
  return { ...trial, plain: resolved, departs };
}

/** Two checks that still share a name are told apart by a number. */
function named(trials: Fixture[]): Fixture[] {
  const seen = new Map<string, number>();
  return trials.map((trial) => {
    const key = JSON.stringify([trial.fixture, trial.field?.name, trial.variant]);
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    return count === 1 ? trial : { ...trial, variant: `${trial.variant ?? 'again'} (${count})` };
  });
}

/**
 * Every fixture of one scenario for one cell, `base` first. `telling` gives a value for a target that the build is known
 * to notice.
 */
export function fixturesFor(
  project: Project,
  scenario: Scenario,
  cell: Cell,
  reads: string,
  telling: (target: FieldValue) => Json | undefined,
): Fixture[] {
  const { version } = cell;
  const given = scenario.payloads[version] as Json;
  const written = scenario.fixtures.filter((fixture) => fixture.version === version);
  const writtenDuals = written.filter(({ kind }) => kind === 'dual');
  const phase = dualPhaseOf(project, cell, reads);
  const dual = phase ?? dualOf(project, version);
  const start = (phase && writtenDuals[0]?.payload) ?? given;
  const plain = dual.withoutOldSpellings(start);
  const older =
    plain === start ? own(scenario.payloads, phase ? reads : (previousOf(project, version) ?? version)) : start;
  // Where the payload carries both spellings, a change must reach both, or it would be a conflict.
  const dress = (changed: Json): Json => (phase || plain !== start ? dual.withOldSpellings(changed, older) : changed);
  const origin: Origin = { project, version, plain, dress };

  const whole = { field: undefined, variant: null, plain };
  const situation = `on the ${phase ? 'dual ' : ''}${version} payload of ${scenario.name}`;
  const trials: Fixture[] = [{ ...whole, fixture: 'base', payload: plain === start ? dress(start) : start, situation }];
  const both = dual.withOldSpellings(plain, older);
  if (!phase && writtenDuals.length === 0 && dual.isDual(both)) {
    trials.push({ ...whole, fixture: 'dual', payload: both, situation: 'when the payload also has the old spellings' });
  }
  for (const target of fieldValuesOf(project, version, plain)) {
    trials.push(
      ...conflicts(origin, target, dual, older, telling(target)),
      ...absences(origin, target),
      ...zero(origin, target),
    );
    const [unitless] = phase ? [] : unknownUnit(origin, target);
    const isRepeat = trials.some(
      (t) => t.fixture === 'unknown-unit' && t.field === target.field && t.variant === unitless?.variant,
    );
    if (unitless && !isRepeat) trials.push(unitless);
  }
  trials.push(...recordsIn(origin).map((location) => extra(origin, location)));
  for (const fixture of written) {
    if (!phase || (fixture.kind !== 'dual' && fixture.kind !== 'unknown-unit'))
      trials.push(handWritten(origin, fixture));
    else if (writtenDuals.indexOf(fixture) > 0) trials.push({ ...handWritten(origin, fixture), fixture: 'base' });
  }
  const rank = ({ fixture }: Fixture): number => ORDER.indexOf(fixture as FixtureKind);
  return named(trials.toSorted((a, b) => rank(a) - rank(b)));
}
