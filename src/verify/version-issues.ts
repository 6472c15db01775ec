// Checks that a payload is what it claims to be: valid for its version, with old and new spellings that agree, and
// perhaps with every old spelling or with the values of a scenario.
import { isPlaceholder } from '../fields/absence.js';
import { type Alias, dualOf } from '../fields/dual.js';
import { opened } from '../fields/embedded.js';
import { type Field, type Place, partsOf, placeOf, previousOf, schemaOf } from '../fields/field.js';
import { agreeAt, currencyAt, disagreement, holdsOtherFields, keysHeld, type Side } from '../fields/read.js';
import { formatPlace, storedAt } from '../fields/stored.js';
import { getAt, matches } from '../json/access.js';
import { bind, formatPath, type Location, overlaps } from '../json/path.js';
import { show } from '../json/stringify.js';
import { type Json, own } from '../json/value.js';
import type { Producer, Project } from '../project/project.js';
import { issuesIn } from '../project/read-payloads.js';
import { fieldIssues, isNeeded, locationOf, missingKey } from './field-issues.js';
import { withRenameHints } from './schema-issues.js';
import { type ContractIssue, wholeIssue } from './tally.js';

/** What a payload is said to be. */
type Declared = Pick<Producer, 'emits' | 'dual'> & { scenario?: string };

const untested = (message: string, hint: string): ContractIssue[] => wholeIssue('untested', message, hint);

/** Where a field's old spelling is missing. `complete` is the payload with every old spelling that can be expressed. */
function findMissingOldKeys({ field, old, now }: Alias, payload: Json, complete: Json): Location[] {
  const absent = matches(payload, old.path).filter(({ value }) => value === undefined);
  if (!now) return isNeeded(field) ? absent.map(({ keys }) => locationOf(old.path, keys)) : [];
  const meansDefault = (keys: Location): boolean =>
    field.default !== undefined && agreeAt(field, keys, { payload, place: old }, { payload, place: now });
  const expressible = keysHeld(complete, old).filter(
    (keys) => !meansDefault(keys) && !isPlaceholder(storedAt(complete, old, keys), old),
  );
  const list = locationOf(old.path, []);
  const isEmptyList = keysHeld(payload, now).length === 0 && isNeeded(field) && getAt(complete, list) !== undefined;
  if (getAt(payload, list) === undefined && (expressible.length > 0 || isEmptyList)) return [list];
  const isLeftOut = (value: Json | undefined): boolean => value === undefined || isPlaceholder(value, old);
  return expressible
    .flatMap((keys) => partsOf(old).map((path) => bind(path, keys)))
    .filter((location) => isLeftOut(getAt(payload, location)) && getAt(complete, location) !== undefined);
}

function checkOldSpellings(project: Project, version: string, payload: Json): ContractIssue[] {
  const dual = dualOf(project, version);
  if (dual.aliases.length === 0) {
    const hint = 'Remove dual, or declare the fields.';
    return untested(`no field has an old spelling that can stand beside ${version}`, hint);
  }
  const complete = dual.withOldSpellings(dual.withoutOldSpellings(payload));
  const hint = `Builds of ${previousOf(project, version)} still read it. Send both spellings, or remove dual.`;
  return dual.aliases
    .flatMap((alias) => findMissingOldKeys(alias, payload, complete))
    .map((location) => ({ ...missingKey(location), message: `missing old spelling: ${formatPath(location)}`, hint }));
}

function describeValue({ payload, place }: Side, keys: Location): string {
  return [show(storedAt(payload, place, keys)), currencyAt(payload, place, keys) ?? []].flat().join(' ');
}

function scenarioIssues(project: Project, version: string, name: string, payload: Json): ContractIssue[] {
  const payloads = project.scenarios.find((scenario) => scenario.name === name)?.payloads ?? {};
  const expected = own(payloads, version);
  const older = own(payloads, previousOf(project, version) ?? version);
  if (expected === undefined) return untested(`${name} has no ${version} payload`, 'Name another scenario.');
  const compared: [Field, Place, Json][] = [];
  for (const field of project.fields.filter((candidate) => !holdsOtherFields(project, candidate))) {
    const place = placeOf(field, version);
    const old = dualOf(project, version).aliasOf(field)?.old;
    if (place) compared.push([field, place, expected]);
    // A field that the version has dropped has no new spelling to agree with, so it is compared with the scenario.
    else if (old && older !== undefined && keysHeld(payload, old).length > 0) compared.push([field, old, older]);
  }
  if (compared.length === 0) {
    return untested(`${version} has no field to compare with ${name}`, 'Declare the fields, or remove scenario.');
  }
  return compared.flatMap(([field, place, theirs]) => {
    const ours: Side = { payload, place };
    const wanted: Side = { payload: theirs, place };
    const keys = disagreement(field, ours, wanted);
    if (!keys) return [];
    const location = bind(place.path, keys);
    const message = `${formatPlace(place, keys)}: expected ${describeValue(wanted, keys)} as in ${name}, got ${describeValue(ours, keys)}`;
    return [{ code: 'wrong-value', location, message, hint: `Check the unit in which it writes ${field.name}.` }];
  });
}

/** Each value that is at fault is reported once. */
export function versionIssues(project: Project, { emits, dual, scenario }: Declared, given: Json): ContractIssue[] {
  const payload = opened(project, emits, given);
  const schema = schemaOf(project, emits);
  const invalid = schema
    ? withRenameHints(schema, payload, issuesIn(project, emits, payload))
    : fieldIssues(project, emits, payload);
  const isNotReportedYet = (location: Location): boolean =>
    !invalid.some((issue) => overlaps(issue.location, location));
  const conflicts = dualOf(project, emits)
    .conflictsIn(payload)
    .flatMap(({ field, keys, message }): ContractIssue[] => {
      const location = locationOf((placeOf(field, emits) as Place).path, keys);
      const hint = 'Work out one spelling from the other.';
      return isNotReportedYet(location) ? [{ code: 'conflict', location, message, hint }] : [];
    });
  const further = [
    ...(dual ? checkOldSpellings(project, emits, payload) : []),
    ...(scenario === undefined ? [] : scenarioIssues(project, emits, scenario, payload)),
  ].filter(({ location }) => isNotReportedYet(location));
  return [...new Map([...invalid, ...conflicts, ...further].map((issue) => [issue.message, issue])).values()];
}
