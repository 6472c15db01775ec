// The answer of `check`, as `--json` prints it, and which of its findings `--accept` and the `Fourcell-Accept` trailer
// cover.

import type { Base } from '../../base/git/base.js';
import { contains, parsePath } from '../../base/json/path.js';
import type { RolloutOrder } from '../../project/read-check.js';
import type { ImpactAnswer } from '../impact/answer.js';

/** What one producer gave, at the base and in the working tree. */
export interface ProducerSummary {
  name: string;
  /** The consumers that read it. With none, only its own changes were judged. */
  consumers: string[];
  pairs: number;
  /** The records that only one of the two runs gave, such as `record 3` or `GET /orders/7`. */
  onlyAtBase: string[];
  onlyNow: string[];
  /** The paths whose values differ from run to run. Only their spelling was compared. */
  moving: string[];
}

export interface CheckAnswer extends Omit<ImpactAnswer, 'command'> {
  command: 'check';
  base: Base;
  /** The order in which the change can ship safely. */
  order: RolloutOrder | 'none';
  /** The order in which the team deploys, from `--order` or the file. */
  deploys: RolloutOrder;
  producers: ProducerSummary[];
  /** What `--accept` and the commits' trailers name. `used` is false if nothing failed there. */
  accepted: { path: string; used: boolean }[];
}

// The deliberate changes that `--accept` and the `Fourcell-Accept` trailer name.

/**
 * Those of `accepted` that cover a subject, which is a path, a request or a tool. A path covers what is inside it, except
 * that `$` covers only itself: one word must not switch the whole check off.
 */
export function findAccepting(accepted: readonly string[], subject: string): string[] {
  const inner = parsePath(subject);
  return accepted.filter((text) => {
    const outer = parsePath(text);
    return text === subject || (inner && outer && outer.length > 0 && contains(outer, inner));
  });
}

/** The end of a finding's hint. A report leaves it out, and shows the trailer on a line of its own. */
export function describeHowToAccept(trailer: string): string {
  return ` If this is deliberate, put "${trailer}" on a line of a commit message.`;
}
