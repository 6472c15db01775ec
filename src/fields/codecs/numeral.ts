import type Big from 'big.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal } from '../../json/decimal.js';
import { isNumeric, type Numeric } from '../../json/value.js';
import { patternOf } from '../../schema/pattern.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

function textOf(number: Big, { pattern: source }: Place): string {
  const text = number.toFixed();
  if (source === undefined) return text;
  const pattern = patternOf(source);
  for (let padded = text; padded.length < text.length + 20; padded += padded.includes('.') ? '0' : '.0') {
    if (pattern.test(padded)) return padded;
  }
  return text;
}

/** A number, or with `as: string` its decimal text. */
export const numeral = (place: Place): Codec => ({
  decode(spelt) {
    if (spelt.is !== 'json') return spelt;
    const { value } = spelt;
    if (place.asString ? typeof value !== 'string' || !isDecimalText(value) : !isNumeric(value)) {
      return new Refusal('type', place.asString ? 'not decimal text' : 'not a number');
    }
    const amount = decimal(value as Numeric | string);
    if (!isComputable(amount)) return new Refusal('type', 'not a number of at most 500 digits');
    const isSplit = place.unit === 'minor' && !amount.round(0, 0).eq(amount);
    return isSplit ? new Refusal('type', 'not a whole number of minor units') : { is: 'amount', amount };
  },
  encode(meant) {
    if (meant.is !== 'amount') return meant;
    return { is: 'json', value: place.asString ? textOf(meant.amount, place) : numberFromDecimal(meant.amount) };
  },
});
