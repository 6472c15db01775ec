// Reads the `scenarios` section, and checks its payloads, fixtures and expectations against the other sections.

import { findMatches, walkValues } from '../base/json/access.js';
import { formatPath, indexesToWildcards, type Location, type Path } from '../base/json/path.js';
import { getOwn, isObject, type Json, setOwn } from '../base/json/value.js';
import { findNearestName } from '../base/problems/words.js';
import { namesPath } from '../schema/lookup.js';
import { getDualPhase } from './fields/dual.js';
import { embeddedIssues, openEmbedded } from './fields/embedded.js';
import { getPlace, getVersionSchema, listValuePaths, type Migration } from './fields/field.js';
import type { MatrixFile } from './matrix-file.js';
import type { Consumer, Scenario, WrittenFixture } from './project.js';
import { type RawScenario, toList } from './raw.js';
import { checkGivenPayloads, derivePayloads, learnSpellings, readPayload } from './read-payloads.js';

const hasValueAt = (payload: Json, path: Path): boolean =>
  findMatches(payload, path).some(({ value }) => value !== undefined);

function readFixtures(
  file: MatrixFile,
  at: Location,
  raw: RawScenario,
  migration: Migration,
  fieldsAreValid: boolean,
): WrittenFixture[] {
  const versions = migration.versions.map(({ name }) => name);
  const fields = migration.fields.map(({ name }) => name);
  return (raw.fixtures ?? []).flatMap(({ kind, version, field = null, payload: written }, i) => {
    const here = [...at, 'fixtures', i];
    const given = readPayload(file, [...here, 'payload'], written);
    const isKnownVersion = file.checkName([...here, 'version'], version, versions, 'version');
    if (given === undefined || !isKnownVersion || !fieldsAreValid) return [];
    const payload = openEmbedded(migration, version, given, true);
    if (field !== null && !file.checkName([...here, 'field'], field, fields, 'field')) return [];
    const dual = getDualPhase(migration, version);
    const conflicts = dual.findConflicts(payload);
    const declared = migration.fields.find(({ name }) => name === field);
    if (declared && !getPlace(declared, version)) {
      file.report([...here, 'field'], `${field} has no place in ${version}`, 'Correct the version or the field.');
    } else if (kind === 'conflict' && declared && !conflicts.some((conflict) => conflict.field === declared)) {
      const cure = 'Give it the old and the new spelling, with different values.';
      file.report([...here, 'payload'], `this conflict fixture has no conflict in ${field}`, cure);
    } else if (kind === 'dual' && conflicts[0]) {
      file.report([...here, 'payload'], `in this dual fixture, ${conflicts[0].message}`, 'Make the two agree.');
    } else if (kind === 'dual' && dual.aliases.length > 0 && !dual.hasLegacyKeys(payload)) {
      file.report([...here, 'payload'], 'this dual fixture carries no old spelling', 'Add the old keys to it.');
    }
    const name = typeof written === 'string' ? file.addDataFile(written, 'fixture') : `fixture ${i + 1}`;
    return [{ kind, version, field, payload, name }];
  });
}

function checkExpectations(file: MatrixFile, at: Location, scenario: Scenario, consumers: Consumer[]): void {
  const names = consumers.map(({ name }) => name);
  for (const [i, name] of scenario.refuses.entries()) file.checkName([...at, 'refuses', i], name, names, 'consumer');
  for (const [name, expected] of Object.entries(scenario.expect)) {
    const here = [...at, 'expect', name];
    if (!file.checkName(here, name, names, 'consumer', 'key')) continue;
    if (file.yaml.isBlank(here) || (isObject(expected) && Object.keys(expected).length === 0)) {
      file.report(
        here,
        `the expect for ${name} is empty`,
        'Name at least one key of the reading, with its value.',
        'key',
      );
    }
    if (scenario.refuses.includes(name)) {
      file.report(here, `${name} cannot both refuse this scenario and meet an expect`, 'Keep one of the two.', 'key');
    }
    for (const path of consumers[names.indexOf(name)]?.ignore ?? []) {
      // An ignored item of a list leaves null behind, so that the other items keep their places.
      const isNamed = (value: Json | undefined): boolean =>
        value !== undefined && (value !== null || typeof path.at(-1) !== 'number');
      if (!findMatches(expected, path).some(({ value }) => isNamed(value))) continue;
      file.report(here, `this expect names ${formatPath(path)}, which ${name} ignores`, 'Remove it from one of them.');
    }
  }
}

function listPayloads(scenarios: Scenario[], version: string): Json[] {
  return scenarios.map(({ payloads }) => getOwn(payloads, version)).filter((payload) => payload !== undefined);
}

