// The mutations that turn a valid payload into fixtures: a field that is missing, null or 0, a missing currency, a legacy
// key that disagrees with the new one, and an unknown key. A function returns no fixture where its mutation does not apply.

import { isAbsent, meansNoValue } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import type { Dual } from '../fields/dual.js';
import { type Place, partsOf, placeOf, Refusal, schemaOf, wildcardsIn } from '../fields/field.js';
import { defaultAt, ends, type FieldValue, withFieldValue } from '../fields/field-values.js';
import { currencyAt } from '../fields/read.js';
import { storedAt, withStored } from '../fields/stored.js';
import { isClockText, isQuantity, kindOf } from '../fields/units.js';
import { convertValue, numberAt, writeNumber } from '../fields/value.js';
import { childOf, getAt, matches, without, withValue } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { bind, contains, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import { isNumeric, isObject, type Json } from '../json/value.js';
import { code, type Fixture } from '../judge/fixture.js';
import type { CheckKind, Project } from '../project/project.js';
import { isMapAt } from '../schema/lookup.js';
import { generateOtherValues } from './other-values.js';

export const EXTRA_KEY = 'x_unknown_key';

/** A payload that fixtures are made from. */
export interface Origin {
  project: Project;
  version: string;
  /** The payload without legacy keys. */
  plain: Json;
  /** In a dual phase, adds the legacy keys to a mutated payload. Otherwise it returns the payload as it is. */
  dress(plain: Json): Json;
}

export function fixtureAt(
  origin: Origin,
  target: FieldValue,
  kind: CheckKind,
  plain: Json,
  situation: string,
): Fixture {
  const variant = target.keys.length > 0 ? formatPath(target.location) : null;
  return { kind, field: target.field, keys: target.keys, variant, payload: origin.dress(plain), plain, situation };
}

/** Whether removing a value leaves it missing. Removing any item of a list or map only leaves a shorter one. */
export function isRemovable({ place, location, value }: FieldValue, payload: Json): boolean {
  const lastStep = place.path.at(-1);
  if (value === undefined || lastStep === undefined || isWildcard(lastStep)) return false;
  // The next item would move into a fixed position, so only the last can go.
  return typeof lastStep === 'string' || getAt(payload, [...location.slice(0, -1), lastStep + 1]) === undefined;
}

/** For a place with several `paths`: whether its codec can read the value without this one, and does not write it back. */
function isOptionalPart({ keys, location }: FieldValue, place: Place, payload: Json): boolean {
  const value = storedAt(without(payload, location), place, keys);
  if (isAbsent(value)) return false;
  const rewritten = convertValue({ value, place, currency: currencyAt(payload, place, keys) }, place);
  if (rewritten instanceof Refusal || !isObject(rewritten)) return false;
  return childOf(rewritten, keys.at(-1) as string) === undefined;
}

/** Removes the field, or sets it to null. */
export function absence(origin: Origin, target: FieldValue, kind: 'missing' | 'null'): Fixture[] {
  const { plain, version } = origin;
  const { field, place, keys, location, value } = target;
  const mayBeAbsent = field.optional || field.default !== undefined;
  const isAlreadyAbsent = value !== undefined && isAbsent(value, place) && !mayBeAbsent;
  if (isAlreadyAbsent || (kind === 'missing' && !isRemovable(target, plain))) return [];
  const wholePlace = placeOf(field, version) as Place;
  if (wholePlace.paths) {
    // An optional value with several `paths` is absent from all of them at once, so only the first gives a fixture.
    const isFirstPart = keys.at(-1) === Object.keys(wholePlace.paths)[0];
    if (mayBeAbsent ? !isFirstPart : isOptionalPart(target, wholePlace, plain)) return [];
  }
  const changed = withStored(plain, mayBeAbsent ? wholePlace : place, keys, kind === 'missing' ? undefined : null);
  return [{ ...fixtureAt(origin, target, kind, changed, `when ${code(location)} is ${kind}`), gap: location }];
}

/** Sets the field to each of its `absentAs` values. These are judged like null. */
export function placeholders(origin: Origin, target: FieldValue): Fixture[] {
  const { field, place, location, value } = target;
  if (value !== undefined && isAbsent(value, place) && !field.optional && !field.default) return [];
  return (place.absentAs ?? [])
    .filter((placeholder) => placeholder !== null && !equal(placeholder, value))
    .map((placeholder) => {
      const situation = `when ${code(location)} holds a placeholder (${meansNoValue(placeholder, origin.version)})`;
      const fixture = fixtureAt(origin, target, 'null', withValue(origin.plain, location, placeholder), situation);
      return { ...fixture, variant: `${formatPath(location)} is ${show(placeholder)}` };
    });
}

/** Removes the currency of an amount. */
export function unknownUnit(origin: Origin, target: FieldValue): Fixture[] {
  const { currencyPath } = target.place;
  const location = currencyPath && bind(currencyPath, target.keys);
  if (!location || isAbsent(target.value, target.place) || getAt(origin.plain, location) === undefined) return [];
  const changed = without(origin.plain, location);
  const fixture = fixtureAt(origin, target, 'unknown-unit', changed, `when ${code(location)} is missing`);
  if (wildcardsIn(currencyPath) >= target.keys.length) return [fixture];
  // Several amounts share this currency, so the fixture is about all of them.
  return [{ ...fixture, keys: undefined, variant: wildcardsIn(currencyPath) > 0 ? formatPath(location) : null }];
}

/** Whether a field holds a number, or would if it were present. Enums and dates written as text do not count. */
export function holdsNumber(origin: Origin, target: FieldValue): boolean {
  const { place } = target;
  if (place.values || isClockText(place)) return false;
  const value = target.value ?? defaultAt(target, origin.plain);
  if (!isQuantity(place) && !place.codec) return isNumeric(value);
  return isAbsent(value, place) ? isQuantity(place) : !(numberAt(value as Json, place) instanceof Refusal);
}

/** Sets the field to 0, if the schema allows that. */
export function zero(origin: Origin, target: FieldValue): Fixture[] {
  if (!holdsNumber(origin, target) || kindOf(target.place.unit) === 'instant') return [];
  const written = writeNumber(decimal(0), target.place);
  if (written === undefined) return [];
  const changed = withFieldValue(origin.plain, target, written);
  if (!isAllowed(origin.project, origin.version, changed)) return [];
  return [fixtureAt(origin, target, 'zero', changed, `when ${code(target.location)} is 0`)];
}

/**
 * Makes the legacy key and the new key of `dualPayload` disagree, by changing each in turn. Under a `prefer-` policy only
 * the key that must lose is changed, and `firstChoice` is the first value that is tried.
 */
export function conflicts(
  origin: Origin,
  target: FieldValue,
  dual: Dual,
  dualPayload: Json,
  firstChoice?: Json,
): Fixture[] {
  const { project, version, plain } = origin;
  const { field, place, keys, location, value } = target;
  const legacyPlace = dual.aliasOf(field)?.old;
  if (!legacyPlace || value === undefined) return [];
  const sides = (['new', 'old'] as const).filter((side) => field.conflict !== `prefer-${side}`);
  function* generateCandidates(): Generator<Json> {
    if (firstChoice !== undefined && sides.length === 1) yield firstChoice;
    yield* generateOtherValues(project, version, plain, target);
  }
  const hasOneLegacyKey =
    [legacyPlace, placeOf(field, version) as Place].every(({ paths, keyedBy }) => !paths && !keyedBy) &&
    wildcardsIn(legacyPlace.path) <= keys.length;
  const changeLegacyKey = (other: Json): Json | undefined => {
    if (!hasOneLegacyKey) {
      // Let the dual phase write the legacy keys for the other value, and then put the real value back in the new key.
      const withOther = dual.withOldSpellings(withFieldValue(plain, target, other), dualPayload);
      return withFieldValue(withOther, target, value);
    }
    const written = convertValue({ value: other, place, currency: currencyAt(plain, place, keys) }, legacyPlace);
    const legacyLocation = bind(legacyPlace.path, keys);
    if (written instanceof Refusal || getAt(dualPayload, legacyLocation) === undefined) return undefined;
    return withValue(dualPayload, legacyLocation, written);
  };
  const legacyPath = hasOneLegacyKey ? bind(legacyPlace.path, keys) : legacyPlace.path;
  return sides.flatMap((side) => {
    const variant = `${formatPath(side === 'new' ? location : legacyPath)} changed`;
    for (const other of generateCandidates()) {
      const payload = side === 'new' ? withFieldValue(dualPayload, target, other) : changeLegacyKey(other);
      if (payload === undefined) continue;
      const conflict = dual.conflictsIn(payload, field)[0]?.message;
      if (conflict)
        return [{ kind: 'conflict', field, keys, variant, payload, plain, conflict, situation: `when ${conflict}` }];
    }
    return [];
  });
}

/** Where an unknown key can go: the root, and each object on the way to a field. In a map, a new key would be data. */
export function recordsIn({ project, version, plain }: Origin): Location[] {
  const paths = project.fields
    .map((field) => placeOf(field, version))
    .flatMap((place) => (place ? partsOf(place) : []));
  const prefixes: Path[] = [[], ...paths.flatMap((path) => path.map((_, length) => path.slice(0, length)))];
  const schema = schemaOf(project, version);
  const isMap = (location: Location): boolean =>
    paths.some((path) => isWildcard(path[location.length]) && contains(path.slice(0, location.length), location)) ||
    (schema !== undefined && isMapAt(schema, location));
  const objects = prefixes.flatMap((prefix) =>
    ends(matches(plain, prefix).filter(({ value }) => isObject(value))).map(({ keys }) => bind(prefix, keys)),
  );
  const records = objects.filter((location) => !isMap(location));
  return [...new Map(records.map((location) => [formatPath(location), location])).values()];
}

/** Adds an unknown key to the object at `at`. */
export function extra(origin: Origin, at: Location, key: string = EXTRA_KEY, value: Json = 'unexpected'): Fixture {
  const plain = withValue(origin.plain, [...at, key], value);
  const payload = origin.dress(plain);
  const situation = `when an unknown key is added${at.length > 0 ? ` to ${code(at)}` : ''}`;
  const variant = at.length > 0 ? formatPath(at) : null;
  return { kind: 'extra', field: undefined, variant, payload, plain, situation, addedKeys: [key] };
}
