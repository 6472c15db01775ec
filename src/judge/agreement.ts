// Judges a generated or recorded payload: the build must read it as the build of the payload's own version does. That
// build is called the home build.

import { hasValidForm } from '../fields/allowed.js';
import type { Refusal } from '../fields/field.js';
import { countWildcards, getPlace, getVersionSchema } from '../fields/field.js';
import { findMatches, withValue } from '../json/access.js';
import { fillWildcards } from '../json/path.js';
import type { Json } from '../json/value.js';
import { getOwn } from '../json/value.js';
import type { Build } from '../project/project.js';
import { findHomeBuild } from '../project/project.js';
import { makeAlikeTest } from './alike.js';
import type { RoutedCell } from './claims.js';
import { removeBridge } from './claims.js';
import { convertExactly, findAdapters, listDeviations } from './conversion.js';
import { dependsOn } from './dependence.js';
import { judgeRun } from './judge.js';
import type { Result, Run } from './result.js';
import type { Allowances, Judged } from './rule.js';

/**
 * The result that a payload should give. Undefined: the build's version cannot hold the payload. Null: it is not
 * known.
 */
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
  unvouched: boolean | undefined,
): 'maybe-invalid' | 'does-not-fit' | undefined {
  const { project, version, route } = cell;
  const refusingAdapter =
    run.delivered === undefined ? findAdapters(project, route)[run.receipts.length - 1] : undefined;
  if (!refusingAdapter) return undefined;
  if (unvouched && refusingAdapter.code.kind !== 'builtin' && !getVersionSchema(project, version))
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
      isAlike: makeAlikeTest(cell, payload),
    }),
    run,
  );
}
