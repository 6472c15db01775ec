// The codec for `codec`, which calls the user's own `decode` and `encode` functions.

import { equal } from '../../json/equal.js';
import { show } from '../../json/stringify.js';
import { copyAsDoubles, hasExact, isObject, type Json } from '../../json/value.js';
import { shorten } from '../../problems/words.js';
import { callExport } from '../../process/call-export.js';
import { isAbsent } from '../absence.js';
import type { Codec, Meaning } from '../codec.js';
import { type CodecEntry, type Place, Refusal } from '../field.js';

const toMeaning = (value: Json | Refusal): Meaning | Refusal =>
  value instanceof Refusal ? value : { is: 'json', value };

function callUserFunction(
  { name, file, member }: CodecEntry,
  direction: 'decode' | 'encode',
  value: Json,
): Json | Refusal {
  if (hasExact(value) && !survivesDoubles(value))
    return new Refusal('codec', `which has more digits than ${name} can be given`);
  const returned = callExport({ file, member: [...member, direction], args: [value] });
  if ('thrown' in returned) return new Refusal('codec', `which ${name} refuses: ${shorten(returned.thrown, 200)}`);
  return isAbsent(returned.value) ? new Refusal('codec', `for which ${name} gives no value`) : returned.value;
}

function survivesDoubles(value: Json): boolean {
  // It goes through JSON text, since a number too large for a double becomes Infinity, which `equal` cannot compare.
  return equal(JSON.parse(JSON.stringify(copyAsDoubles(value))), value);
}

/** With `paths`, a payload stores only the parts that have a path, so the others are dropped. */
function keepStoredParts(stored: Json, { paths }: Place): Json {
  if (!paths) return stored;
  const entries = Object.entries(isObject(stored) ? stored : {});
  return Object.fromEntries(entries.filter(([name]) => Object.hasOwn(paths, name)));
}

/** Each encoded value is decoded again at once, so that a faulty pair of functions never changes a value unnoticed. */
export function createUserCodec(place: Place): Codec {
  const entry = place.codec as CodecEntry;
  return {
    decode: (written) =>
      written.is === 'json' ? toMeaning(callUserFunction(entry, 'decode', written.value)) : written,
    encode(meaning) {
      if (meaning.is !== 'json') return meaning;
      const encoded = callUserFunction(entry, 'encode', meaning.value);
      if (encoded instanceof Refusal) return encoded;
      const stored = keepStoredParts(encoded, place);
      const decoded = callUserFunction(entry, 'decode', stored);
      if (!(decoded instanceof Refusal) && equal(decoded, meaning.value)) return toMeaning(stored);
      const outcome = decoded instanceof Refusal ? 'cannot decode' : `decodes as ${show(decoded)}`;
      return new Refusal('round-trip', `which ${entry.name} encodes as ${show(stored)}, and then ${outcome}`);
    },
  };
}
