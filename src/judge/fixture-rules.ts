import { isAllowed } from '../fields/allowed.js';
import { placeOf } from '../fields/field.js';
import { withDefaults } from '../fields/field-values.js';
import type { Json } from '../json/value.js';
import { buildsOf } from '../project/project.js';
import type { Expected } from './agreement.js';
import { judgeAgreement, wasRounded } from './agreement.js';
import { alikeIn, isWithin } from './alike.js';
import type { RoutedCell } from './claims.js';
import { unmet } from './expect.js';
import type { Fixture } from './fixture.js';
import { judged, judgeZeroAgainstMissing, sameResult } from './judge.js';
import { answerOf } from './model.js';
import type { Result, Run } from './result.js';
import { isRefusal } from './result.js';
import type { Allowances, Judged, Rule, Verdict } from './rule.js';
import { PRESERVED } from './rule.js';

/** What a cell's fixtures are measured against. */
export interface Baseline {
  /** The scenario's reference; for a drifted payload, the reading before it drifted. */
  reference: Result | undefined;
  /** The payload that the fixtures are changes to. */
  unchanged?: Json | undefined;
  context: Json;
  depends(fixture: Fixture): boolean;
  /** `mayRefuse` in a scenario that the build's version cannot express, and so on. */
  allowed: Allowances;
  /** The scenario or the claim says that `base` must be refused. */
  mustRefuse?: boolean;
  /** The reference passes on every fixture. */
  drifted?: boolean;
}

/** A drifted payload is held to the reading before it drifted. */
export function driftedFrom(unchanged: Json, reference: Result, context: Json): Baseline {
  return { unchanged, reference, context, depends: () => false, allowed: { rounded: 'passes' }, drifted: true };
}

/** The reading that every cell must give: the oldest home reading that meets the scenario's `expect`. */
export function referenceAmong(
  results: readonly Result[],
  expected: Json | undefined,
  tolerance: number = 0,
): Result | undefined {
  const meets = (r: Result): boolean =>
    r.kind === 'reading' &&
    (expected === undefined || !unmet(expected, r.reading, (change) => tolerance > 0 && isWithin(tolerance, change)));
  for (const result of results) {
    if (result.kind !== 'model') {
      if (meets(result)) return result;
    } else if (result.samples.length === 0 || result.samples.some(meets)) {
      return { ...result, samples: result.samples.filter(meets) };
    }
  }
  return undefined;
}

function ruleFor(cell: RoutedCell, fixture: Fixture, baseline: Baseline): Rule {
  const { project, version } = cell;
  const base = {
    ...baseline.allowed,
    alike: alikeIn(cell, baseline.unchanged ?? fixture.plain),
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
      const cells = buildsOf(project).flatMap((build) => build.cells);
      return preserve(!cells.some((other) => other.version === version && other.claim === 'dual-field'));
    }
    case 'extra':
      return preserve(!isAllowed(project, version, fixture.plain));
    case 'conflict':
      if (fixture.field?.conflict?.startsWith('prefer')) return preserve(true);
      return { ...base, kind: 'conflict', depends: baseline.depends(fixture) };
    case 'valid':
      return preserve(false);
    default:
      return { ...base, kind: 'absence', depends: baseline.depends(fixture) };
  }
}

/** What a fixture means, where that is not what its scenario means. Home must then tell how it reads. */
export interface Situation {
  /** `default`: absence stands for a value. `absent`: it is a state of its own. */
  is: 'default' | 'absent' | 'zero' | 'preferred';
  /** Undefined if the version cannot say it. */
  payload: Json | undefined;
}

export function situationOf({ version }: RoutedCell, { kind, field, plain, departs }: Fixture): Situation | undefined {
  const place = field && placeOf(field, version);
  if (place && (kind === 'missing' || kind === 'null')) {
    if (field.default && !(field.optional && kind === 'null'))
      return { is: 'default', payload: withDefaults(field, place, plain) };
    if (field.optional) return { is: 'absent', payload: plain };
  }
  return departs || kind === 'zero' ? { is: departs ? 'preferred' : 'zero', payload: plain } : undefined;
}

function judgeSituation(
  cell: RoutedCell,
  fixture: Fixture,
  run: Run,
  { allowed }: Baseline,
  home: Situation & { expected: Expected },
): Judged | undefined {
  const { project, version, build } = cell;
  const { is, payload, expected } = home;
  if (is === 'absent' && build.reads === version && isRefusal(run.result)) {
    return judged(
      { kind: 'preserve', expected: undefined, mayRefuse: !isAllowed(project, version, fixture.plain) },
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
  home?: Situation & { expected: Expected },
): Judged | undefined {
  const rule = ruleFor(cell, fixture, baseline);
  rule.rounded =
    rule.kind === 'preserve' && wasRounded(cell, fixture.plain, run) ? (rule.rounded ?? 'fails') : undefined;
  const found = home ? judgeSituation(cell, fixture, run, baseline, home) : judged(rule, run);
  const { drifted, reference } = baseline;
  return found && drifted && reference?.kind === 'reading' && sameResult(reference, run.result)
    ? { ...found, verdict: PRESERVED }
    : found;
}

/** Judges a scenario's payload with no allowance at all, to tell what the build makes of it unaided. */
export function judgeBare(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  { allowed, reference }: Pick<Baseline, 'allowed' | 'reference'>,
  mustRefuse: boolean,
): Judged {
  return judged(
    {
      ...allowed,
      kind: mustRefuse ? 'refuse' : 'preserve',
      expected: reference,
      mayRefuse: false,
      alike: alikeIn(cell, payload),
    },
    run,
  );
}

/** In a home cell that passes `missing`, a zero must not be taken for the same thing. */
export function judgeZero(
  fixture: Fixture,
  zero: Judged,
  missing: Pick<Run, 'result'> & Verdict,
  baseline: Baseline,
): Judged {
  const { field } = fixture;
  if (field?.optional || field?.default || !zero.verdict.ok || !missing.ok || !baseline.depends(fixture)) return zero;
  // A model's answer may rightly stay as it was for both; only one that says "cannot tell" for both is at fault.
  const [first, second] = missing.outcome === 'preserved' ? [] : [answerOf(zero.run.result), answerOf(missing.result)];
  const verdict =
    judgeZeroAgainstMissing(zero.run.result, missing.result) ??
    (first && second && judgeZeroAgainstMissing(first, second));
  return verdict ? { ...zero, verdict } : zero;
}
