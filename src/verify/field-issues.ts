// Checks a payload against the declared fields of a version that has no schema. Each must be there, and readable.
import { explainPlaceholder, isAbsent, isPlaceholder } from '../fields/absence.js';
import { embeddedIssues } from '../fields/embedded.js';
import { countWildcards, type Field, getPlace, type Migration, type Place, Refusal } from '../fields/field.js';
import { convertListsToMaps, keyedLists } from '../fields/keyed.js';
import { attachCurrency, listPresentKeys } from '../fields/read.js';
import { findStoredValues } from '../fields/stored.js';
import { isQuantity } from '../fields/units.js';
import { convertValue, readNumber } from '../fields/value.js';
import { getValue } from '../json/access.js';
import { fillWildcards, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { type ContractIssue, makeRootIssue } from './tally.js';

export const isRequiredField = ({ optional, default: fallback }: Field): boolean => !optional && fallback === undefined;

/** Fills a path's wildcards with `keys`. If there are too few keys, it stops at the list or map that is missing. */
export function locateMatch(path: Path, keys: Location): Location {
  const unbound = path.flatMap((step, index) => (isWildcard(step) ? [index] : []))[keys.length];
  return fillWildcards(path.slice(0, unbound), keys);
}

export function makeMissingKeyIssue(location: Location): ContractIssue {
  return { code: 'missing-key', location, message: `missing required key: ${formatPath(location)}` };
}

function checkValue(payload: Json, place: Place, keys: Location, value: Json): ContractIssue[] {
  const held = attachCurrency(payload, place, keys, value);
  const number = isQuantity(place) ? readNumber(value, place) : undefined;
  const refusal = [number, held instanceof Refusal ? held : convertValue(held, place)].find(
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

export function findFieldIssues(migration: Migration, version: string, payload: Json): ContractIssue[] {
  const unopened = embeddedIssues(migration, version, payload);
  if (unopened.length > 0) return [...unopened];
  const placed = migration.fields.flatMap((field) => {
    const place = getPlace(field, version);
    return place && (isRequiredField(field) || listPresentKeys(payload, place).length > 0) ? [{ field, place }] : [];
  });
  if (placed.length > 0)
    return placed.flatMap(({ field, place }) => {
      const issues = checkField(payload, field, place, version);
      return issues.length > 0 ? issues : checkListKeys(payload, field, place);
    });
  const message = `nothing was checked: ${version} has no schema, and no field that this payload must have`;
  return makeRootIssue('untested', message, `Give ${version} a schema in the matrix file.`);
}
