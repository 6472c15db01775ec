// The ways in which validators compare numbers. An example is only convincing if all of them agree on it.

import { createDivisibilityTest, decimal, isWhole } from '../../json/decimal.js';
import { equal } from '../../json/equal.js';
import { memoize } from '../../json/memoize.js';
import { copyAsDoubles, type Json, type Numeric } from '../../json/value.js';

export interface Arithmetic {
  compare(a: Numeric, b: Numeric): number;
  equal(a: Json, b: Json): boolean;
  isWhole(value: Numeric): boolean;
  isMultiple(value: Numeric, step: Numeric): boolean;
}

const createMultipleTest = memoize(createDivisibilityTest, new Map());

/** Fourcell's own: exact decimals. */
export const EXACT_ARITHMETIC: Arithmetic = {
  compare: (a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : decimal(a).cmp(decimal(b))),
  equal,
  isWhole,
  isMultiple: (value, step) => createMultipleTest(step)(value),
};

function createDoubleArithmetic(isWholeQuotient: (quotient: number) => boolean): Arithmetic {
  return {
    compare: (a, b) => Number(a) - Number(b),
    equal: (a, b) => equal(copyAsDoubles(a), copyAsDoubles(b)),
    isWhole: (value) => Number.isInteger(Number(value)),
    isMultiple: (value, step) => isWholeQuotient(Number(value) / Number(step)),
  };
}

/** Ajv with its default options. */
export const DOUBLE_ARITHMETIC: Arithmetic = createDoubleArithmetic(
  (quotient) => Number.isInteger(quotient) && Math.abs(quotient) < 1e21,
);

/** Ajv with `multipleOfPrecision: 8`, a common setting for prices. */
export const ROUNDED_DOUBLE_ARITHMETIC: Arithmetic = createDoubleArithmetic((q) => Math.abs(Math.round(q) - q) <= 1e-8);
