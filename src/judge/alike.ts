// Differences between two readings that do not count: float noise, a field that is passed through in another type, and
// a key that a newer build added.

import { isAbsent } from '../fields/absence.js';
import type { Place } from '../fields/field.js';
import { getPlace, Refusal } from '../fields/field.js';
import { attachCurrency, listPresentKeys } from '../fields/read.js';
import { getUnitKind } from '../fields/units.js';
import { convertValue } from '../fields/value.js';
import { getValue, withoutPath, withValue } from '../json/access.js';
import { isWhole } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import type { Key } from '../json/path.js';
import { contains, fillWildcards, formatPath, indexesToWildcards } from '../json/path.js';
import type { Json } from '../json/value.js';
import { getOwn, isNumeric, jsonType } from '../json/value.js';
import type { RoutedCell } from './claims.js';
import type { Difference } from './compare.js';
import { differences } from './compare.js';
import type { Result } from './result.js';

/** Whether two numbers differ by no more than a relative tolerance. Two whole numbers must always be equal. */
export function isWithinTolerance(tolerance: number, { expected, actual }: Difference): boolean {
  if (!isNumeric(expected) || !isNumeric(actual) || (isWhole(expected) && isWhole(actual))) return false;
  const a = Number(expected);
  const b = Number(actual);
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/**
 * Whether both readings only pass a declared field through, each in the type of some version. The same digits, as in 7
 * and "7", always count as the same. Another spelling of an enum member or a time counts only if it is how the build's
 * own version spells it.
 */
function isPassedThroughField(
  { project, version, build }: RoutedCell,
  payload: Json,
  { expected, actual }: Difference,
): boolean {
  if (isAbsent(expected) || isAbsent(actual) || jsonType(expected) === jsonType(actual)) return false;
  return project.fields.some((field) => {
    const sent = getPlace(field, version);
    const ours = getPlace(field, build.reads);
    if (!sent || !ours) return false;
    return listPresentKeys(payload, sent).some((keys) => {
      const held = attachCurrency(payload, sent, keys, getValue(payload, fillWildcards(sent.path, keys)) as Json);
      if (held instanceof Refusal) return false;
      const isSpellingAt = (place: Place, value: Json): boolean => equal(convertValue(held, place) as Json, value);
      const isSomeVersionsSpelling = (value: Json): boolean =>
        Object.values(field.at).some((place) => isSpellingAt(place, value));
      const hasNoUnit = ours.values !== undefined || getUnitKind(ours.unit) === 'instant';
      if (!isSomeVersionsSpelling(expected)) return false;
      return String(expected) === String(actual)
        ? isSomeVersionsSpelling(actual)
        : hasNoUnit && isSpellingAt(ours, actual);
    });
  });
}

/** Makes the test for differences that do not count in a cell, for one payload. */
export function makeAlikeTest(cell: RoutedCell, payload: Json): (difference: Difference) => boolean {
  const { tolerance } = cell.consumer;
  return (difference) =>
    (tolerance !== undefined && isWithinTolerance(tolerance, difference)) ||
    isPassedThroughField(cell, payload, difference);
}

/** The keys that the newer of two builds writes in its source, and that the older build's source never mentions. */
export interface NewNames {
  has(key: Key | undefined): boolean;
  /** The cell's build is the newer one. */
  areOurs: boolean;
}

/**
 * Adjusts another build's reading so that this build can be compared with it. If a newer build added a key, only one
 * of the two has it. For such keys, `ours` decides: this build's reading of the same situation in its own version.
 */
export function adjustForAddedKeys(
  { dependence, build }: RoutedCell,
  expected: Result,
  ours: Result | undefined,
  names?: NewNames,
): Result {
  if (expected.kind !== 'reading' || ours?.kind !== 'reading') return expected;
  const { unshared = [], adds = [] } = getOwn(dependence, build.id) ?? {};
  if (unshared.length === 0 && !names) return expected;
  let { reading } = expected;
  for (const { location, expected: theirs, actual } of differences(expected.reading, ours.reading)) {
    const isListed = unshared.some((path) => path.length === location.length && contains(path, location));
    if (!isListed && !names?.has(location.at(-1))) continue;
    const isOurs = isListed ? adds.includes(formatPath(indexesToWildcards(location))) : names?.areOurs;
    if (actual === undefined && !isOurs) reading = withoutPath(reading, location);
    else if (theirs === undefined && actual !== undefined && isOurs) reading = withValue(reading, location, actual);
  }
  return reading === expected.reading ? expected : { kind: 'reading', reading };
}
