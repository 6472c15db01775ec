// Reads and checks the payloads that a scenario gives, learns how they spell local times and keys, and derives the
// payloads that it leaves out.

import { resolve } from 'node:path';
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
  type ClockLayout,
  type Field,
  getPlace,
  getVersionSchema,
  indexOfVersion,
  listContainerPaths,
  type Migration,
  type Place,
  Refusal,
} from './fields/field.js';
import { alignKeyedSides, keyedLists, listKeyPaths } from './fields/keyed.js';
import { containsOtherFields, findDisagreement, readCurrency, type Side } from './fields/read.js';
import { formatPlace, readStored } from './fields/stored.js';
import { detectClockLayout } from './fields/time.js';
import { convertValue } from './fields/value.js';
import type { MatrixFile } from './matrix-file.js';
import type { Scenario } from './project.js';

function setClockLayouts(place: Place, samples: Json[]): void {
  const layouts = new Map<number, ClockLayout>();
  for (const layout of samples.flatMap((sample) => detectClockLayout(sample) ?? [])) {
    if (!layouts.has(layout.tail)) layouts.set(layout.tail, layout);
  }
  if (layouts.size === 0) return;
  const longestTail = Math.max(...layouts.keys());
  place.layouts = [...layouts.values()].sort((a, b) => a.tail - b.tail);
  // The step is in seconds: a minute for `18:00`, 1 for `18:00:00`, 0.001 for `18:00:00.000`.
  place.step = longestTail === 0 ? 60 : numberFromText(`1e-${Math.max(0, longestTail - ':00.'.length)}`);
}

/**
 * Learns from the given payloads and the schemas what no key of a field declares: how a local time is laid out, and how
 * the keys of a keyed list are written. Writes what it learns into the fields' places.
 */
export function learnSpellings(migration: Migration, scenarios: Scenario[]): void {
  const listValues = (version: string, path: Path): Json[] =>
    scenarios.flatMap(({ payloads }) =>
      findMatches(getOwn(payloads, version) ?? null, path).flatMap(({ value }) =>
        value === undefined || value === null ? [] : [value],
      ),
    );
  const listSchemas = (version: string, path: Path): SchemaNode[] => {
    const schema = getVersionSchema(migration, version);
    return schema ? findSchemasAt(schema, path, 'sure') : [];
  };
  for (const field of migration.fields) {
    const places = Object.entries(field.at);
    for (const [version, place] of places) {
      if (place.unit === 'local' && !place.codec) {
        const ownSamples = [
          listValues(version, place.path),
          listSchemas(version, place.path).flatMap(({ examples }) => examples ?? []),
        ];
        const otherSamples = places.flatMap(([name, other]) =>
          other.unit === 'local' ? [listValues(name, other.path)] : [],
        );
        setClockLayouts(
          place,
          [...ownSamples, ...otherSamples].find((samples) => samples.some(detectClockLayout)) ?? [],
        );
      }
      for (const [other, map] of places) {
        for (const path of listKeyPaths(place, map)) {
          const keys = listValues(version, path);
          const types = listSchemas(version, path).flatMap(({ type }) => type ?? []);
          place.keyIsNumber = keys.length > 0 ? keys.every(isNumeric) : types.length > 0 && !types.includes('string');
        }
        for (const { key, wildcard } of keyedLists(place, map)) {
          const entry = map.path.slice(0, (listContainerPaths(map.path)[wildcard] as Path).length + 1);
          const isRequired = listSchemas(other, entry).some(({ required }) => required?.includes(key));
          map.repeatsKey ||= isRequired || listValues(other, [...entry, key]).length > 0;
        }
      }
    }
  }
}

/** A payload written in place, or the file that holds it. Numbers in a file stay as they are spelt. */
export function readPayload(file: MatrixFile, at: Location, written: Json): Json | undefined {
  if (typeof written !== 'string') return written;
  file.addDataFile(written, 'fixture');
  return file.attempt(at, () =>
    readJsonOrYaml(resolve(file.dir, written), true, (warning) => file.warnings.push(warning)),
  );
}

