import { own } from '../json/value.js';
import { htmlOf } from './html/page.js';
import { junitOf } from './junit.js';
import { markdownOf } from './markdown/page.js';
import { reportOutline } from './outline/report.js';
import { type Reported, reportOf } from './report.js';

/** The name of an answer's report files, less the extension. */
export const reportStem = ({ command }: Reported): string =>
  own({ run: 'matrix', merge: 'replay' }, command) ?? command;

/** The report files by name, but for the JSON answer, which may be too large for one string. */
export function reportFiles(answer: Reported): Record<string, string> {
  const [report, stem] = [reportOf(answer), reportStem(answer)];
  const outline = reportOutline(report);
  return {
    [`${stem}.md`]: markdownOf(outline),
    [`${stem}.html`]: htmlOf(outline),
    [`${stem}.junit.xml`]: junitOf(report),
  };
}
