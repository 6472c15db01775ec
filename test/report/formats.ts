import * as html from '../../src/report/html/page.js';
import { renderJunit } from '../../src/report/junit-xml.js';
import * as markdown from '../../src/report/markdown/page.js';
import { outlineAnswer } from '../../src/report/outline/answer.js';

export const htmlOf = (answer) => html.renderHtml(outlineAnswer(answer));
export const markdownOf = (answer, bytes) => markdown.renderMarkdown(outlineAnswer(answer), bytes);
export const junitOf = (answer) => renderJunit(answer.name, outlineAnswer(answer).suites());
