// Finds values that a user's codec does not decode back to what it encoded.

import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { type Field, getPlace, type Migration, Refusal } from './field.js';
import { attachCurrency } from './read.js';
import { findStoredValues, formatPlace } from './stored.js';
import { convertValue } from './value.js';

function checkField(field: Field, version: string, payload: Json): Refusal | undefined {
  const place = getPlace(field, version);
  const placesWithCodec = Object.values(field.at).filter(({ codec }) => codec);
  if (!place || placesWithCodec.length === 0) return undefined;
  for (const { keys, value } of findStoredValues(payload, place)) {
    const held = isAbsent(value, place) ? undefined : attachCurrency(payload, place, keys, value as Json);
    if (!held || held instanceof Refusal) continue;
    for (const written of placesWithCodec.map((target) => convertValue(held, target))) {
      if (written instanceof Refusal && written.code === 'round-trip')
        return new Refusal(written.code, `${formatPlace(place, keys)} ${written.message}`, field.name);
    }
  }
  return undefined;
}

export function hasCodecs({ fields }: Migration): boolean {
  return fields.some(({ at }) => Object.values(at).some(({ codec }) => codec));
}

/** The refusal for the first value in a payload that does not survive one of its field's codecs. */
export function findRoundTripFault({ fields }: Migration, version: string, payload: Json): Refusal | undefined {
  for (const field of fields) {
    const refusal = checkField(field, version, payload);
    if (refusal) return refusal;
  }
  return undefined;
}
