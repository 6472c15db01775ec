// A rule says what a run must show to pass, and a verdict says whether it did.

import type { ProblemCode } from '../problems/catalogue.js';
import type { Difference } from './compare.js';
import type { Outcome, Result, Run } from './result.js';

export interface Rule {
  /**
   * `preserve`: give the expected reading, or refuse if a refusal is expected. `refuse`: refuse. `absence`: refuse, or
   * give null for what is unknown. `conflict`: refuse, unless the build does not use the field.
   */
  kind: 'preserve' | 'refuse' | 'absence' | 'conflict';
  /** The reference, or the home build's result. Undefined if no reading is right. */
  expected: Result | undefined;
  mayRefuse?: boolean;
  /** The build does not use the values that cannot be converted, so any reading passes. */
  anyReadingPasses?: boolean;
  /** The build depends on the field that was changed. */
  depends?: boolean;
  /** Keys that were added to the payload, which a build may pass through. */
  addedKeys?: readonly string[];
  /** Whether a difference is one that does not count. */
  isAlike?: ((difference: Difference) => boolean) | undefined;
  /** No schema says that the payload is valid, so a user's adapter may refuse it. */
  mayBeInvalid?: boolean | undefined;
  /** Adapters' output must be valid under their target schemas. */
  needsValidOutput?: boolean;
  /** Set if a lossy adapter rounded this payload. It says whether that is allowed. */
  rounded?: 'passes' | 'fails' | undefined;
  /** For a model: the texts that it is shown for the unchanged scenario. The reference's text is first. */
  baseTexts?: readonly string[];
  /** For a model: every answer that it gave to the reference's text. */
  noise?: readonly Result[];
}

export interface Verdict {
  outcome: Outcome;
  ok: boolean;
  problem?: ProblemCode;
  /** Where the reading is wrong, if there was a reading to compare it with. */
  differences?: Difference[] | undefined;
  /** For a model: the sample that decided the verdict, and how many passed. */
  sample?: Result | undefined;
  agreed?: number;
}

export const PRESERVED: Verdict = { outcome: 'preserved', ok: true };

export function failing(outcome: Outcome, problem: ProblemCode, differences?: Difference[]): Verdict {
  return { outcome, ok: false, problem, differences };
}

/** A payload's run, the rule that it was held to, and the verdict. */
export interface Judged {
  rule: Rule;
  run: Run;
  verdict: Verdict;
}

/** The parts of a rule that are the same for every fixture of a cell. */
export type Allowances = Omit<Rule, 'kind' | 'expected'>;
