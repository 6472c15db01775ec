import type { DiffAnswer } from '../diff/answer.js';
import { own } from '../json/value.js';
import { diffJunit } from './diff-junit.js';
import { htmlOf } from './html/page.js';
import { junitOf } from './junit.js';
import { markdownOf } from './markdown/page.js';
import { diffOutline } from './outline/diff.js';
import { reportOutline } from './outline/report.js';
import { type Reported, reportOf } from './report.js';

/** An answer that `--out` writes reports of. */
export type Filed = Reported | DiffAnswer;

/** The name of an answer's report files, less the extension. */
export const reportStem = ({ command }: Filed): string => own({ run: 'matrix', merge: 'replay' }, command) ?? command;

/** The report files by name, but for the JSON answer, which may be too large for one string. */
export function reportFiles(answer: Filed): Record<string, string> {
  if (answer.command === 'diff')
    return { 'diff.md': markdownOf(diffOutline(answer)), 'diff.junit.xml': diffJunit(answer) };
  const [report, stem] = [reportOf(answer), reportStem(answer)];
  const outline = reportOutline(report);
  return {
    [`${stem}.md`]: markdownOf(outline),
    [`${stem}.html`]: htmlOf(outline),
    [`${stem}.junit.xml`]: junitOf(report),
  };
}
