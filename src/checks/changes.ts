import { isAbsent } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import type { Dual } from '../fields/dual.js';
import { placeOf, Refusal, schemaOf, wildcardsIn } from '../fields/field.js';
import { defaultAt, ends, type FieldValue } from '../fields/field-values.js';
import { currencyAt } from '../fields/read.js';
import { isQuantity, kindOf } from '../fields/units.js';
import { convertValue, numberAt, writeNumber } from '../fields/value.js';
import { getAt, matches, without, withValue } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { bind, contains, formatPath, isWildcard, type Location, type Path } from '../json/path.js';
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

/** The field removed, or the field null. */
export function absence(origin: Origin, target: FieldValue, kind: 'missing' | 'null'): Fixture[] {
  const { plain } = origin;
  const { field, location, value } = target;
  const isGapAlready = value === null && !field.optional && !field.default;
  if (isGapAlready || (kind === 'missing' && !isRemovable(target, plain))) return [];
  const changed = kind === 'missing' ? without(plain, location) : withValue(plain, location, null);
  return [{ ...fixtureAt(origin, target, kind, changed, `when ${code(location)} is ${kind}`), gap: location }];
}

export function unknownUnit(origin: Origin, target: FieldValue): Fixture[] {
  const { currencyPath } = target.place;
  const location = currencyPath && bind(currencyPath, target.keys);
  if (!location || isAbsent(target.value) || getAt(origin.plain, location) === undefined) return [];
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
  if (place.values || place.unit === 'rfc3339') return false;
  const value = target.value ?? defaultAt(target, origin.plain);
  return isQuantity(place) ? isAbsent(value) || !(numberAt(value, place) instanceof Refusal) : isNumeric(value);
}

export function zero(origin: Origin, target: FieldValue): Fixture[] {
  if (!holdsNumber(origin, target) || kindOf(target.place.unit) === 'instant') return [];
  const changed = withValue(origin.plain, target.location, writeNumber(decimal(0), target.place) as Json);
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
  return sides.flatMap((side) => {
    const at = side === 'new' ? location : bind(old.path, keys);
    for (const other of others()) {
      const written =
        side === 'new' ? other : convertValue({ value: other, place, currency: currencyAt(plain, place, keys) }, old);
      if (written instanceof Refusal || (side === 'old' && getAt(agreeing, at) === undefined)) continue;
      const payload = withValue(agreeing, at, written);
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
  const paths = project.fields.map((field) => placeOf(field, version)?.path).filter((path) => path !== undefined);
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
