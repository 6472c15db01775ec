import { equal } from '../../json/equal.js';
import { show } from '../../json/stringify.js';
import { hasExact, isObject, type Json, plainCopy } from '../../json/value.js';
import { shorten } from '../../problems/words.js';
import { callExport } from '../../process/call-export.js';
import { isAbsent } from '../absence.js';
import type { Codec, Meaning } from '../codec.js';
import { type CodecEntry, type Place, Refusal } from '../field.js';

const carried = (value: Json | Refusal): Meaning | Refusal =>
  value instanceof Refusal ? value : { is: 'json', value };

function call({ name, file, member }: CodecEntry, way: 'decode' | 'encode', value: Json): Json | Refusal {
  if (hasExact(value) && !equalAsDoubles(value))
    return new Refusal('codec', `which has more digits than ${name} can be given`);
  const returned = callExport({ file, member: [...member, way], args: [value] });
  if ('thrown' in returned) return new Refusal('codec', `which ${name} refuses: ${shorten(returned.thrown, 200)}`);
  return isAbsent(returned.value) ? new Refusal('codec', `for which ${name} gives no value`) : returned.value;
}

function equalAsDoubles(value: Json): boolean {
  // By way of text, since a number too large for a double cannot be compared with one.
  return equal(JSON.parse(JSON.stringify(plainCopy(value))), value);
}

/** Only what has a path is kept in a payload, so only that may be read back. */
function kept(stored: Json, { paths }: Place): Json {
  if (!paths) return stored;
  const entries = Object.entries(isObject(stored) ? stored : {});
  return Object.fromEntries(entries.filter(([name]) => Object.hasOwn(paths, name)));
}

/** `codec`. What it writes is read back at once, so that a faulty pair of functions never changes a value. */
export function userCodec(place: Place): Codec {
  const entry = place.codec as CodecEntry;
  return {
    decode: (spelt) => (spelt.is === 'json' ? carried(call(entry, 'decode', spelt.value)) : spelt),
    encode(meant) {
      if (meant.is !== 'json') return meant;
      const written = call(entry, 'encode', meant.value);
      if (written instanceof Refusal) return written;
      const stored = kept(written, place);
      const again = call(entry, 'decode', stored);
      if (!(again instanceof Refusal) && equal(again, meant.value)) return carried(stored);
      const read = again instanceof Refusal ? 'cannot decode' : `decodes as ${show(again)}`;
      return new Refusal('round-trip', `which ${entry.name} encodes as ${show(stored)}, and then ${read}`);
    },
  };
}
