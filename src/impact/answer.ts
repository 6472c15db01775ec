import type { MisreadBare, SampledCell } from '../evidence/conclude.js';
import type { Finding, Risk } from '../evidence/finding.js';
import type { WaiverUse } from '../evidence/waivers.js';
import type { Json } from '../json/value.js';
import type { Problem } from '../problems/catalogue.js';

export type ChangeKind = 'removed' | 'added' | 'retyped' | 'values' | 'optional' | 'scaled' | 'differs';

/** A payload that shows a build misreading a change. */
export interface ChangeWitness {
  build: string;
  /** A payload of the build's own version, with the change made to it. */
  payload: Json;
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
  /** The builds that misread it, and the id of the finding that its witness belongs to. */
  failsFor?: string[] | undefined;
  finding?: string | undefined;
  witness?: ChangeWitness | undefined;
  /** For one that fails: a line to put under `fields`, where one could declare it. */
  declaration?: string | undefined;
}

export interface PathRead {
  build: string;
  path: string;
  field: string | null;
}

export interface ImpactAnswer {
  fourcell: 1;
  command: 'impact';
  ok: boolean;
  name: string;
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
