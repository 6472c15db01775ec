import { equal } from '../../json/equal.js';
import { type Json, own } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type Place, Refusal } from '../field.js';

const NO_COUNTERPART = new Refusal('enum', 'which has no counterpart');

/** Every spelling of every member. */
export function spellingsAt({ values = {} }: Place): Json[] {
  return Object.values(values).flat();
}

/** `values`. All of a member's spellings are read, and the first is written. */
export function members({ values = {} }: Place): Codec {
  const spellings = Object.entries(values).map(([name, spelt]) => ({ name, all: [spelt].flat() }));
  return {
    decode(spelt) {
      if (spelt.is !== 'json') return spelt;
      const member = spellings.find(({ all }) => all.some((spelling) => equal(spelling, spelt.value)));
      return member ? { is: 'member', name: member.name } : NO_COUNTERPART;
    },
    encode(meant) {
      if (meant.is !== 'member') return meant;
      const [value] = [own(values, meant.name)].flat();
      return value === undefined ? NO_COUNTERPART : { is: 'json', value };
    },
  };
}
