import { stringify } from '../json/stringify.js';
import { own } from '../json/value.js';
import { htmlOf } from './html/page.js';
import { junitOf } from './junit.js';
import { markdownOf } from './markdown/page.js';
import type { Reported } from './report.js';
import { reportOf } from './report.js';

/** The report files by name. */
export function reportFiles(answer: Reported): Record<string, string> {
  const report = reportOf(answer);
  const stem = own({ run: 'matrix', merge: 'replay' }, answer.command) ?? answer.command;
  return {
    [`${stem}.json`]: `${stringify(answer, 2)}\n`,
    [`${stem}.md`]: markdownOf(report),
    [`${stem}.html`]: htmlOf(report),
    [`${stem}.junit.xml`]: junitOf(report),
  };
}
