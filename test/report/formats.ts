import * as html from '../../src/report/html/page.js';
import { junitXml } from '../../src/report/junit-xml.js';
import * as markdown from '../../src/report/markdown/page.js';
import { outlineOf } from '../../src/report/outline/answer.js';

export const htmlOf = (answer) => html.htmlOf(outlineOf(answer));
export const markdownOf = (answer, bytes) => markdown.markdownOf(outlineOf(answer), bytes);
export const junitOf = (answer) => junitXml(answer.name, outlineOf(answer).suites());
