// Judges a generated or recorded payload: the build must read it as the build of the payload's own version does, unless
// exact conversion shows why it cannot.

import { getOrCreate, memoize } from '../../base/collections.js';
import { findMatches, getValue, withoutPath, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { decimal, isWhole } from '../../base/json/decimal.js';
import {
  contains,
  fillWildcards,
  formatPath,
  indexesToWildcards,
  type Key,
  type Location,
} from '../../base/json/path.js';
import { getOwn, isNumeric, type Json, jsonType } from '../../base/json/value.js';
import { type Conversion, createConverter } from '../../project/fields/convert.js';
import { hasValidForm } from '../../project/fields/dual.js';
import {
  countWildcards,
  type Field,
  getPlace,
  getVersionSchema,
  type Place,
  Refusal,
} from '../../project/fields/field.js';
import {
  attachCurrency,
  containsOtherFields,
  listPresentKeys,
  readCurrency,
  valuesAgree,
} from '../../project/fields/read.js';
import { isAbsent, readStored } from '../../project/fields/stored.js';
import { getUnitKind, isQuantity } from '../../project/fields/units.js';
import { convertValue, readNumber } from '../../project/fields/value.js';
import { type Adapter, type Build, findHomeBuild, type Project } from '../../project/project.js';
import { type Difference, differences } from '../../runners/compare.js';
import type { Allowances, Judged, Result, Run } from '../../runners/result.js';
import { dependsOn, type RoutedCell, removeBridge } from './cells.js';
import { judgeRun } from './judge.js';

const getConverters = memoize((_: Project) => new Map<string, (payload: Json) => Conversion>());

function convert(project: Project, from: string, to: string, payload: Json, rounding: boolean): Conversion {
  const create = (): ((payload: Json) => Conversion) =>
    createConverter(project, from, to, rounding ? 'rounded' : undefined);
  return getOrCreate(getConverters(project), `${rounding}\n${from}\n${to}`, create)(payload);
}

export function findAdapters(project: Project, route: readonly string[]): Adapter[] {
  return route.map((name) => project.adapters.find((adapter) => adapter.name === name) as Adapter);
}

/**
 * Converts a payload for a cell's build by the declared fields, through each version on the cell's route. It reports
 * only refusals of fields, since the fields cannot tell what else a schema wants.
 */
export function convertExactly(
  { project, version, build, route }: RoutedCell,
  payload: Json,
  rounding: boolean = false,
): Pick<Conversion, 'payload' | 'refusals'> {
  const direct = version === build.reads ? [] : [{ from: version, to: build.reads }];
  const hops = route.length > 0 ? findAdapters(project, route) : direct;
  let result: Pick<Conversion, 'payload' | 'refusals'> = { payload, refusals: [] };
  for (const hop of hops) {
    const next = convert(project, hop.from, hop.to, result.payload, rounding);
    result = { payload: next.payload, refusals: next.refusals.filter(({ field }) => field !== null) };
    if (result.refusals.length > 0) break;
  }
  return result;
}

/** A value that an adapter wrote differently from the exact conversion. */
export interface Deviation {
  field: Field;
  location: Location;
  exact: Json | undefined;
  written: Json | undefined;
  /** It is a number that is at most one step away, as another way of rounding would put it. */
  isRounding: boolean;
}

function isOneStepAway(place: Place, exact: Json | undefined, written: Json | undefined): boolean {
  if (!isQuantity(place) && !place.step) return false;
  const a = readNumber(exact ?? null, place);
  const b = readNumber(written ?? null, place);
  if (a instanceof Refusal || b instanceof Refusal) return false;
  const distance = a.minus(b).abs();
  return distance.lte(decimal(place.step ?? 1));
}

/** Lists the field values in which an adapter's `output` departs from the `exact` payload of the same version. */
export function listDeviations(project: Project, version: string, exact: Json, output: Json): Deviation[] {
  return project.fields.flatMap((field) => {
    const place = getPlace(field, version);
    if (!place || containsOtherFields(project, field)) return [];
    return listPresentKeys(exact, place).flatMap((keys): Deviation[] => {
      if (valuesAgree(field, keys, { payload: exact, place }, { payload: output, place })) return [];
      const values = { exact: readStored(exact, place, keys), written: readStored(output, place, keys) };
      const currencies = { exact: readCurrency(exact, place, keys), written: readCurrency(output, place, keys) };
      const isOtherCurrency = currencies.exact?.toUpperCase() !== currencies.written?.toUpperCase();
      if (place.currencyPath && isOtherCurrency && values.written !== undefined) {
        return [{ field, location: fillWildcards(place.currencyPath, keys), ...currencies, isRounding: false }];
      }
      const isRounding = isOneStepAway(place, values.exact, values.written);
      return [{ field, location: fillWildcards(place.path, keys), ...values, isRounding }];
    });
  });
}

/** Whether two numbers differ by no more than a relative tolerance. Two whole numbers must always be equal. */
export function isWithinTolerance(tolerance: number, { expected, actual }: Difference): boolean {
  if (!isNumeric(expected) || !isNumeric(actual) || (isWhole(expected) && isWhole(actual))) return false;
  const a = Number(expected);
  const b = Number(actual);
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/**
 * Whether both readings only pass a declared field through, each in the type of some version. The same digits, as in 7
 * and "7", always count as the same. Another spelling of an enum member or a time counts only if it is how the build's
 * own version spells it.
 */
function isPassedThroughField(
  { project, version, build }: RoutedCell,
  payload: Json,
  { expected, actual }: Difference,
): boolean {
  if (isAbsent(expected) || isAbsent(actual) || jsonType(expected) === jsonType(actual)) return false;
  return project.fields.some((field) => {
    const sent = getPlace(field, version);
    const ours = getPlace(field, build.reads);
    if (!sent || !ours) return false;
    return listPresentKeys(payload, sent).some((keys) => {
      const placed = attachCurrency(payload, sent, keys, getValue(payload, fillWildcards(sent.path, keys)) as Json);
      if (placed instanceof Refusal) return false;
      const isWrittenAs = (place: Place, value: Json): boolean => equal(convertValue(placed, place) as Json, value);
      const isWrittenAsInSomeVersion = (value: Json): boolean =>
        Object.values(field.at).some((place) => isWrittenAs(place, value));
      const hasNoUnit = ours.values !== undefined || getUnitKind(ours.unit) === 'instant';
      if (!isWrittenAsInSomeVersion(expected)) return false;
      return String(expected) === String(actual)
        ? isWrittenAsInSomeVersion(actual)
        : hasNoUnit && isWrittenAs(ours, actual);
    });
  });
}

/** Makes the test for differences that do not count in a cell, for one payload. */
export function makeHarmlessTest(cell: RoutedCell, payload: Json): (difference: Difference) => boolean {
  const { tolerance } = cell.consumer;
  return (difference) =>
    (tolerance !== undefined && isWithinTolerance(tolerance, difference)) ||
    isPassedThroughField(cell, payload, difference);
}

/** The keys that the newer of two builds writes in its source, and that the older build's source never mentions. */
export interface NewNames {
  has(key: Key | undefined): boolean;
  /** The cell's build is the newer one. */
  isOwnBuildNewer: boolean;
}

/**
 * Adjusts another build's reading so that this build can be compared with it. If a newer build added a key, only one
 * of the two has it. For such keys, `ours` decides: this build's reading of the same situation in its own version.
 */
export function adjustForAddedKeys(
  { dependence, build }: RoutedCell,
  expected: Result,
  ours: Result | undefined,
  names?: NewNames,
): Result {
  if (expected.kind !== 'reading' || ours?.kind !== 'reading') return expected;
  const { unshared = [], adds = [] } = getOwn(dependence, build.id) ?? {};
  if (unshared.length === 0 && !names) return expected;
  let { reading } = expected;
  for (const { location, expected: theirs, actual } of differences(expected.reading, ours.reading)) {
    const isListed = unshared.some((path) => path.length === location.length && contains(path, location));
    if (!isListed && !names?.has(location.at(-1))) continue;
    const isOurs = isListed ? adds.includes(formatPath(indexesToWildcards(location))) : names?.isOwnBuildNewer;
    if (actual === undefined && !isOurs) reading = withoutPath(reading, location);
    else if (theirs === undefined && actual !== undefined && isOurs) reading = withValue(reading, location, actual);
  }
  return reading === expected.reading ? expected : { kind: 'reading', reading };
}

/** The right result. It is undefined if the build's version cannot hold the payload, and null if it is unknown. */
export type Expected = Result | undefined | null;

/** The allowances for a valid payload that is not a scenario's. */
export const VALID_ALLOWANCES: Allowances = { needsValidOutput: true, rounded: 'passes' };

/** The allowances for a generated payload. With no schema, it is only a guess at what its version may send. */
export const GENERATED_ALLOWANCES: Allowances = { ...VALID_ALLOWANCES, mayBeInvalid: true };

/** Whether the build's own reading of the exactly converted payload may be the reference, if no home build answers. */
export function canBeOwnReference({ build, version, dependence }: RoutedCell): boolean {
  return build.reads !== version && !getOwn(dependence, build.id)?.unconverted.includes(version);
}

/** Converts a payload exactly to the build's version. Undefined if that version cannot hold it. */
export function convertForOwnReference(cell: RoutedCell, payload: Json): Json | undefined {
  const { project, build, version, dependence } = cell;
  const conversion = convertExactly(removeBridge(cell), payload);
  let result: Json | undefined = conversion.payload;
  for (const { field: name } of conversion.refusals) {
    // If the payload's version lacks a field and the build does not use it, borrow its value from a scenario.
    const field = project.fields.find((candidate) => candidate.name === name);
    if (!field || getPlace(field, version) || dependsOn(dependence, build.id, field.name)) return undefined;
    const place = getPlace(field, build.reads);
    if (!place) return undefined;
    const borrowed = project.scenarios
      .map(({ payloads }) => findMatches(getOwn(payloads, build.reads) ?? null, place.path)[0]?.value)
      .find((value) => value !== undefined);
    if (borrowed === undefined) return undefined;
    for (const { keys } of findMatches(result, place.path)) {
      if (keys.length === countWildcards(place.path))
        result = withValue(result, fillWildcards(place.path, keys), borrowed);
    }
  }
  return result;
}

/**
 * Finds out why an adapter that stopped a payload was allowed to. `maybe-invalid`: no schema says that the payload is
 * valid. `does-not-fit`: the target version cannot hold it.
 */
function findAdapterExcuse(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  mayBeInvalid: boolean | undefined,
): 'maybe-invalid' | 'does-not-fit' | undefined {
  const { project, version, route } = cell;
  const refusingAdapter =
    run.delivered === undefined ? findAdapters(project, route)[run.receipts.length - 1] : undefined;
  if (!refusingAdapter) return undefined;
  if (mayBeInvalid && refusingAdapter.code.kind !== 'builtin' && !getVersionSchema(project, version))
    return 'maybe-invalid';
  // If the fields can convert a scenario but not this payload, the target version cannot hold it.
  const fits = (candidate: Json | undefined): boolean => {
    const converted = candidate === undefined ? undefined : convertExactly(cell, candidate);
    return converted?.refusals.length === 0 && hasValidForm(project, cell.build.reads, converted.payload);
  };
  const cannotBeHeld =
    project.fields.length > 0 &&
    !fits(payload) &&
    project.scenarios.slice(0, 5).some(({ payloads }) => fits(getOwn(payloads, version)));
  return cannotBeHeld ? 'does-not-fit' : undefined;
}

/** Whether a lossy adapter only rounded the values that the target version cannot hold. */
export function wasRounded(cell: RoutedCell, payload: Json, run: Run, refusals?: Refusal[]): boolean {
  const { project, route, build } = cell;
  const lossy = findAdapters(project, route).filter((adapter) => adapter.lossy !== undefined);
  if (lossy.length === 0 || run.delivered === undefined) return false;
  // With no fields, only the adapter itself can say that a value did not fit.
  if (project.fields.length === 0)
    return run.receipts.some((receipt) => receipt.lossy.length > 0 && lossy.some(({ name }) => name === receipt.name));
  if (!(refusals ?? convertExactly(cell, payload).refusals).some(({ code }) => code === 'inexact')) return false;
  const rounded = convertExactly(cell, payload, true);
  return (
    rounded.refusals.length === 0 &&
    listDeviations(project, build.reads, rounded.payload, run.delivered).every(({ isRounding }) => isRounding)
  );
}

/** Judges whether a run agrees with the home build. Undefined if nothing failed and nothing could be compared. */
export function judgeAgreement(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  expected: Expected,
  allowed: Allowances,
): Judged | undefined {
  if (expected === null) {
    const alone = judgeRun(
      { ...allowed, kind: 'preserve', expected: undefined, anyReadingPasses: true, mayRefuse: true },
      run,
    );
    return alone.verdict.ok ? undefined : alone;
  }
  const { mayRefuse, needsValidOutput, addedKeys, baseTexts, noise } = allowed;
  const strict = judgeRun(
    { kind: 'preserve', expected, mayRefuse, needsValidOutput, addedKeys, baseTexts, noise },
    run,
  );
  if (strict.verdict.ok) return strict;

  const { build, consumer, version, dependence } = cell;
  const { refusals } = convertExactly(cell, payload);
  // A field that cannot be converted explains a difference only if the home build uses it and this build does not.
  const home = expected?.kind === 'reading' ? findHomeBuild(consumer, version) : undefined;
  const usesRefusedField = ({ id }: Build): boolean =>
    refusals.some(({ field }) => dependsOn(dependence, id, field as string));
  const rounded = wasRounded(cell, payload, run, refusals) ? (allowed.rounded ?? 'fails') : undefined;
  const anyReadingPasses =
    refusals.length > 0 && !usesRefusedField(build) && (home ? usesRefusedField(home) : expected === undefined);
  // The rule is changed in place, since a spread that adds keys is slow in Node 20 and this runs for every record.
  const excuse =
    mayRefuse || refusals.length > 0 ? undefined : findAdapterExcuse(cell, payload, run, allowed.mayBeInvalid);
  const refuses = mayRefuse || refusals.length > 0 || excuse !== undefined;
  return judgeRun(
    Object.assign(strict.rule, {
      mayRefuse: refuses,
      mayBeInvalid: excuse === 'maybe-invalid',
      anyReadingPasses,
      rounded,
      isHarmless: makeHarmlessTest(cell, payload),
    }),
    run,
  );
}
