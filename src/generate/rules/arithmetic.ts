import { decimal, isWhole, multiplesOf } from '../../json/decimal.js';
import { equal } from '../../json/equal.js';
import { type Json, type Numeric, plainCopy } from '../../json/value.js';

/** How a validator computes. Validators differ in this, and a witness has to convince them all. */
export interface Arithmetic {
  compare(a: Numeric, b: Numeric): number;
  equal(a: Json, b: Json): boolean;
  isWhole(value: Numeric): boolean;
  isMultiple(value: Numeric, step: Numeric): boolean;
}

const multipleTests = new Map<Numeric, (value: Numeric) => boolean>();

export const EXACTLY: Arithmetic = {
  compare: (a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : decimal(a).cmp(decimal(b))),
  equal,
  isWhole,
  isMultiple(value, step) {
    const test = multipleTests.get(step) ?? multiplesOf(step);
    multipleTests.set(step, test);
    return test(value);
  },
};

function inDoubles(isWholeQuotient: (quotient: number) => boolean): Arithmetic {
  return {
    compare: (a, b) => Number(a) - Number(b),
    equal: (a, b) => equal(plainCopy(a), plainCopy(b)),
    isWhole: (value) => Number.isInteger(Number(value)),
    isMultiple: (value, step) => isWholeQuotient(Number(value) / Number(step)),
  };
}

/** Ajv as it comes. */
export const IN_DOUBLES: Arithmetic = inDoubles((quotient) => Number.isInteger(quotient) && Math.abs(quotient) < 1e21);

/** Ajv with `multipleOfPrecision: 8`, as those who validate prices set it. */
export const IN_ROUNDED_DOUBLES: Arithmetic = inDoubles((q) => Math.abs(Math.round(q) - q) <= 1e-8);
