import { decimal } from '../../json/decimal.js';
import { show } from '../../json/stringify.js';
import type { Numeric } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';
import { sizeAt } from '../units.js';

export const INEXACT = new Refusal('inexact', 'which the target cannot hold exactly');

const noMinorUnit = (currency: string | undefined): Refusal =>
  new Refusal('unit', `is in ${show(currency)}, which has no known minor unit`);

/** What every value at a place is a multiple of, if anything. */
export const stepOf = (place: Place): Numeric | undefined => place.step ?? (place.unit === 'minor' ? 1 : undefined);

/** `unit`, `scale` and `offset`: between a number in the place's own unit and one in the base unit. */
export const linear = (place: Place): Codec => ({
  decode(spelt, { currency }) {
    if (spelt.is !== 'amount') return spelt;
    const size = sizeAt(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = spelt.amount.times(size);
    return { is: 'amount', amount: place.offset === undefined ? scaled : scaled.plus(decimal(place.offset)) };
  },
  encode(meant, { currency, onRounding }) {
    if (meant.is !== 'amount') return meant;
    const size = sizeAt(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = place.offset === undefined ? meant.amount : meant.amount.minus(decimal(place.offset));
    const [quotient, step] = [scaled.div(size), stepOf(place)];
    let amount = quotient.times(size).eq(scaled) ? quotient : quotient.prec(15);
    if (step !== undefined) amount = quotient.div(decimal(step)).round().times(decimal(step));
    if (!amount.times(size).eq(scaled)) {
      if (!onRounding) return INEXACT;
      onRounding();
    }
    return { is: 'amount', amount };
  },
});
