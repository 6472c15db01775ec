// Checks a payload against the declared fields of a version that has no schema. Each must be there, and readable.
import { isAbsent, isPlaceholder, meansNoValue } from '../fields/absence.js';
import { embeddedIssues } from '../fields/embedded.js';
import { type Field, type Migration, type Place, placeOf, Refusal, wildcardsIn } from '../fields/field.js';
import { asMaps, keyedLists } from '../fields/keyed.js';
import { hold, keysHeld } from '../fields/read.js';
import { matchesOf } from '../fields/stored.js';
import { isQuantity } from '../fields/units.js';
import { convertValue, numberAt } from '../fields/value.js';
import { getAt } from '../json/access.js';
import { bind, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { type ContractIssue, wholeIssue } from './tally.js';

export const isNeeded = ({ optional, default: fallback }: Field): boolean => !optional && fallback === undefined;

/** Fills a path's wildcards with `keys`. If there are too few keys, it stops at the list or map that is missing. */
export function locationOf(path: Path, keys: Location): Location {
  const unbound = path.flatMap((step, index) => (isWildcard(step) ? [index] : []))[keys.length];
  return bind(path.slice(0, unbound), keys);
}

export function missingKey(location: Location): ContractIssue {
  return { code: 'missing-key', location, message: `missing required key: ${formatPath(location)}` };
}

function checkValue(payload: Json, place: Place, keys: Location, value: Json): ContractIssue[] {
  const held = hold(payload, place, keys, value);
  const number = isQuantity(place) ? numberAt(value, place) : undefined;
  const refusal = [number, held instanceof Refusal ? held : convertValue(held, place)].find(
    (result) => result instanceof Refusal,
  );
  // An inexact value is still readable. Only a schema could limit its decimal places.
  if (!refusal || refusal.code === 'inexact') return [];
  const location = bind(place.path, keys);
  const words = refusal.code === 'enum' ? `is ${show(value)}, which is none of its declared values` : refusal.message;
  const code = refusal.code === 'type' ? 'wrong-type' : 'not-allowed';
  return [{ code, location, message: `${formatPath(location)} ${words}` }];
}

function checkField(payload: Json, field: Field, place: Place, version: string): ContractIssue[] {
  return matchesOf(payload, place).flatMap(({ keys, value }) => {
    if (!isAbsent(value, place)) return checkValue(payload, place, keys, value as Json);
    if (!isNeeded(field)) return [];
    const location = locationOf(place.path, keys);
    const found = getAt(payload, location);
    if (found === undefined) return [missingKey(location)];
    const wanted = keys.length < wildcardsIn(place.path) ? 'a list or map' : 'a value';
    const note = isPlaceholder(found, place) ? ` (${meansNoValue(found, version)})` : '';
    const message = `${formatPath(location)}: expected ${wanted}, got ${show(found)}${note}`;
    return [{ code: 'wrong-type', location, message }];
  });
}

/** Each item of a keyed list must have a key of its own. */
function checkListKeys(payload: Json, { at }: Field, place: Place): ContractIssue[] {
  return Object.values(at).flatMap((other): ContractIssue[] => {
    const map = asMaps(payload, keyedLists(place, other));
    return map instanceof Refusal
      ? [{ code: 'not-allowed', location: locationOf(place.path, []), message: map.message }]
      : [];
  });
}

export function fieldIssues(migration: Migration, version: string, payload: Json): ContractIssue[] {
  const unopened = embeddedIssues(migration, version, payload);
  if (unopened.length > 0) return [...unopened];
  const placed = migration.fields.flatMap((field) => {
    const place = placeOf(field, version);
    return place && (isNeeded(field) || keysHeld(payload, place).length > 0) ? [{ field, place }] : [];
  });
  if (placed.length > 0)
    return placed.flatMap(({ field, place }) => {
      const issues = checkField(payload, field, place, version);
      return issues.length > 0 ? issues : checkListKeys(payload, field, place);
    });
  const message = `nothing was checked: ${version} has no schema, and no field that this payload must have`;
  return wholeIssue('untested', message, `Give ${version} a schema in the matrix file.`);
}
