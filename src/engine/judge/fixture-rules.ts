// The rule for each kind of fixture: what a build must do when a field is missing, null, zero or in conflict, and so
// on.

import type { Json } from '../../base/json/value.js';
import { hasValidForm } from '../../project/fields/dual.js';
import { getPlace } from '../../project/fields/field.js';
import { withDefaults } from '../../project/fields/field-values.js';
import { listBuilds } from '../../project/project.js';
import { findUnmetExpectation } from '../../runners/compare.js';
import {
  type Allowances,
  type Fixture,
  isRefusal,
  type Judged,
  PRESERVED,
  type Result,
  type Rule,
  type Run,
  type Verdict,
} from '../../runners/result.js';
import { type Expected, isWithinTolerance, judgeAgreement, makeHarmlessTest, wasRounded } from './agreement.js';
import type { RoutedCell } from './cells.js';
import { judgeRun, judgeZeroAgainstMissing, pickAnswer, sameResult } from './judge.js';

/** What a cell's fixtures are compared with. */
export interface Baseline {
  /** The right result for the scenario. For a drifted payload, the result before it drifted. */
  reference: Result | undefined;
  /** The payload before the fixture changed it. */
  unchanged?: Json | undefined;
  context: Json;
  /** Whether the build uses the field that a fixture changes. */
  usesField(fixture: Fixture): boolean;
  /** For example `mayRefuse`, in a scenario that the build's version cannot hold. */
  allowed: Allowances;
  /** The scenario or the claim says that `base` must be refused. */
  mustRefuse?: boolean;
  /** The fixtures are drifts of a generated payload, so giving the reference always passes. */
  drifted?: boolean;
}

/** The baseline for drifts of a payload: they are compared with its reading before it drifted. */
export function makeDriftBaseline(unchanged: Json, reference: Result, context: Json): Baseline {
  return { unchanged, reference, context, usesField: () => false, allowed: { rounded: 'passes' }, drifted: true };
}

/** Picks the reading that every cell must give: the first home reading that meets the scenario's `expect`. */
export function pickReference(
  results: readonly Result[],
  expected: Json | undefined,
  tolerance: number = 0,
): Result | undefined {
  const meetsExpect = (result: Result): boolean =>
    result.kind === 'reading' &&
    (expected === undefined ||
      !findUnmetExpectation(
        expected,
        result.reading,
        (change) => tolerance > 0 && isWithinTolerance(tolerance, change),
      ));
  for (const result of results) {
    if (result.kind !== 'model') {
      if (meetsExpect(result)) return result;
    } else if (result.samples.length === 0 || result.samples.some(meetsExpect)) {
      return { ...result, samples: result.samples.filter(meetsExpect) };
    }
  }
  return undefined;
}

function chooseRule(cell: RoutedCell, fixture: Fixture, baseline: Baseline): Rule {
  const { project, version } = cell;
  const base = {
    ...baseline.allowed,
    isHarmless: makeHarmlessTest(cell, baseline.unchanged ?? fixture.withoutLegacy),
    addedKeys: fixture.addedKeys,
    expected: baseline.reference,
  };
  const preserve = (mayRefuse: boolean): Rule => ({
    ...base,
    kind: 'preserve',
    mayRefuse: base.mayRefuse || mayRefuse,
  });
  switch (fixture.kind) {
    case 'base':
      return baseline.mustRefuse ? { ...base, kind: 'refuse' } : { ...preserve(false), needsValidOutput: true };
    case 'dual': {
      const cells = listBuilds(project).flatMap((build) => build.cells);
      return preserve(!cells.some((other) => other.version === version && other.claim === 'dual-field'));
    }
    case 'extra':
      return preserve(!hasValidForm(project, version, fixture.withoutLegacy));
    case 'conflict':
      if (fixture.field?.conflict?.startsWith('prefer')) return preserve(true);
      return { ...base, kind: 'conflict', usesField: baseline.usesField(fixture) };
    case 'valid':
      return preserve(false);
    default:
      return { ...base, kind: 'absence', usesField: baseline.usesField(fixture) };
  }
}

