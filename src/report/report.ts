// A report on cells shows one source of evidence, or a gate with all of its sources. This gives both the same shape.
import type { GateAnswer } from '../gate/answer.js';
import type { Answer } from './answers.js';

/** The answer of a command that puts payloads through the cells. Each has an entry in outline/report.ts. */
export type ReportSource = Extract<Answer, { findings: unknown; risks: unknown }>;

/** An answer that has a report on cells. */
export type CellAnswer = ReportSource | GateAnswer;

/** The evidence that one report shows: a command's own, or all that a gate used. */
export interface Report {
  name: string;
  /** The verdict of the command that the report is for. */
  ok: boolean;
  sources: ReportSource[];
  gate?: GateAnswer | undefined;
}

export function toReport(answer: CellAnswer): Report {
  const { name, ok } = answer;
  if (answer.command !== 'gate') return { name, ok, sources: [answer] };
  return { name, ok, sources: Object.values(answer.evidence).filter((source) => source !== undefined), gate: answer };
}
