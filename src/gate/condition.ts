// Builds the result of one condition of the gate.

import { formatList } from '../problems/words.js';
import type { Condition } from './answer.js';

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
