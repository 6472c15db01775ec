import type { FuzzAnswer } from '../fuzz/answer.js';
import type { GateAnswer } from '../gate/answer.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { RunAnswer } from '../run/answer.js';

/** The answer of a command that puts payloads through the cells. */
export type Source = RunAnswer | FuzzAnswer | ReplayAnswer;

/** An answer that has reports. */
export type Reported = Source | GateAnswer;

/** The evidence that one report shows: a command's own, or all that a gate used. */
export interface Report {
  name: string;
  /** The verdict of the command that the report is for. */
  ok: boolean;
  sources: Source[];
  run?: RunAnswer | undefined;
  fuzz?: FuzzAnswer | undefined;
  replay?: ReplayAnswer | undefined;
  gate?: Omit<GateAnswer, 'evidence'> | undefined;
}

export function reportOf(answer: Reported): Report {
  const { name, ok } = answer;
  if (answer.command !== 'gate')
    return { name, ok, sources: [answer], [answer.command === 'merge' ? 'replay' : answer.command]: answer };
  const sources = Object.values(answer.evidence).filter((source) => source !== undefined);
  return { name, ok, sources, ...answer.evidence, gate: answer };
}
