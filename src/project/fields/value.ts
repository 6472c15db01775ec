// Converts one value of a field from one version's form to another's, such as 19.99 dollars to 1999 cents. A quantity
// goes by way of its base unit, and any other value by way of `enumCodec`.

import type { default as Big } from 'big.js';
import { memoize } from '../../base/collections.js';
import { equal } from '../../base/json/compare.js';
import { createDivisibilityTest, decimal } from '../../base/json/decimal.js';
import { show } from '../../base/json/text.js';
import type { Json, Numeric } from '../../base/json/value.js';
import { type Codec, decode, encode, enumCodec, INEXACT, NO_VALUE, numberCodec } from './codecs.js';
import { type Place, type PlacedValue, Refusal } from './field.js';
import { localTimeCodec, rfc3339Codec } from './time.js';
import { checkCurrency, findUnitSize, isQuantity } from './units.js';

/** The codec between a place's JSON and a number in its own unit. A new way to write a quantity is added here. */
function getQuantityCodec({ unit }: Place): Codec<Big> {
  if (unit === 'rfc3339') return rfc3339Codec;
  return unit === 'local' ? localTimeCodec : numberCodec;
}

/** The number that every value at a place must be a multiple of, if there is one. */
const findStep = (place: Place): Numeric | undefined => place.step ?? (place.unit === 'minor' ? 1 : undefined);

/** Converts a number. Undefined means that the full conversion has to decide. */
type FastConversion = (value: number) => number | undefined;
/** By source place, then by target place, then by currency. */
const fastConversions = memoize((_from: Place) =>
  memoize((_to: Place) => new Map<string | undefined, FastConversion | null>()),
);

const isScaledOnly = (place: Place): boolean =>
  getQuantityCodec(place) === numberCodec && !place.asString && !place.codec && !place.absentAs && !place.offset;

/**
 * A fast path for units that differ by a power of ten, such as dollars and cents. For numbers of up to fifteen digits,
 * doubles give the exact result, at a small part of the cost of decimal arithmetic.
 */
