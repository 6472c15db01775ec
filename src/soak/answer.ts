// The JSON answer of `soak`.

export interface SoakAnswer {
  fourcell: 1;
  command: 'soak';
  /** Always true: a model that cannot be reached must not block a merge. */
  ok: boolean;
  name: string;
  /** `recorded`: every text now has all its samples. */
  status: 'recorded' | 'skipped';
  /** Why the rest was skipped, and what to do about it. */
  reason: string | null;
  hint: string | null;
  /** How many different texts the checks show to models. */
  texts: number;
  /** How many answers were missing at the start, which is how many calls a complete run makes. */
  calls: number;
  /** How many requests were sent, failed ones included, and how many answers were recorded. */
  requests: number;
  recorded: number;
  /** The recordings that no check uses, relative to the matrix file. */
  unused: string[];
  /** The recordings that were written, or that would be in a dry run. */
  written: string[];
}
