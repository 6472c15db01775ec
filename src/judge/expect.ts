import { isDecimalText, numberFromText } from '../json/decimal.js';
import type { Location } from '../json/path.js';
import { isNumeric, isObject, type Json, type Numeric, own } from '../json/value.js';
import { type Difference, sameNumber, sameReading } from './compare.js';

export interface Quantity {
  amount: Numeric;
  unit: string;
}

function amountOf(value: Json | undefined): Numeric | undefined {
  if (typeof value === 'string') return isDecimalText(value) ? numberFromText(value) : undefined;
  return isNumeric(value) ? value : undefined;
}

/** The keys of an amount and its unit, where an object is written as one. */
export function quantityKeys(value: Json | undefined): [string, string] | undefined {
  if (!isObject(value)) return undefined;
  const amount = ['amount', 'value'].find((key) => key in value);
  const unit = ['currency', 'unit'].find((key) => typeof value[key] === 'string');
  return amount && unit ? [amount, unit] : undefined;
}

/** Reads `"100.00 USD"`, `{ amount, currency }` or `{ value, unit }`. */
function quantityOf(value: Json | undefined): Quantity | undefined {
  const keys = quantityKeys(value);
  const [, ...words] = typeof value === 'string' ? (/^(\S+) (\p{L}[\p{L}\d-]*|%)$/u.exec(value) ?? []) : [];
  const [written, unit] = keys && isObject(value) ? keys.map((key) => value[key]) : words;
  const amount = amountOf(written);
  return amount === undefined ? undefined : { amount, unit: unit as string };
}

function sameQuantity(expected: Quantity | undefined, actual: Quantity | undefined): boolean {
  if (!expected || !actual || !sameNumber(expected.amount, actual.amount)) return false;
  // Currency codes match in any case. Other units do not: a Mb is not a MB.
  return (
    expected.unit === actual.unit || (/^[A-Z]{3}$/.test(expected.unit) && expected.unit === actual.unit.toUpperCase())
  );
}

/** Where a reading fails an `expect`. An object names only some keys, at every depth; a list gives every item. */
export function unmet(
  expected: Json,
  actual: Json | undefined,
  alike?: (difference: Difference) => boolean,
  location: Location = [],
): Difference | undefined {
  const here = { location, expected, actual };
  if (typeof expected === 'string') {
    return expected === actual || sameQuantity(quantityOf(expected), quantityOf(actual)) ? undefined : here;
  }
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return here;
    return expected.map((item, i) => unmet(item, actual[i], alike, [...location, i])).find(Boolean);
  }
  if (!isObject(expected) || Object.keys(expected).length === 0)
    return sameReading(expected, actual) || alike?.(here) ? undefined : here;
  if (!isObject(actual)) return here;
  return Object.entries(expected)
    .map(([key, child]) => unmet(child, own(actual, key), alike, [...location, key]))
    .find(Boolean);
}
