// The type of every JSON answer, from which json-schemas/answer.schema.json is generated. A Report gives the same shape
// to one source of evidence and to a gate with all of its sources.

import type { ExplainAnswer } from '../../base/problems/catalogue.js';
import type { CheckAnswer } from '../../commands/check/answer.js';
import type { FuzzAnswer } from '../../commands/fuzz/answer.js';
import type { GateAnswer } from '../../commands/gate/answer.js';
import type { ImpactAnswer } from '../../commands/impact/answer.js';
import type { InitAnswer } from '../../commands/init/answer.js';
import type { LockAnswer } from '../../commands/lock/pins.js';
import type { ReplayAnswer } from '../../commands/replay/answer.js';
import type { RunAnswer } from '../../commands/run/answer.js';
import type { SoakAnswer } from '../../commands/soak/soak.js';
import type { SpikeAnswer } from '../../commands/spike/spike.js';
import type { VerifyAnswer } from '../../commands/verify/tally.js';
import type { DiffAnswer } from '../../schema/diff/answer.js';

/** An answer of a command that takes `--consumer`. */
interface Narrowable {
  /** The consumers that `--consumer` left out. The answer says nothing about them. */
  consumersLeftOut?: string[] | undefined;
}

/** What a command prints with `--json`. Later releases may add keys, and codes of findings and risks. */
export type Answer =
  | (RunAnswer & Narrowable)
  | (FuzzAnswer & Narrowable)
  | (ImpactAnswer & Narrowable)
  | (CheckAnswer & Narrowable)
  | DiffAnswer
  | (ReplayAnswer & Narrowable)
  | GateAnswer
  | VerifyAnswer
  | LockAnswer
  | SpikeAnswer
  | SoakAnswer
  | InitAnswer
  | ExplainAnswer;

/** The answer of a command that tests builds against versions of a payload. Each has an entry in outline/report.ts. */
export type ReportSource = Extract<Answer, { findings: unknown; risks: unknown }>;

/** An answer whose report shows cells. A cell is one build against one version. */
export type CellAnswer = ReportSource | GateAnswer;

export const isCellAnswer = (answer: Answer): answer is CellAnswer => 'risks' in answer;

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
