// Compares a reading with another reading, or with a scenario's `expect`.

import { equalBy } from '../base/json/compare.js';
import { decimal, isDecimalText, isWhole, numberFromText } from '../base/json/decimal.js';
import type { Location } from '../base/json/path.js';
import { getOwn, isNumeric, isObject, type Json, type Numeric } from '../base/json/value.js';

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

/** The quick way to tell that `differences` would find none. */
export const sameReading = (a: Json | undefined, b: Json | undefined): boolean => equalBy(a, b, sameNumber);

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

interface Quantity {
  amount: Numeric;
  unit: string;
}

/** If an object is an amount with a unit, such as `{ amount, currency }`, finds those two keys. */
export function findQuantityKeys(value: Json | undefined): [string, string] | undefined {
  if (!isObject(value)) return undefined;
  const amount = ['amount', 'value'].find((key) => key in value);
  const unit = ['currency', 'unit'].find((key) => typeof value[key] === 'string');
  return amount && unit ? [amount, unit] : undefined;
}

function makeQuantity(written: Json | undefined, unit: Json | undefined): Quantity | undefined {
  const amount = typeof written === 'string' && isDecimalText(written) ? numberFromText(written) : written;
  return isNumeric(amount) ? { amount, unit: unit as string } : undefined;
}

/** Reads `"100.00 USD"`, `{ amount, currency }` or `{ value, unit }`. */
function parseQuantity(value: Json | undefined): Quantity | undefined {
  if (typeof value === 'string') {
    const [, amount, unit] = /^(\S+) (\p{L}[\p{L}\d-]*|%)$/u.exec(value) ?? [];
    return makeQuantity(amount, unit);
  }
  const keys = findQuantityKeys(value);
  return keys && isObject(value) ? makeQuantity(value[keys[0]], value[keys[1]]) : undefined;
}

function sameQuantity(expected: Quantity | undefined, actual: Quantity | undefined): boolean {
  if (!expected || !actual || !sameNumber(expected.amount, actual.amount)) return false;
  // Currency codes match in any case. Other units do not: a Mb is not a MB.
  return (
    expected.unit === actual.unit || (/^[A-Z]{3}$/.test(expected.unit) && expected.unit === actual.unit.toUpperCase())
  );
}

/**
 * Finds the first place where a reading fails a scenario's `expect`. An object there may leave keys out, but a list
 * must be whole. An amount may be written as "100.00 USD".
 */
export function findUnmetExpectation(
  expected: Json,
  actual: Json | undefined,
  isHarmless?: (difference: Difference) => boolean,
  location: Location = [],
): Difference | undefined {
  const here = { location, expected, actual };
  if (typeof expected === 'string') {
    return expected === actual || sameQuantity(parseQuantity(expected), parseQuantity(actual)) ? undefined : here;
  }
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return here;
    return expected.map((item, i) => findUnmetExpectation(item, actual[i], isHarmless, [...location, i])).find(Boolean);
  }
  if (!isObject(expected) || Object.keys(expected).length === 0)
    return sameReading(expected, actual) || isHarmless?.(here) ? undefined : here;
  if (!isObject(actual)) return here;
  return Object.entries(expected)
    .map(([key, child]) => findUnmetExpectation(child, getOwn(actual, key), isHarmless, [...location, key]))
    .find(Boolean);
}
