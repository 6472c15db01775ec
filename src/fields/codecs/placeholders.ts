// The codec for `absentAs`, which lists values that mean "no value", such as -1 or "".

import { show } from '../../json/stringify.js';
import { isPlaceholder } from '../absence.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

/** This codec is nearest to the payload, so it sees a value as it is written, before any scaling. */
export const createPlaceholderCodec = (place: Place): Codec => ({
  decode: (written) => (written.is === 'json' && isPlaceholder(written.value, place) ? { is: 'absent' } : written),
  encode(meaning) {
    if (meaning.is === 'absent') return { is: 'json', value: place.absentAs?.[0] ?? null };
    if (meaning.is !== 'json' || !isPlaceholder(meaning.value, place)) return meaning;
    return new Refusal('placeholder', `but \`${show(meaning.value)}\` means no value in the target`);
  },
});
