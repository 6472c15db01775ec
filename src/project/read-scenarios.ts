// Reads the `scenarios` section, and checks its payloads, fixtures and expectations against the other sections.

import { findMatches, walkValues } from '../base/json/access.js';
import { formatPath, indexesToWildcards, type Path } from '../base/json/path.js';
import { getOwn, isObject, type Json, setOwn } from '../base/json/value.js';
import { findNearestName } from '../base/problems/words.js';
import { namesPath } from '../schema/lookup.js';
import { getDualPhase } from './fields/dual.js';
import { embeddedIssues, openEmbedded } from './fields/embedded.js';
import { getPlace, getVersionSchema, listPlacePaths, type Migration } from './fields/field.js';
import type { MatrixFile, Written } from './matrix-file.js';
import { type Consumer, listPayloads, type Scenario, type WrittenFixture } from './project.js';
import { type RawMatrix, type RawScenario, toList } from './raw.js';
import { checkGivenPayloads, derivePayloads, learnSpellings, readPayload } from './read-payloads.js';

type RawFixture = NonNullable<RawScenario['fixtures']>[number];

/** Reports a fixture that is not what its kind and its field say. */
function checkFixture(written: Written<RawFixture>, migration: Migration, payload: Json): void {
  const { kind, version } = written.value;
  const dual = getDualPhase(migration, version);
  const conflicts = dual.findConflicts(payload);
  const field = migration.fields.find(({ name }) => name === written.value.field);
  if (field && !getPlace(field, version)) {
    written.at('field').report(`${field.name} has no place in ${version}`, 'Correct the version or the field.');
  } else if (kind === 'conflict' && field && !conflicts.some((conflict) => conflict.field === field)) {
    const hint = 'Give it the old and the new spelling, with different values.';
    written.at('payload').report(`this conflict fixture has no conflict in ${field.name}`, hint);
  } else if (kind === 'dual' && conflicts[0]) {
    written.at('payload').report(`in this dual fixture, ${conflicts[0].message}`, 'Make the two agree.');
  } else if (kind === 'dual' && dual.aliases.length > 0 && !dual.hasLegacyKeys(payload)) {
    written.at('payload').report('this dual fixture carries no old spelling', 'Add the old keys to it.');
  }
}

function readFixtures(scenario: Written<RawScenario>, migration: Migration, fieldsAreValid: boolean): WrittenFixture[] {
  const versions = migration.versions.map(({ name }) => name);
  const fields = migration.fields.map(({ name }) => name);
  return scenario.items('fixtures').flatMap((fixture, index) => {
    const { kind, version, field = null, payload: source } = fixture.value;
    const given = readPayload(fixture.at('payload'));
    if (!fixture.at('version').checkName(versions, 'version') || given === undefined || !fieldsAreValid) return [];
    const payload = openEmbedded(migration, version, given, true);
    if (field !== null && !fixture.at('field').checkName(fields, 'field')) return [];
    checkFixture(fixture, migration, payload);
    const name = typeof source === 'string' ? scenario.file.addDataFile(source, 'fixture') : `fixture ${index + 1}`;
    return [{ kind, version, field, payload, name }];
  });
}

function checkExpectation(expected: Written<Json>, { name, ignore }: Consumer, refuses: string[]): void {
  const isEmptyObject = isObject(expected.value) && Object.keys(expected.value).length === 0;
  if (isEmptyObject || expected.file.yaml.isBlank(expected.location))
    expected.reportKey(`the expect for ${name} is empty`, 'Name at least one key of the reading, with its value.');
  if (refuses.includes(name))
    expected.reportKey(`${name} cannot both refuse this scenario and meet an expect`, 'Keep one of the two.');
  for (const path of ignore) {
    // An ignored item of a list leaves null behind, so that the other items keep their places.
    const isNamed = (value: Json | undefined): boolean =>
      value !== undefined && (value !== null || typeof path.at(-1) !== 'number');
    if (!findMatches(expected.value, path).some(({ value }) => isNamed(value))) continue;
    expected.report(`this expect names ${formatPath(path)}, which ${name} ignores`, 'Remove it from one of them.');
  }
}

/** Checks `expect` and `refuses` against the consumers. `folders` has the scenarios that have globs. */
export function checkExpectations(
  root: Written<RawMatrix>,
  consumers: Consumer[],
  folders: Map<string, unknown>,
): void {
  const names = consumers.map(({ name }) => name);
  const scenarios = root.entries('scenarios');
  for (const scenario of scenarios) {
    for (const refuser of scenario.items('refuses')) refuser.checkName(names, 'consumer');
    for (const expected of scenario.entries('expect')) {
      if (!expected.checkName(names, 'consumer', 'key')) continue;
      checkExpectation(expected, consumers[names.indexOf(expected.key)] as Consumer, toList(scenario.value.refuses));
    }
  }
  for (const { name, model } of consumers) {
    // A consumer that reads only examples needs no expect: its home reading is the reference.
    const readsOnlyExamples =
      folders.size > 0 && scenarios.every(({ key, value }) => folders.has(key) || toList(value.refuses).includes(name));
    if (model || readsOnlyExamples || scenarios.some((scenario) => scenario.at('expect').find(name))) continue;
    const hint = `Add "expect: { ${name}: … }" to a scenario. Without one, builds could agree on a wrong reading.`;
    root.at('consumers').at(name).reportKey(`no scenario has an expect for ${name}`, hint);
  }
}

