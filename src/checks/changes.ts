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
import { otherValues } from './other-values.js';

export const EXTRA_KEY = 'x_unknown_key';

/** A payload that fixtures are made from. */
export interface Origin {
  project: Project;
  version: string;
  /** With no old spellings. */
  plain: Json;
  /** Turns a changed `plain` into what the cell is sent: in a dual phase, it adds the old spellings. */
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

/** Taking an item out of a list, or an entry out of a map, leaves another valid situation and not a gap. */
export function isRemovable({ place, location, value }: FieldValue, payload: Json): boolean {
  const last = place.path.at(-1);
  if (value === undefined || last === undefined || isWildcard(last)) return false;
  return typeof last === 'string' || getAt(payload, [...location.slice(0, -1), last + 1]) === undefined;
}

/** Whether one of a place's `paths` is one that its codec does without: it reads the rest, and writes it no other way. */
function isSpare({ keys, location }: FieldValue, whole: Place, payload: Json): boolean {
  const value = storedAt(without(payload, location), whole, keys);
  const again = isAbsent(value)
    ? value
    : convertValue({ value, place: whole, currency: currencyAt(payload, whole, keys) }, whole);
  return isObject(again) && !(again instanceof Refusal) && childOf(again, keys.at(-1) as string) === undefined;
}

/** The field removed, or the field null. */
export function absence(origin: Origin, target: FieldValue, kind: 'missing' | 'null'): Fixture[] {
  const { plain, version } = origin;
  const { field, place, keys, location, value } = target;
  const mayLack = field.optional || field.default !== undefined;
  const isGapAlready = value !== undefined && isAbsent(value, place) && !mayLack;
  if (isGapAlready || (kind === 'missing' && !isRemovable(target, plain))) return [];
  const whole = placeOf(field, version) as Place;
  if (whole.paths && (mayLack ? keys.at(-1) !== Object.keys(whole.paths)[0] : isSpare(target, whole, plain))) return [];
  // A value that may be absent is absent as a whole.
  const changed = withStored(plain, mayLack ? whole : place, keys, kind === 'missing' ? undefined : null);
  return [{ ...fixtureAt(origin, target, kind, changed, `when ${code(location)} is ${kind}`), gap: location }];
}

/** The field with each of its placeholders, which are judged like null. */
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

export function unknownUnit(origin: Origin, target: FieldValue): Fixture[] {
  const { currencyPath } = target.place;
  const location = currencyPath && bind(currencyPath, target.keys);
  if (!location || isAbsent(target.value, target.place) || getAt(origin.plain, location) === undefined) return [];
  const fixture = fixtureAt(
    origin,
    target,
    'unknown-unit',
    without(origin.plain, location),
    `when ${code(location)} is missing`,
  );
  const shared = wildcardsIn(currencyPath) < target.keys.length;
  return [
    shared
      ? { ...fixture, keys: undefined, variant: wildcardsIn(currencyPath) > 0 ? formatPath(location) : null }
      : fixture,
  ];
}

/** Whether a target holds, or would hold, a number other than an instant written as text. */
export function holdsNumber(origin: Origin, target: FieldValue): boolean {
  const { place } = target;
  if (place.values || isClockText(place)) return false;
  const value = target.value ?? defaultAt(target, origin.plain);
  if (!isQuantity(place) && !place.codec) return isNumeric(value);
  return isAbsent(value, place) ? isQuantity(place) : !(numberAt(value as Json, place) instanceof Refusal);
}

export function zero(origin: Origin, target: FieldValue): Fixture[] {
  if (!holdsNumber(origin, target) || kindOf(target.place.unit) === 'instant') return [];
  const written = writeNumber(decimal(0), target.place);
  if (written === undefined) return [];
  const changed = withFieldValue(origin.plain, target, written);
  if (!isAllowed(origin.project, origin.version, changed)) return [];
  return [fixtureAt(origin, target, 'zero', changed, `when ${code(target.location)} is 0`)];
}

/**
 * A dual payload with one spelling changed: each in turn, or under a `prefer-` policy the one that must lose. `agreeing`
 * is the origin's dual payload, and `first` a value to try before the nearest ones.
 */
export function conflicts(origin: Origin, target: FieldValue, dual: Dual, agreeing: Json, first?: Json): Fixture[] {
  const { project, version, plain } = origin;
  const { field, place, keys, location, value } = target;
  const old = dual.aliasOf(field)?.old;
  if (!old || value === undefined) return [];
  const sides = (['new', 'old'] as const).filter((side) => field.conflict !== `prefer-${side}`);
  function* others(): Generator<Json> {
    if (first !== undefined && sides.length === 1) yield first;
    yield* otherValues(project, version, plain, target);
  }
  const now = placeOf(field, version) as Place;
  const isOneToOne =
    [old, now].every(({ paths, keyedBy }) => !paths && !keyedBy) && wildcardsIn(old.path) <= keys.length;
  const withOld = (other: Json): Json | undefined => {
    // Only the dual phase knows where the old spelling goes: it is made for the other value, and the new one put back.
    if (!isOneToOne)
      return withFieldValue(dual.withOldSpellings(withFieldValue(plain, target, other), agreeing), target, value);
    const written = convertValue({ value: other, place, currency: currencyAt(plain, place, keys) }, old);
    const at = bind(old.path, keys);
    return written instanceof Refusal || getAt(agreeing, at) === undefined
      ? undefined
      : withValue(agreeing, at, written);
  };
  return sides.flatMap((side) => {
    const at = side === 'new' ? location : isOneToOne ? bind(old.path, keys) : old.path;
    for (const other of others()) {
      const payload = side === 'new' ? withFieldValue(agreeing, target, other) : withOld(other);
      if (payload === undefined) continue;
      const conflict = dual.conflictsIn(payload, field)[0]?.message;
      const variant = `${formatPath(at)} changed`;
      if (conflict)
        return [{ kind: 'conflict', field, keys, variant, payload, plain, conflict, situation: `when ${conflict}` }];
    }
    return [];
  });
}

/** The root and each object on the way to a field, but no map: a new key there would be new data. */
export function recordsIn({ project, version, plain }: Origin): Location[] {
  const paths = project.fields
    .map((field) => placeOf(field, version))
    .flatMap((place) => (place ? partsOf(place) : []));
  const prefixes: Path[] = [[], ...paths.flatMap((path) => path.map((_, length) => path.slice(0, length)))];
  const schema = schemaOf(project, version);
  const isMap = (location: Location): boolean =>
    paths.some((path) => isWildcard(path[location.length]) && contains(path.slice(0, location.length), location)) ||
    (schema !== undefined && isMapAt(schema, location));
  const locations = prefixes.flatMap((prefix) =>
    ends(matches(plain, prefix).filter(({ value }) => isObject(value))).map(({ keys }) => bind(prefix, keys)),
  );
  return [...new Map(locations.filter((at) => !isMap(at)).map((at) => [formatPath(at), at])).values()];
}

export function extra(origin: Origin, at: Location, key: string = EXTRA_KEY, value: Json = 'unexpected'): Fixture {
  const plain = withValue(origin.plain, [...at, key], value);
  const situation = `when an unknown key is added${at.length > 0 ? ` to ${code(at)}` : ''}`;
  const variant = at.length > 0 ? formatPath(at) : null;
  return {
    kind: 'extra',
    field: undefined,
    variant,
    payload: origin.dress(plain),
    plain,
    situation,
    addedKeys: [key],
  };
}
