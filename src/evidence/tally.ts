// Counts what happened in one cell, in a form that can be added up over batches, processes and shards.

import type { Verdict } from '../judge/rule.js';
import type { Bounded } from './bounded.js';
import { emptyBounded } from './bounded.js';
import type { Cause } from './cause.js';
import { addCauses } from './cause.js';
import type { Outcomes } from './outcomes.js';
import { emptyOutcomes, sumOutcomes } from './outcomes.js';

/** All that was counted in one cell. A stored replay holds these. */
export interface Tally {
  outcomes: Outcomes;
  /** Payloads that there was nothing to compare with. */
  unjudged: number;
  causes: Bounded<Cause>;
  /** In `fuzz`: how many drifted payloads there were of each kind and field. `outcomes` does not count those. */
  driftCounts?: { fixture: string; field: string | null; count: number }[];
  /** In `fuzz`: how many payloads were tried again in a second time zone. */
  secondZoneCount?: number;
}

export function countPayloads({ outcomes, unjudged }: Pick<Tally, 'outcomes' | 'unjudged'>): number {
  return sumOutcomes(outcomes) + unjudged;
}

export function emptyTally(): Tally {
  return { outcomes: emptyOutcomes(), unjudged: 0, causes: emptyBounded() };
}

/** Counts one payload. It has no verdict if there was nothing to compare it with. */
export function countVerdict(tally: Tally, verdict: Pick<Verdict, 'outcome'> | undefined): void {
  if (verdict === undefined || verdict.outcome === 'unverified') tally.unjudged++;
  else tally.outcomes[verdict.outcome]++;
}

export function addNumbers<T extends object>(into: T, more: T): T {
  const sums = into as Record<string, number>;
  for (const [key, count] of Object.entries(more)) sums[key] = (sums[key] ?? 0) + count;
  return into;
}

export function addTally(into: Tally, more: Tally): void {
  addNumbers(into.outcomes, more.outcomes);
  into.unjudged += more.unjudged;
  addCauses(into.causes, more.causes);
}

export function listCauses({ causes }: Tally): Cause[] {
  return [...causes.entries.map(([, cause]) => cause), ...(causes.rest ? [causes.rest] : [])];
}
