import { decimal, isWhole } from '../json/decimal.js';
import type { Location } from '../json/path.js';
import { isNumeric, isObject, type Json, type Numeric, own } from '../json/value.js';

/** Two whole numbers compare exactly, any other pair to fifteen significant digits. */
export function sameNumber(a: Numeric, b: Numeric): boolean {
  if (a === b) return true;
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) > Math.abs(a) * 1e-13) return false;
  const [x, y] = [decimal(a), decimal(b)];
  if (isWhole(a) && isWhole(b)) return x.eq(y);
  if (Math.abs(x.e - y.e) > 1) return false;
  // Rounding alone would part two numbers that lie close together on either side of a half.
  return (
    x.prec(15).eq(y.prec(15)) ||
    x
      .minus(y)
      .abs()
      .lt(`5e${Math.min(x.e, y.e) - 15}`)
  );
}

export function sameReading(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a)) return isNumeric(b) && sameNumber(a, b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameReading(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  let surplus = 0;
  for (const key in a) {
    // An inherited property is a function, or for `__proto__` an object, and neither must pass for data.
    if (a[key] !== b[key] && !sameReading(a[key], own(b, key))) return false;
    surplus++;
  }
  for (const _ in b) surplus--;
  return surplus === 0;
}

export interface Difference {
  location: Location;
  expected: Json | undefined;
  actual: Json | undefined;
}

/** The smallest parts in which two readings differ. Lists of different lengths differ as a whole. */
export function* differences(
  expected: Json | undefined,
  actual: Json | undefined,
  location: Location = [],
): Generator<Difference> {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    for (const [i, item] of expected.entries()) yield* differences(item, actual[i], [...location, i]);
  } else if (isObject(expected) && isObject(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      yield* differences(own(expected, key), own(actual, key), [...location, key]);
    }
  } else if (!sameReading(expected, actual)) yield { location, expected, actual };
}
