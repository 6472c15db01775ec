// The JSON answer of `run`.

import type { Evidence } from '../../engine/evidence/explain.js';
import type { Finding, Risk } from '../../engine/evidence/finding.js';
import type { WaiverUse } from '../../engine/evidence/waivers.js';
import type { Claim } from '../../project/project.js';
import type { Outcome } from '../../runners/result.js';
import type { ProducerResult } from '../verify/tally.js';

/** What a model was shown in one check, and how its recorded answers went. */
export interface ModelEvidence {
  text: string;
  /** A unified diff from the reference's text. Null if the two are the same. */
  diff: string | null;
  /** How many answers are recorded for the text, and how many of them pass. */
  samples: number;
  agreed: number;
  /** The paths of the undeclared keys that changed the text. */
  leaked: string[];
}

export interface Check extends Evidence {
  /** The same from run to run. It is its anchor in the HTML report, and what `run --check` takes. */
  id: string;
  /** For a saved counterexample, its file. */
  scenario: string;
  /** Tells apart checks that would otherwise share a name. */
  variant: string | null;
  required: boolean;
  /** Whether it passes, whether or not it is required or waived. */
  ok: boolean;
  waived: boolean;
  /** If it fails: a waiver that would cover it, as a line for the matrix file. */
  waiver?: string | undefined;
  /** If it fails: the id of the finding that it belongs to. */
  finding?: string | undefined;
  model?: ModelEvidence | undefined;
  /** With `--brief`: a payload or a reading was too long, and is only the start of its text. */
  cut?: boolean | undefined;
}

/** What the schemas alone say of a cross cell: whether the build's schema accepts the version's payloads. */
export interface Structure {
  verdict: 'identical' | 'no-break-found' | 'breaks-on-undeclared-keys' | 'breaks';
  reasons: string[];
}

export interface CellResult {
  build: string;
  /** The version that the build is written for. The cell is a home cell if it is `version`. */
  reads: string;
  version: string;
  claim: Claim;
  /** `behavioural` for a model. */
  kind: 'structural' | 'behavioural';
  /** The line of its claim in the matrix file. */
  line: number;
  /** The adapters that its claim runs. */
  route: string[];
  holds: boolean;
  /** The worst outcome of its base payloads with no adapter and no legacy keys. Null if it has no such payloads. */
  bare: Outcome | null;
  /** Why `bare` is not `preserved`. */
  bareReason?: string | undefined;
  /** Whether it needs no bridge to preserve every scenario that its version can hold and it should read. */
  readsBare: boolean;
  /** A home build or an adapter reads a scenario's payload correctly only while the legacy keys are still sent. */
  needsOldSpellings?: boolean | undefined;
  structure?: Structure | undefined;
  checks: Check[];
  /** With `--brief`: how many checks are left out. */
  omitted?: number | undefined;
}

/** How one migration can be shipped, as far as its cells show. */
export interface RolloutStep {
  from: string;
  to: string;
  /** What may ship first. `together`: neither. `unknown`: the cells do not hold, or a build is lacking. */
  order: 'either' | 'consumers-first' | 'producer-first' | 'together' | 'unknown';
  summary: string;
  rollback: { who: 'producer' | 'consumers'; safe: boolean; reason: string }[];
  bridges: { kind: 'adapter' | 'dual-field' | 'cutover'; name: string; fails: string; retire: string }[];
}

export interface RolloutPlan {
  steps: RolloutStep[];
  aliases: { field: string; version: string; old: string; new: string | null; removeIn: string | null }[];
}

export interface RunAnswer {
  fourcell: 1;
  command: 'run';
  ok: boolean;
  name: string;
  /** With `--check`: the one check that the answer is about. */
  only?: string | undefined;
  /** The matrix file's name. */
  file: string;
  /** Oldest first. `fingerprint` is the SHA-256 of the schema's files. */
  versions: { name: string; schema: string | null; fingerprint: string | null }[];
  cells: CellResult[];
  findings: Finding[];
  risks: Risk[];
  waivers: WaiverUse[];
  /** Which builds depend on which field, and in whose reading its value shows. */
  fields: { name: string; dependents: string[]; shownBy: string[] }[];
  producers: ProducerResult[];
  plan: RolloutPlan;
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}
