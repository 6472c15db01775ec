// A fast path for units that differ by a power of ten, such as dollars and cents. For numbers of up to fifteen digits,
// doubles give the exact result, at a small part of the cost of decimal arithmetic.

import { createDivisibilityTest, decimal } from '../json/decimal.js';
import { memoize } from '../json/memoize.js';
import { findStep } from './codecs/linear.js';
import type { Place, PlacedValue } from './field.js';
import { checkCurrency, findUnitSize, isClockText } from './units.js';

/** Converts a number. Undefined means that the full conversion has to decide. */
type FastConversion = (value: number) => number | undefined;
/** By source place, then by target place, then by currency. */
const cache = memoize((_from: Place) => memoize((_to: Place) => new Map<string | undefined, FastConversion | null>()));

const isScaledOnly = (place: Place): boolean =>
  !place.asString && !isClockText(place) && !place.codec && !place.absentAs && place.offset === undefined;

function createFastConversion(held: PlacedValue, to: Place): FastConversion | null {
  const { place, currency } = held;
  const fromSize = findUnitSize(place, currency);
  const toSize = findUnitSize(to, currency);
  if (!isScaledOnly(place) || !isScaledOnly(to) || !fromSize || !toSize || checkCurrency(held, to)) return null;
  const { c: digits, e: exponent, s: sign } = decimal(fromSize).div(toSize);
  const isPowerOfTen = digits.length === 1 && digits[0] === 1 && sign > 0;
  if (!isPowerOfTen || Math.abs(exponent) > 15) return null;
  const power = Number(`1e${Math.abs(exponent)}`);
  const step = findStep(to);
  const isOnStep = step === undefined ? () => true : createDivisibilityTest(step);
  return (value) => {
    const whole = exponent > 0 ? Math.round(value * power) : value;
    if (!Number.isInteger(whole) || Math.abs(whole) >= 1e15 || (exponent > 0 && whole / power !== value))
      return undefined;
    const result = exponent > 0 ? whole : whole / power;
    return isOnStep(result) && (place.unit !== 'minor' || Number.isInteger(value)) ? result : undefined;
  };
}

export function findFastConversion(held: PlacedValue, to: Place): FastConversion | null {
  const byCurrency = cache(held.place)(to);
  const cached = byCurrency.get(held.currency);
  if (cached !== undefined) return cached;
  const conversion = createFastConversion(held, to);
  // The currency comes from the payload, so bad input could otherwise grow the cache without limit.
  if (byCurrency.size < 1000) byCurrency.set(held.currency, conversion);
  return conversion;
}
