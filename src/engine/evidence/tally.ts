// Counts what happened in one cell, in a form that adds up over batches and shards, and holds those counts to each
// waiver's `atMost`.

import { sumBy } from '../../base/collections.js';
import { formatNumber } from '../../base/problems/words.js';
import type { SourceName, Waiver } from '../../project/project.js';
import type { Verdict } from '../../runners/result.js';
import { addCauses, type Bounded, type Cause, emptyBounded } from './cause.js';
import { type Scope, scopesOverlap } from './print-waiver.js';
import { listsName } from './waivers.js';

/** How many payloads had each outcome. */
export interface Outcomes {
  preserved: number;
  unresolved: number;
  rejected: number;
  wrong: number;
  lossy: number;
  error: number;
}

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
  return sumBy(Object.values(outcomes), Number) + unjudged;
}

export function emptyTally(): Tally {
  const outcomes = { preserved: 0, unresolved: 0, rejected: 0, wrong: 0, lossy: 0, error: 0 };
  return { outcomes, unjudged: 0, causes: emptyBounded() };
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

/** How many standard deviations of chance a printed limit allows for. */
const DEVIATIONS = 2.5;
/** The next `fuzz` may have a smaller `--runs`, so its limits are worked out as for samples no larger than these. */
const SMALL_RUN = { valid: 200, drifted: 10 };

/** How many payloads of the kinds that a waiver names were put to a cell. */
function countSample(tally: Tally, fixture: readonly string[], field: readonly string[] | undefined): number {
  const drifts = (tally.driftCounts ?? []).filter(
    (drift) => fixture.includes(drift.fixture) && listsName(field, drift.field),
  );
  return sumBy(drifts, ({ count }) => count) + (fixture.includes('valid') ? countPayloads(tally) : 0);
}

/** How many failed of how many were tried. The second time zone is a sample of its own, and the worse share counts. */
function findWorstShare(causes: readonly Cause[], tally: Tally, total: number): { failed: number; total: number } {
  const failed = sumBy(causes, ({ count, outsideSample = 0 }) => count - outsideSample);
  const inZone = { failed: sumBy(causes, ({ inSecondZone = 0 }) => inSecondZone), total: tally.secondZoneCount ?? 0 };
  return inZone.failed * total > failed * inZone.total ? inZone : { failed, total };
}

const takesSamples = (command: SourceName): boolean => command === 'fuzz' || command === 'replay';

/** Finds the waivers that match more than their `atMost` in some cell, and gives a sentence for each, by its index. */
export function findExceededWaivers(
  waivers: readonly Waiver[],
  tallies: readonly Tally[],
  command: SourceName,
): Map<number, string> {
  const exceeded = new Map<number, string>();
  for (const [index, { atMost, fixture, field, position }] of waivers.entries()) {
    if (atMost === undefined || !takesSamples(command)) continue;
    for (const tally of tallies) {
      const causes = listCauses(tally).filter((cause) => cause.waivers?.includes(index));
      const { failed, total } = findWorstShare(causes, tally, countSample(tally, fixture, field));
      // The margin keeps a share that is met exactly, such as 29% of 100, from failing in binary floats.
      if (failed <= (atMost * total) / 100 + 1e-9) continue;
      const percent = Math.ceil((10_000 * failed) / Math.max(total, failed) - 1e-9) / 100;
      const share = `${percent}% fail (${formatNumber(failed)} of ${formatNumber(total)})`;
      exceeded.set(index, `The waiver on line ${position.line} allows at most ${atMost}%, but ${share}`);
    }
  }
  return exceeded;
}

/** The upper end of Wilson's score interval: the highest true share that could well have given this sample. */
function estimateUpperShare(share: number, size: number): number {
  const spread = DEVIATIONS ** 2 / size;
  return (share + spread / 2 + Math.sqrt(spread * share * (1 - share) + spread ** 2 / 4)) / (1 + spread);
}

/** The `atMost` to print for a scope in a cell, in percent. It is undefined where nearly all payloads fail already. */
export function chooseLimit(scope: Scope, tally: Tally, command: SourceName): number | undefined {
  const fields = scope.field.includes(null) ? undefined : (scope.field as string[]);
  const total = countSample(tally, scope.fixture as string[], fields);
  if (!takesSamples(command) || total === 0) return undefined;
  // Once it is pasted, the waiver also counts the failures of other findings that it matches.
  const causes = listCauses(tally).filter((cause) => cause.scope && scopesOverlap(scope, cause.scope));
  const peak = sumBy(causes, ({ peakShare = 0 }) => peakShare);
  const worst = findWorstShare(causes, tally, total);
  const share = Math.min(1, Math.max(peak, worst.failed / worst.total));
  const smallRun = scope.fixture.includes('valid') ? SMALL_RUN.valid : SMALL_RUN.drifted;
  const byChance = estimateUpperShare(share, command === 'fuzz' ? Math.min(total, smallRun) : total);
  // In a large log chance is small, but one day's traffic is not like the next.
  const byTraffic = Math.min(2 * share, (1 + share) / 2);
  const percent = 100 * Math.max(byChance, byTraffic);
  const step = 10 ** Math.max(0, -Math.floor(Math.log10(percent)));
  const limit = Math.ceil(percent * step - 1e-9) / step;
  return limit < 100 ? limit : undefined;
}
