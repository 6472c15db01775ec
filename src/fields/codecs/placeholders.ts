import { show } from '../../json/stringify.js';
import { isPlaceholder } from '../absence.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

/** `absentAs`. It is the step nearest to the payload, so it sees a value as it is written, before any scaling. */
export const placeholders = (place: Place): Codec => ({
  decode: (spelt) => (spelt.is === 'json' && isPlaceholder(spelt.value, place) ? { is: 'absent' } : spelt),
  encode(meant) {
    if (meant.is === 'absent') return { is: 'json', value: place.absentAs?.[0] ?? null };
    if (meant.is !== 'json' || !isPlaceholder(meant.value, place)) return meant;
    return new Refusal('placeholder', `but \`${show(meant.value)}\` means no value in the target`);
  },
});
