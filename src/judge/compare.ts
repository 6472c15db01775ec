// Compares two readings. `differences` says where they differ, and `sameReading` is the fast way to ask whether they
// do.

import { decimal, isWhole } from '../json/decimal.js';
import type { Location } from '../json/path.js';
import { getOwn, isNumeric, isObject, type Json, type Numeric } from '../json/value.js';

/** Two whole numbers must be equal. Any other pair is compared to fifteen significant digits. */
export function sameNumber(a: Numeric, b: Numeric): boolean {
  if (a === b) return true;
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) > Math.abs(a) * 1e-13) return false;
  const x = decimal(a);
  const y = decimal(b);
  if (isWhole(a) && isWhole(b)) return x.eq(y);
  if (Math.abs(x.e - y.e) > 1) return false;
  if (x.prec(15).eq(y.prec(15))) return true;
  // Rounding alone would separate two close numbers that lie on either side of a half.
  const distance = x.minus(y).abs();
  return distance.lt(`5e${Math.min(x.e, y.e) - 15}`);
}

export function sameReading(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a)) return isNumeric(b) && sameNumber(a, b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameReading(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  let keyBalance = 0;
  for (const key in a) {
    // `getOwn` keeps an inherited property, such as `constructor` or `__proto__`, from passing for data.
    if (a[key] !== b[key] && !sameReading(a[key], getOwn(b, key))) return false;
    keyBalance++;
  }
  for (const _ in b) keyBalance--;
  return keyBalance === 0;
}

export interface Difference {
  location: Location;
  expected: Json | undefined;
  actual: Json | undefined;
}

/** Yields the smallest parts in which two readings differ. Two lists of different lengths are one difference. */
export function* differences(
  expected: Json | undefined,
  actual: Json | undefined,
  location: Location = [],
): Generator<Difference> {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    for (const [i, item] of expected.entries()) yield* differences(item, actual[i], [...location, i]);
  } else if (isObject(expected) && isObject(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      yield* differences(getOwn(expected, key), getOwn(actual, key), [...location, key]);
    }
  } else if (!sameReading(expected, actual)) yield { location, expected, actual };
}
