// The one judge: it checks a run against a rule, and gives the verdict. Every command's payloads end up here. At the
// end are two smaller tests: whether a codec changes a value, and whether code has a branch for an enum member.

import { getChild } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { findRoundTripFault } from '../../project/fields/read.js';
import { isAbsent } from '../../project/fields/stored.js';
import { type Difference, differences, sameReading } from '../../runners/compare.js';
import {
  failing,
  isRefusal,
  type Judged,
  type ModelResult,
  PRESERVED,
  pickWorstOutcome,
  type Result,
  type Rule,
  type Run,
  type Verdict,
} from '../../runners/result.js';
import type { RoutedCell } from './cells.js';

const UNVERIFIED: Verdict = { outcome: 'unverified', ok: true, problem: 'unverified' };

/** Like `sameResult`, but two errors are no answer. */
function sameAnswer(a: Result, b: Result): boolean {
  return a.kind !== 'error' && sameResult(a, b);
}

/** Picks the answer that most samples give. In a tie, the earliest wins. */
function pickMostCommon<T extends Result>(samples: readonly T[]): T | undefined {
  const votes = samples.map((sample) => samples.filter((other) => sameAnswer(sample, other)).length);
  return samples[votes.indexOf(Math.max(...votes))];
}

/** A model's most common answer, or undefined if none is recorded. Any other result is returned as it is. */
export function pickAnswer(result: Result | undefined): Result | undefined {
  return result?.kind === 'model' ? pickMostCommon(result.samples) : result;
}

/** Judges the text that a model was shown, and each recorded answer by `judgeOne`. The worst verdict counts. */
function judgeModel(rule: Rule, shown: ModelResult, judgeOne: (rule: Rule, result: Result) => Verdict): Verdict {
  const { kind, expected, baseTexts = [] } = rule;
  if (rule.usesField && baseTexts.includes(shown.text)) {
    if (kind === 'absence') return failing('wrong', 'guessed');
    if (kind === 'conflict') return failing('wrong', 'conflict-read');
  }
  if (shown.samples.length === 0) {
    const isReference = expected?.kind === 'model' && expected.text === shown.text && shown.text === baseTexts[0];
    if (!isReference) return UNVERIFIED;
    return kind === 'refuse' ? failing('preserved', 'not-refused') : PRESERVED;
  }
  const answer = pickAnswer(expected);
  const lacksReferenceAnswer = expected?.kind === 'model' && answer === undefined && kind !== 'refuse';
  // If the text changed and the answer did not, that is the model's own judgement, and no guess by the code.
  const sampleRule = { ...rule, expected: answer, usesField: kind === 'conflict' && rule.usesField };
  const verdicts = shown.samples.map((sample) =>
    lacksReferenceAnswer && sample.kind !== 'error' && (sample.kind === 'reading' || kind === 'preserve')
      ? UNVERIFIED
      : judgeOne(sampleRule, sample),
  );
  const failed = verdicts.filter(({ ok }) => !ok);
  const worst = pickWorst(failed.length > 0 ? failed : verdicts);
  const sample = shown.samples[verdicts.indexOf(worst)] as Result;
  const agreed = verdicts.length - failed.length;
  if (failed.length === 0) return { ...(shown.incomplete ? UNVERIFIED : worst), sample, agreed };
  if (expected?.kind !== 'model' || kind === 'refuse' || sampleRule.usesField) return { ...worst, sample, agreed };

  // The model is to blame, and not the migration, if it also gives the wrong answer to the unchanged text.
  const isNoise =
    expected.text === shown.text
      ? agreed > 0
      : agreed >= failed.length && rule.noise?.some((other) => sameAnswer(other, sample));
  return { ...worst, ...(isNoise && { problem: 'noisy' }), sample, agreed };
}

function pickWorst(verdicts: readonly Verdict[]): Verdict {
  if (verdicts.includes(UNVERIFIED)) return UNVERIFIED;
  const outcome = pickWorstOutcome(verdicts.map((verdict) => verdict.outcome));
  return verdicts.find((verdict) => verdict.outcome === outcome) as Verdict;
}

function judgeAbsence(rule: Rule, reading: Json, changes: Difference[]): Verdict {
  if (changes.length === 0) return rule.usesField ? failing('wrong', 'guessed') : PRESERVED;
  if (reading === null) return failing('wrong', 'null-reading');
  const invented = changes.filter(({ actual }) => !isAbsent(actual));
  if (!invented[0]) return { outcome: 'unresolved', ok: true };
  const isList = Array.isArray(invented[0].expected) && Array.isArray(invented[0].actual);
  return failing('wrong', isList ? 'list-changed' : 'invented', invented);
}

const NO_DIFFERENCES: Difference[] = [];

/** Finds the differences that count under a rule. A key that the fixture added may be passed through. */
export function findDifferences({ addedKeys, isHarmless }: Rule, reference: Json, reading: Json): Difference[] {
  if (sameReading(reference, reading)) return NO_DIFFERENCES;
  const isPassedThrough = ({ location, expected }: Difference): boolean =>
    expected === undefined && addedKeys?.includes(location.at(-1) as string) === true;
  return [...differences(reference, reading)].filter((change) => !isPassedThrough(change) && !isHarmless?.(change));
}

