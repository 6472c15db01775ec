import * as html from '../../src/report/html/page.js';
import * as junit from '../../src/report/junit.js';
import * as markdown from '../../src/report/markdown/page.js';
import { outlineOf } from '../../src/report/outline/answer.js';
import { reportOf } from '../../src/report/report.js';

export const htmlOf = (answer) => html.htmlOf(outlineOf(answer));
export const markdownOf = (answer, bytes) => markdown.markdownOf(outlineOf(answer), bytes);
export const junitOf = (answer) => junit.junitOf(reportOf(answer));