function createFastConversion(placed: PlacedValue, to: Place): FastConversion | null {
  const { place, currency } = placed;
  const fromSize = findUnitSize(place, currency);
  const toSize = findUnitSize(to, currency);
  if (!isScaledOnly(place) || !isScaledOnly(to) || !fromSize || !toSize || checkCurrency(placed, to)) return null;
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

function findFastConversion(placed: PlacedValue, to: Place): FastConversion | null {
  const byCurrency = fastConversions(placed.place)(to);
  const cached = byCurrency.get(placed.currency);
  if (cached !== undefined) return cached;
  const conversion = createFastConversion(placed, to);
  // The currency comes from the payload, so bad input could otherwise grow the cache without limit.
  if (byCurrency.size < 1000) byCurrency.set(placed.currency, conversion);
  return conversion;
}

/** Starts a codec's refusal with the value: "not a number" becomes "is true, not a number". */
const mentionValue = (value: Json, refusal: Refusal): Refusal =>
  refusal.code === 'unit' ? refusal : new Refusal(refusal.code, `is ${show(value)}, ${refusal.message}`);

const refuseMinorUnit = (currency: string | undefined): Refusal =>
  new Refusal('unit', `is in ${show(currency)}, which has no known minor unit`);

/** The number that a value stands for, in its place's own unit. */
export function readNumber(value: Json, place: Place): Big | Refusal {
  const number = decode(value, place, getQuantityCodec(place));
  return number instanceof Refusal ? mentionValue(value, number) : number;
}

/** A number in a place's own unit, written as that place writes it. Undefined if it cannot be. */
export function writeNumber(amount: Big, place: Place): Json | undefined {
  const written = encode(amount, place, getQuantityCodec(place));
  return written instanceof Refusal ? undefined : written;
}

/** Whether a value is one that the place could hold. */
export function canDecode(value: Json, place: Place): boolean {
  const meaning = isQuantity(place) ? readNumber(value, place) : decode(value, place, enumCodec);
  return !(meaning instanceof Refusal);
}

/** A quantity in its base unit, such as seconds. */
function readAmount({ value, place, currency }: PlacedValue): Big | Refusal {
  const number = decode(value, place, getQuantityCodec(place));
  if (number instanceof Refusal) return number;
  const size = findUnitSize(place, currency);
  if (size === undefined) return refuseMinorUnit(currency);
  return place.offset ? number.times(size).plus(decimal(place.offset)) : number.times(size);
}

/** Whether `to` writes numbers just as the value's own place does, so that the value can be kept digit for digit. */
function isSameForm({ place, currency }: PlacedValue, to: Place): boolean {
  if (place.codec || to.codec || to.absentAs || to.unit === 'local' || to.pattern !== undefined) return false;
  const isSameSize = findUnitSize(place, currency) === findUnitSize(to, currency) && equal(place.offset, to.offset);
  return place.unit === to.unit && place.asString === to.asString && isSameSize;
}

/** A number with no unit may be an id, such as "007". Its leading zeros would be lost in a JSON number. */
function losesLeadingZeros({ value, place }: PlacedValue, to: Place): boolean {
  return !place.unit && !place.scale && !place.offset && !place.codec && !to.asString && /^-?0\d/.test(String(value));
}

function convertQuantity(placed: PlacedValue, to: Place, onRounding?: (rounded: Json) => void): Json | Refusal {
  const amount = readAmount(placed);
  if (amount instanceof Refusal) return amount;
  const size = findUnitSize(to, placed.currency);
  if (size === undefined) return refuseMinorUnit(placed.currency);
  const scaled = to.offset ? amount.minus(decimal(to.offset)) : amount;
  const step = findStep(to);
  let number = scaled.div(size);
  if (step !== undefined) number = number.div(decimal(step)).round().times(decimal(step));
  else if (!number.times(size).eq(scaled)) number = number.prec(15);
  const isExact = number.times(size).eq(scaled) && !losesLeadingZeros(placed, to);
  if (!isExact && !onRounding) return INEXACT;
  const written = encode(number, to, getQuantityCodec(to));
  if (written instanceof Refusal) return written;
  if (!isExact) onRounding?.(written);
  return isExact && isSameForm(placed, to) ? placed.value : written;
}

/**
 * The value as `to` writes it. A value that `to` cannot hold exactly is refused, unless `onRounding` is given: then it
 * is rounded half to even. A refusal's message continues a sentence that starts with the value's path.
 */
export function convertValue(placed: PlacedValue, to: Place, onRounding?: (rounded: Json) => void): Json | Refusal {
  const { value, place } = placed;
  let result: Json | Refusal;
  // A path with no options holds a quantity too, if its counterpart has a `scale`.
  if (isQuantity(place) || isQuantity(to)) {
    const quickResult =
      (typeof value === 'number' ? findFastConversion(placed, to)?.(value) : undefined) ?? checkCurrency(placed, to);
    if (quickResult !== undefined) return quickResult;
    result = convertQuantity(placed, to, onRounding);
  } else {
    const meaning = decode(value, place, enumCodec);
    result = meaning instanceof Refusal ? meaning : encode(meaning, to, enumCodec);
  }
  if (result === NO_VALUE && to.absentAs) return to.absentAs[0] ?? null;
  return result instanceof Refusal ? mentionValue(value, result) : result;
}

/** Whether two values of a field mean the same. A value that cannot be read agrees only with an identical one. */
export function sameMeaning(a: PlacedValue, b: PlacedValue): boolean {
  const areQuantities = isQuantity(a.place) || isQuantity(b.place);
  if (areQuantities) {
    if (a.currency?.toUpperCase() !== b.currency?.toUpperCase()) return false;
    if (typeof a.value === 'number' && findFastConversion(a, b.place)?.(a.value) === b.value) return true;
  }
  const first = areQuantities ? readAmount(a) : decode(a.value, a.place, enumCodec);
  const second = areQuantities ? readAmount(b) : decode(b.value, b.place, enumCodec);
  if (first === NO_VALUE || second === NO_VALUE) return first === second;
  if (first instanceof Refusal || second instanceof Refusal)
    return first instanceof Refusal && second instanceof Refusal && equal(a.value, b.value);
  return areQuantities ? (first as Big).eq(second as Big) : equal(first as Json, second as Json);
}
