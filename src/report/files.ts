// The report files that `--out` writes for an answer.
import type { DiffAnswer } from '../diff/answer.js';
import { getOwn } from '../json/value.js';
import { renderHtml } from './html/page.js';
import { renderJunit } from './junit-xml.js';
import { renderMarkdown } from './markdown/page.js';
import { outlineDiff } from './outline/diff.js';
import { outlineReport } from './outline/report.js';
import { type CellAnswer, toReport } from './report.js';

/** An answer that `--out` writes reports of. */
export type AnswerWithReports = CellAnswer | DiffAnswer;

/** The name of an answer's report files, without the extension. */
export const chooseReportStem = ({ command }: AnswerWithReports): string =>
  getOwn({ run: 'matrix', merge: 'replay' }, command) ?? command;

/** The text of each file, by its name. The JSON answer is not among them: it may be too large for one string. */
export function renderReportFiles(answer: AnswerWithReports): Record<string, string> {
  if (answer.command === 'diff') {
    const outline = outlineDiff(answer);
    return {
      'diff.md': renderMarkdown(outline),
      'diff.junit.xml': renderJunit('fourcell diff', outline.suites?.() ?? []),
    };
  }
  const outline = outlineReport(toReport(answer));
  const stem = chooseReportStem(answer);
  return {
    [`${stem}.md`]: renderMarkdown(outline),
    [`${stem}.html`]: renderHtml(outline),
    [`${stem}.junit.xml`]: renderJunit(outline.name, outline.suites?.() ?? []),
  };
}
