import type { RoutedCell } from '../judge/claims.js';
import { adaptersOn } from '../judge/conversion.js';
import { homeBuild } from '../project/project.js';
import { capabilitiesOf } from '../runners/kinds.js';

/** `spawned`: each payload costs the start of a program. */
export type Pace = 'quick' | 'spawned';

interface Budget {
  /** Valid payloads for each cell, unless `--runs` says otherwise. */
  runs: number;
  /** How many payloads follow the last edge. With none, the edges stop at `runs`. */
  afterEdges: number;
  batch: number;
  /** How many payloads get every drift, and how many more get one. */
  thoroughDrifts: number;
  moreDrifts: number;
  /** Payloads for a second time zone, and those with a constant of the code that no schema vouches for. */
  extras: number;
  /** Payloads to try for each counterexample. */
  shrinks: number;
}

/** Budgets are counts and never times, so that the answer is the same on every machine. */
export const BUDGETS: Readonly<Record<Pace, Budget>> = {
  quick: { runs: 2000, afterEdges: 500, batch: 250, thoroughDrifts: 4, moreDrifts: 300, extras: 400, shrinks: 3000 },
  spawned: { runs: 40, afterEdges: 0, batch: 1, thoroughDrifts: 1, moreDrifts: 0, extras: 6, shrinks: 20 },
};

export function paceOf({ project, consumer, build, version, route }: RoutedCell): Pace {
  const involved = [build, homeBuild(consumer, version), ...adaptersOn(project, route)];
  return involved.some((part) => part && capabilitiesOf(part.code).costly) ? 'spawned' : 'quick';
}

/** Fewer different payloads than this say little, however often each is run. */
export const ENOUGH_VARIETY = 20;