/** Reports each path of a field that no payload holds. It is most likely misspelt, and would test nothing. */
function checkFieldPaths(file: MatrixFile, migration: Migration, scenarios: Scenario[], areDerived: boolean): void {
  for (const field of migration.fields) {
    const mayBeAbsent = field.optional || field.default !== undefined;
    for (const [version, place] of Object.entries(field.at)) {
      const payloads = listPayloads(scenarios, version);
      // A payload that is still to be derived may yet hold the field.
      const isTooEarly = !areDerived && mayBeAbsent && !scenarios.every(({ given }) => given.includes(version));
      if (payloads.length === 0 || isTooEarly) continue;
      const schema = mayBeAbsent ? getVersionSchema(migration, version) : undefined;
      const paths = listValuePaths(place).map((path) => ({ key: place.paths ? 'paths' : 'path', path }));
      if (place.currencyPath) paths.push({ key: 'currencyPath', path: place.currencyPath });
      for (const { key, path } of paths) {
        if (payloads.some((payload) => hasValueAt(payload, path)) || (schema && namesPath(schema, path))) continue;
        const present = payloads.flatMap((p) => [...walkValues(p)].map(([at]) => formatPath(indexesToWildcards(at))));
        const near = findNearestName(formatPath(path), new Set(present));
        const cure = near ? `Did you mean ${near}?` : 'Correct the path, or add a scenario whose payload has it.';
        const at = ['fields', field.name, 'at', version, key];
        file.report(at, `no scenario's ${version} payload holds ${formatPath(path)}`, cure);
      }
    }
  }
}

function checkEmbeddedStrings(file: MatrixFile, migration: Migration, scenarios: Scenario[]): void {
  for (const { name, payloads } of scenarios) {
    for (const [version, payload] of Object.entries(payloads)) {
      for (const { message } of embeddedIssues(migration, version, payload)) {
        const cure = `Write it as builds get it, or correct versions.${version}.embedded. A deliberately broken payload goes under fixtures.`;
        file.report(['scenarios', name, 'payloads', version], `in the ${version} payload of ${name}, ${message}`, cure);
      }
    }
  }
}

function checkEmbeddedPaths(file: MatrixFile, { versions }: Migration, scenarios: Scenario[]): void {
  for (const { name, embedded = [] } of versions) {
    const payloads = listPayloads(scenarios, name);
    for (const [i, { path }] of embedded.entries()) {
      if (payloads.length === 0 || payloads.some((payload) => hasValueAt(payload, path))) continue;
      const cure = 'Correct the path, or add a scenario whose payload has it.';
      file.report(['versions', name, 'embedded', i], `no scenario's ${name} payload holds ${formatPath(path)}`, cure);
    }
  }
}

/** A fixture is judged against its version's payload, so with none it would never run. */
function checkFixtureVersions(
  file: MatrixFile,
  { name, inexpressibleIn }: Scenario,
  raw: RawScenario | undefined,
): void {
  for (const [i, { version }] of (raw?.fixtures ?? []).entries()) {
    const gap = inexpressibleIn.find((candidate) => candidate.version === version);
    if (!gap) continue;
    const message = `this fixture would never run, since ${version} cannot express ${name}: ${gap.reason}`;
    file.report(['scenarios', name, 'fixtures', i, 'version'], message, 'Move it to another scenario.');
  }
}

/** If the fields have mistakes, the payloads are only read: they are neither checked nor derived. */
export function readScenarios(
  file: MatrixFile,
  raws: Record<string, RawScenario> | undefined,
  migration: Migration,
  consumers: Consumer[] | undefined,
  fieldsAreValid: boolean,
): Scenario[] {
  const versions = migration.versions.map(({ name }) => name);
  let canCheckPayloads = fieldsAreValid;
  const scenarios = file.entries(raws).map(([name, raw]): Scenario => {
    const at = ['scenarios', name];
    const payloads: Record<string, Json> = {};
    for (const [version, written] of file.entries(raw.payloads)) {
      const here = [...at, 'payloads', version];
      const payload = readPayload(file, here, written);
      if (file.checkName(here, version, versions, 'version', 'key') && payload !== undefined)
        setOwn(payloads, version, openEmbedded(migration, version, payload, true));
      else canCheckPayloads = false;
    }
    const given = versions.filter((version) => getOwn(payloads, version) !== undefined);
    const { context = {}, expect = {} } = raw;
    const fixtures = readFixtures(file, at, raw, migration, fieldsAreValid);
    const scenario = {
      name,
      payloads,
      given,
      inexpressibleIn: [],
      context,
      expect,
      refuses: toList(raw.refuses),
      fixtures,
    };
    if (consumers) checkExpectations(file, at, scenario, consumers);
    return scenario;
  });
  for (const { name, model } of consumers ?? []) {
    if (model || scenarios.some(({ expect }) => getOwn(expect, name) !== undefined)) continue;
    const cure = `Add "expect: { ${name}: … }" to a scenario. Without one, builds could agree on a wrong reading.`;
    file.report(['consumers', name], `no scenario has an expect for ${name}`, cure, 'key');
  }
  if (!canCheckPayloads) return scenarios;
  learnSpellings(migration, scenarios);

  // Each step runs only if the one before found nothing, so that one mistake is reported once.
  const steps = [
    () => checkEmbeddedStrings(file, migration, scenarios),
    () => checkFieldPaths(file, migration, scenarios, false),
    () => {
      for (const scenario of scenarios) checkGivenPayloads(file, migration, scenario);
    },
    () => {
      for (const scenario of scenarios) derivePayloads(file, migration, scenario);
    },
    () => checkFieldPaths(file, migration, scenarios, true),
    () => checkEmbeddedPaths(file, migration, scenarios),
    () => {
      for (const scenario of scenarios) checkFixtureVersions(file, scenario, raws?.[scenario.name]);
    },
  ];
  const before = file.mistakeCount;
  for (const step of steps) if (file.mistakeCount === before) step();
  return scenarios;
}
