// Counts of payloads by their outcome.

/** How many payloads had each outcome. */
export interface Outcomes {
  preserved: number;
  unresolved: number;
  rejected: number;
  wrong: number;
  lossy: number;
  error: number;
}

export function emptyOutcomes(): Outcomes {
  return { preserved: 0, unresolved: 0, rejected: 0, wrong: 0, lossy: 0, error: 0 };
}

export function sumOutcomes(outcomes: Outcomes): number {
  return Object.values(outcomes).reduce((sum, count) => sum + count, 0);
}
