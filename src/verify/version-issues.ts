// Checks that a payload is what it claims to be: valid for its version, with old and new spellings that agree, and
// perhaps with every old spelling or with the values of a scenario.
import { isPlaceholder } from '../fields/absence.js';
import { type Alias, getDualPhase } from '../fields/dual.js';
import { openEmbedded } from '../fields/embedded.js';
import {
  type Field,
  getPlace,
  getVersionSchema,
  listValuePaths,
  type Place,
  previousVersion,
} from '../fields/field.js';
import {
  containsOtherFields,
  findDisagreement,
  listPresentKeys,
  readCurrency,
  type Side,
  valuesAgree,
} from '../fields/read.js';
import { formatPlace, readStored } from '../fields/stored.js';
import { findMatches, getValue } from '../json/access.js';
import { fillWildcards, formatPath, type Location, overlaps } from '../json/path.js';
import { show } from '../json/stringify.js';
import { getOwn, type Json } from '../json/value.js';
import type { Producer, Project } from '../project/project.js';
import { validatePayload } from '../project/read-payloads.js';
import { findFieldIssues, isRequiredField, locateMatch, makeMissingKeyIssue } from './field-issues.js';
import { withRenameHints } from './schema-issues.js';
import { type ContractIssue, makeRootIssue } from './tally.js';

/** What a payload is said to be. */
type Declared = Pick<Producer, 'emits' | 'dual'> & { scenario?: string };

const untested = (message: string, hint: string): ContractIssue[] => makeRootIssue('untested', message, hint);

/** Where a field's old spelling is missing. `complete` is the payload with every old spelling that can be expressed. */
function findMissingOldKeys({ field, old, now }: Alias, payload: Json, complete: Json): Location[] {
  const absent = findMatches(payload, old.path).filter(({ value }) => value === undefined);
  if (!now) return isRequiredField(field) ? absent.map(({ keys }) => locateMatch(old.path, keys)) : [];
  const meansDefault = (keys: Location): boolean =>
    field.default !== undefined && valuesAgree(field, keys, { payload, place: old }, { payload, place: now });
  const expressible = listPresentKeys(complete, old).filter(
    (keys) => !meansDefault(keys) && !isPlaceholder(readStored(complete, old, keys), old),
  );
  const list = locateMatch(old.path, []);
  const isEmptyList =
    listPresentKeys(payload, now).length === 0 && isRequiredField(field) && getValue(complete, list) !== undefined;
  if (getValue(payload, list) === undefined && (expressible.length > 0 || isEmptyList)) return [list];
  const isLeftOut = (value: Json | undefined): boolean => value === undefined || isPlaceholder(value, old);
  return expressible
    .flatMap((keys) => listValuePaths(old).map((path) => fillWildcards(path, keys)))
    .filter((location) => isLeftOut(getValue(payload, location)) && getValue(complete, location) !== undefined);
}

function checkOldSpellings(project: Project, version: string, payload: Json): ContractIssue[] {
  const dual = getDualPhase(project, version);
  if (dual.aliases.length === 0) {
    const hint = 'Remove dual, or declare the fields.';
    return untested(`no field has an old spelling that can stand beside ${version}`, hint);
  }
  const complete = dual.addLegacyKeys(dual.removeLegacyKeys(payload));
  const hint = `Builds of ${previousVersion(project, version)} still read it. Send both spellings, or remove dual.`;
  return dual.aliases
    .flatMap((alias) => findMissingOldKeys(alias, payload, complete))
    .map((location) => ({
      ...makeMissingKeyIssue(location),
      message: `missing old spelling: ${formatPath(location)}`,
      hint,
    }));
}

function describeValue({ payload, place }: Side, keys: Location): string {
  return [show(readStored(payload, place, keys)), readCurrency(payload, place, keys) ?? []].flat().join(' ');
}

function scenarioIssues(project: Project, version: string, name: string, payload: Json): ContractIssue[] {
  const payloads = project.scenarios.find((scenario) => scenario.name === name)?.payloads ?? {};
  const expected = getOwn(payloads, version);
  const older = getOwn(payloads, previousVersion(project, version) ?? version);
  if (expected === undefined) return untested(`${name} has no ${version} payload`, 'Name another scenario.');
  const compared: [Field, Place, Json][] = [];
  for (const field of project.fields.filter((candidate) => !containsOtherFields(project, candidate))) {
    const place = getPlace(field, version);
    const old = getDualPhase(project, version).findAlias(field)?.old;
    if (place) compared.push([field, place, expected]);
    // A field that the version has dropped has no new spelling to agree with, so it is compared with the scenario.
    else if (old && older !== undefined && listPresentKeys(payload, old).length > 0) compared.push([field, old, older]);
  }
  if (compared.length === 0) {
    return untested(`${version} has no field to compare with ${name}`, 'Declare the fields, or remove scenario.');
  }
  return compared.flatMap(([field, place, theirs]) => {
    const ours: Side = { payload, place };
    const wanted: Side = { payload: theirs, place };
    const keys = findDisagreement(field, ours, wanted);
    if (!keys) return [];
    const location = fillWildcards(place.path, keys);
    const message = `${formatPlace(place, keys)}: expected ${describeValue(wanted, keys)} as in ${name}, got ${describeValue(ours, keys)}`;
    return [{ code: 'wrong-value', location, message, hint: `Check the unit in which it writes ${field.name}.` }];
  });
}

/** Each value that is at fault is reported once. */
export function findVersionIssues(project: Project, { emits, dual, scenario }: Declared, given: Json): ContractIssue[] {
  const payload = openEmbedded(project, emits, given);
  const schema = getVersionSchema(project, emits);
  const invalid = schema
    ? withRenameHints(schema, payload, validatePayload(project, emits, payload))
    : findFieldIssues(project, emits, payload);
  const isNotReportedYet = (location: Location): boolean =>
    !invalid.some((issue) => overlaps(issue.location, location));
  const conflicts = getDualPhase(project, emits)
    .findConflicts(payload)
    .flatMap(({ field, keys, message }): ContractIssue[] => {
      const location = locateMatch((getPlace(field, emits) as Place).path, keys);
      const hint = 'Work out one spelling from the other.';
      return isNotReportedYet(location) ? [{ code: 'conflict', location, message, hint }] : [];
    });
  const further = [
    ...(dual ? checkOldSpellings(project, emits, payload) : []),
    ...(scenario === undefined ? [] : scenarioIssues(project, emits, scenario, payload)),
  ].filter(({ location }) => isNotReportedYet(location));
  return [...new Map([...invalid, ...conflicts, ...further].map((issue) => [issue.message, issue])).values()];
}