/** What a fixture means, if that is not what its scenario means. The home build must then say how it should be read. */
interface OwnMeaning {
  /**
   * `default`: a missing value means the default. `absent`: the field is optional. `preferred`: a policy chose one
   * side of a conflict.
   */
  is: 'default' | 'absent' | 'zero' | 'preferred';
  /** The payload to give the home build. Undefined if the version cannot hold it. */
  payload: Json | undefined;
}

export function findOwnMeaning(
  { version }: RoutedCell,
  { kind, field, withoutLegacy, prefersOtherValue }: Fixture,
): OwnMeaning | undefined {
  const place = field && getPlace(field, version);
  if (place && (kind === 'missing' || kind === 'null')) {
    if (field.default && !(field.optional && kind === 'null'))
      return { is: 'default', payload: withDefaults(field, place, withoutLegacy) };
    if (field.optional) return { is: 'absent', payload: withoutLegacy };
  }
  return prefersOtherValue || kind === 'zero'
    ? { is: prefersOtherValue ? 'preferred' : 'zero', payload: withoutLegacy }
    : undefined;
}

function judgeOwnMeaning(
  cell: RoutedCell,
  fixture: Fixture,
  run: Run,
  { allowed }: Baseline,
  home: OwnMeaning & { expected: Expected },
): Judged | undefined {
  const { project, version, build } = cell;
  const { is, payload, expected } = home;
  if (is === 'absent' && build.reads === version && isRefusal(run.result)) {
    return judgeRun(
      { kind: 'preserve', expected: undefined, mayRefuse: !hasValidForm(project, version, fixture.withoutLegacy) },
      run,
    );
  }
  const mayRefuse = allowed.mayRefuse || is === 'preferred' || (is === 'default' && fixture.kind === 'null');
  return judgeAgreement(cell, payload as Json, run, expected, { ...allowed, addedKeys: fixture.addedKeys, mayRefuse });
}

/** Judges a fixture's run by the rule of its kind. Undefined if there is nothing to compare it with. */
export function judgeFixture(
  cell: RoutedCell,
  fixture: Fixture,
  run: Run,
  baseline: Baseline,
  home?: OwnMeaning & { expected: Expected },
): Judged | undefined {
  const rule = chooseRule(cell, fixture, baseline);
  const isRounded = rule.kind === 'preserve' && wasRounded(cell, fixture.withoutLegacy, run);
  rule.rounded = isRounded ? (rule.rounded ?? 'fails') : undefined;
  const found = home ? judgeOwnMeaning(cell, fixture, run, baseline, home) : judgeRun(rule, run);
  const { drifted, reference } = baseline;
  return found && drifted && reference?.kind === 'reading' && sameResult(reference, run.result)
    ? { ...found, verdict: PRESERVED }
    : found;
}

/** Judges a scenario's payload with no refusal allowed, to show what the build does with no bridge. */
export function judgeBare(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  { allowed, reference }: Pick<Baseline, 'allowed' | 'reference'>,
  mustRefuse: boolean,
): Judged {
  return judgeRun(
    {
      ...allowed,
      kind: mustRefuse ? 'refuse' : 'preserve',
      expected: reference,
      mayRefuse: false,
      isHarmless: makeHarmlessTest(cell, payload),
    },
    run,
  );
}

/** A build must not treat zero like a missing value. This compares a `zero` check with the field's `missing` check. */
export function judgeZero(
  fixture: Fixture,
  zero: Judged,
  missing: Pick<Run, 'result'> & Verdict,
  baseline: Baseline,
): Judged {
  const { field } = fixture;
  if (field?.optional || field?.default || !zero.verdict.ok || !missing.ok || !baseline.usesField(fixture)) return zero;
  // A model may rightly give its usual answer for both. It is at fault only if it says "cannot tell" for both.
  let verdict = judgeZeroAgainstMissing(zero.run.result, missing.result);
  const zeroAnswer = pickAnswer(zero.run.result);
  const missingAnswer = pickAnswer(missing.result);
  if (missing.outcome !== 'preserved' && zeroAnswer && missingAnswer) {
    verdict ??= judgeZeroAgainstMissing(zeroAnswer, missingAnswer);
  }
  return verdict ? { ...zero, verdict } : zero;
}
