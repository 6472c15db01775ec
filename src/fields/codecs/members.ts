// The codec for `values`, which maps the members of an enum to how one version writes them.

import { equal } from '../../json/equal.js';
import { getOwn, type Json } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

const NO_COUNTERPART = new Refusal('enum', 'which has no counterpart');

/** All JSON values that a place's `values` lists. */
export function listEnumValues({ values = {} }: Place): Json[] {
  return Object.values(values).flat();
}

/** A member may have several spellings. All of them are read, and the first is written. */
export function createEnumCodec({ values = {} }: Place): Codec {
  const spellings = Object.entries(values).map(([name, written]) => ({ name, all: [written].flat() }));
  return {
    decode(written) {
      if (written.is !== 'json') return written;
      const member = spellings.find(({ all }) => all.some((spelling) => equal(spelling, written.value)));
      return member ? { is: 'member', name: member.name } : NO_COUNTERPART;
    },
    encode(meaning) {
      if (meaning.is !== 'member') return meaning;
      const [value] = [getOwn(values, meaning.name)].flat();
      return value === undefined ? NO_COUNTERPART : { is: 'json', value };
    },
  };
}
