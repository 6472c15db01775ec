// Makes the outline of any command's answer. A new command needs a case here.
import type { Answer } from '../answers.js';
import { toReport } from '../report.js';
import type { Outline } from './blocks.js';
import { outlineDiff } from './diff.js';
import { outlineExplanation } from './explain.js';
import { initOutline } from './init.js';
import { outlineLock } from './lock.js';
import { outlineReport } from './report.js';
import { outlineSoak } from './soak.js';
import { outlineSpike } from './spike.js';
import { outlineVerify } from './verify.js';

export function outlineAnswer(answer: Answer, dryRun: boolean = false): Outline {
  switch (answer.command) {
    case 'diff':
      return outlineDiff(answer);
    case 'verify':
      return outlineVerify(answer);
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
      return outlineReport(toReport(answer));
  }
}
