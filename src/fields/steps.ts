// Chains the codecs that a place's options call for. A new codec is added here.

import { memoize } from '../json/memoize.js';
import type { Codec, CodecContext, Meaning } from './codec.js';
import { createUnitCodec } from './codecs/linear.js';
import { createEnumCodec } from './codecs/members.js';
import { createNumberCodec } from './codecs/numeral.js';
import { createPlaceholderCodec } from './codecs/placeholders.js';
import { rfc3339 } from './codecs/rfc3339.js';
import { createUserCodec } from './codecs/user-codec.js';
import { createLocalTimeCodec } from './codecs/wall-clock.js';
import { type Place, Refusal } from './field.js';

/**
 * The ways to read one place. The other version's place decides too: a path with no options holds an amount if its
 * counterpart has a `scale`.
 */
export interface PlaceCodecs {
  /** To a member of an enum, or to the JSON value as it is. */
  value: Codec;
  /** To a number in the place's own unit. */
  number: Codec;
  /** To a number in the base unit. */
  amount: Codec;
}

function chain(codecs: Codec[]): Codec {
  const runAll = (direction: keyof Codec, ordered: Codec[]) => (start: Meaning, context: CodecContext) => {
    let result: Meaning | Refusal = start;
    for (const codec of ordered) if (!(result instanceof Refusal)) result = codec[direction](result, context);
    return result;
  };
  return { decode: runAll('decode', codecs), encode: runAll('encode', codecs.toReversed()) };
}

export const getCodecs: (place: Place) => PlaceCodecs = memoize((place: Place) => {
  const outer = [
    ...(place.absentAs ? [createPlaceholderCodec(place)] : []),
    ...(place.codec ? [createUserCodec(place)] : []),
  ];
  const form =
    place.unit === 'rfc3339'
      ? rfc3339
      : place.unit === 'local'
        ? createLocalTimeCodec(place)
        : createNumberCodec(place);
  return {
    value: chain([...outer, ...(place.values ? [createEnumCodec(place)] : [])]),
    number: chain([...outer, form]),
    amount: chain([...outer, form, createUnitCodec(place)]),
  };
});
