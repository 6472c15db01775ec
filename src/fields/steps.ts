import type { Codec, Meaning, Surroundings } from './codec.js';
import { linear } from './codecs/linear.js';
import { members } from './codecs/members.js';
import { numeral } from './codecs/numeral.js';
import { placeholders } from './codecs/placeholders.js';
import { rfc3339 } from './codecs/rfc3339.js';
import { userCodec } from './codecs/user-codec.js';
import { wallClock } from './codecs/wall-clock.js';
import { type Place, Refusal } from './field.js';

/**
 * The ways of reading one place. Which applies depends on the other place too: a bare path beside one with a `scale`
 * holds an amount.
 */
export interface PlaceCodecs {
  /** To a member of an enum, or to a value that is carried as it stands. */
  value: Codec;
  /** To a number in the place's own unit. */
  number: Codec;
  /** To a number in the base unit. */
  amount: Codec;
}

function chain(steps: Codec[]): Codec {
  const through =
    (way: keyof Codec, order: Codec[]) =>
    (start: Meaning, around: Surroundings): Meaning | Refusal =>
      order.reduce<Meaning | Refusal>((at, step) => (at instanceof Refusal ? at : step[way](at, around)), start);
  return { decode: through('decode', steps), encode: through('encode', steps.toReversed()) };
}

function stepsFor(place: Place): PlaceCodecs {
  const outer = [...(place.absentAs ? [placeholders(place)] : []), ...(place.codec ? [userCodec(place)] : [])];
  const form = place.unit === 'rfc3339' ? rfc3339 : place.unit === 'local' ? wallClock(place) : numeral(place);
  return {
    value: chain([...outer, ...(place.values ? [members(place)] : [])]),
    number: chain([...outer, form]),
    amount: chain([...outer, form, linear(place)]),
  };
}

const known = new WeakMap<Place, PlaceCodecs>();

export function stepsOf(place: Place): PlaceCodecs {
  if (!known.has(place)) known.set(place, stepsFor(place));
  return known.get(place) as PlaceCodecs;
}
