// Reads and checks the payloads that a scenario gives, learns how they spell local times and keys, and derives the
// payloads that it leaves out.

import { resolve } from 'node:path';
import { uniqueBy } from '../base/collections.js';
import { readJsonOrYaml } from '../base/files/yaml.js';
import { findMatches } from '../base/json/access.js';
import { numberFromText } from '../base/json/decimal.js';
import type { Location, Path } from '../base/json/path.js';
import { show } from '../base/json/text.js';
import { getOwn, isNumeric, type Json, setOwn } from '../base/json/value.js';
import { formatList } from '../base/problems/words.js';
import type { Issue } from '../schema/issues.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaNode } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import { createConverter } from './fields/convert.js';
import { getDualPhase } from './fields/dual.js';
import { embeddedIssues } from './fields/embedded.js';
import {
  type Field,
  getPlace,
  getVersionSchema,
  indexOfVersion,
  listEntryPaths,
  type Migration,
  type Place,
  Refusal,
} from './fields/field.js';
import { alignKeyedSides, keyedLists } from './fields/keyed.js';
import { containsOtherFields, findDisagreement, readCurrency, type Side } from './fields/read.js';
import { formatPlace, readStored } from './fields/stored.js';
import { detectClockLayout } from './fields/time.js';
import { convertValue } from './fields/value.js';
import type { Written } from './matrix-file.js';
import { listPayloads, type Scenario } from './project.js';
import type { RawScenario } from './raw.js';

/** Takes the layouts of a local time from the first group of samples that has any. */
function learnClockLayouts(place: Place, sampleGroups: Json[][]): void {
  const samples = sampleGroups.find((group) => group.some(detectClockLayout));
  if (!samples) return;
  const layouts = samples.flatMap((sample) => detectClockLayout(sample) ?? []);
  place.layouts = uniqueBy(layouts, ({ tail }) => tail).sort((a, b) => a.tail - b.tail);
  const longestTail = place.layouts.at(-1)?.tail;
  // The step is in seconds: a minute for `18:00`, 1 for `18:00:00`, 0.001 for `18:00:00.000`.
  place.step = longestTail ? numberFromText(`1e-${Math.max(0, longestTail - ':00.'.length)}`) : 60;
}

/**
 * Learns from the given payloads and the schemas what no key of a field declares: how a local time is laid out, and how
 * the keys of a keyed list are written. Writes what it learns into the fields' places.
 */
export function learnSpellings(migration: Migration, scenarios: Scenario[]): void {
  const listValues = (version: string, path: Path): Json[] =>
    listPayloads(scenarios, version)
      .flatMap((payload) => findMatches(payload, path).map(({ value }) => value))
      .filter((value) => value !== undefined && value !== null);
  const listSchemas = (version: string, path: Path): SchemaNode[] => {
    const schema = getVersionSchema(migration, version);
    return schema ? findSchemasAt(schema, path, 'sure') : [];
  };
  for (const field of migration.fields) {
    const places = Object.entries(field.at);
    for (const [version, place] of places) {
      if (place.unit === 'local' && !place.codec) {
        learnClockLayouts(place, [
          listValues(version, place.path),
          listSchemas(version, place.path).flatMap(({ examples }) => examples ?? []),
          ...places.filter(([, { unit }]) => unit === 'local').map(([other, { path }]) => listValues(other, path)),
        ]);
      }
      for (const [other, map] of places) {
        for (const { path, key, wildcard } of keyedLists(place, map)) {
          const keyPath = [...place.path.slice(0, path.length + 1), key];
          const keys = listValues(version, keyPath);
          const types = listSchemas(version, keyPath).flatMap(({ type }) => type ?? []);
          place.keyIsNumber = keys.length > 0 ? keys.every(isNumeric) : types.length > 0 && !types.includes('string');
          const entry = listEntryPaths(map.path)[wildcard] as Path;
          const isRequired = listSchemas(other, entry).some(({ required }) => required?.includes(key));
          map.repeatsKey ||= isRequired || listValues(other, [...entry, key]).length > 0;
        }
      }
    }
  }
}

/** A payload written in place, or the file that holds it. Numbers in a file keep their text, as in `1.50`. */
export function readPayload(written: Written<Json>): Json | undefined {
  const { file, value } = written;
  if (typeof value !== 'string') return value;
  file.addDataFile(value, 'fixture');
  return written.attempt(() => readJsonOrYaml(resolve(file.dir, value), true, (text) => file.warnings.push(text)));
}

/** Validates an opened payload against its version's `embedded` and schema. Legacy keys in it are allowed. */
export function validatePayload(migration: Migration, version: string, payload: Json): Issue[] {
  const unopened = embeddedIssues(migration, version, payload);
  if (unopened.length > 0) return [...unopened];
  const schema = getVersionSchema(migration, version);
  if (!schema || getValidator(schema).accepts(payload)) return [];
  return getValidator(schema).issues(getDualPhase(migration, version).removeLegacyKeys(payload));
}

