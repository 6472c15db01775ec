// Checks a reading against a scenario's `expect`, which may name only some keys and may write an amount as "100.00
// USD".

import { isDecimalText, numberFromText } from '../json/decimal.js';
import type { Location } from '../json/path.js';
import { getOwn, isNumeric, isObject, type Json, type Numeric } from '../json/value.js';
import { type Difference, sameNumber, sameReading } from './compare.js';

interface Quantity {
  amount: Numeric;
  unit: string;
}

function parseAmount(value: Json | undefined): Numeric | undefined {
  if (typeof value === 'string') return isDecimalText(value) ? numberFromText(value) : undefined;
  return isNumeric(value) ? value : undefined;
}

/** If an object is an amount with a unit, such as `{ amount, currency }`, finds those two keys. */
export function findQuantityKeys(value: Json | undefined): [string, string] | undefined {
  if (!isObject(value)) return undefined;
  const amount = ['amount', 'value'].find((key) => key in value);
  const unit = ['currency', 'unit'].find((key) => typeof value[key] === 'string');
  return amount && unit ? [amount, unit] : undefined;
}

function makeQuantity(written: Json | undefined, unit: Json | undefined): Quantity | undefined {
  const amount = parseAmount(written);
  return amount === undefined ? undefined : { amount, unit: unit as string };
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

/** Finds the first place where a reading fails an `expect`. An object may leave keys out, but a list must be whole. */
export function findUnmetExpectation(
  expected: Json,
  actual: Json | undefined,
  alike?: (difference: Difference) => boolean,
  location: Location = [],
): Difference | undefined {
  const here = { location, expected, actual };
  if (typeof expected === 'string') {
    return expected === actual || sameQuantity(parseQuantity(expected), parseQuantity(actual)) ? undefined : here;
  }
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return here;
    return expected.map((item, i) => findUnmetExpectation(item, actual[i], alike, [...location, i])).find(Boolean);
  }
  if (!isObject(expected) || Object.keys(expected).length === 0)
    return sameReading(expected, actual) || alike?.(here) ? undefined : here;
  if (!isObject(actual)) return here;
  return Object.entries(expected)
    .map(([key, child]) => findUnmetExpectation(child, getOwn(actual, key), alike, [...location, key]))
    .find(Boolean);
}
