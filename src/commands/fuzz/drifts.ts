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

/** Lists the variants of one mistake in one value of a field. */
type Mutation = (origin: FixtureSource, target: FieldValue) => Fixture[];

const renameKey: Mutation = (origin, target) => {
  const { field, location, value } = target;
  const key = location.at(-1);
  if (typeof key !== 'string' || field.optional || field.default || !isRemovable(target, origin.withoutLegacy))
    return [];
  // If a codec can do without this key, renaming it loses nothing.
  if (makeAbsentFixtures(origin, target, 'missing').length === 0 && value !== null) return [];
  const name = `${key}_renamed`;
  const withoutLegacy = withValue(
    withoutPath(origin.withoutLegacy, location),
    [...location.slice(0, -1), name],
    value as Json,
  );
  const fixture = makeFieldFixture(origin, target, 'missing', withoutLegacy, `when ${quotePath(location)} is renamed`);
  return [{ ...fixture, addedKeys: [name] }];
};

/** Turns a number into text, or text into a number. */
function retype(payload: Json, at: Location): Json {
  const current = getValue(payload, at);
  if (isNumeric(current)) return withValue(payload, at, String(current));
  return typeof current === 'string' && isDecimalText(current)
    ? withValue(payload, at, numberFromDecimal(decimal(current)))
    : payload;
}

/** If the payload has a legacy key for the value, that changes too. */
const retypeValue: Mutation = (origin, target) => {
  const { field, location, value, keys } = target;
  if (isAbsent(value, target.place) || !holdsNumber(origin, target)) return [];
  const sent = origin.addLegacyKeys(origin.withoutLegacy);
  const old = getDualPhase(origin.project, origin.version).findAlias(field)?.old;
  const legacyLocations = old ? expandKeys(sent, old, keys).map((item) => fillWildcards(old.path, item)) : [];
  const description = `when ${quotePath(location)} is ${typeof value === 'string' ? 'a number' : 'text'}`;
  const fixture = makeFieldFixture(origin, target, 'retyped', retype(origin.withoutLegacy, location), description);
  return [{ ...fixture, payload: [location, ...legacyLocations].reduce(retype, sent) }];
};

/** Reverses the keys of each object that is known to have fixed keys. In a map, the order may be data. */
const reverseKeys: Drift = (origin) => {
  const { project, version, withoutLegacy, addLegacyKeys } = origin;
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
  return makeWholeFixture(
    'valid',
    reverse(addLegacyKeys(withoutLegacy)),
    withoutLegacy,
    'when its keys are in another order',
  );
};

const addUnknownKey: Drift = (origin, turn) => {
  const location = pick(listRecordLocations(origin), turn);
  return location && makeUnknownKeyFixture(origin, location, undefined, pick(UNKNOWN_VALUES, turn));
};

/** Lists every drift that applies to a cell. */
export function listDrifts({ project, version, claim }: RoutedCell): Drift[] {
  const dual = getDualPhase(project, version);
  const listMutations = (field: Field, place: Place): Mutation[] => {
    const mutations: Mutation[] = [
      (origin, target) => makeAbsentFixtures(origin, target, 'missing'),
      (origin, target) => makeAbsentFixtures(origin, target, 'null'),
      ...(place.absentAs ? [makePlaceholderFixtures] : []),
      renameKey,
      retypeValue,
    ];
    // In a `dual-field` cell the build reads only the legacy key. With no conflict policy, nothing is required.
    if (field.conflict && claim !== 'dual-field' && dual.findAlias(field)) {
      mutations.push((origin, target) =>
        makeConflictFixtures(origin, target, dual, dual.addLegacyKeys(origin.withoutLegacy)),
      );
    }
    return mutations;
  };
  const fieldDrifts = project.fields.flatMap((field) => {
    const place = getPlace(field, version);
    if (!place) return [];
    return listMutations(field, place).map(
      (mutate): Drift =>
        (origin, turn) => {
          const targets = listFieldValues({ ...project, fields: [field] }, version, origin.withoutLegacy);
          const target = pick(targets, turn);
          return target && pick(mutate(origin, target), Math.floor(turn / targets.length));
        },
    );
  });
  return [...fieldDrifts, addUnknownKey, reverseKeys];
}
