// Other values to try in a field, and the mutations that turn a valid payload into fixtures: a field that is missing,
// null or 0, a missing currency, a legacy key that disagrees with the new one, and an unknown key.

import type { default as Big } from 'big.js';
import { uniqueBy } from '../../base/collections.js';
import { findMatches, getChild, getValue, walkValues, withoutPath, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { decimal, isComputable } from '../../base/json/decimal.js';
import { contains, fillWildcards, formatPath, isWildcard, type Location, type Path } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { getOwn, isNumeric, isObject, type Json } from '../../base/json/value.js';
import { listEnumValues } from '../../project/fields/codecs.js';
import { type DualPhase, hasValidForm } from '../../project/fields/dual.js';
import {
  countWildcards,
  getPlace,
  getVersionSchema,
  listValuePaths,
  type Place,
  Refusal,
} from '../../project/fields/field.js';
import { type FieldValue, firstAndLast, withFieldValue, writeDefault } from '../../project/fields/field-values.js';
import { readCurrency } from '../../project/fields/read.js';
import { explainPlaceholder, isAbsent, readStored, withStored } from '../../project/fields/stored.js';
import { findUnitSize, getUnitKind, isClockText, isQuantity } from '../../project/fields/units.js';
import { convertValue, readNumber, writeNumber } from '../../project/fields/value.js';
import type { CheckKind, Project, Scenario } from '../../project/project.js';
import { type Fixture, quotePath } from '../../runners/result.js';
import { findSchemasAt, isMapAt } from '../../schema/lookup.js';
import type { SchemaNode } from '../../schema/schema.js';

const MAX_LEAVES_VARIED = 30;

/** The size of a number's last decimal place: 0.01 for 19.99, and 1 for 500. */
export function findLastPlace(value: Big): Big {
  return decimal(`1e${Math.min(0, value.e - value.c.length + 1)}`);
}

/** Near numbers, then far ones on both sides, then the schema's bounds. Zero is last, since code often treats it apart. */
function varyNumber(value: Big, declaredStep: Big | undefined, schemas: SchemaNode[]): Big[] {
  const step = declaredStep ?? findLastPlace(value);
  const near = [value.times('0.99'), value.plus(step), value.minus(step)];
  const scaled = ['2', '0.5', '1000', '0.001'].map((factor) => value.times(factor));
  // A threshold may lie far from a small value: 4 GiB in bytes, or a time in milliseconds.
  const huge = value.abs().plus(1).times('1e6');
  const far = [huge, step, value.times(-1), huge.times(-1), decimal('1e14')];
  const atBounds = schemas
    .flatMap((schema) => [schema.minimum, schema.maximum, schema.exclusiveMinimum, schema.exclusiveMaximum])
    .filter((bound) => bound !== undefined)
    .flatMap((bound) => [decimal(bound), decimal(bound).plus(step), decimal(bound).minus(step)])
    .filter(isComputable);
  const numbers = [...near, ...scaled, ...far, ...atBounds].map((number) => number.div(step).round().times(step));
  return [...numbers.filter((number) => !number.eq(0)), decimal(0)];
}

/** Other texts. Those likely to keep a pattern or a format come first: one character changed, or the year. */
function varyText(text: string): string[] {
  const shift = (character: string): string =>
    String.fromCharCode(character.charCodeAt(0) + (/[9zZ]/.test(character) ? -1 : 1));
  const spots = [...firstAndLast([...text.matchAll(/\d/g)]), ...firstAndLast([...text.matchAll(/[a-z]/gi)])].reverse();
  const edited = spots.map(
    ({ index, 0: character }) => text.slice(0, index) + shift(character) + text.slice(index + 1),
  );
  const otherYears = /^\d{4}-\d\d/.test(text) ? ['1980', '2096'].map((year) => year + text.slice(4)) : [];
  return [...edited, ...otherYears, `${text}x`, text + text, 'other', ''];
}

/** Other values of the same type as a boolean, string or number. There are none for any other value. */
export function varyScalar(value: Json): Json[] {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'string') return varyText(value);
  if (!isNumeric(value)) return [];
  const numbers = isComputable(decimal(value)) ? varyNumber(decimal(value), undefined, []) : [decimal(0)];
  return numbers.map((number) => writeNumber(number, { path: [] }) as Json);
}

