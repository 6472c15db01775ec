// The JSON answer of `fuzz`, and how many payloads it tries.

import type { Json } from '../../base/json/value.js';
import type { MisreadBare, SampledCell } from '../../engine/evidence/conclude.js';
import type { Evidence } from '../../engine/evidence/explain.js';
import type { Finding, Risk } from '../../engine/evidence/finding.js';
import type { WaiverUse } from '../../engine/evidence/waivers.js';
import { findAdapters } from '../../engine/judge/agreement.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import { findHomeBuild } from '../../project/project.js';
import { getCapabilities } from '../../runners/kinds.js';

/** The smallest payload found that shows one cause in one cell. */
export interface Counterexample extends Evidence {
  /** For a drifted payload: the one that it drifted from. */
  from?: Json | undefined;
  /** Its context, if that is not the first scenario's, and its time zone, if it fails only there. */
  context?: Json | undefined;
  zone?: string | undefined;
  /** How many payloads failed this way. */
  count: number;
  waived: boolean;
  /** A command that finds it again. */
  reproduce: string;
}

/** Refusals that pass, because the home build refuses too or the build's version cannot hold the payload. */
export interface RefusedAlike {
  count: number;
  /** The message and the payload of the first of them. */
  message: string;
  payload: Json;
}

export interface FuzzCell extends SampledCell {
  /** How many valid payloads it got, and how many drifted ones besides. */
  runs: number;
  drifted: number;
  unresolved: RefusedAlike[];
  counterexamples: Counterexample[];
}

export interface FuzzAnswer {
  fourcell: 1;
  command: 'fuzz';
  ok: boolean;
  name: string;
  seed: number;
  cells: FuzzCell[];
  /** Cells that got no payloads, and why. */
  leftOut: { build: string; version: string; reason: string }[];
  /** How many payloads no build of another version judged. */
  unjudged: number;
  findings: Finding[];
  risks: Risk[];
  waivers: WaiverUse[];
  /** Only in a gate's evidence. */
  misreadBare?: MisreadBare[] | undefined;
  /** The files that `--save` wrote, or would in a dry run. */
  written?: string[] | undefined;
}

/** `spawned`: a program is started for each payload. */
export type Pace = 'quick' | 'spawned';

export interface Budget {
  /** Valid payloads for each cell, unless `--runs` says otherwise. */
  runs: number;
  /** By default, the most edge cases to try, and how many random payloads follow them even beyond `runs`. */
  edges: number;
  afterEdges: number;
  /** How many payloads a build is given at once. This decides where a run ends if a build hangs. */
  batch: number;
  /** How many payloads get every drift, and how many more get one. */
  thoroughDrifts: number;
  moreDrifts: number;
  /** The most payloads to try in a second time zone, and the most to make from the code's constants with no schema. */
  extras: number;
  /** How many smaller payloads to try for each counterexample, and how many of them at once. */
  shrinks: number;
  shrinkBatch: number;
}

/** Budgets are counts and never times, so that a seed gives the same answer on every machine. */
export const BUDGETS: Readonly<Record<Pace, Budget>> = {
  quick: {
    runs: 2000,
    edges: Infinity,
    afterEdges: 499,
    batch: 500,
    thoroughDrifts: 4,
    moreDrifts: 300,
    extras: 400,
    shrinks: 3000,
    shrinkBatch: 8,
  },
  spawned: {
    runs: 40,
    edges: 40,
    afterEdges: 0,
    batch: 1,
    thoroughDrifts: 1,
    moreDrifts: 0,
    extras: 6,
    shrinks: 20,
    shrinkBatch: 1,
  },
};

export function findPace({ project, consumer, build, version, route }: RoutedCell): Pace {
  const involved = [build, findHomeBuild(consumer, version), ...findAdapters(project, route)];
  return involved.some((part) => part && getCapabilities(part.code).isSlow) ? 'spawned' : 'quick';
}
