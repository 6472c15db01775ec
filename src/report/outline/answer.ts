import type { Answer } from '../answers.js';
import { type Reported, reportOf } from '../report.js';
import type { Outline } from './blocks.js';
import { diffOutline } from './diff.js';
import { explainOutline } from './explain.js';
import { initOutline } from './init.js';
import { lockOutline } from './lock.js';
import { reportOutline } from './report.js';
import { soakOutline } from './soak.js';
import { spikeOutline } from './spike.js';
import { verifyOutline } from './verify.js';

/** The commands that are neither a source of evidence nor the gate. */
const OTHERS: Partial<Record<string, (answer: never, dryRun: boolean) => Outline>> = {
  diff: diffOutline,
  verify: verifyOutline,
  lock: lockOutline,
  spike: spikeOutline,
  soak: soakOutline,
  init: initOutline,
  explain: explainOutline,
} satisfies Record<Exclude<Answer, Reported>['command'], unknown>;

/** What any command's answer says, for any format to lay out. */
export function outlineOf(answer: Answer, dryRun: boolean = false): Outline {
  return OTHERS[answer.command]?.(answer as never, dryRun) ?? reportOutline(reportOf(answer as Reported));
}
