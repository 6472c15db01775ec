// The one judge: it holds a run to a rule, and gives the verdict. Every command's payloads end up here.

import { isAbsent } from '../fields/absence.js';
import { getChild } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { Difference } from './compare.js';
import { differences, sameReading } from './compare.js';
import { judgeModel, pickAnswer } from './model.js';
import { isRefusal, type Result, type Run } from './result.js';
import type { Judged } from './rule.js';
import { failing, PRESERVED, type Rule, type Verdict } from './rule.js';

function judgeAbsence(rule: Rule, reading: Json, changes: Difference[]): Verdict {
  if (changes.length === 0) return rule.depends ? failing('wrong', 'guessed') : PRESERVED;
  if (reading === null) return failing('wrong', 'null-reading');
  const invented = changes.filter(({ actual }) => !isAbsent(actual));
  if (!invented[0]) return { outcome: 'unresolved', ok: true };
  const isList = Array.isArray(invented[0].expected) && Array.isArray(invented[0].actual);
  return failing('wrong', isList ? 'list-changed' : 'invented', invented);
}

const NO_DIFFERENCES: Difference[] = [];

/** Finds the differences that count under a rule. A key that the fixture added may be passed through. */
export function findDifferences({ addedKeys, isAlike }: Rule, reference: Json, reading: Json): Difference[] {
  if (sameReading(reference, reading)) return NO_DIFFERENCES;
  const isPassedThrough = ({ location, expected }: Difference): boolean =>
    expected === undefined && addedKeys?.includes(location.at(-1) as string) === true;
  return [...differences(reference, reading)].filter((change) => !isPassedThrough(change) && !isAlike?.(change));
}

function judgeReading(rule: Rule, reading: Json): Verdict {
  const { kind, expected, rounded } = rule;
  const changes = expected?.kind === 'reading' ? findDifferences(rule, expected.reading, reading) : undefined;
  const same = changes?.length === 0;
  if (kind === 'refuse') return failing(same ? 'preserved' : 'wrong', 'not-refused');
  if (kind === 'conflict' && rule.depends) return failing('wrong', 'conflict-read');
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
      if (wrongCalls.length > 0)
        return {
          ...failing('wrong', 'acted-then-refused', wrongCalls),
          sample: { kind: 'reading', reading: result.effects as Json },
        };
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

/**
 * Whether two results are the same. Refusals are, whatever they say. A model is compared by the text that it is shown.
 */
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
