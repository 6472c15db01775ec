// Puts a difference between two readings into words.

import { getValue } from '../json/access.js';
import { formatPath } from '../json/path.js';
import { show, showBoth } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';
import type { Difference } from '../judge/compare.js';
import { findQuantityKeys } from '../judge/expect.js';
import { findNonJsonName, toReportable } from '../judge/reading.js';
import { formatCount } from '../problems/words.js';

/** A reading, or a part of one, as a person would say it: `100 USD` rather than its object. */
export function formatReading(value: Json | undefined): string {
  if (value === undefined) return 'absent';
  const keys = findQuantityKeys(value);
  if (keys && isObject(value) && Object.keys(value).length === 2)
    return `${formatReading(value[keys[0]])} ${value[keys[1]]}`;
  return findNonJsonName(value) ?? show(toReportable(value));
}

/** If only the amount or the unit of a quantity differs, returns the whole quantity, so that both are shown. */
function widenToQuantity(difference: Difference, reference: Json | undefined, reading: Json | undefined): Difference {
  if (difference.location.length === 0) return difference;
  const key = String(difference.location.at(-1));
  const location = difference.location.slice(0, -1);
  const expected = getValue(reference, location);
  const actual = getValue(reading, location);
  const isQuantity = [expected, actual].every((value) => findQuantityKeys(value)?.includes(key));
  return isQuantity && Object.keys(expected ?? {}).length === 2 ? { location, expected, actual } : difference;
}

/** For example, `price as 0 USD, not 100 USD`. `reference` and `reading` are the two whole readings. */
export function describeDifference(
  difference: Difference,
  reference: Json | undefined,
  reading: Json | undefined,
): string {
  const { location, expected, actual } = widenToQuantity(difference, reference, reading);
  const where = location.length > 0 ? `${formatPath(location)} as ` : '';
  const [got, wanted] = showBoth(actual, expected, formatReading);
  if (Array.isArray(expected) && Array.isArray(actual) && (got + wanted).length > 50) {
    return `${where}${formatCount(actual.length, 'item')}, not ${expected.length}`;
  }
  // An `expect` such as "100 USD" is shown without quotes, like the amount beside it.
  const isAmountText = typeof expected === 'string' && typeof actual !== 'string' && /^[\d.-]+ \S+$/.test(expected);
  return `${where}${got}, not ${isAmountText ? expected : wanted}`;
}
