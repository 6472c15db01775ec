import * as html from '../../src/ui/report/html/page.js';
import * as markdown from '../../src/ui/report/markdown/page.js';
import { outlineAnswer } from '../../src/ui/report/outline/answer.js';
import { renderJunit } from '../../src/ui/report/test-cases.js';

export const htmlOf = (answer) => html.renderHtml(outlineAnswer(answer));
export const markdownOf = (answer, bytes) => markdown.renderMarkdown(outlineAnswer(answer), bytes);
export const junitOf = (answer) => renderJunit(answer.name, outlineAnswer(answer).suites());
