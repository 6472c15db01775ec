import { isAbsent } from '../fields/absence.js';
import { childOf } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { Difference } from './compare.js';
import { differences, sameReading } from './compare.js';
import { answerOf, judgeModel } from './model.js';
import { isRefusal, type Result, type Run } from './result.js';
import type { Judged } from './rule.js';
import { failing, PRESERVED, type Rule, type Verdict } from './rule.js';

function judgeAbsence(rule: Rule, reading: Json, changes: Difference[]): Verdict {
  if (changes.length === 0) return rule.depends ? failing('wrong', 'guessed') : PRESERVED;
  if (reading === null) return failing('wrong', 'null-reading');
  const stated = changes.filter(({ actual }) => !isAbsent(actual));
  if (!stated[0]) return { outcome: 'unresolved', ok: true };
  const isList = Array.isArray(stated[0].expected) && Array.isArray(stated[0].actual);
  return failing('wrong', isList ? 'list-changed' : 'invented', stated);
}

const NONE: Difference[] = [];

/** The differences that count: a key that the fixture added may be passed through. */
export function findDifferences({ addedKeys, alike }: Rule, reference: Json, reading: Json): Difference[] {
  if (sameReading(reference, reading)) return NONE;
  const isPassedThrough = ({ location, expected }: Difference): boolean =>
    expected === undefined && addedKeys?.includes(location.at(-1) as string) === true;
  return [...differences(reference, reading)].filter((change) => !isPassedThrough(change) && !alike?.(change));
}

function judgeReading(rule: Rule, reading: Json): Verdict {
  const { kind, expected, rounded } = rule;
  const changes = expected?.kind === 'reading' ? findDifferences(rule, expected.reading, reading) : undefined;
  const same = changes?.length === 0;
  if (kind === 'refuse') return failing(same ? 'preserved' : 'wrong', 'not-refused');
  if (kind === 'conflict' && rule.depends) return failing('wrong', 'conflict-read');
  if (kind === 'absence' && changes) return judgeAbsence(rule, reading, changes);
  if (same || rule.excused) return PRESERVED;
  if (rounded && !isRefusal(expected)) {
    return rounded === 'passes' ? { outcome: 'lossy', ok: true } : failing('lossy', 'lossy', changes);
  }
  if (changes) return failing('wrong', kind === 'conflict' ? 'conflict-read' : 'wrong-reading', changes);
  return failing('wrong', isRefusal(expected) ? 'home-refuses' : 'no-reference');
}

/** Where a refusal first made one of the reference's calls with another body. */
function wrongCalls(rule: Rule, effects: Json): Difference[] {
  const callsIn = (reading: Json | undefined): Json[] => [childOf(reading, 'calls') ?? []].flat();
  const right = callsIn(rule.expected?.kind === 'reading' ? rule.expected.reading : undefined);
  return callsIn(effects).flatMap((call, i) => {
    const alike = right.filter((other) =>
      ['method', 'path'].every((key) => childOf(other, key) === childOf(call, key)),
    );
    const changes = alike.map((other) => findDifferences(rule, other, call));
    const first = changes.every((some) => some.length > 0) ? (changes[0] ?? []) : [];
    return first.map((change) => ({ ...change, location: ['calls', i, ...change.location] }));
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
      const harm = result.effects === undefined ? NONE : wrongCalls(rule, result.effects);
      if (harm.length > 0)
        return {
          ...failing('wrong', 'acted-then-refused', harm),
          sample: { kind: 'reading', reading: result.effects as Json },
        };
      const ok = rule.kind !== 'preserve' || rule.mayRefuse || isRefusal(answerOf(rule.expected));
      return ok ? { outcome: result.kind, ok } : failing(result.kind, 'refused');
    }
  }
}

/** The one judge of fixtures, generated payloads and recorded ones. */
export function judge(rule: Rule, run: Run): Verdict {
  const verdict = judgeResult(rule, run.result);
  if (!run.invalid || !rule.needsValidOutput || verdict.outcome === 'error') return verdict;
  return rule.mayRefuse && isRefusal(run.result)
    ? verdict
    : failing(verdict.outcome, 'invalid-output', verdict.differences);
}

export function judged(rule: Rule, run: Run): Judged {
  return { rule, run, verdict: judge(rule, run) };
}

/** Whether a build did the same twice. Two refusals are the same whatever they say; a model is its text. */
export function sameResult(a: Result, b: Result): boolean {
  if (a.kind === 'reading') return b.kind === 'reading' && sameReading(a.reading, b.reading);
  if (a.kind === 'model') return b.kind === 'model' && a.text === b.text;
  return isRefusal(a) ? isRefusal(b) : b.kind === 'error';
}

/** A zero must not look like a missing value. Undefined if the two results can be told apart. */
export function judgeZeroAgainstMissing(zero: Result, missing: Result): Verdict | undefined {
  if (zero.kind === 'error' || !sameResult(zero, missing)) return undefined;
  if (!isRefusal(zero)) return failing('wrong', 'zero-as-missing');
  return isRefusal(missing) && zero.message === missing.message ? failing(zero.kind, 'zero-as-missing') : undefined;
}