/** Validates an opened payload against its version's `embedded` and schema. Old spellings in it are allowed. */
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

function suggestCure(field: string, a: Side, b: Side, keys: Location): string {
  if ([a, b].every(({ payload, place }) => readStored(payload, place, keys) !== undefined))
    return `Make them the same situation, or correct the units under fields.${field}.`;
  const cure = `Make them the same situation, or correct the paths under fields.${field}.`;
  const inMap = keys.some((key) => typeof key === 'string');
  return inMap ? `${cure} A * pairs equal keys: where the keys change too, say how, as in map[prefix*].` : cure;
}

/** Reports a field on which a given payload disagrees with the first earlier one that has the field. */
function checkAgreement(file: MatrixFile, { name, given, payloads }: Scenario, field: Field, version: string): void {
  const at = ['scenarios', name, 'payloads', version];
  const earlier = given.slice(0, given.indexOf(version)).find((other) => getPlace(field, other));
  if (earlier === undefined || !getPlace(field, version)) return;
  const toSide = (key: string): Side => ({ payload: payloads[key] as Json, place: getPlace(field, key) as Place });
  const sides = alignKeyedSides(toSide(earlier), toSide(version));
  if (sides instanceof Refusal) {
    const message = `the payloads of ${name} cannot be paired on ${field.name}: ${sides.message}`;
    file.report(at, message, 'Give each item a key of its own, or give only that payload.');
    return;
  }
  const [a, b] = sides;
  const keys = findDisagreement(field, a, b);
  if (!keys) return;
  const values = `in ${earlier}, ${describeValue(a, keys)}; in ${version}, ${describeValue(b, keys)}`;
  file.report(at, `the payloads of ${name} disagree on ${field.name}: ${values}`, suggestCure(field.name, a, b, keys));
}

/** Reports given payloads that their schemas refuse, or that disagree on a field. */
export function checkGivenPayloads(file: MatrixFile, migration: Migration, scenario: Scenario): void {
  const { name, given, payloads } = scenario;
  for (const version of given) {
    const at = ['scenarios', name, 'payloads', version];
    const payload = payloads[version] as Json;
    const issues = file.attempt(at, () => validatePayload(migration, version, payload)) ?? [];
    if (issues.length > 0) {
      const reasons = issues.map(({ message }) => message);
      const message = `the ${version} payload of ${name} is not valid: ${formatList(reasons, 'and', 5)}`;
      file.report(at, message, 'Correct the payload or the schema. A deliberately broken payload goes under fixtures.');
    }
    for (const { message } of getDualPhase(migration, version).findConflicts(payload)) {
      file.report(at, `in the ${version} payload of ${name}, ${message}`, 'A conflict goes under fixtures.');
    }
    for (const field of migration.fields) {
      if (!containsOtherFields(migration, field)) checkAgreement(file, scenario, field, version);
    }
  }
}

/** Fills in the payloads that were left out, each from the nearest given one that can be converted. */
export function derivePayloads(file: MatrixFile, migration: Migration, scenario: Scenario): void {
  const { name, given, payloads } = scenario;
  for (const [index, { name: version }] of migration.versions.entries()) {
    if (getOwn(payloads, version) !== undefined) continue;
    const at = ['scenarios', name, 'payloads'];
    const cure = `Give it under payloads, as ${version}: FILE.`;
    if (migration.fields.length === 0) {
      file.report(at, `${name} has no ${version} payload, and there are no fields to derive one from`, cure);
      continue;
    }
    const distanceTo = (other: string): number => Math.abs(indexOfVersion(migration, other) - index);
    const conversions = given
      .toSorted((a, b) => distanceTo(a) - distanceTo(b))
      .flatMap(
        (from) => file.attempt(at, () => createConverter(migration, from, version)(payloads[from] as Json)) ?? [],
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
      file.report(at, `cannot derive the ${version} payload of ${name}: ${first.message}`, cure);
    }
  }
}
