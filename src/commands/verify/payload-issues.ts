// Finds what is wrong with one payload: against a schema, against the declared fields, and against what its producer
// claims.

import { groupBy } from '../../base/collections.js';
import { findMatches, getValue } from '../../base/json/access.js';
import { fillWildcards, formatPath, isWildcard, type Location, overlaps, type Path } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { getOwn, isObject, type Json } from '../../base/json/value.js';
import { findNearestName, normaliseName } from '../../base/problems/words.js';
import { type Alias, getDualPhase } from '../../project/fields/dual.js';
import { embeddedIssues, openEmbedded } from '../../project/fields/embedded.js';
import {
  countWildcards,
  type Field,
  getPlace,
  getVersionSchema,
  listValuePaths,
  type Migration,
  type Place,
  previousVersion,
  Refusal,
} from '../../project/fields/field.js';
import { convertListsToMaps, keyedLists } from '../../project/fields/keyed.js';
import {
  attachCurrency,
  containsOtherFields,
  findDisagreement,
  listPresentKeys,
  readCurrency,
  type Side,
  valuesAgree,
} from '../../project/fields/read.js';
import {
  explainPlaceholder,
  findStoredValues,
  formatPlace,
  isAbsent,
  isPlaceholder,
  readStored,
} from '../../project/fields/stored.js';
import { isQuantity } from '../../project/fields/units.js';
import { convertValue, readNumber } from '../../project/fields/value.js';
import type { Producer, Project } from '../../project/project.js';
import { validatePayload } from '../../project/read-payloads.js';
import type { Issue } from '../../schema/issues.js';
import { findSchemasAt } from '../../schema/lookup.js';
import type { SchemaBundle } from '../../schema/schema.js';
import { getValidator } from '../../schema/validator.js';
import { type ContractIssue, makeRootIssue } from './tally.js';

/** With more keys than this missing or unknown in one object, it is a different kind of payload, and no rename. */
const MAX_CANDIDATES = 50;

function findSimilarKey(key: string, others: string[]): string | undefined {
  const letters = normaliseName(key);
  const near = findNearestName(letters, others.map(normaliseName));
  const isPartOf = (a: string, b: string): boolean => a.length >= 3 && b.includes(a);
  return (
    others.find((other) => normaliseName(other) === near) ??
    others.find((other) => isPartOf(letters, normaliseName(other)) || isPartOf(normaliseName(other), letters))
  );
}

/**
 * Pairs each key that an object lacks with an unknown key that it has: one of a similar name, or else the only one
 * whose value fits.
 */
function guessRenames(schema: SchemaBundle, payload: Json, missing: Issue[]): Map<Issue, string> {
  const pairs = new Map<Issue, string>();
  const parent = missing[0]?.location.slice(0, -1) ?? [];
  const object = getValue(payload, parent);
  if (!isObject(object)) return pairs;
  const nodes = findSchemasAt(schema, parent, 'possible');
  const named = new Set(nodes.flatMap((node) => [...Object.keys(node.properties ?? {}), ...(node.required ?? [])]));
  const unknownKeys = Object.keys(object).filter((key) => !named.has(key));
  if (Math.max(unknownKeys.length, missing.length) > MAX_CANDIDATES) return pairs;
  const listUnpairedKeys = (): string[] => unknownKeys.filter((key) => ![...pairs.values()].includes(key));
  for (const issue of missing) {
    const similar = findSimilarKey(String(issue.location.at(-1)), listUnpairedKeys());
    if (similar !== undefined) pairs.set(issue, similar);
  }
  const fits = ({ location }: Issue, key: string): boolean =>
    findSchemasAt(schema, location, 'sure').every((node) => getValidator(schema).accepts(object[key] as Json, node));
  const unpaired = missing.filter((issue) => !pairs.has(issue));
  for (const issue of unpaired) {
    const [key, another] = listUnpairedKeys().filter((candidate) => fits(issue, candidate));
    if (key === undefined || another !== undefined) continue;
    if (!unpaired.some((other) => other !== issue && fits(other, key))) pairs.set(issue, key);
  }
  return pairs;
}

