// The mutations that turn a valid payload into fixtures: a field that is missing, null or 0, a missing currency, a legacy
// key that disagrees with the new one, and an unknown key. A function returns no fixture where its mutation does not apply.

import { explainPlaceholder, isAbsent } from '../fields/absence.js';
import { hasValidForm } from '../fields/allowed.js';
import type { DualPhase } from '../fields/dual.js';
import { countWildcards, getPlace, getVersionSchema, listValuePaths, type Place, Refusal } from '../fields/field.js';
import { type FieldValue, firstAndLast, withFieldValue, writeDefault } from '../fields/field-values.js';
import { readCurrency } from '../fields/read.js';
import { readStored, withStored } from '../fields/stored.js';
import { getUnitKind, isClockText, isQuantity } from '../fields/units.js';
import { convertValue, readNumber, writeNumber } from '../fields/value.js';
import { findMatches, getChild, getValue, withoutPath, withValue } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { contains, fillWildcards, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import { isNumeric, isObject, type Json } from '../json/value.js';
import { type Fixture, quotePath } from '../judge/fixture.js';
import type { CheckKind, Project } from '../project/project.js';
import { isMapAt } from '../schema/lookup.js';
import { generateOtherValues } from './other-values.js';

export const UNKNOWN_KEY = 'x_unknown_key';

/** A payload that fixtures are made from. */
export interface FixtureSource {
  project: Project;
  version: string;
  /** The payload without legacy keys. */
  plain: Json;
  /** In a dual phase, adds the legacy keys to a mutated payload. Otherwise it returns the payload as it is. */
  addLegacyKeys(plain: Json): Json;
}

export function makeFieldFixture(
  origin: FixtureSource,
  target: FieldValue,
  kind: CheckKind,
  plain: Json,
  situation: string,
): Fixture {
  const variant = target.keys.length > 0 ? formatPath(target.location) : null;
  return {
    kind,
    field: target.field,
    keys: target.keys,
    variant,
    payload: origin.addLegacyKeys(plain),
    plain,
    situation,
  };
}

/** Whether removing a value leaves it missing. Removing any item of a list or map only leaves a shorter one. */
export function isRemovable({ place, location, value }: FieldValue, payload: Json): boolean {
  const lastStep = place.path.at(-1);
  if (value === undefined || lastStep === undefined || isWildcard(lastStep)) return false;
  // The next item would move into a fixed position, so only the last can go.
  return typeof lastStep === 'string' || getValue(payload, [...location.slice(0, -1), lastStep + 1]) === undefined;
}

/** For a place with several `paths`: whether its codec can read the value without this one, and does not write it back. */
function isOptionalPart({ keys, location }: FieldValue, place: Place, payload: Json): boolean {
  const value = readStored(withoutPath(payload, location), place, keys);
  if (isAbsent(value)) return false;
  const rewritten = convertValue({ value, place, currency: readCurrency(payload, place, keys) }, place);
  if (rewritten instanceof Refusal || !isObject(rewritten)) return false;
  return getChild(rewritten, keys.at(-1) as string) === undefined;
}

/** Removes the field, or sets it to null. */
export function makeAbsentFixtures(origin: FixtureSource, target: FieldValue, kind: 'missing' | 'null'): Fixture[] {
  const { plain, version } = origin;
  const { field, place, keys, location, value } = target;
  const mayBeAbsent = field.optional || field.default !== undefined;
  const isAlreadyAbsent = value !== undefined && isAbsent(value, place) && !mayBeAbsent;
  if (isAlreadyAbsent || (kind === 'missing' && !isRemovable(target, plain))) return [];
  const wholePlace = getPlace(field, version) as Place;
  if (wholePlace.paths) {
    // An optional value with several `paths` is absent from all of them at once, so only the first gives a fixture.
    const isFirstPart = keys.at(-1) === Object.keys(wholePlace.paths)[0];
    if (mayBeAbsent ? !isFirstPart : isOptionalPart(target, wholePlace, plain)) return [];
  }
  const changed = withStored(plain, mayBeAbsent ? wholePlace : place, keys, kind === 'missing' ? undefined : null);
  return [
    { ...makeFieldFixture(origin, target, kind, changed, `when ${quotePath(location)} is ${kind}`), gap: location },
  ];
}

/** Sets the field to each of its `absentAs` values. These are judged like null. */
export function makePlaceholderFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  const { field, place, location, value } = target;
  if (value !== undefined && isAbsent(value, place) && !field.optional && !field.default) return [];
  return (place.absentAs ?? [])
    .filter((placeholder) => placeholder !== null && !equal(placeholder, value))
    .map((placeholder) => {
      const situation = `when ${quotePath(location)} holds a placeholder (${explainPlaceholder(placeholder, origin.version)})`;
      const fixture = makeFieldFixture(
        origin,
        target,
        'null',
        withValue(origin.plain, location, placeholder),
        situation,
      );
      return { ...fixture, variant: `${formatPath(location)} is ${show(placeholder)}` };
    });
}

/** Removes the currency of an amount. */
export function makeUnknownUnitFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  const { currencyPath } = target.place;
  const location = currencyPath && fillWildcards(currencyPath, target.keys);
  if (!location || isAbsent(target.value, target.place) || getValue(origin.plain, location) === undefined) return [];
  const changed = withoutPath(origin.plain, location);
  const fixture = makeFieldFixture(origin, target, 'unknown-unit', changed, `when ${quotePath(location)} is missing`);
  if (countWildcards(currencyPath) >= target.keys.length) return [fixture];
  // Several amounts share this currency, so the fixture is about all of them.
  return [{ ...fixture, keys: undefined, variant: countWildcards(currencyPath) > 0 ? formatPath(location) : null }];
}

