import { resolve } from 'node:path';
import { converter } from '../fields/convert.js';
import { dualOf } from '../fields/dual.js';
import { embeddedIssues } from '../fields/embedded.js';
import { indexOfVersion, type Migration, placeOf, Refusal, schemaOf } from '../fields/field.js';
import { paired } from '../fields/keyed.js';
import { currencyAt, disagreement, holdsOtherFields, type Side } from '../fields/read.js';
import { formatPlace, storedAt } from '../fields/stored.js';
import { convertValue } from '../fields/value.js';
import { readData } from '../files/yaml.js';
import type { Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { type Json, own, put } from '../json/value.js';
import { list } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import { validatorOf } from '../schema/validator.js';
import type { MatrixFile } from './matrix-file.js';
import type { Scenario } from './project.js';

/** A payload written in place, or the file that holds it. Numbers in a file stay as they are spelt. */
export function readPayload(file: MatrixFile, at: Location, written: Json): Json | undefined {
  if (typeof written !== 'string') return written;
  file.uses(written, 'fixture');
  return file.attempt(at, () => readData(resolve(file.dir, written), true, (warning) => file.warnings.push(warning)));
}

/** What a version's `embedded` and schema have against an opened payload, once any old spellings are taken out. */
export function issuesIn(migration: Migration, version: string, payload: Json): Issue[] {
  const unopened = embeddedIssues(migration, version, payload);
  if (unopened.length > 0) return [...unopened];
  const schema = schemaOf(migration, version);
  if (!schema || validatorOf(schema).accepts(payload)) return [];
  return validatorOf(schema).issues(dualOf(migration, version).withoutOldSpellings(payload));
}

function describe({ payload, place }: Side, keys: Location): string {
  const [value, currency] = [storedAt(payload, place, keys), currencyAt(payload, place, keys)];
  const read = place.codec && value !== undefined && convertValue({ value, place, currency }, place);
  if (read instanceof Refusal) return `${formatPlace(place, keys)} ${read.message}`;
  const unit = [place.unit === 'major' ? undefined : (place.zone ?? place.unit), currency].filter(Boolean);
  return [formatPlace(place, keys), 'is', show(value), ...unit].join(' ');
}

function cureFor(field: string, a: Side, b: Side, keys: Location): string {
  if ([a, b].every(({ payload, place }) => storedAt(payload, place, keys) !== undefined))
    return `Make them the same situation, or correct the units under fields.${field}.`;
  const cure = `Make them the same situation, or correct the paths under fields.${field}.`;
  const inMap = keys.some((key) => typeof key === 'string');
  return inMap ? `${cure} A * pairs equal keys: where the keys change too, say how, as in map[prefix*].` : cure;
}

/** Reports given payloads that their schemas refuse, or that disagree on a field. */
export function checkGiven(file: MatrixFile, migration: Migration, { name, given, payloads }: Scenario): void {
  for (const [index, version] of given.entries()) {
    const at = ['scenarios', name, 'payloads', version];
    const payload = payloads[version] as Json;
    const issues = file.attempt(at, () => issuesIn(migration, version, payload)) ?? [];
    if (issues.length > 0) {
      const reasons = issues.map(({ message }) => message);
      const message = `the ${version} payload of ${name} is not valid: ${list(reasons, 'and', 5)}`;
      file.report(at, message, 'Correct the payload or the schema. A deliberately broken payload goes under fixtures.');
    }
    for (const { message } of dualOf(migration, version).conflictsIn(payload)) {
      file.report(at, `in the ${version} payload of ${name}, ${message}`, 'A conflict goes under fixtures.');
    }
    for (const field of migration.fields.filter((candidate) => !holdsOtherFields(migration, candidate))) {
      const earlier = given.slice(0, index).find((other) => placeOf(field, other));
      const [before, place] = [earlier === undefined ? undefined : placeOf(field, earlier), placeOf(field, version)];
      if (!before || !place) continue;
      const both = paired({ payload: payloads[earlier as string] as Json, place: before }, { payload, place });
      if (both instanceof Refusal) {
        file.report(
          at,
          `the payloads of ${name} cannot be paired on ${field.name}: ${both.message}`,
          'Give each item a key of its own, or give only that payload.',
        );
        continue;
      }
      const [a, b] = both;
      const keys = disagreement(field, a, b);
      if (!keys) continue;
      const sides = `in ${earlier}, ${describe(a, keys)}; in ${version}, ${describe(b, keys)}`;
      const cure = cureFor(field.name, a, b, keys);
      file.report(at, `the payloads of ${name} disagree on ${field.name}: ${sides}`, cure);
    }
  }
}

/** Fills in the payloads that were left out, each from the nearest given one that can be converted. */
export function derivePayloads(file: MatrixFile, migration: Migration, scenario: Scenario): void {
  const { name, given, payloads } = scenario;
  for (const [index, { name: version }] of migration.versions.entries()) {
    if (own(payloads, version) !== undefined) continue;
    const at = ['scenarios', name, 'payloads'];
    const cure = `Give it under payloads, as ${version}: FILE.`;
    if (migration.fields.length === 0) {
      file.report(at, `${name} has no ${version} payload, and there are no fields to derive one from`, cure);
      continue;
    }
    const distance = (other: string): number => Math.abs(indexOfVersion(migration, other) - index);
    const attempts = given
      .toSorted((a, b) => distance(a) - distance(b))
      .flatMap((from) => file.attempt(at, () => converter(migration, from, version)(payloads[from] as Json)) ?? []);
    const { payload, refusals } = attempts.find((attempt) => attempt.refusals.length === 0) ?? attempts[0] ?? {};
    const reason = refusals?.[0]?.message;
    if (reason === undefined) put(payloads, version, payload ?? null);
    else if (refusals?.some(({ code }) => code === 'schema' || code === 'type')) {
      // A payload that is meant to be refused may well be of the wrong type.
      if (refusals[0]?.code === 'type' && scenario.refuses.length > 0)
        scenario.unsayable.push({ version, fields: [], reason });
      else file.report(at, `cannot derive the ${version} payload of ${name}: ${reason}`, cure);
    } else
      scenario.unsayable.push({ version, fields: [...new Set(refusals?.flatMap(({ field }) => field ?? []))], reason });
  }
}