/** A schema's issues, with a hint where a missing key seems to be there under another name. */
function withRenameHints(schema: SchemaBundle, payload: Json, issues: readonly Issue[]): ContractIssue[] {
  const missingKeys = issues.filter(({ code }) => code === 'missing-key');
  const byParent = groupBy(missingKeys, ({ location }) => formatPath(location.slice(0, -1)));
  const renames = new Map([...byParent.values()].flatMap((missing) => [...guessRenames(schema, payload, missing)]));
  return issues.map((issue) => {
    const { code, location, message } = issue;
    if (code === 'wrong-type' && location.length === 0 && Array.isArray(payload) && payload.some(isObject)) {
      return { code, location, message, hint: 'A list is one payload. To check several, put each on its own line.' };
    }
    const wanted = location.at(-1);
    const found = renames.get(issue);
    const hint = `Was ${wanted} renamed to ${found}? Send it as ${wanted}, or migrate the schema and its consumers.`;
    return { code, location, message, hint: found === undefined ? undefined : hint };
  });
}

/** Checks a payload against a schema, and adds a hint where a missing key seems to have been renamed. */
export function findSchemaIssues(schema: SchemaBundle, payload: Json): ContractIssue[] {
  return withRenameHints(schema, payload, getValidator(schema).issues(payload));
}

const isRequiredField = ({ optional, default: fallback }: Field): boolean => !optional && fallback === undefined;

/** Fills a path's wildcards with `keys`. If there are too few keys, it stops at the list or map that is missing. */
function locateMatch(path: Path, keys: Location): Location {
  const unbound = path.flatMap((step, index) => (isWildcard(step) ? [index] : []))[keys.length];
  return fillWildcards(path.slice(0, unbound), keys);
}

function makeMissingKeyIssue(location: Location): ContractIssue {
  return { code: 'missing-key', location, message: `missing required key: ${formatPath(location)}` };
}

function checkValue(payload: Json, place: Place, keys: Location, value: Json): ContractIssue[] {
  const withCurrency = attachCurrency(payload, place, keys, value);
  const number = isQuantity(place) ? readNumber(value, place) : undefined;
  const refusal = [number, withCurrency instanceof Refusal ? withCurrency : convertValue(withCurrency, place)].find(
    (result) => result instanceof Refusal,
  );
  // An inexact value is still readable. Only a schema could limit its decimal places.
  if (!refusal || refusal.code === 'inexact') return [];
  const location = fillWildcards(place.path, keys);
  const words = refusal.code === 'enum' ? `is ${show(value)}, which is none of its declared values` : refusal.message;
  const code = refusal.code === 'type' ? 'wrong-type' : 'not-allowed';
  return [{ code, location, message: `${formatPath(location)} ${words}` }];
}

function checkField(payload: Json, field: Field, place: Place, version: string): ContractIssue[] {
  return findStoredValues(payload, place).flatMap(({ keys, value }) => {
    if (!isAbsent(value, place)) return checkValue(payload, place, keys, value as Json);
    if (!isRequiredField(field)) return [];
    const location = locateMatch(place.path, keys);
    const found = getValue(payload, location);
    if (found === undefined) return [makeMissingKeyIssue(location)];
    const wanted = keys.length < countWildcards(place.path) ? 'a list or map' : 'a value';
    const note = isPlaceholder(found, place) ? ` (${explainPlaceholder(found, version)})` : '';
    const message = `${formatPath(location)}: expected ${wanted}, got ${show(found)}${note}`;
    return [{ code: 'wrong-type', location, message }];
  });
}

/** Each item of a keyed list must have a key of its own. */
function checkListKeys(payload: Json, { at }: Field, place: Place): ContractIssue[] {
  return Object.values(at).flatMap((other): ContractIssue[] => {
    const map = convertListsToMaps(payload, keyedLists(place, other));
    return map instanceof Refusal
      ? [{ code: 'not-allowed', location: locateMatch(place.path, []), message: map.message }]
      : [];
  });
}