function varyValue(value: Json): Json[] {
  if (!isObject(value) && !Array.isArray(value)) return varyScalar(value);
  const varied = [...walkValues(value)]
    .filter(([, part]) => isNumeric(part) || typeof part !== 'object')
    .slice(0, MAX_LEAVES_VARIED)
    .map(([location, leaf]) => withValue(value, location, varyScalar(leaf)[0] as Json));
  return Array.isArray(value) ? [...varied, value.slice(1), [...value, ...value], []] : [...varied, {}];
}

/** The field's first and last value in all the scenarios. It searches from each end, so many scenarios cost no more. */
function findScenarioValues({ scenarios }: Project, version: string, { place }: FieldValue): Json[] {
  const listValues = ({ payloads }: Scenario): Json[] =>
    firstAndLast(findMatches(getOwn(payloads, version) ?? null, place.path)).flatMap(({ value }) =>
      isAbsent(value, place) ? [] : [value as Json],
    );
  const hasValue = (scenario: Scenario): boolean => listValues(scenario).length > 0;
  const found = [scenarios.find(hasValue), scenarios.findLast(hasValue)].filter((scenario) => scenario !== undefined);
  return firstAndLast(found.flatMap(listValues));
}

function listCandidates(project: Project, version: string, payload: Json, target: FieldValue): Json[] {
  const { place } = target;
  if (place.values && !place.codec) return listEnumValues(place);
  const schema = getVersionSchema(project, version);
  const schemas = schema ? findSchemasAt(schema, target.location, 'possible') : [];
  const inScenarios = findScenarioValues(project, version, target);
  const known = [...schemas.flatMap((node) => [...(node.enum ?? []), ...(node.examples ?? [])]), ...inScenarios];
  const start = isAbsent(target.value, place) ? (writeDefault(target, payload) ?? inScenarios[0]) : target.value;
  if (start === undefined) return known;
  const number = isQuantity(place) || isNumeric(start) ? readNumber(start, place) : undefined;
  if (!number || number instanceof Refusal) return [...varyValue(start), ...known];
  const numbers = varyNumber(number, place.step === undefined ? undefined : decimal(place.step), schemas);
  if (getUnitKind(place.unit) === 'instant') {
    // A thousand times an instant is past the year 9999. A day either way is a better test.
    const day = decimal(86_400).div(findUnitSize(place, undefined) ?? 1);
    numbers.unshift(number.plus(day), number.minus(day));
  }
  return [...numbers.flatMap((other) => writeNumber(other, place) ?? []), ...known];
}

/** Other values that a field could hold in a payload. Only those that the schema allows are given. */
export function* generateOtherValues(
  project: Project,
  version: string,
  payload: Json,
  target: FieldValue,
): Generator<Json> {
  const tried: (Json | undefined)[] = [target.value, null, ...(target.place.absentAs ?? [])];
  for (const value of listCandidates(project, version, payload, target)) {
    if (tried.some((earlier) => equal(earlier, value))) continue;
    tried.push(value);
    if (
      !getVersionSchema(project, version) ||
      hasValidForm(project, version, withValue(payload, target.location, value))
    )
      yield value;
  }
}

export const UNKNOWN_KEY = 'x_unknown_key';

/** A payload that fixtures are made from. */
export interface FixtureSource {
  project: Project;
  version: string;
  /** The payload without legacy keys. */
  withoutLegacy: Json;
  /** In a dual phase, adds the legacy keys to a mutated payload. Otherwise it returns the payload as it is. */
  addLegacyKeys(withoutLegacy: Json): Json;
}

