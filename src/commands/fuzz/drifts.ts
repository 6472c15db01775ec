// The ways in which a valid payload can drift: a field goes missing, is null, is renamed or changes type, a key is
// added, or the keys are reordered.

import { getValue, withoutPath, withValue } from '../../base/json/access.js';
import { decimal, isDecimalText, numberFromDecimal } from '../../base/json/decimal.js';
import { fillWildcards, formatPath, type Location } from '../../base/json/path.js';
import { isNumeric, isObject, type Json } from '../../base/json/value.js';
import {
  type FixtureSource,
  holdsNumber,
  isRemovable,
  listRecordLocations,
  makeAbsentFixtures,
  makeConflictFixtures,
  makeFieldFixture,
  makePlaceholderFixtures,
  makeUnknownKeyFixture,
} from '../../engine/checks/mutations.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { type Field, getPlace, getVersionSchema, type Place } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues } from '../../project/fields/field-values.js';
import { expandKeys, isAbsent } from '../../project/fields/stored.js';
import { type Fixture, makeWholeFixture, quotePath } from '../../runners/result.js';
import { findSchemasAt, isMapAt } from '../../schema/lookup.js';

/** Applies one drift to a payload. `turn` picks one of its variants. Returns undefined if it cannot apply. */
export type Drift = (origin: FixtureSource, turn: number) => Fixture | undefined;

const UNKNOWN_VALUES: readonly Json[] = ['unexpected', 7, null, { nested: [1] }, true, []];

const pick = <T>(items: readonly T[], turn: number): T | undefined => items[turn % items.length];

function renameKey(origin: FixtureSource, target: FieldValue): Fixture | undefined {
  const { field, location, value } = target;
  const key = location.at(-1);
  if (typeof key !== 'string' || field.optional || field.default || !isRemovable(target, origin.plain))
    return undefined;
  // If a codec can do without this key, renaming it loses nothing.
  if (makeAbsentFixtures(origin, target, 'missing').length === 0 && value !== null) return undefined;
  const name = `${key}_renamed`;
  const plain = withValue(withoutPath(origin.plain, location), [...location.slice(0, -1), name], value as Json);
  return {
    ...makeFieldFixture(origin, target, 'missing', plain, `when ${quotePath(location)} is renamed`),
    addedKeys: [name],
  };
}

/** Turns a number into text, or text into a number. If the payload has a legacy key for it, that changes too. */
function retypeValue(origin: FixtureSource, target: FieldValue, old: Place | undefined): Fixture | undefined {
  const { location, value, keys } = target;
  if (isAbsent(value, target.place) || !holdsNumber(origin, target)) return undefined;
  const retype = (payload: Json, at: Location): Json => {
    const held = getValue(payload, at);
    if (isNumeric(held)) return withValue(payload, at, String(held));
    return typeof held === 'string' && isDecimalText(held)
      ? withValue(payload, at, numberFromDecimal(decimal(held)))
      : payload;
  };
  const situation = `when ${quotePath(location)} is ${typeof value === 'string' ? 'a number' : 'text'}`;
  const legacyLocations = old
    ? expandKeys(origin.addLegacyKeys(origin.plain), old, keys).map((item) => fillWildcards(old.path, item))
    : [];
  const payload = [location, ...legacyLocations].reduce(retype, origin.addLegacyKeys(origin.plain));
  return { ...makeFieldFixture(origin, target, 'retyped', retype(origin.plain, location), situation), payload };
}

/** Reverses the keys of each object that is known to have fixed keys. In a map, the order may be data. */
const reverseKeys: Drift = (origin) => {
  const { project, version, plain, addLegacyKeys } = origin;
  const schema = getVersionSchema(project, version);
  const knownRecords = new Set(listRecordLocations(origin).map(formatPath));
  const isRecord = (at: Location): boolean =>
    knownRecords.has(formatPath(at)) ||
    (schema !== undefined &&
      findSchemasAt(schema, at, 'possible').some((node) => node.properties) &&
      !isMapAt(schema, at));
  const reverse = (value: Json, at: Location = []): Json => {
    if (Array.isArray(value)) return value.map((item, i) => reverse(item, [...at, i]));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, child]) => [key, reverse(child, [...at, key])]);
    return Object.fromEntries(isRecord(at) ? entries.reverse() : entries);
  };
  return makeWholeFixture('valid', reverse(addLegacyKeys(plain)), plain, 'when its keys are in another order');
};

const addUnknownKey: Drift = (origin, turn) => {
  const location = pick(listRecordLocations(origin), turn);
  return location && makeUnknownKeyFixture(origin, location, undefined, pick(UNKNOWN_VALUES, turn));
};

/** Lists every drift that applies to a cell. */
export function listDrifts(cell: RoutedCell): Drift[] {
  const { project } = cell;
  const dual = getDualPhase(project, cell.version);
  const listFieldDrifts = (field: Field): Drift[] => {
    const atSomeValue =
      (make: (origin: FixtureSource, target: FieldValue, turn: number) => Fixture | undefined): Drift =>
      (origin, turn) => {
        const targets = listFieldValues({ ...project, fields: [field] }, cell.version, origin.plain);
        const target = pick(targets, turn);
        return target && make(origin, target, Math.floor(turn / targets.length));
      };
    const absent = (kind: 'missing' | 'null'): Drift =>
      atSomeValue((origin, target) => makeAbsentFixtures(origin, target, kind)[0]);
    const conflicting = atSomeValue((origin, target, turn) =>
      pick(makeConflictFixtures(origin, target, dual, dual.addLegacyKeys(origin.plain)), turn),
    );
    // In a `dual-field` cell the build sees only one spelling. With no conflict policy, nothing is required.
    const canConflict = field.conflict && cell.claim !== 'dual-field' && dual.findAlias(field);
    return [
      absent('missing'),
      absent('null'),
      ...(getPlace(field, cell.version)?.absentAs
        ? [atSomeValue((origin, target, turn) => pick(makePlaceholderFixtures(origin, target), turn))]
        : []),
      atSomeValue(renameKey),
      atSomeValue((origin, target) => retypeValue(origin, target, dual.findAlias(field)?.old)),
      ...(canConflict ? [conflicting] : []),
    ];
  };
  return [
    ...project.fields.filter((field) => getPlace(field, cell.version)).flatMap(listFieldDrifts),
    addUnknownKey,
    reverseKeys,
  ];
}
