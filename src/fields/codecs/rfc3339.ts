// The codec for `unit: rfc3339`: between text such as "2024-01-15T12:00:00Z" and seconds since 1970.

import type { Codec } from '../codec.js';
import { Refusal } from '../field.js';
import { formatInstant, parseInstant } from '../instant.js';

export const OUT_OF_RANGE = new Refusal('type', 'which is outside the years 0 to 9999');

export const rfc3339: Codec = {
  decode(written) {
    if (written.is !== 'json') return written;
    const amount = typeof written.value === 'string' && parseInstant(written.value);
    return amount ? { is: 'amount', amount } : new Refusal('type', 'not an RFC 3339 time');
  },
  encode(meaning) {
    if (meaning.is !== 'amount') return meaning;
    const value = formatInstant(meaning.amount);
    return value === undefined ? OUT_OF_RANGE : { is: 'json', value };
  },
};
