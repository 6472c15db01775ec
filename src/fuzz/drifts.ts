import {
  absence,
  conflicts,
  extra,
  fixtureAt,
  holdsNumber,
  isRemovable,
  type Origin,
  placeholders,
  recordsIn,
} from '../checks/changes.js';
import { isAbsent } from '../fields/absence.js';
import { dualOf } from '../fields/dual.js';
import { type Field, type Place, placeOf, schemaOf } from '../fields/field.js';
import { type FieldValue, fieldValuesOf } from '../fields/field-values.js';
import { keysWithin } from '../fields/stored.js';
import { getAt, without, withValue } from '../json/access.js';
import { decimal, isDecimalText, numberFromDecimal } from '../json/decimal.js';
import { bind, formatPath, type Location } from '../json/path.js';
import { isNumeric, isObject, type Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { code, type Fixture, wholeFixture } from '../judge/fixture.js';
import { isMapAt, schemasAt } from '../schema/lookup.js';

/** One way in which a payload can drift. `turn` picks among its variants; undefined if it cannot apply. */
export type Drift = (origin: Origin, turn: number) => Fixture | undefined;

const UNKNOWN_VALUES: readonly Json[] = ['unexpected', 7, null, { nested: [1] }, true, []];

const pick = <T>(items: readonly T[], turn: number): T | undefined => items[turn % items.length];

function renamed(origin: Origin, target: FieldValue): Fixture | undefined {
  const { field, location, value } = target;
  const key = location.at(-1);
  if (typeof key !== 'string' || field.optional || field.default || !isRemovable(target, origin.plain))
    return undefined;
  // One of a place's `paths` may be one that its codec does without.
  if (absence(origin, target, 'missing').length === 0 && value !== null) return undefined;
  const name = `${key}_renamed`;
  const plain = withValue(without(origin.plain, location), [...location.slice(0, -1), name], value as Json);
  return { ...fixtureAt(origin, target, 'missing', plain, `when ${code(location)} is renamed`), addedKeys: [name] };
}

/** A number as text, or text as a number, under both spellings if the payload has both. */
function retyped(origin: Origin, target: FieldValue, old: Place | undefined): Fixture | undefined {
  const { location, value, keys } = target;
  if (isAbsent(value, target.place) || !holdsNumber(origin, target)) return undefined;
  const retype = (payload: Json, at: Location): Json => {
    const held = getAt(payload, at);
    if (isNumeric(held)) return withValue(payload, at, String(held));
    return typeof held === 'string' && isDecimalText(held)
      ? withValue(payload, at, numberFromDecimal(decimal(held)))
      : payload;
  };
  const situation = `when ${code(location)} is ${typeof value === 'string' ? 'a number' : 'text'}`;
  const olds = old ? keysWithin(origin.dress(origin.plain), old, keys).map((item) => bind(old.path, item)) : [];
  const payload = [location, ...olds].reduce(retype, origin.dress(origin.plain));
  return { ...fixtureAt(origin, target, 'retyped', retype(origin.plain, location), situation), payload };
}

/** Reverses the keys of each object that is known to be a record. The order of a map may well be data. */
const reordered: Drift = (origin) => {
  const { project, version, plain, dress } = origin;
  const schema = schemaOf(project, version);
  const onTheWay = new Set(recordsIn(origin).map(formatPath));
  const isRecord = (at: Location): boolean =>
    onTheWay.has(formatPath(at)) ||
    (schema !== undefined && schemasAt(schema, at, 'possible').some((node) => node.properties) && !isMapAt(schema, at));
  const reverse = (value: Json, at: Location = []): Json => {
    if (Array.isArray(value)) return value.map((item, i) => reverse(item, [...at, i]));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, child]) => [key, reverse(child, [...at, key])]);
    return Object.fromEntries(isRecord(at) ? entries.reverse() : entries);
  };
  return wholeFixture('valid', reverse(dress(plain)), plain, 'when its keys are in another order');
};

const extended: Drift = (origin, turn) => {
  const location = pick(recordsIn(origin), turn);
  return location && extra(origin, location, undefined, pick(UNKNOWN_VALUES, turn));
};

/** Every drift that a cell is held to. */
export function driftsFor(cell: RoutedCell): Drift[] {
  const { project } = cell;
  const dual = dualOf(project, cell.version);
  const ofField = (field: Field): Drift[] => {
    const at =
      (make: (origin: Origin, target: FieldValue, turn: number) => Fixture | undefined): Drift =>
      (origin, turn) => {
        const targets = fieldValuesOf({ ...project, fields: [field] }, cell.version, origin.plain);
        const target = pick(targets, turn);
        return target && make(origin, target, Math.floor(turn / targets.length));
      };
    const absent = (kind: 'missing' | 'null'): Drift => at((origin, target) => absence(origin, target, kind)[0]);
    const conflicting = at((origin, target, turn) =>
      pick(conflicts(origin, target, dual, dual.withOldSpellings(origin.plain)), turn),
    );
    // A build in a dual phase cannot see the other side, and with no policy nothing is asked of a conflict.
    const canConflict = field.conflict && cell.claim !== 'dual-field' && dual.aliasOf(field);
    return [
      absent('missing'),
      absent('null'),
      ...(placeOf(field, cell.version)?.absentAs
        ? [at((origin, target, turn) => pick(placeholders(origin, target), turn))]
        : []),
      at(renamed),
      at((origin, target) => retyped(origin, target, dual.aliasOf(field)?.old)),
      ...(canConflict ? [conflicting] : []),
    ];
  };
  return [...project.fields.filter((field) => placeOf(field, cell.version)).flatMap(ofField), extended, reordered];
}
