// The answer of `check`, as `--json` prints it.

import type { Base } from '../../base/git/base.js';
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