export function makeFieldFixture(
  origin: FixtureSource,
  target: FieldValue,
  kind: CheckKind,
  withoutLegacy: Json,
  description: string,
): Fixture {
  const variant = target.keys.length > 0 ? formatPath(target.location) : null;
  return {
    kind,
    field: target.field,
    keys: target.keys,
    variant,
    payload: origin.addLegacyKeys(withoutLegacy),
    withoutLegacy,
    description,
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
  const { withoutLegacy, version } = origin;
  const { field, place, keys, location, value } = target;
  const mayBeAbsent = field.optional || field.default !== undefined;
  const isAlreadyAbsent = value !== undefined && isAbsent(value, place) && !mayBeAbsent;
  if (isAlreadyAbsent || (kind === 'missing' && !isRemovable(target, withoutLegacy))) return [];
  const wholePlace = getPlace(field, version) as Place;
  if (wholePlace.paths) {
    // An optional value with several `paths` is absent from all of them at once, so only the first gives a fixture.
    const isFirstPart = keys.at(-1) === Object.keys(wholePlace.paths)[0];
    if (mayBeAbsent ? !isFirstPart : isOptionalPart(target, wholePlace, withoutLegacy)) return [];
  }
  const changed = withStored(
    withoutLegacy,
    mayBeAbsent ? wholePlace : place,
    keys,
    kind === 'missing' ? undefined : null,
  );
  return [
    {
      ...makeFieldFixture(origin, target, kind, changed, `when ${quotePath(location)} is ${kind}`),
      absentAt: location,
    },
  ];
}

/** Sets the field to each of its `absentAs` values. These are judged like null. */
export function makePlaceholderFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  const { field, place, location, value } = target;
  if (value !== undefined && isAbsent(value, place) && !field.optional && !field.default) return [];
  return (place.absentAs ?? [])
    .filter((placeholder) => placeholder !== null && !equal(placeholder, value))
    .map((placeholder) => {
      const description = `when ${quotePath(location)} holds a placeholder (${explainPlaceholder(placeholder, origin.version)})`;
      const fixture = makeFieldFixture(
        origin,
        target,
        'null',
        withValue(origin.withoutLegacy, location, placeholder),
        description,
      );
      return { ...fixture, variant: `${formatPath(location)} is ${show(placeholder)}` };
    });
}

/** Removes the currency of an amount. */
export function makeUnknownUnitFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  const { currencyPath } = target.place;
  const location = currencyPath && fillWildcards(currencyPath, target.keys);
  if (!location || isAbsent(target.value, target.place) || getValue(origin.withoutLegacy, location) === undefined)
    return [];
  const changed = withoutPath(origin.withoutLegacy, location);
  const fixture = makeFieldFixture(origin, target, 'unknown-unit', changed, `when ${quotePath(location)} is missing`);
  if (countWildcards(currencyPath) >= target.keys.length) return [fixture];
  // Several amounts share this currency, so the fixture is about all of them.
  return [{ ...fixture, keys: undefined, variant: countWildcards(currencyPath) > 0 ? formatPath(location) : null }];
}

/** Whether a field holds a number, or would if it were present. Enums and dates written as text do not count. */
export function holdsNumber(origin: FixtureSource, target: FieldValue): boolean {
  const { place } = target;
  if (place.values || isClockText(place)) return false;
  const value = target.value ?? writeDefault(target, origin.withoutLegacy);
  if (!isQuantity(place) && !place.codec) return isNumeric(value);
  return isAbsent(value, place) ? isQuantity(place) : !(readNumber(value as Json, place) instanceof Refusal);
}

