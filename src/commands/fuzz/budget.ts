// How many payloads `fuzz` tries, by how costly a cell is to run.

import { findAdapters } from '../../engine/judge/agreement.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import { findHomeBuild } from '../../project/project.js';
import { getCapabilities } from '../../runners/kinds.js';

/** `spawned`: a program is started for each payload. */
export type Pace = 'quick' | 'spawned';

interface Budget {
  /** Valid payloads for each cell, unless `--runs` says otherwise. */
  runs: number;
  /** How many random payloads must follow the last edge case. If it is 0, the edge cases stop at `runs`. */
  afterEdges: number;
  batch: number;
  /** How many payloads get every drift, and how many more get one. */
  thoroughDrifts: number;
  moreDrifts: number;
  /** The most payloads to try in a second time zone, and the most to make from the code's constants with no schema. */
  extras: number;
  /** How many smaller payloads to try for each counterexample. */
  shrinks: number;
}

/** Budgets are counts and never times, so that the answer is the same on every machine. */
export const BUDGETS: Readonly<Record<Pace, Budget>> = {
  quick: { runs: 2000, afterEdges: 500, batch: 250, thoroughDrifts: 4, moreDrifts: 300, extras: 400, shrinks: 3000 },
  spawned: { runs: 40, afterEdges: 0, batch: 1, thoroughDrifts: 1, moreDrifts: 0, extras: 6, shrinks: 20 },
};

export function findPace({ project, consumer, build, version, route }: RoutedCell): Pace {
  const involved = [build, findHomeBuild(consumer, version), ...findAdapters(project, route)];
  return involved.some((part) => part && getCapabilities(part.code).isSlow) ? 'spawned' : 'quick';
}

/** With fewer different payloads than this, a pass shows little. */
export const ENOUGH_VARIETY = 20;
