// The codec for a number, which a payload holds as a JSON number or, with `as: string`, as decimal text.

import type Big from 'big.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal } from '../../json/decimal.js';
import { isNumeric, type Numeric } from '../../json/value.js';
import { compilePattern } from '../../schema/pattern.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

/** Adds trailing zeros if the schema's pattern needs them: 1.5 becomes "1.50". */
function formatDecimal(number: Big, { pattern: source }: Place): string {
  const text = number.toFixed();
  if (source === undefined) return text;
  const pattern = compilePattern(source);
  for (let padded = text; padded.length < text.length + 20; padded += padded.includes('.') ? '0' : '.0') {
    if (pattern.test(padded)) return padded;
  }
  return text;
}

export const createNumberCodec = (place: Place): Codec => ({
  decode(written) {
    if (written.is !== 'json') return written;
    const { value } = written;
    if (place.asString ? typeof value !== 'string' || !isDecimalText(value) : !isNumeric(value)) {
      return new Refusal('type', place.asString ? 'not decimal text' : 'not a number');
    }
    const amount = decimal(value as Numeric | string);
    if (!isComputable(amount)) return new Refusal('type', 'not a number of at most 500 digits');
    const isFractionOfMinorUnit = place.unit === 'minor' && !amount.round(0, 0).eq(amount);
    return isFractionOfMinorUnit ? new Refusal('type', 'not a whole number of minor units') : { is: 'amount', amount };
  },
  encode(meaning) {
    if (meaning.is !== 'amount') return meaning;
    return {
      is: 'json',
      value: place.asString ? formatDecimal(meaning.amount, place) : numberFromDecimal(meaning.amount),
    };
  },
});
