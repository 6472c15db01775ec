// Reads a field's values out of a payload, with their currency and default, and compares them between two payloads. It
// also finds values that a user's codec does not decode back to what it encoded. `keys` are what the wildcards of the
// field's path matched, and so pick one of its values.

import { findMatches, getValue, type Match } from '../../base/json/access.js';
import { contains, fillWildcards, formatPath, type Location, type Path } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import {
  countWildcards,
  type Field,
  getPlace,
  listContainerPaths,
  listValuePaths,
  type Migration,
  type Place,
  type PlacedValue,
  Refusal,
} from './field.js';
import {
  expandKeys,
  explainPlaceholder,
  findStoredValues,
  formatPlace,
  isAbsent,
  isPlaceholder,
  readStored,
} from './stored.js';
import { convertValue, sameMeaning } from './value.js';

/** The currency code of one value, as it is written. Undefined if the field is not money, or the code is missing. */
export function readCurrency(payload: Json, place: Place, keys: Location): string | undefined {
  if (!place.currencyPath) return place.currency;
  const code = getValue(payload, fillWildcards(place.currencyPath, keys));
  return typeof code === 'string' ? code : undefined;
}

/** Pairs a value with its place and its currency. Refuses if the payload should name the currency and does not. */
export function attachCurrency(payload: Json, place: Place, keys: Location, value: Json): PlacedValue | Refusal {
  const currency = readCurrency(payload, place, keys);
  if (currency !== undefined || !place.currencyPath) return { value, place, currency };
  const location = fillWildcards(place.currencyPath, keys);
  return new Refusal('unit', `has no currency: ${formatPath(location)} is ${show(getValue(payload, location))}`);
}

/** The field's default, in the currency that it is declared in, or else in the payload's. */
export function findDefault(field: Field, payload: Json, place: Place, keys: Location): PlacedValue | undefined {
  return (
    field.default && { ...field.default, currency: field.default.place.currency ?? readCurrency(payload, place, keys) }
  );
}

/** Whether the field's default applies to this value. In an optional field, null stays null. */
export function meansDefault(field: Field, place: Place, value: Json | undefined): boolean {
  if (field.default === undefined) return false;
  return value === undefined || isPlaceholder(value, place) || (value === null && !field.optional);
}

/** The keys of each value that a payload has at a place. */
export function listPresentKeys(payload: Json, place: Place): Location[] {
  const wildcards = countWildcards(place.path);
  if (wildcards === 0) return readStored(payload, place, []) === undefined ? [] : [[]];
  return findStoredValues(payload, place)
    .filter(({ keys, value }) => value !== undefined && keys.length === wildcards)
    .map(({ keys }) => keys);
}

/** Whether a payload has any value at a place. */
export function isPresent(payload: Json, place: Place): boolean {
  return listPresentKeys(payload, place).length > 0;
}

/** Explains the first placeholder, such as -1 for "no value", that the payload has in one of the fields. */
export function explainFirstPlaceholder(fields: Field[], version: string, payload: Json): string | undefined {
  for (const place of fields.flatMap((field) => getPlace(field, version) ?? [])) {
    const found = place.absentAs && findStoredValues(payload, place).find(({ value }) => isPlaceholder(value, place));
    if (found) return explainPlaceholder(found.value, version);
  }
  return undefined;
}

/** One side of a comparison: a payload, and the place at which it keeps the field. */
export interface Side {
  payload: Json;
  place: Place;
}

/** One value of a field, or the default if that applies. Undefined if there is neither. */
function readEffectiveValue(field: Field, { payload, place }: Side, keys: Location): PlacedValue | undefined {
  const value = readStored(payload, place, keys);
  if (meansDefault(field, place, value)) return findDefault(field, payload, place, keys);
  return isAbsent(value, place)
    ? undefined
    : { value: value as Json, place, currency: readCurrency(payload, place, keys) };
}

function sameOrAbsent(a: PlacedValue | undefined, b: PlacedValue | undefined): boolean {
  return a && b ? sameMeaning(a, b) : a === b;
}