/** Reports a path that none of a version's payloads holds. It is most likely misspelt, and would test nothing. */
function checkPathIsHeld(written: Written<unknown>, path: Path, version: string, scenarios: Scenario[]): void {
  const payloads = listPayloads(scenarios, version);
  const holdsPath = (payload: Json): boolean => findMatches(payload, path).some(({ value }) => value !== undefined);
  if (payloads.length === 0 || payloads.some(holdsPath)) return;
  const samplePaths = payloads.flatMap((payload) =>
    [...walkValues(payload)].map(([at]) => formatPath(indexesToWildcards(at))),
  );
  const near = findNearestName(formatPath(path), new Set(samplePaths));
  const hint = near ? `Did you mean ${near}?` : 'Correct the path, or add a scenario whose payload has it.';
  written.report(`no scenario's ${version} payload holds ${formatPath(path)}`, hint);
}

function checkFieldPaths(file: MatrixFile, migration: Migration, scenarios: Scenario[], areDerived: boolean): void {
  for (const field of migration.fields) {
    const mayBeAbsent = field.optional || field.default !== undefined;
    for (const [version, place] of Object.entries(field.at)) {
      // A payload that is still to be derived may yet hold the field.
      if (mayBeAbsent && !areDerived && !scenarios.every(({ given }) => given.includes(version))) continue;
      const schema = getVersionSchema(migration, version);
      for (const path of listPlacePaths(place)) {
        if (mayBeAbsent && schema && namesPath(schema, path)) continue;
        const key = path === place.currencyPath ? 'currencyPath' : place.paths ? 'paths' : 'path';
        checkPathIsHeld(file.at('fields', field.name, 'at', version, key), path, version, scenarios);
      }
    }
  }
}

function checkEmbeddedPaths(file: MatrixFile, { versions }: Migration, scenarios: Scenario[]): void {
  for (const { name, embedded = [] } of versions) {
    for (const [index, { path }] of embedded.entries())
      checkPathIsHeld(file.at('versions', name, 'embedded', index), path, name, scenarios);
  }
}

function checkEmbeddedStrings(written: Written<RawScenario>, { name, payloads }: Scenario, migration: Migration): void {
  for (const [version, payload] of Object.entries(payloads)) {
    for (const { message } of embeddedIssues(migration, version, payload)) {
      const hint = `Write it as builds get it, or correct versions.${version}.embedded. A deliberately broken payload goes under fixtures.`;
      written.at('payloads').at(version).report(`in the ${version} payload of ${name}, ${message}`, hint);
    }
  }
}

/** A fixture is judged against its version's payload, so with none it would never run. */
function checkFixtureVersions(written: Written<RawScenario>, { name, inexpressibleIn }: Scenario): void {
  for (const fixture of written.items('fixtures')) {
    const gap = inexpressibleIn.find(({ version }) => version === fixture.value.version);
    if (!gap) continue;
    const message = `this fixture would never run, since ${gap.version} cannot express ${name}: ${gap.reason}`;
    fixture.at('version').report(message, 'Move it to another scenario.');
  }
}

/** If the fields have mistakes, the payloads are only read: they are neither checked nor derived. */
export function readScenarios(
  file: MatrixFile,
  sources: Written<RawScenario>[],
  migration: Migration,
  fieldsAreValid: boolean,
): Scenario[] {
  const versions = migration.versions.map(({ name }) => name);
  let canCheckPayloads = fieldsAreValid;
  const scenarios = sources.map((written): Scenario => {
    const payloads: Record<string, Json> = {};
    for (const source of written.entries('payloads')) {
      const payload = readPayload(source);
      if (source.checkName(versions, 'version', 'key') && payload !== undefined)
        setOwn(payloads, source.key, openEmbedded(migration, source.key, payload, true));
      else canCheckPayloads = false;
    }
    const { context = {}, expect = {}, refuses } = written.value;
    return {
      name: written.example?.name ?? written.key,
      isExample: written.example && true,
      payloads,
      given: versions.filter((version) => getOwn(payloads, version) !== undefined),
      inexpressibleIn: [],
      context,
      expect,
      refuses: toList(refuses),
      fixtures: readFixtures(written, migration, fieldsAreValid),
    };
  });
  if (!canCheckPayloads) return scenarios;
  learnSpellings(migration, scenarios);

  const applyToEach = (step: typeof derivePayloads): void => {
    for (const [index, written] of sources.entries()) step(written, scenarios[index] as Scenario, migration);
  };
  // Each step runs only if those before it found nothing, so that one mistake is reported once.
  const hasNoMistakes = file.watchMistakes();
  applyToEach(checkEmbeddedStrings);
  if (hasNoMistakes()) checkFieldPaths(file, migration, scenarios, false);
  if (hasNoMistakes()) applyToEach(checkGivenPayloads);
  if (hasNoMistakes()) applyToEach(derivePayloads);
  if (hasNoMistakes()) checkFieldPaths(file, migration, scenarios, true);
  if (hasNoMistakes()) checkEmbeddedPaths(file, migration, scenarios);
  if (hasNoMistakes()) applyToEach(checkFixtureVersions);
  return scenarios;
}
