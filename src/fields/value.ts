import type Big from 'big.js';
import { equal } from '../json/equal.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Codec, Meaning } from './codec.js';
import { INEXACT } from './codecs/linear.js';
import { type Held, type Place, Refusal } from './field.js';
import { shortcutFor } from './shortcut.js';
import { stepsOf } from './steps.js';
import { currencyRefusal, isQuantity, sizeAt } from './units.js';

const NO_CURRENCY = { currency: undefined };
const NO_VALUE = new Refusal('missing', 'which means no value');

/** A step's refusal, as it continues a sentence that starts with the value's path. */
const about = (value: Json, refusal: Refusal): Refusal =>
  refusal.code === 'unit' ? refusal : new Refusal(refusal.code, `is ${show(value)}, ${refusal.message}`);

function decode({ value, currency }: Held, codec: Codec): Meaning | Refusal {
  return codec.decode({ is: 'json', value }, { currency });
}

/** The number that a value stands for, in its place's own unit. */
export function numberAt(value: Json, place: Place): Big | Refusal {
  const meant = decode({ value, place }, stepsOf(place).number);
  if (meant instanceof Refusal) return about(value, meant);
  return meant.is === 'amount' ? meant.amount : about(value, NO_VALUE);
}

/** A number in a place's own unit, written as that place writes it. Undefined if it cannot be. */
export function writeNumber(amount: Big, place: Place): Json | undefined {
  const spelt = stepsOf(place).number.encode({ is: 'amount', amount }, NO_CURRENCY);
  return spelt instanceof Refusal || spelt.is !== 'json' ? undefined : spelt.value;
}

/** Whether `to` writes every number as the value's own place does, so that its very digits can be kept. */
function isSameForm({ place, currency }: Held, to: Place): boolean {
  if (place.codec || to.codec || to.absentAs || to.unit === 'local' || to.pattern !== undefined) return false;
  const isSameSize = sizeAt(place, currency) === sizeAt(to, currency) && equal(place.offset, to.offset);
  return place.unit === to.unit && place.asString === to.asString && isSameSize;
}

/** With no unit a number may be an identifier, and then its leading zeros are part of it. */
function losesZeros({ value, place }: Held, to: Place): boolean {
  return !place.unit && !place.scale && !place.offset && !place.codec && !to.asString && /^-?0\d/.test(String(value));
}

const isVerbatim = ({ values, codec, absentAs }: Place): boolean => !values && !codec && !absentAs;

/**
 * The same meaning, as `to` writes it. A value that `to` cannot hold exactly is refused, unless `onRounding` is given:
 * then it is rounded half to even. A refusal's message continues a sentence that starts with the value's path.
 */
export function convertValue(held: Held, to: Place, onRounding?: (rounded: Json) => void): Json | Refusal {
  const { value, place, currency } = held;
  const way = isQuantity(place) || isQuantity(to) ? 'amount' : 'value';
  if (way === 'value' && isVerbatim(place) && isVerbatim(to)) return value;
  if (way === 'amount') {
    const settled =
      (typeof value === 'number' ? shortcutFor(held, to)?.(value) : undefined) ?? currencyRefusal(held, to);
    if (settled !== undefined) return settled;
  }
  const meant = decode(held, stepsOf(place)[way]);
  if (meant instanceof Refusal) return about(value, meant);
  let rounded = meant.is === 'amount' && losesZeros(held, to);
  if (rounded && !onRounding) return about(value, INEXACT);
  const note = (): void => {
    rounded = true;
  };
  const spelt = stepsOf(to)[way].encode(meant, { currency, onRounding: onRounding && note });
  if (spelt instanceof Refusal || spelt.is !== 'json') return about(value, spelt instanceof Refusal ? spelt : NO_VALUE);
  if (rounded) onRounding?.(spelt.value);
  return meant.is === 'amount' && !rounded && isSameForm(held, to) ? value : spelt.value;
}

function isSame(a: Meaning, b: Meaning): boolean {
  if (a.is === 'amount') return b.is === 'amount' && a.amount.eq(b.amount);
  if (a.is === 'member') return b.is === 'member' && a.name === b.name;
  return a.is === 'json' ? b.is === 'json' && equal(a.value, b.value) : b.is === 'absent';
}

/** Whether two spellings of a field say the same. One that cannot be read agrees only with its own copy. */
export function sameMeaning(a: Held, b: Held): boolean {
  const way = isQuantity(a.place) || isQuantity(b.place) ? 'amount' : 'value';
  if (way === 'amount') {
    if (a.currency?.toUpperCase() !== b.currency?.toUpperCase()) return false;
    if (typeof a.value === 'number' && shortcutFor(a, b.place)?.(a.value) === b.value) return true;
  }
  const [first, second] = [decode(a, stepsOf(a.place)[way]), decode(b, stepsOf(b.place)[way])];
  if (first instanceof Refusal || second instanceof Refusal) {
    return first instanceof Refusal && second instanceof Refusal && equal(a.value, b.value);
  }
  return isSame(first, second);
}
