import { getAt } from '../json/access.js';
import { bind, contains, formatPath, isWildcard, type Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isAbsent, isPlaceholder, meansNoValue } from './absence.js';
import { type Field, type Held, type Migration, type Place, partsOf, placeOf, Refusal, wildcardsIn } from './field.js';
import { keysWithin, matchesOf, storedAt } from './stored.js';
import { sameMeaning } from './value.js';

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
export function meansDefault(field: Field, place: Place, value: Json | undefined): boolean {
  if (field.default === undefined) return false;
  return value === undefined || isPlaceholder(value, place) || (value === null && !field.optional);
}

/** The wildcard keys of each value of a field that a payload holds. */
export function keysHeld(payload: Json, place: Place): Location[] {
  const wildcards = wildcardsIn(place.path);
  return matchesOf(payload, place)
    .filter(({ keys, value }) => value !== undefined && keys.length === wildcards)
    .map(({ keys }) => keys);
}

/** Whether a payload holds any value of a field. Every replayed record is asked, so the usual case builds no lists. */
export function isHeld(payload: Json, place: Place): boolean {
  const { path } = place;
  return place.paths || path.some(isWildcard)
    ? keysHeld(payload, place).length > 0
    : getAt(payload, path as Location) !== undefined;
}

/** What the first placeholder that a payload has in any of some fields means, in words. */
export function placeholderIn(fields: Field[], version: string, payload: Json): string | undefined {
  for (const place of fields.flatMap((field) => placeOf(field, version) ?? [])) {
    const found = place.absentAs && matchesOf(payload, place).find(({ value }) => isPlaceholder(value, place));
    if (found) return meansNoValue(found.value, version);
  }
  return undefined;
}

export interface Side {
  payload: Json;
  place: Place;
}

/** The value that one match stands for, which may be the field's default. Undefined if it stands for none. */
export function meantAt(field: Field, { payload, place }: Side, keys: Location): Held | undefined {
  const value = storedAt(payload, place, keys);
  if (meansDefault(field, place, value)) return heldDefault(field, payload, place, keys);
  return isAbsent(value, place)
    ? undefined
    : { value: value as Json, place, currency: currencyAt(payload, place, keys) };
}

export function sameOrAbsent(a: Held | undefined, b: Held | undefined): boolean {
  return a && b ? sameMeaning(a, b) : a === b;
}

/** Where two sides differ on one match of a field. If one has a wildcard more, that is in one of its items. */
export function differenceAt(field: Field, keys: Location, a: Side, b: Side): Location | undefined {
  const { payload, place } = wildcardsIn(a.place.path) > keys.length ? a : b;
  const items = keysWithin(payload, place, keys);
  return (items.length > 0 ? items : [[...keys, 0]]).find(
    (item) => !sameOrAbsent(meantAt(field, a, item), meantAt(field, b, item)),
  );
}

/** Whether one match of a field means the same on two sides. */
export function agreeAt(field: Field, keys: Location, a: Side, b: Side): boolean {
  return differenceAt(field, keys, a, b) === undefined;
}

/** The first match of a field on which two sides differ. A list that is keyed must have been `paired` first. */
export function disagreement(field: Field, a: Side, b: Side): Location | undefined {
  for (const keys of [a, b].flatMap(({ payload, place }) => keysHeld(payload, place))) {
    const found = differenceAt(field, keys, a, b);
    if (found) return found;
  }
  return undefined;
}

const holders = new WeakMap<Field, boolean>();

/** Whether other fields lie inside this one, which then differs between versions without any disagreement. */
export function holdsOtherFields({ fields }: Migration, field: Field): boolean {
  const holds =
    holders.get(field) ??
    Object.entries(field.at).some(([version, { path }]) =>
      fields.some((other) => {
        const inner = placeOf(other, version);
        return inner !== undefined && partsOf(inner).some((part) => part.length > path.length && contains(path, part));
      }),
    );
  holders.set(field, holds);
  return holds;
}