/** Sets the field to 0, if the schema allows that. */
export function makeZeroFixtures(origin: FixtureSource, target: FieldValue): Fixture[] {
  if (!holdsNumber(origin, target) || getUnitKind(target.place.unit) === 'instant') return [];
  const written = writeNumber(decimal(0), target.place);
  if (written === undefined) return [];
  const changed = withFieldValue(origin.withoutLegacy, target, written);
  if (!hasValidForm(origin.project, origin.version, changed)) return [];
  return [makeFieldFixture(origin, target, 'zero', changed, `when ${quotePath(target.location)} is 0`)];
}

/**
 * Makes the legacy key and the new key of `dualPayload` disagree, by changing each in turn. Under a `prefer-` policy only
 * the key that must lose is changed, and `firstChoice` is tried first. Under other policies it is ignored.
 */
export function makeConflictFixtures(
  origin: FixtureSource,
  target: FieldValue,
  dual: DualPhase,
  dualPayload: Json,
  firstChoice?: Json,
): Fixture[] {
  const { project, version, withoutLegacy } = origin;
  const { field, place, keys, location, value } = target;
  const legacyPlace = dual.findAlias(field)?.old;
  if (!legacyPlace || value === undefined) return [];
  const sides = (['new', 'old'] as const).filter((side) => field.conflict !== `prefer-${side}`);
  function* generateCandidates(): Generator<Json> {
    if (firstChoice !== undefined && sides.length === 1) yield firstChoice;
    yield* generateOtherValues(project, version, withoutLegacy, target);
  }
  const hasOneLegacyKey =
    [legacyPlace, getPlace(field, version) as Place].every(({ paths, keyedBy }) => !paths && !keyedBy) &&
    countWildcards(legacyPlace.path) <= keys.length;
  const changeLegacyKey = (other: Json): Json | undefined => {
    if (!hasOneLegacyKey) {
      // Let the dual phase write the legacy keys for the other value, and then put the real value back in the new key.
      const withOther = dual.addLegacyKeys(withFieldValue(withoutLegacy, target, other), dualPayload);
      return withFieldValue(withOther, target, value);
    }
    const written = convertValue(
      { value: other, place, currency: readCurrency(withoutLegacy, place, keys) },
      legacyPlace,
    );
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
      if (conflict) {
        return [
          { kind: 'conflict', field, keys, variant, payload, withoutLegacy, conflict, description: `when ${conflict}` },
        ];
      }
    }
    return [];
  });
}

/** Where an unknown key can go: the root, and each object on the way to a field. In a map, a new key would be data. */
export function listRecordLocations({ project, version, withoutLegacy }: FixtureSource): Location[] {
  const paths = project.fields
    .map((field) => getPlace(field, version))
    .flatMap((place) => (place ? listValuePaths(place) : []));
  const prefixes: Path[] = [[], ...paths.flatMap((path) => path.map((_, length) => path.slice(0, length)))];
  const schema = getVersionSchema(project, version);
  const isMap = (location: Location): boolean =>
    paths.some((path) => isWildcard(path[location.length]) && contains(path.slice(0, location.length), location)) ||
    (schema !== undefined && isMapAt(schema, location));
  const objects = prefixes.flatMap((prefix) =>
    firstAndLast(findMatches(withoutLegacy, prefix).filter(({ value }) => isObject(value))).map(({ keys }) =>
      fillWildcards(prefix, keys),
    ),
  );
  const records = objects.filter((location) => !isMap(location));
  return uniqueBy(records, formatPath);
}

/** Adds an unknown key to the object at `at`. */
export function makeUnknownKeyFixture(
  origin: FixtureSource,
  at: Location,
  key: string = UNKNOWN_KEY,
  value: Json = 'unexpected',
): Fixture {
  const withoutLegacy = withValue(origin.withoutLegacy, [...at, key], value);
  const payload = origin.addLegacyKeys(withoutLegacy);
  const description = `when an unknown key is added${at.length > 0 ? ` to ${quotePath(at)}` : ''}`;
  const variant = at.length > 0 ? formatPath(at) : null;
  return { kind: 'extra', field: undefined, variant, payload, withoutLegacy, description, addedKeys: [key] };
}