function describeValue({ payload, place }: Side, keys: Location): string {
  const value = readStored(payload, place, keys);
  const currency = readCurrency(payload, place, keys);
  const read = place.codec && value !== undefined && convertValue({ value, place, currency }, place);
  if (read instanceof Refusal) return `${formatPlace(place, keys)} ${read.message}`;
  const unit = [place.unit === 'major' ? undefined : (place.zone ?? place.unit), currency].filter(Boolean);
  return [formatPlace(place, keys), 'is', show(value), ...unit].join(' ');
}

function suggestFix(field: string, a: Side, b: Side, keys: Location): string {
  if ([a, b].every(({ payload, place }) => readStored(payload, place, keys) !== undefined))
    return `Make them the same situation, or correct the units under fields.${field}.`;
  const hint = `Make them the same situation, or correct the paths under fields.${field}.`;
  const inMap = keys.some((key) => typeof key === 'string');
  return inMap ? `${hint} A * pairs equal keys: where the keys change too, say how, as in map[prefix*].` : hint;
}

/** Reports a field on which a given payload disagrees with the first earlier one that has the field. */
function checkAgreement(written: Written<Json>, { name, given, payloads }: Scenario, field: Field): void {
  const version = written.key;
  const earlier = given.slice(0, given.indexOf(version)).find((other) => getPlace(field, other));
  if (earlier === undefined || !getPlace(field, version)) return;
  const toSide = (key: string): Side => ({ payload: payloads[key] as Json, place: getPlace(field, key) as Place });
  const sides = alignKeyedSides(toSide(earlier), toSide(version));
  if (sides instanceof Refusal) {
    const message = `the payloads of ${name} cannot be paired on ${field.name}: ${sides.message}`;
    written.report(message, 'Give each item a key of its own, or give only that payload.');
    return;
  }
  const [a, b] = sides;
  const keys = findDisagreement(field, a, b);
  if (!keys) return;
  const values = `in ${earlier}, ${describeValue(a, keys)}; in ${version}, ${describeValue(b, keys)}`;
  written.report(`the payloads of ${name} disagree on ${field.name}: ${values}`, suggestFix(field.name, a, b, keys));
}

/** Reports given payloads that their schemas refuse, or that disagree on a field. */
export function checkGivenPayloads(source: Written<RawScenario>, scenario: Scenario, migration: Migration): void {
  const { name, given, payloads } = scenario;
  for (const version of given) {
    const written = source.at('payloads').at(version);
    const payload = payloads[version] as Json;
    const issues = written.attempt(() => validatePayload(migration, version, payload)) ?? [];
    if (issues.length > 0) {
      const reasons = issues.map(({ message }) => message);
      const message = `the ${version} payload of ${name} is not valid: ${formatList(reasons, 'and', 5)}`;
      written.report(message, 'Correct the payload or the schema. A deliberately broken payload goes under fixtures.');
    }
    for (const { message } of getDualPhase(migration, version).findConflicts(payload)) {
      written.report(`in the ${version} payload of ${name}, ${message}`, 'A conflict goes under fixtures.');
    }
    for (const field of migration.fields) {
      if (!containsOtherFields(migration, field)) checkAgreement(written, scenario, field);
    }
  }
}

/** Fills in the payloads that were left out, each from the nearest given one that can be converted. */
export function derivePayloads(source: Written<RawScenario>, scenario: Scenario, migration: Migration): void {
  const written = source.at('payloads');
  const { name, given, payloads } = scenario;
  for (const [index, { name: version }] of migration.versions.entries()) {
    if (getOwn(payloads, version) !== undefined) continue;
    const hint = `Give it under payloads, as ${version}: FILE.`;
    if (migration.fields.length === 0) {
      written.report(`${name} has no ${version} payload, and there are no fields to derive one from`, hint);
      continue;
    }
    const distanceTo = (other: string): number => Math.abs(indexOfVersion(migration, other) - index);
    const conversions = given
      .toSorted((a, b) => distanceTo(a) - distanceTo(b))
      .flatMap(
        (from) => written.attempt(() => createConverter(migration, from, version)(payloads[from] as Json)) ?? [],
      );
    const best = conversions.find(({ refusals }) => refusals.length === 0) ?? conversions[0];
    const refusals = best?.refusals ?? [];
    const [first] = refusals;
    if (!first) {
      setOwn(payloads, version, best?.payload ?? null);
    } else if (!refusals.some(({ code }) => code === 'schema' || code === 'type')) {
      const fields = [...new Set(refusals.flatMap(({ field }) => field ?? []))];
      scenario.inexpressibleIn.push({ version, fields, reason: first.message });
    } else if (first.code === 'type' && scenario.refuses.length > 0) {
      // A payload that consumers are meant to refuse may have a wrong type on purpose.
      scenario.inexpressibleIn.push({ version, fields: [], reason: first.message });
    } else {
      written.report(`cannot derive the ${version} payload of ${name}: ${first.message}`, hint);
    }
  }
}
