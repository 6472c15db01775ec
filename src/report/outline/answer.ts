// Makes the outline of any command's answer. A new command needs a case here.
import type { Answer } from '../answers.js';
import { reportOf } from '../report.js';
import type { Outline } from './blocks.js';
import { diffOutline } from './diff.js';
import { outlineExplanation } from './explain.js';
import { initOutline } from './init.js';
import { outlineLock } from './lock.js';
import { reportOutline } from './report.js';
import { outlineSoak } from './soak.js';
import { outlineSpike } from './spike.js';
import { verifyOutline } from './verify.js';

export function outlineOf(answer: Answer, dryRun: boolean = false): Outline {
  switch (answer.command) {
    case 'diff':
      return diffOutline(answer);
    case 'verify':
      return verifyOutline(answer);
    case 'lock':
      return outlineLock(answer, dryRun);
    case 'spike':
      return outlineSpike(answer);
    case 'soak':
      return outlineSoak(answer, dryRun);
    case 'init':
      return initOutline(answer, dryRun);
    case 'explain':
      return outlineExplanation(answer);
    default:
      return reportOutline(reportOf(answer));
  }
}
