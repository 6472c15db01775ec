// The answer of `check`, as `--json` prints it, and the obstacles that its findings are made from. An obstacle fails
// nothing if it is accepted, or if the order in which the team deploys avoids it.

import type { Base } from '../../base/git/git.js';
import { contains, parsePath } from '../../base/json/path.js';
import { type Finding, makeHashId, type NewFinding } from '../../engine/evidence/finding.js';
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
  /** The paths whose values differ from run to run. Only their format was compared. */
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

/** A finding, with what it means for the rollout. */
export interface Obstacle extends Finding {
  /** The order that avoids it, or `none`. */
  needs: Exclude<CheckAnswer['order'], 'either'>;
  /** The path, request or tool to name in order to accept it. Nothing can accept that nothing was tested. */
  subject?: string | undefined;
}

/** `scope` starts with the producer's name. It keeps apart the ids of findings that are otherwise alike. */
export function makeObstacle(scope: string, finding: NewFinding, needs: Obstacle['needs'], subject?: string): Obstacle {
  const id = makeHashId('check', scope, finding.code, finding.cells[0]?.build, subject ?? finding.message);
  return { ...finding, id, needs, subject };
}

/**
 * Whether `--accept` or a `Fourcell-Accept` trailer covers a subject. A path covers what is inside it, except that `$`
 * covers only itself: one word must not switch the whole check off.
 */
export function isAccepted(subject: string | undefined, accepted: readonly string[]): boolean {
  const inner = parsePath(subject ?? '');
  return accepted.some((text) => {
    const outer = parsePath(text);
    return text === subject || (inner && outer && outer.length > 0 && contains(outer, inner));
  });
}

/** The end of a finding's hint. A report leaves it out, and shows the trailer on a line of its own. */
export function describeHowToAccept(trailer: string): string {
  return ` If this is deliberate, put "${trailer}" on a line of a commit message.`;
}
