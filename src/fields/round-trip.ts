import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { type Field, type Migration, placeOf, Refusal } from './field.js';
import { hold } from './read.js';
import { formatPlace, matchesOf } from './stored.js';
import { convertValue } from './value.js';

function faultOf(field: Field, version: string, payload: Json): Refusal | undefined {
  const place = placeOf(field, version);
  const coded = Object.values(field.at).filter(({ codec }) => codec);
  if (!place || coded.length === 0) return undefined;
  for (const { keys, value } of matchesOf(payload, place)) {
    const held = isAbsent(value, place) ? undefined : hold(payload, place, keys, value as Json);
    if (!held || held instanceof Refusal) continue;
    for (const written of coded.map((target) => convertValue(held, target))) {
      if (written instanceof Refusal && written.code === 'round-trip')
        return new Refusal(written.code, `${formatPlace(place, keys)} ${written.message}`, field.name);
    }
  }
  return undefined;
}

export function hasCodecs({ fields }: Migration): boolean {
  return fields.some(({ at }) => Object.values(at).some(({ codec }) => codec));
}

/** The first value in a payload that some codec of its field encodes, and then does not decode to the same. */
export function roundTripFault({ fields }: Migration, version: string, payload: Json): Refusal | undefined {
  return fields.reduce<Refusal | undefined>((found, field) => found ?? faultOf(field, version, payload), undefined);
}
