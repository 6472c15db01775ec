// The answer of `impact`, as `--json` prints it.

import type { Json } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import type { MisreadBare, SampledCell } from '../../engine/evidence/conclude.js';
import type { Finding, RecordPlace, Risk } from '../../engine/evidence/finding.js';
import type { WaiverUse } from '../../engine/evidence/waivers.js';
import type { ChangeKind } from '../../infer/changes.js';

/** A payload that shows a build misreading a change. Of recorded traffic it keeps only the values in question. */
export interface ChangeWitness {
  build: string;
  /** The id of its finding. */
  finding: string;
  /** A waiver covers it, so it has no finding. */
  waived: boolean;
  /** A payload that has the change. */
  payload: Json;
  /** Where the records are that the payload was made from, if it was made from recorded traffic. */
  locations?: RecordPlace[] | undefined;
  /** The right reading, if there is one to tell. */
  expected?: Json | undefined;
  actual?: Json | undefined;
  /** What was said with a refusal or an error. */
  message?: string | undefined;
  problem: Problem;
}

/** One way in which payloads of the version `to` differ from those of `from`, which a build was written for. */
export interface Change {
  from: string;
  to: string;
  /** In `check`: the producer whose payload it is. */
  producer?: string | undefined;
  path: string;
  kind: ChangeKind;
  /** For a removed key: its likely new place. */
  movedTo?: string | undefined;
  /** What the kind leaves unsaid: `string to boolean`, `100 times as large`. */
  detail?: string | undefined;
  seenIn: ('schema' | 'samples' | 'traces')[];
  /** The declared field that covers it. */
  field: string | null;
  readBy: string[];
  /** True also if it fails and is `waived`. */
  ok: boolean;
  waived?: boolean | undefined;
  /** The builds that misread it, and a witness for each. */
  failsFor?: string[] | undefined;
  witnesses?: ChangeWitness[] | undefined;
  /** The first of those that no waiver covers, and the id of its finding. */
  witness?: ChangeWitness | undefined;
  finding?: string | undefined;
  /** For one that fails: the lines to put under `fields`, where a field could declare it. */
  declaration?: string | undefined;
}

export interface PathRead {
  build: string;
  path: string;
  field: string | null;
}

/** A value that a build reads, and that samples of different records could not compare. */
export interface UndecidedPath {
  build: string;
  path: string;
}

export interface ImpactAnswer {
  fourcell: 1;
  command: 'impact';
  ok: boolean;
  /** `undecided` fails too: nothing was seen to break, but the samples could not show that the code holds. */
  verdict: 'holds' | 'breaks' | 'undecided';
  name: string;
  /** How many pairs the samples made. With none, only the shape was judged. */
  pairs: number;
  undecided: UndecidedPath[];
  reads: PathRead[];
  changes: Change[];
  /** Its outcomes count the changes that the build reads. */
  cells: SampledCell[];
  findings: Finding[];
  risks: Risk[];
  waivers: WaiverUse[];
  /** Only in a gate's evidence. */
  misreadBare?: MisreadBare[] | undefined;
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}
