import type { Codec } from '../codec.js';
import { Refusal } from '../field.js';
import { formatInstant, parseInstant } from '../instant.js';

export const OUT_OF_RANGE = new Refusal('type', 'which is outside the years 0 to 9999');

/** `unit: rfc3339`, to and from seconds since 1970. */
export const rfc3339: Codec = {
  decode(spelt) {
    if (spelt.is !== 'json') return spelt;
    const amount = typeof spelt.value === 'string' && parseInstant(spelt.value);
    return amount ? { is: 'amount', amount } : new Refusal('type', 'not an RFC 3339 time');
  },
  encode(meant) {
    if (meant.is !== 'amount') return meant;
    const value = formatInstant(meant.amount);
    return value === undefined ? OUT_OF_RANGE : { is: 'json', value };
  },
};
