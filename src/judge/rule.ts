import type { ProblemCode } from '../problems/catalogue.js';
import type { Difference } from './compare.js';
import type { Outcome, Result, Run } from './result.js';

/** What a run must show to pass. */
export interface Rule {
  /**
   * `preserve`: the expected reading, or a refusal if that is what is expected. `refuse`: a refusal. `absence`: a
   * refusal, or nulls for what is unavailable. `conflict`: a refusal, unless the build has no use for the field.
   */
  kind: 'preserve' | 'refuse' | 'absence' | 'conflict';
  /** The reference, or the home build's result. Undefined if no reading is right. */
  expected: Result | undefined;
  mayRefuse?: boolean;
  /** The build's reading is known not to rest on what cannot be converted, so any reading passes. */
  excused?: boolean;
  /** The build depends on the field that was changed. */
  depends?: boolean;
  /** Keys that were added to the payload, which a build may pass through. */
  addedKeys?: readonly string[];
  /** Whether a difference is one that does not count. */
  alike?: ((difference: Difference) => boolean) | undefined;
  /** Nobody has said that the payload is valid, so an adapter in code may refuse it. */
  unvouched?: boolean | undefined;
  /** Adapters' output must be valid under their target schemas. */
  needsValidOutput?: boolean;
  /** A lossy adapter rounded this payload. If so: whether that passes. */
  rounded?: 'passes' | 'fails' | undefined;
  /** For a model: the texts that stand for the unchanged scenario, the reference's first. */
  baseTexts?: readonly string[];
  /** For a model: every answer that it gave to the reference's text. */
  noise?: readonly Result[];
}

export interface Verdict {
  outcome: Outcome;
  ok: boolean;
  problem?: ProblemCode;
  /** Where the reading is at fault, if there was one to compare it with. */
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

/** What every rule of a cell has, whatever the fixture. */
export type Allowances = Omit<Rule, 'kind' | 'expected'>;
