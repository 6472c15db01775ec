// Judges a consumer that is a language model, from the text that it is shown and its recorded answers to that text.

import { sameReading } from './compare.js';
import { isRefusal, type ModelResult, pickWorstOutcome, type Result } from './result.js';
import { failing, PRESERVED, type Rule, type Verdict } from './rule.js';

const UNVERIFIED: Verdict = { outcome: 'unverified', ok: true, problem: 'unverified' };

function sameAnswer(a: Result, b: Result): boolean {
  return a.kind === 'reading' && b.kind === 'reading'
    ? sameReading(a.reading, b.reading)
    : isRefusal(a) && isRefusal(b);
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

/** Judges the text that a model was shown, and then each recorded answer by `judgeOne`. The worst verdict counts. */
export function judgeModel(rule: Rule, shown: ModelResult, judgeOne: (rule: Rule, result: Result) => Verdict): Verdict {
  const { kind, expected, baseTexts = [] } = rule;
  if (rule.depends && baseTexts.includes(shown.text)) {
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
  const sampleRule = { ...rule, expected: answer, depends: kind === 'conflict' && rule.depends };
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
  if (expected?.kind !== 'model' || kind === 'refuse' || sampleRule.depends) return { ...worst, sample, agreed };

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
