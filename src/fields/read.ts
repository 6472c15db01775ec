import { getAt, matches } from '../json/access.js';
import { bind, contains, formatPath, isWildcard, type Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isAbsent } from './absence.js';
import { type Field, type Migration, type Place, placeOf, Refusal, wildcardsIn } from './field.js';
import { type Held, sameMeaning } from './value.js';

/** The currency of the field's match at `keys`, as written. Undefined if it is no money or has no code. */
export function currencyAt(payload: Json, place: Place, keys: Location): string | undefined {
  if (!place.currencyPath) return place.currency;
  const code = getAt(payload, bind(place.currencyPath, keys));
  return typeof code === 'string' ? code : undefined;
}

/** A value with its currency, or why its currency cannot be told. */
export function hold(payload: Json, place: Place, keys: Location, value: Json): Held | Refusal {
  const currency = currencyAt(payload, place, keys);
  if (currency !== undefined || !place.currencyPath) return { value, place, currency };
  const location = bind(place.currencyPath, keys);
  return new Refusal('unit', `has no currency: ${formatPath(location)} is ${show(getAt(payload, location))}`);
}

/** The field's default, in the currency that it is declared in or else the payload's. */
export function heldDefault(field: Field, payload: Json, place: Place, keys: Location): Held | undefined {
  return (
    field.default && { ...field.default, currency: field.default.place.currency ?? currencyAt(payload, place, keys) }
  );
}

/** Whether a value is absent, or null, in a way that the field's default stands in for. */
export function meansDefault(field: Field, value: Json | undefined): boolean {
  return field.default !== undefined && (value === undefined || (value === null && !field.optional));
}

/** The wildcard keys of each value of a field that a payload holds. */
export function keysHeld(payload: Json, place: Place): Location[] {
  const wildcards = wildcardsIn(place.path);
  return matches(payload, place.path)
    .filter(({ keys, value }) => value !== undefined && keys.length === wildcards)
    .map(({ keys }) => keys);
}

/** Whether a payload holds any value of a field. Every replayed record is asked, so the usual case builds no lists. */
export function isHeld(payload: Json, place: Place): boolean {
  const { path } = place;
  return path.some(isWildcard) ? keysHeld(payload, place).length > 0 : getAt(payload, path as Location) !== undefined;
}

export interface Side {
  payload: Json;
  place: Place;
}

/** Whether one match of a field means the same on two sides. */
export function agreeAt(field: Field, keys: Location, a: Side, b: Side): boolean {
  const [first, second] = [a, b].map(({ payload, place }): Held | undefined => {
    const value = getAt(payload, bind(place.path, keys));
    if (meansDefault(field, value)) return heldDefault(field, payload, place, keys);
    return isAbsent(value) ? undefined : { value, place, currency: currencyAt(payload, place, keys) };
  });
  return first && second ? sameMeaning(first, second) : first === second;
}

/** The first match of a field on which two sides differ. */
export function disagreement(field: Field, a: Side, b: Side): Location | undefined {
  return [a, b].flatMap(({ payload, place }) => keysHeld(payload, place)).find((keys) => !agreeAt(field, keys, a, b));
}

const holders = new WeakMap<Field, boolean>();

/** Whether other fields lie inside this one, which then differs between versions without any disagreement. */
export function holdsOtherFields({ fields }: Migration, field: Field): boolean {
  const holds =
    holders.get(field) ??
    Object.entries(field.at).some(([version, { path }]) =>
      fields.some((other) => {
        const inner = placeOf(other, version)?.path;
        return inner !== undefined && inner.length > path.length && contains(path, inner);
      }),
    );
  holders.set(field, holds);
  return holds;
}
