// The ways in which a valid payload can drift: a field goes missing, is null, is renamed or changes type, a key is
// added, or the keys are reordered.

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

/** Applies one drift to a payload. `turn` picks one of its variants. Returns undefined if it cannot apply. */
export type Drift = (origin: Origin, turn: number) => Fixture | undefined;

const UNKNOWN_VALUES: readonly Json[] = ['unexpected', 7, null, { nested: [1] }, true, []];

const pick = <T>(items: readonly T[], turn: number): T | undefined => items[turn % items.length];

function renameKey(origin: Origin, target: FieldValue): Fixture | undefined {
  const { field, location, value } = target;
  const key = location.at(-1);
  if (typeof key !== 'string' || field.optional || field.default || !isRemovable(target, origin.plain))
    return undefined;
  // If a codec can do without this key, renaming it loses nothing.
  if (absence(origin, target, 'missing').length === 0 && value !== null) return undefined;
  const name = `${key}_renamed`;
  const plain = withValue(without(origin.plain, location), [...location.slice(0, -1), name], value as Json);
  return { ...fixtureAt(origin, target, 'missing', plain, `when ${code(location)} is renamed`), addedKeys: [name] };
}

/** Turns a number into text, or text into a number. If the payload has a legacy key for it, that changes too. */
function retypeValue(origin: Origin, target: FieldValue, old: Place | undefined): Fixture | undefined {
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
  const legacyLocations = old
    ? keysWithin(origin.dress(origin.plain), old, keys).map((item) => bind(old.path, item))
    : [];
  const payload = [location, ...legacyLocations].reduce(retype, origin.dress(origin.plain));
  return { ...fixtureAt(origin, target, 'retyped', retype(origin.plain, location), situation), payload };
}

/** Reverses the keys of each object that is known to have fixed keys. In a map, the order may be data. */
const reverseKeys: Drift = (origin) => {
  const { project, version, plain, dress } = origin;
  const schema = schemaOf(project, version);
  const knownRecords = new Set(recordsIn(origin).map(formatPath));
  const isRecord = (at: Location): boolean =>
    knownRecords.has(formatPath(at)) ||
    (schema !== undefined && schemasAt(schema, at, 'possible').some((node) => node.properties) && !isMapAt(schema, at));
  const reverse = (value: Json, at: Location = []): Json => {
    if (Array.isArray(value)) return value.map((item, i) => reverse(item, [...at, i]));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, child]) => [key, reverse(child, [...at, key])]);
    return Object.fromEntries(isRecord(at) ? entries.reverse() : entries);
  };
  return wholeFixture('valid', reverse(dress(plain)), plain, 'when its keys are in another order');
};

const addUnknownKey: Drift = (origin, turn) => {
  const location = pick(recordsIn(origin), turn);
  return location && extra(origin, location, undefined, pick(UNKNOWN_VALUES, turn));
};

/** Lists every drift that applies to a cell. */
export function listDrifts(cell: RoutedCell): Drift[] {
  const { project } = cell;
  const dual = dualOf(project, cell.version);
  const listFieldDrifts = (field: Field): Drift[] => {
    const atSomeValue =
      (make: (origin: Origin, target: FieldValue, turn: number) => Fixture | undefined): Drift =>
      (origin, turn) => {
        const targets = fieldValuesOf({ ...project, fields: [field] }, cell.version, origin.plain);
        const target = pick(targets, turn);
        return target && make(origin, target, Math.floor(turn / targets.length));
      };
    const absent = (kind: 'missing' | 'null'): Drift =>
      atSomeValue((origin, target) => absence(origin, target, kind)[0]);
    const conflicting = atSomeValue((origin, target, turn) =>
      pick(conflicts(origin, target, dual, dual.withOldSpellings(origin.plain)), turn),
    );
    // In a `dual-field` cell the build sees only one spelling. With no conflict policy, nothing is required.
    const canConflict = field.conflict && cell.claim !== 'dual-field' && dual.aliasOf(field);
    return [
      absent('missing'),
      absent('null'),
      ...(placeOf(field, cell.version)?.absentAs
        ? [atSomeValue((origin, target, turn) => pick(placeholders(origin, target), turn))]
        : []),
      atSomeValue(renameKey),
      atSomeValue((origin, target) => retypeValue(origin, target, dual.aliasOf(field)?.old)),
      ...(canConflict ? [conflicting] : []),
    ];
  };
  return [
    ...project.fields.filter((field) => placeOf(field, cell.version)).flatMap(listFieldDrifts),
    addUnknownKey,
    reverseKeys,
  ];
}