/** Checks a payload against the declared fields of a version that has no schema. Each must be there, and readable. */
function findFieldIssues(migration: Migration, version: string, payload: Json): ContractIssue[] {
  const unopened = embeddedIssues(migration, version, payload);
  if (unopened.length > 0) return [...unopened];
  const placed = migration.fields.flatMap((field) => {
    const place = getPlace(field, version);
    return place && (isRequiredField(field) || listPresentKeys(payload, place).length > 0) ? [{ field, place }] : [];
  });
  if (placed.length > 0) {
    return placed.flatMap(({ field, place }) => {
      const issues = checkField(payload, field, place, version);
      return issues.length > 0 ? issues : checkListKeys(payload, field, place);
    });
  }
  const message = `nothing was checked: ${version} has no schema, and no field that this payload must have`;
  return makeRootIssue('untested', message, `Give ${version} a schema in the matrix file.`);
}

/** What a payload is said to be. */
type Declared = Pick<Producer, 'emits' | 'dual'> & { scenario?: string };

const untested = (message: string, hint: string): ContractIssue[] => makeRootIssue('untested', message, hint);

/** Where a field's legacy key is missing. `complete` is the payload with every legacy key that it can have. */
function findMissingLegacyKeys({ field, old, current }: Alias, payload: Json, complete: Json): Location[] {
  const absent = findMatches(payload, old.path).filter(({ value }) => value === undefined);
  if (!current) return isRequiredField(field) ? absent.map(({ keys }) => locateMatch(old.path, keys)) : [];
  const meansDefault = (keys: Location): boolean =>
    field.default !== undefined && valuesAgree(field, keys, { payload, place: old }, { payload, place: current });
  const expressible = listPresentKeys(complete, old).filter(
    (keys) => !meansDefault(keys) && !isPlaceholder(readStored(complete, old, keys), old),
  );
  const list = locateMatch(old.path, []);
  const isEmptyList =
    listPresentKeys(payload, current).length === 0 && isRequiredField(field) && getValue(complete, list) !== undefined;
  if (getValue(payload, list) === undefined && (expressible.length > 0 || isEmptyList)) return [list];
  const isLeftOut = (value: Json | undefined): boolean => value === undefined || isPlaceholder(value, old);
  return expressible
    .flatMap((keys) => listValuePaths(old).map((path) => fillWildcards(path, keys)))
    .filter((location) => isLeftOut(getValue(payload, location)) && getValue(complete, location) !== undefined);
}

function checkLegacyKeys(project: Project, version: string, payload: Json): ContractIssue[] {
  const dual = getDualPhase(project, version);
  if (dual.aliases.length === 0) {
    const hint = 'Remove dual, or declare the fields.';
    return untested(`no field has an old spelling that can stand beside ${version}`, hint);
  }
  const complete = dual.addLegacyKeys(dual.removeLegacyKeys(payload));
  const hint = `Builds of ${previousVersion(project, version)} still read it. Send both spellings, or remove dual.`;
  return dual.aliases
    .flatMap((alias) => findMissingLegacyKeys(alias, payload, complete))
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
    // A field that the version has dropped has no new key to agree with, so it is compared with the scenario.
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

/**
 * Checks that a payload is what it claims to be: valid for its version, with legacy and new keys that agree, and
 * perhaps with every legacy key or with the values of a scenario. Each value that is at fault is reported once.
 */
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
    ...(dual ? checkLegacyKeys(project, emits, payload) : []),
    ...(scenario === undefined ? [] : scenarioIssues(project, emits, scenario, payload)),
  ].filter(({ location }) => isNotReportedYet(location));
  return [...new Map([...invalid, ...conflicts, ...further].map((issue) => [issue.message, issue])).values()];
}