/** The keys at which two sides differ on a value. If one side has a value for each item, the first such item's. */
export function findDifference(field: Field, keys: Location, a: Side, b: Side): Location | undefined {
  const { payload, place } = countWildcards(a.place.path) > keys.length ? a : b;
  const items = expandKeys(payload, place, keys);
  return (items.length > 0 ? items : [[...keys, 0]]).find(
    (item) => !sameOrAbsent(readEffectiveValue(field, a, item), readEffectiveValue(field, b, item)),
  );
}

/** Whether one value of a field means the same on both sides. */
export function valuesAgree(field: Field, keys: Location, a: Side, b: Side): boolean {
  return findDifference(field, keys, a, b) === undefined;
}

/** The keys of the first value on which two sides differ. A `keyedBy` list must have been turned into a map first. */
export function findDisagreement(field: Field, a: Side, b: Side): Location | undefined {
  for (const keys of [a, b].flatMap(({ payload, place }) => listPresentKeys(payload, place))) {
    const found = findDifference(field, keys, a, b);
    if (found) return found;
  }
  return undefined;
}

const containsFieldsCache = new WeakMap<Field, boolean>();

/** Whether other fields lie inside this one. Its value may then differ between versions without being in conflict. */
export function containsOtherFields({ fields }: Migration, field: Field): boolean {
  const listInnerPaths = (version: string): Path[] =>
    fields.flatMap((other) => getPlace(other, version) ?? []).flatMap(listValuePaths);
  const containsFields =
    containsFieldsCache.get(field) ??
    Object.entries(field.at).some(([version, { path }]) =>
      listInnerPaths(version).some((inner) => inner.length > path.length && contains(path, inner)),
    );
  containsFieldsCache.set(field, containsFields);
  return containsFields;
}

export interface GatheredValue extends Match {
  /** For a value that all items of a list share: the keys of the first item. */
  at?: Location;
  /** Set if the items have different values. */
  refusal?: Refusal;
}

/** A field's values, for a target with that many `wildcards`. If the source has one more, a list gives one value. */
export function gatherValues(field: Field, side: Side, wildcards: number): GatheredValue[] {
  const { payload, place } = side;
  if (countWildcards(place.path) <= wildcards) return findStoredValues(payload, place);
  const describe = (keys: Location): string =>
    `${formatPlace(place, keys)} (${show(readStored(payload, place, keys))})`;
  return findMatches(payload, listContainerPaths(place.path)[wildcards] ?? []).map(({ keys }): GatheredValue => {
    const [at, ...others] = keys.length < wildcards ? [] : expandKeys(payload, place, keys);
    if (!at) return { keys, value: undefined };
    const first = readEffectiveValue(field, side, at);
    const differing = others.find((item) => !sameOrAbsent(first, readEffectiveValue(field, side, item)));
    if (!differing) return { keys, at, value: readStored(payload, place, at) };
    const message = `${describe(at)} and ${describe(differing)} differ, and the target has one value for all`;
    return { keys, value: undefined, refusal: new Refusal('items', message, field.name) };
  });
}

export function hasCodecs({ fields }: Migration): boolean {
  return fields.some(({ at }) => Object.values(at).some(({ codec }) => codec));
}

/** The refusal for the first value in a payload that does not survive one of its field's codecs. */
export function findRoundTripFault({ fields }: Migration, version: string, payload: Json): Refusal | undefined {
  for (const field of fields) {
    const place = getPlace(field, version);
    const placesWithCodec = Object.values(field.at).filter(({ codec }) => codec);
    if (!place || placesWithCodec.length === 0) continue;
    for (const { keys, value } of findStoredValues(payload, place)) {
      const placed = isAbsent(value, place) ? undefined : attachCurrency(payload, place, keys, value as Json);
      if (!placed || placed instanceof Refusal) continue;
      for (const written of placesWithCodec.map((target) => convertValue(placed, target))) {
        if (written instanceof Refusal && written.code === 'round-trip')
          return new Refusal(written.code, `${formatPlace(place, keys)} ${written.message}`, field.name);
      }
    }
  }
  return undefined;
}
