// The report files that `--out` writes for an answer.
import type { DiffAnswer } from '../diff/answer.js';
import { own } from '../json/value.js';
import { htmlOf } from './html/page.js';
import { junitXml } from './junit-xml.js';
import { markdownOf } from './markdown/page.js';
import { diffOutline } from './outline/diff.js';
import { reportOutline } from './outline/report.js';
import { type Reported, reportOf } from './report.js';

/** An answer that `--out` writes reports of. */
export type Filed = Reported | DiffAnswer;

/** The name of an answer's report files, without the extension. */
export const reportStem = ({ command }: Filed): string => own({ run: 'matrix', merge: 'replay' }, command) ?? command;

/** The text of each file, by its name. The JSON answer is not among them: it may be too large for one string. */
export function reportFiles(answer: Filed): Record<string, string> {
  if (answer.command === 'diff') {
    const outline = diffOutline(answer);
    return { 'diff.md': markdownOf(outline), 'diff.junit.xml': junitXml('fourcell diff', outline.suites?.() ?? []) };
  }
  const outline = reportOutline(reportOf(answer));
  const stem = reportStem(answer);
  return {
    [`${stem}.md`]: markdownOf(outline),
    [`${stem}.html`]: htmlOf(outline),
    [`${stem}.junit.xml`]: junitXml(outline.name, outline.suites?.() ?? []),
  };
}
