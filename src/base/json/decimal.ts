// Exact decimal arithmetic on JSON numbers, with big.js.

import Big from 'big.js';
import { Exact, type Numeric } from './value.js';

/** Our own constructor, so that its settings never touch a user's copy of big.js. */
const Decimal = Big();
Decimal.DP = 1200;
Decimal.RM = Big.roundHalfEven;

/** Numbers with a larger exponent are never used in arithmetic: `1e999999999` has a billion digits. */
const MAX_EXPONENT = 500;
const DECIMAL_TEXT = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function decimal(value: Numeric | string | Big): Big {
  return new Decimal(value instanceof Exact ? value.text : value);
}

export function isDecimalText(text: string): boolean {
  return DECIMAL_TEXT.test(text);
}

/** Whether a number is short enough for arithmetic. */
export function isComputable(value: Big): boolean {
  return Math.abs(value.e) <= MAX_EXPONENT && value.c.length <= MAX_EXPONENT;
}

/** Parses a number: as a double if that keeps its value, and otherwise as an `Exact`. */
export function numberFromText(text: string): Numeric {
  const double = Number(text);
  return String(double) === text || (Number.isFinite(double) && decimal(text).eq(double)) ? double : new Exact(text);
}

export function numberFromDecimal(value: Big): Numeric {
  return numberFromText(value.toFixed());
}

export function isWhole(value: Numeric): boolean {
  return typeof value === 'number' ? Number.isInteger(value) : decimalPlaces(value) === 0;
}

/** The count of digits after the decimal point, without trailing zeros. */
export function decimalPlaces(value: Numeric | Big): number {
  const { c: digits, e: exponent } = decimal(value);
  return Math.max(0, digits.length - exponent - 1);
}

/** Returns a test for exact multiples of `step`. With `%` on doubles, 0.29 would not be a multiple of 0.01. */
export function createDivisibilityTest(step: Numeric): (value: Numeric) => boolean {
  const power = 10 ** decimalPlaces(step);
  const wholeStep = decimal(step).times(Math.min(power, 1e15)).toNumber();
  const fitsDouble = power <= 1e15 && wholeStep < 1e15;
  return (value) => {
    if (fitsDouble && typeof value === 'number') {
      const scaled = Math.round(value * power);
      if (Math.abs(scaled) < 1e15) return scaled / power === value && scaled % wholeStep === 0;
    }
    const exact = decimal(value);
    return isComputable(exact) && exact.mod(decimal(step)).eq(0);
  };
}
