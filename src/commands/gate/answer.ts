// The JSON answer of `gate`, and the helpers that build the result of one condition.

import { formatList } from '../../base/problems/words.js';
import type { Risk } from '../../engine/evidence/finding.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { ImpactAnswer } from '../impact/answer.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { RolloutPlan, RunAnswer } from '../run/answer.js';

export const CONDITION_IDS = [
  'matrix',
  'drift',
  'replay',
  'lock',
  'producers',
  'traffic',
  'aliases',
  'behaviour',
  'coverage',
] as const;
export type ConditionId = (typeof CONDITION_IDS)[number];

export interface Condition {
  id: ConditionId;
  status: 'passed' | 'failed' | 'skipped' | 'not-needed';
  message: string;
  /** The facts that the message rests on. */
  evidence: string[];
  /** What to do, if it failed. */
  next?: string | undefined;
}

/** Something that the evidence could not show, because nothing examined it. */
export interface BlindSpot {
  code: string;
  /** The consumer and field, the field, the build, the path, the source or the condition. `gate.accept` may name it. */
  about: string;
  message: string;
  hint: string;
}

export interface GateAnswer {
  fourcell: 1;
  command: 'gate';
  ok: boolean;
  name: string;
  to: string;
  verdict: 'ready' | 'blocked';
  conditions: Condition[];
  /** The blind spots that `gate.accept` does not name. They block if the gate is `strict`. */
  blindSpots: BlindSpot[];
  strict: boolean;
  /** The day that the gate judged at, in UTC. The quiet period runs from `quietFrom` to this day. */
  asOf: string;
  quietFrom: string;
  /** The builds that are stated to be retired. */
  retired: string[];
  /** The builds that would misread this version if they still ran. */
  exposed: string[];
  /** The statements in the matrix file that the verdict takes on trust. */
  trusted: string[];
  plan: RolloutPlan;
  risks: Risk[];
  /** The answers that the conditions were read from. */
  evidence: {
    run: RunAnswer;
    fuzz?: FuzzAnswer | undefined;
    replay?: ReplayAnswer | undefined;
    impact?: ImpactAnswer | undefined;
  };
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}

/** A condition without its id. The verdict adds that. */
export type ConditionResult = Omit<Condition, 'id'>;

const MAX_EVIDENCE_LINES = 10;

function limitEvidence(evidence: readonly string[]): string[] {
  const distinct = [...new Set(evidence)];
  if (distinct.length <= MAX_EVIDENCE_LINES) return distinct;
  const shown = distinct.slice(0, MAX_EVIDENCE_LINES - 1);
  return [...shown, `and ${distinct.length - shown.length} more`];
}

export function passed(message: string, evidence: readonly string[] = []): ConditionResult {
  return { status: 'passed', message, evidence: limitEvidence(evidence) };
}

export function failed(message: string, evidence: readonly string[], next: string): ConditionResult {
  return { status: 'failed', message, evidence: limitEvidence(evidence), next };
}

export function notNeeded(message: string): ConditionResult {
  return { status: 'not-needed', message, evidence: [] };
}

/** The subject of a sentence with its verb: `a is`, or `a and b are`. */
export function listWithVerb(names: readonly string[], singular: string, plural: string): string {
  return `${formatList(names, 'and', 4)} ${names.length > 1 ? plural : singular}`;
}
