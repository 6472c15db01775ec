// The codec for `unit`, `scale` and `offset`: between a number in a place's own unit and one in the base unit.

import { decimal } from '../../json/decimal.js';
import { show } from '../../json/stringify.js';
import type { Numeric } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';
import { findUnitSize } from '../units.js';

export const INEXACT = new Refusal('inexact', 'which the target cannot hold exactly');

const noMinorUnit = (currency: string | undefined): Refusal =>
  new Refusal('unit', `is in ${show(currency)}, which has no known minor unit`);

/** The number that every value at a place must be a multiple of, if there is one. */
export const findStep = (place: Place): Numeric | undefined => place.step ?? (place.unit === 'minor' ? 1 : undefined);

export const createUnitCodec = (place: Place): Codec => ({
  decode(written, { currency }) {
    if (written.is !== 'amount') return written;
    const size = findUnitSize(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = written.amount.times(size);
    return { is: 'amount', amount: place.offset === undefined ? scaled : scaled.plus(decimal(place.offset)) };
  },
  encode(meaning, { currency, onRounding }) {
    if (meaning.is !== 'amount') return meaning;
    const size = findUnitSize(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = place.offset === undefined ? meaning.amount : meaning.amount.minus(decimal(place.offset));
    const quotient = scaled.div(size);
    const step = findStep(place);
    let amount = quotient.times(size).eq(scaled) ? quotient : quotient.prec(15);
    if (step !== undefined) amount = quotient.div(decimal(step)).round().times(decimal(step));
    if (!amount.times(size).eq(scaled)) {
      if (!onRounding) return INEXACT;
      onRounding();
    }
    return { is: 'amount', amount };
  },
});