/** Whether a field holds a number, or would if it were present. Enums and dates written as text do not count. */
export function holdsNumber(origin: FixtureSource, target: FieldValue): boolean {
  const { place } = target;
  if (place.values || isClockText(place)) return false;
  const value = target.value ?? writeDefault(target, origin.plain);
  if (!isQuantity(place) && !place.codec) return isNumeric(value);
  return isAbsent(value, place) ? isQuantity(place) : !(readNumber(value as Json, place) instanceof Refusal);
}

/** Sets the field to 0, if the schema allows that. */
export function makeZeroFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  if (!holdsNumber(origin, target) || getUnitKind(target.place.unit) === 'instant') return [];
  const written = writeNumber(decimal(0), target.place);
  if (written === undefined) return [];
  const changed = withFieldValue(origin.plain, target, written);
  if (!hasValidForm(origin.project, origin.version, changed)) return [];
  return [makeFieldFixture(origin, target, 'zero', changed, `when ${quotePath(target.location)} is 0`)];
}

/**
 * Makes the legacy key and the new key of `dualPayload` disagree, by changing each in turn. Under a `prefer-` policy only
 * the key that must lose is changed, and `firstChoice` is the first value that is tried.
 */
export function makeConflictFixtures(
  origin: FixtureSource,
  target: FieldValue,
  dual: DualPhase,
  dualPayload: Json,
  firstChoice?: Json,
): Fixture[] {
  const { project, version, plain } = origin;
  const { field, place, keys, location, value } = target;
  const legacyPlace = dual.findAlias(field)?.old;
  if (!legacyPlace || value === undefined) return [];
  const sides = (['new', 'old'] as const).filter((side) => field.conflict !== `prefer-${side}`);
  function* generateCandidates(): Generator<Json> {
    if (firstChoice !== undefined && sides.length === 1) yield firstChoice;
    yield* generateOtherValues(project, version, plain, target);
  }
  const hasOneLegacyKey =
    [legacyPlace, getPlace(field, version) as Place].every(({ paths, keyedBy }) => !paths && !keyedBy) &&
    countWildcards(legacyPlace.path) <= keys.length;
  const changeLegacyKey = (other: Json): Json | undefined => {
    if (!hasOneLegacyKey) {
      // Let the dual phase write the legacy keys for the other value, and then put the real value back in the new key.
      const withOther = dual.addLegacyKeys(withFieldValue(plain, target, other), dualPayload);
      return withFieldValue(withOther, target, value);
    }
    const written = convertValue({ value: other, place, currency: readCurrency(plain, place, keys) }, legacyPlace);
    const legacyLocation = fillWildcards(legacyPlace.path, keys);
    if (written instanceof Refusal || getValue(dualPayload, legacyLocation) === undefined) return undefined;
    return withValue(dualPayload, legacyLocation, written);
  };
  const legacyPath = hasOneLegacyKey ? fillWildcards(legacyPlace.path, keys) : legacyPlace.path;
  return sides.flatMap((side) => {
    const variant = `${formatPath(side === 'new' ? location : legacyPath)} changed`;
    for (const other of generateCandidates()) {
      const payload = side === 'new' ? withFieldValue(dualPayload, target, other) : changeLegacyKey(other);
      if (payload === undefined) continue;
      const conflict = dual.findConflicts(payload, field)[0]?.message;
      if (conflict)
        return [{ kind: 'conflict', field, keys, variant, payload, plain, conflict, situation: `when ${conflict}` }];
    }
    return [];
  });
}

/** Where an unknown key can go: the root, and each object on the way to a field. In a map, a new key would be data. */
export function listRecordLocations({ project, version, plain }: FixtureSource): Location[] {
  const paths = project.fields
    .map((field) => getPlace(field, version))
    .flatMap((place) => (place ? listValuePaths(place) : []));
  const prefixes: Path[] = [[], ...paths.flatMap((path) => path.map((_, length) => path.slice(0, length)))];
  const schema = getVersionSchema(project, version);
  const isMap = (location: Location): boolean =>
    paths.some((path) => isWildcard(path[location.length]) && contains(path.slice(0, location.length), location)) ||
    (schema !== undefined && isMapAt(schema, location));
  const objects = prefixes.flatMap((prefix) =>
    firstAndLast(findMatches(plain, prefix).filter(({ value }) => isObject(value))).map(({ keys }) =>
      fillWildcards(prefix, keys),
    ),
  );
  const records = objects.filter((location) => !isMap(location));
  return [...new Map(records.map((location) => [formatPath(location), location])).values()];
}

/** Adds an unknown key to the object at `at`. */
export function makeUnknownKeyFixture(
  origin: FixtureSource,
  at: Location,
  key: string = UNKNOWN_KEY,
  value: Json = 'unexpected',
): Fixture {
  const plain = withValue(origin.plain, [...at, key], value);
  const payload = origin.addLegacyKeys(plain);
  const situation = `when an unknown key is added${at.length > 0 ? ` to ${quotePath(at)}` : ''}`;
  const variant = at.length > 0 ? formatPath(at) : null;
  return { kind: 'extra', field: undefined, variant, payload, plain, situation, addedKeys: [key] };
}