function judgeReading(rule: Rule, reading: Json): Verdict {
  const { kind, expected, rounded } = rule;
  const changes = expected?.kind === 'reading' ? findDifferences(rule, expected.reading, reading) : undefined;
  const same = changes?.length === 0;
  if (kind === 'refuse') return failing(same ? 'preserved' : 'wrong', 'not-refused');
  if (kind === 'conflict' && rule.usesField) return failing('wrong', 'conflict-read');
  if (kind === 'absence' && changes) return judgeAbsence(rule, reading, changes);
  if (same || rule.anyReadingPasses) return PRESERVED;
  if (rounded && !isRefusal(expected)) {
    return rounded === 'passes' ? { outcome: 'lossy', ok: true } : failing('lossy', 'lossy', changes);
  }
  if (changes) return failing('wrong', kind === 'conflict' ? 'conflict-read' : 'wrong-reading', changes);
  return failing('wrong', isRefusal(expected) ? 'home-refuses' : 'no-reference');
}

/** Finds the calls that a build made before it refused, to an endpoint of the reference but with other contents. */
function findWrongCalls(rule: Rule, effects: Json): Difference[] {
  const listCalls = (reading: Json | undefined): Json[] => [getChild(reading, 'calls') ?? []].flat();
  const expectedCalls = listCalls(rule.expected?.kind === 'reading' ? rule.expected.reading : undefined);
  return listCalls(effects).flatMap((call, i) => {
    const comparisons = expectedCalls
      .filter((other) => ['method', 'path'].every((key) => getChild(other, key) === getChild(call, key)))
      .map((other) => findDifferences(rule, other, call));
    if (comparisons.some((changes) => changes.length === 0)) return [];
    return (comparisons[0] ?? []).map((change) => ({ ...change, location: ['calls', i, ...change.location] }));
  });
}

function judgeResult(rule: Rule, result: Result): Verdict {
  switch (result.kind) {
    case 'reading':
      return judgeReading(rule, result.reading);
    case 'error':
      return failing('error', 'error');
    case 'model':
      return judgeModel(rule, result, judgeResult);
    default: {
      const wrongCalls = result.effects === undefined ? NO_DIFFERENCES : findWrongCalls(rule, result.effects);
      if (wrongCalls.length > 0) {
        return {
          ...failing('wrong', 'acted-then-refused', wrongCalls),
          sample: { kind: 'reading', reading: result.effects as Json },
        };
      }
      const ok = rule.kind !== 'preserve' || rule.mayRefuse || isRefusal(pickAnswer(rule.expected));
      return ok ? { outcome: result.kind, ok } : failing(result.kind, 'refused');
    }
  }
}

export function judge(rule: Rule, run: Run): Verdict {
  const verdict = judgeResult(rule, run.result);
  if (!run.invalid || !rule.needsValidOutput || verdict.outcome === 'error') return verdict;
  return rule.mayRefuse && isRefusal(run.result)
    ? verdict
    : failing(verdict.outcome, 'invalid-output', verdict.differences);
}

/** Judges a run, and keeps the rule and the run with the verdict. */
export function judgeRun(rule: Rule, run: Run): Judged {
  return { rule, run, verdict: judge(rule, run) };
}

/** Whether two results are the same. Any two refusals are. A model is compared by the text that it is shown. */
export function sameResult(a: Result, b: Result): boolean {
  if (a.kind === 'reading') return b.kind === 'reading' && sameReading(a.reading, b.reading);
  if (a.kind === 'model') return b.kind === 'model' && a.text === b.text;
  return isRefusal(a) ? isRefusal(b) : b.kind === 'error';
}

/** Fails if a build answers the same for zero as for a missing value. Undefined if the two results differ. */
export function judgeZeroAgainstMissing(zero: Result, missing: Result): Verdict | undefined {
  if (zero.kind === 'error' || !sameResult(zero, missing)) return undefined;
  if (!isRefusal(zero)) return failing('wrong', 'zero-as-missing');
  return isRefusal(missing) && zero.message === missing.message ? failing(zero.kind, 'zero-as-missing') : undefined;
}

/** Fails a check if a codec changes one of the payload's values, whatever the builds read. */
export function failIfCodecChangesValue(
  { project, version }: RoutedCell,
  payload: Json,
  found: Judged | undefined,
): Judged | undefined {
  return found && findRoundTripFault(project, version, payload)
    ? { ...found, verdict: failing('wrong', 'round-trip') }
    : found;
}

/** Makes up a value of the member's type that no code has a branch for. */
export function makeUpMember(member: Json): Json {
  return isNumeric(member) ? 739_182_645 : 'qzvxj';
}

/** Whether two results are the same, except that one repeats `ours` where the other repeats `theirs`. */
export function isSameApartFromEcho(a: Result, ours: Json, b: Result, theirs: Json): boolean {
  if (a.kind !== 'reading' || b.kind !== 'reading') return sameResult(a, b);
  const lower = (value: Json | undefined): string => String(value).toLowerCase();
  return [...differences(a.reading, b.reading)].every(({ expected, actual }) => {
    if (equal(expected, ours) && equal(actual, theirs)) return true;
    if (typeof expected !== 'string' || typeof actual !== 'string') return false;
    return lower(expected) === lower(actual).replaceAll(lower(theirs), () => lower(ours));
  });
}
