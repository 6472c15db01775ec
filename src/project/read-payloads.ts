// Reads and checks the payloads that a scenario gives, and derives those that it leaves out.

import { resolve } from 'node:path';
import { createConverter } from '../fields/convert.js';
import { getDualPhase } from '../fields/dual.js';
import { embeddedIssues } from '../fields/embedded.js';
import {
  type Field,
  getPlace,
  getVersionSchema,
  indexOfVersion,
  type Migration,
  type Place,
  Refusal,
} from '../fields/field.js';
import { alignKeyedSides } from '../fields/keyed.js';
import { containsOtherFields, findDisagreement, readCurrency, type Side } from '../fields/read.js';
import { formatPlace, readStored } from '../fields/stored.js';
import { convertValue } from '../fields/value.js';
import { readJsonOrYaml } from '../files/yaml.js';
import type { Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { getOwn, type Json, setOwn } from '../json/value.js';
import { formatList } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import { getValidator } from '../schema/validator.js';
import type { MatrixFile } from './matrix-file.js';
import type { Scenario } from './project.js';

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
