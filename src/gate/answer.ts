import type { Risk } from '../evidence/finding.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { RolloutPlan, RunAnswer } from '../run/answer.js';

export type ConditionId = 'matrix' | 'drift' | 'replay' | 'lock' | 'producers' | 'traffic' | 'aliases' | 'behaviour';

export const CONDITION_IDS: readonly ConditionId[] = [
  'matrix',
  'drift',
  'replay',
  'lock',
  'producers',
  'traffic',
  'aliases',
  'behaviour',
];

export interface Condition {
  id: ConditionId;
  status: 'passed' | 'failed' | 'skipped' | 'not-needed';
  message: string;
  /** The particulars that the message rests on. */
  evidence: string[];
  /** What to do, if it failed. */
  next?: string | undefined;
}

export interface GateAnswer {
  fourcell: 1;
  command: 'gate';
  ok: boolean;
  name: string;
  to: string;
  verdict: 'ready' | 'blocked';
  conditions: Condition[];
  /** The builds that would misread this version if they still ran. */
  exposed: string[];
  /** The statements in the matrix file that the verdict takes on trust. */
  trusted: string[];
  plan: RolloutPlan;
  risks: Risk[];
  /** The answers that the conditions were read from. */
  evidence: { run: RunAnswer; fuzz?: FuzzAnswer | undefined; replay?: ReplayAnswer | undefined };
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}
