// Converts one value of a field from one version's form to another's, such as 19.99 dollars to 1999 cents, by chaining
// the codecs that a place's options call for. A new codec is added to `getCodecs`. Its option must also be tested in
// `isScaledOnly`, `isSameForm` and `isVerbatim`, which decide when the codecs can be skipped.

import type { default as Big } from 'big.js';
import { equal } from '../../base/json/compare.js';
import { createDivisibilityTest, decimal } from '../../base/json/decimal.js';
import { memoize } from '../../base/json/memoize.js';
import { show } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import {
  type Codec,
  type CodecContext,
  createEnumCodec,
  createNumberCodec,
  createPlaceholderCodec,
  createUnitCodec,
  createUserCodec,
  findStep,
  INEXACT,
  type Meaning,
} from './codecs.js';
import { type Place, type PlacedValue, Refusal } from './field.js';
import { createLocalTimeCodec, rfc3339 } from './time.js';
import { checkCurrency, findUnitSize, isClockText, isQuantity } from './units.js';

/**
 * The ways to read one place. The other version's place decides too: a path with no options holds an amount if its
 * counterpart has a `scale`.
 */
export interface PlaceCodecs {
  /** To a member of an enum, or to the JSON value as it is. */
  value: Codec;
  /** To a number in the place's own unit. */
  number: Codec;
  /** To a number in the base unit. */
  amount: Codec;
}

function chain(codecs: Codec[]): Codec {
  const runAll = (direction: keyof Codec, ordered: Codec[]) => (start: Meaning, context: CodecContext) => {
    let result: Meaning | Refusal = start;
    for (const codec of ordered) if (!(result instanceof Refusal)) result = codec[direction](result, context);
    return result;
  };
  return { decode: runAll('decode', codecs), encode: runAll('encode', codecs.toReversed()) };
}

export const getCodecs: (place: Place) => PlaceCodecs = memoize((place: Place) => {
  const outer = [
    ...(place.absentAs ? [createPlaceholderCodec(place)] : []),
    ...(place.codec ? [createUserCodec(place)] : []),
  ];
  const form =
    place.unit === 'rfc3339'
      ? rfc3339
      : place.unit === 'local'
        ? createLocalTimeCodec(place)
        : createNumberCodec(place);
  return {
    value: chain([...outer, ...(place.values ? [createEnumCodec(place)] : [])]),
    number: chain([...outer, form]),
    amount: chain([...outer, form, createUnitCodec(place)]),
  };
});

/** Converts a number. Undefined means that the full conversion has to decide. */
type FastConversion = (value: number) => number | undefined;
/** By source place, then by target place, then by currency. */
const cache = memoize((_from: Place) => memoize((_to: Place) => new Map<string | undefined, FastConversion | null>()));

const isScaledOnly = (place: Place): boolean =>
  !place.asString && !isClockText(place) && !place.codec && !place.absentAs && place.offset === undefined;

/**
 * A fast path for units that differ by a power of ten, such as dollars and cents. For numbers of up to fifteen digits,
 * doubles give the exact result, at a small part of the cost of decimal arithmetic.
 */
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

function findFastConversion(held: PlacedValue, to: Place): FastConversion | null {
  const byCurrency = cache(held.place)(to);
  const cached = byCurrency.get(held.currency);
  if (cached !== undefined) return cached;
  const conversion = createFastConversion(held, to);
  // The currency comes from the payload, so bad input could otherwise grow the cache without limit.
  if (byCurrency.size < 1000) byCurrency.set(held.currency, conversion);
  return conversion;
}

const NO_CURRENCY = { currency: undefined };
const NO_VALUE = new Refusal('missing', 'which means no value');

/** Starts a codec's refusal with the value: "not a number" becomes "is true, not a number". */
const mentionValue = (value: Json, refusal: Refusal): Refusal =>
  refusal.code === 'unit' ? refusal : new Refusal(refusal.code, `is ${show(value)}, ${refusal.message}`);

function decode({ value, currency }: PlacedValue, codec: Codec): Meaning | Refusal {
  return codec.decode({ is: 'json', value }, { currency });
}

/** The number that a value stands for, in its place's own unit. */
export function readNumber(value: Json, place: Place): Big | Refusal {
  const meaning = decode({ value, place }, getCodecs(place).number);
  if (meaning instanceof Refusal) return mentionValue(value, meaning);
  return meaning.is === 'amount' ? meaning.amount : mentionValue(value, NO_VALUE);
}

/** A number in a place's own unit, written as that place writes it. Undefined if it cannot be. */
export function writeNumber(amount: Big, place: Place): Json | undefined {
  const written = getCodecs(place).number.encode({ is: 'amount', amount }, NO_CURRENCY);
  return written instanceof Refusal || written.is !== 'json' ? undefined : written.value;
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

const isVerbatim = ({ values, codec, absentAs }: Place): boolean => !values && !codec && !absentAs;

/**
 * The value as `to` writes it. A value that `to` cannot hold exactly is refused, unless `onRounding` is given: then it
 * is rounded half to even. A refusal's message continues a sentence that starts with the value's path.
 */
export function convertValue(held: PlacedValue, to: Place, onRounding?: (rounded: Json) => void): Json | Refusal {
  const { value, place, currency } = held;
  const mode = isQuantity(place) || isQuantity(to) ? 'amount' : 'value';
  if (mode === 'value' && isVerbatim(place) && isVerbatim(to)) return value;
  if (mode === 'amount') {
    const quickResult =
      (typeof value === 'number' ? findFastConversion(held, to)?.(value) : undefined) ?? checkCurrency(held, to);
    if (quickResult !== undefined) return quickResult;
  }
  const meaning = decode(held, getCodecs(place)[mode]);
  if (meaning instanceof Refusal) return mentionValue(value, meaning);
  let rounded = meaning.is === 'amount' && losesLeadingZeros(held, to);
  if (rounded && !onRounding) return mentionValue(value, INEXACT);
  const noteRounding = (): void => {
    rounded = true;
  };
  const written = getCodecs(to)[mode].encode(meaning, { currency, onRounding: onRounding && noteRounding });
  if (written instanceof Refusal || written.is !== 'json')
    return mentionValue(value, written instanceof Refusal ? written : NO_VALUE);
  if (rounded) onRounding?.(written.value);
  return meaning.is === 'amount' && !rounded && isSameForm(held, to) ? value : written.value;
}

function isSameMeaning(a: Meaning, b: Meaning): boolean {
  if (a.is === 'amount') return b.is === 'amount' && a.amount.eq(b.amount);
  if (a.is === 'member') return b.is === 'member' && a.name === b.name;
  return a.is === 'json' ? b.is === 'json' && equal(a.value, b.value) : b.is === 'absent';
}

/** Whether two values of a field mean the same. A value that cannot be read agrees only with an identical one. */
export function sameMeaning(a: PlacedValue, b: PlacedValue): boolean {
  const mode = isQuantity(a.place) || isQuantity(b.place) ? 'amount' : 'value';
  if (mode === 'amount') {
    if (a.currency?.toUpperCase() !== b.currency?.toUpperCase()) return false;
    if (typeof a.value === 'number' && findFastConversion(a, b.place)?.(a.value) === b.value) return true;
  }
  const first = decode(a, getCodecs(a.place)[mode]);
  const second = decode(b, getCodecs(b.place)[mode]);
  if (first instanceof Refusal || second instanceof Refusal) {
    return first instanceof Refusal && second instanceof Refusal && equal(a.value, b.value);
  }
  return isSameMeaning(first, second);
}
