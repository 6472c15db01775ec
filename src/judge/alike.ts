import { isAbsent } from '../fields/absence.js';
import type { Place } from '../fields/field.js';
import { placeOf, Refusal } from '../fields/field.js';
import { hold, keysHeld } from '../fields/read.js';
import { kindOf } from '../fields/units.js';
import { convertValue } from '../fields/value.js';
import { getAt, without, withValue } from '../json/access.js';
import { isWhole } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import type { Key } from '../json/path.js';
import { bind, contains, formatPath, generalise } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isNumeric, own, typeOf } from '../json/value.js';
import type { RoutedCell } from './claims.js';
import type { Difference } from './compare.js';
import { differences } from './compare.js';
import type { Result } from './result.js';

// Two readings that are not the same may still mean the same.

/** Whether two numbers are within a relative tolerance. It never excuses two whole numbers. */
export function isWithin(tolerance: number, { expected, actual }: Difference): boolean {
  if (!isNumeric(expected) || !isNumeric(actual) || (isWhole(expected) && isWhole(actual))) return false;
  const [a, b] = [Number(expected), Number(actual)];
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/**
 * Whether both readings repeat a declared field of the payload, each in a version's own type. The same digits always
 * are alike. Another spelling, of a member or an instant, is so only if it is that of the build's own version.
 */
function isEcho({ project, version, build }: RoutedCell, payload: Json, { expected, actual }: Difference): boolean {
  if (isAbsent(expected) || isAbsent(actual) || typeOf(expected) === typeOf(actual)) return false;
  return project.fields.some((field) => {
    const [sent, ours] = [placeOf(field, version), placeOf(field, build.reads)];
    if (!sent || !ours) return false;
    return keysHeld(payload, sent).some((keys) => {
      const held = hold(payload, sent, keys, getAt(payload, bind(sent.path, keys)) as Json);
      if (held instanceof Refusal) return false;
      const spells = (place: Place, value: Json): boolean => equal(convertValue(held, place) as Json, value);
      const isSpelt = (value: Json): boolean => Object.values(field.at).some((place) => spells(place, value));
      const hasNoUnit = ours.values !== undefined || kindOf(ours.unit) === 'instant';
      return (
        isSpelt(expected) && (String(expected) === String(actual) ? isSpelt(actual) : hasNoUnit && spells(ours, actual))
      );
    });
  });
}

/** The test for a difference that does not count in a cell, on one payload of its version. */
export function alikeIn(cell: RoutedCell, payload: Json): (difference: Difference) => boolean {
  const { tolerance } = cell.consumer;
  return (difference) =>
    (tolerance !== undefined && isWithin(tolerance, difference)) || isEcho(cell, payload, difference);
}

/** The keys that the newer of two builds writes in its source, and that the older one's never mentions. */
export interface NewNames {
  has(key: Key | undefined): boolean;
  /** The cell's build is the newer one. */
  areOurs: boolean;
}

/**
 * Another build's reading, as this one should give it. Where only one of the two has a key that a newer build added,
 * `ours`, this build's reading of the same situation in its own version, decides.
 */
export function withOwnKeys(
  { dependence, build }: RoutedCell,
  expected: Result,
  ours: Result | undefined,
  names?: NewNames,
): Result {
  if (expected.kind !== 'reading' || ours?.kind !== 'reading') return expected;
  const { unshared = [], adds = [] } = own(dependence, build.id) ?? {};
  if (unshared.length === 0 && !names) return expected;
  let { reading } = expected;
  for (const { location, expected: theirs, actual } of differences(expected.reading, ours.reading)) {
    const isListed = unshared.some((path) => path.length === location.length && contains(path, location));
    if (!isListed && !names?.has(location.at(-1))) continue;
    const isOurs = isListed ? adds.includes(formatPath(generalise(location))) : names?.areOurs;
    if (actual === undefined && !isOurs) reading = without(reading, location);
    else if (theirs === undefined && actual !== undefined && isOurs) reading = withValue(reading, location, actual);
  }
  return reading === expected.reading ? expected : { kind: 'reading', reading };
}
