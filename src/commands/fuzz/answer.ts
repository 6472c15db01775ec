// The JSON answer of `fuzz`.

import type { Json } from '../../base/json/value.js';
import type { MisreadBare, SampledCell } from '../../engine/evidence/conclude.js';
import type { Evidence } from '../../engine/evidence/explain.js';
import type { Finding, Risk } from '../../engine/evidence/finding.js';
import type { WaiverUse } from '../../engine/evidence/waivers.js';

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
