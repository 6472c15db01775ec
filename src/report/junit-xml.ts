// Writes test suites as JUnit XML that is well-formed whatever their text, and that fits Jenkins' schema.
import { shorten } from '../problems/words.js';
import { escapeMarkup } from './entities.js';
import type { TestCase, TestResult, TestSuite } from './outline/blocks.js';
import { escapeControls, escapeControlsInLines } from './terminal/style.js';

const escapeAttribute = (text: string): string => escapeMarkup(escapeControls(shorten(text, 1000)));

/** Returns a function that numbers a name it has seen before. GitLab keeps only the first of two cases with one name. */
export function createNameNumberer(): (name: string) => string {
  const repeats = new Map<string, number>();
  return (name) => {
    let unique = name;
    while (repeats.has(unique)) {
      const count = (repeats.get(name) as number) + 1;
      repeats.set(name, count);
      unique = `${name} (${count})`;
    }
    repeats.set(unique, 1);
    return unique;
  };
}

const countCases = (cases: readonly TestCase[], status: TestResult['status']): number =>
  cases.filter(({ result }) => result?.status === status).length;

/** Jenkins' schema allows `skipped` only on a suite, so it is not among these. */
const renderCounts = (cases: readonly TestCase[]): string =>
  `tests="${cases.length}" failures="${countCases(cases, 'failure')}" errors="0"`;

function renderResult({ status, message, type = 'failure', details = [] }: TestResult): string {
  if (status === 'skipped') return `<skipped message="${escapeAttribute(message)}"/>`;
  const body = [message, ...details].map((line) => escapeMarkup(escapeControlsInLines(shorten(line, 2000)))).join('\n');
  return `<failure message="${escapeAttribute(message)}" type="${escapeAttribute(type)}">${body}</failure>`;
}

/** src/files/own-output.ts recognises an earlier report by its first three lines. */
export function renderJunit(name: string, suites: readonly TestSuite[]): string {
  const makeUnique = createNameNumberer();
  const renderSuite = ({ name: suiteName, cases }: TestSuite): string[] => [
    `  <testsuite name="${escapeAttribute(suiteName)}" ${renderCounts(cases)} skipped="${countCases(cases, 'skipped')}">`,
    ...cases.map((test) => {
      const start = `    <testcase classname="${escapeAttribute(suiteName)}" name="${makeUnique(escapeAttribute(test.name))}"`;
      return test.result ? `${start}>\n      ${renderResult(test.result)}\n    </testcase>` : `${start}/>`;
    }),
    '  </testsuite>',
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escapeAttribute(name)}" ${renderCounts(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.filter(({ cases }) => cases.length > 0).flatMap(renderSuite),
    '</testsuites>\n',
  ].join('\n');
}
