// Writes results in the forms that test runners read: JUnit XML that fits Jenkins' schema, and a flat list for vitest.

import { shorten } from '../../base/problems/words.js';
import type { RunAnswer } from '../../commands/run/answer.js';
import { chooseStyle, escapeControls, escapeMarkup, joinLines } from './escape.js';
import type { Card, TestCase, TestSuite } from './outline/blocks.js';
import { outlineReport } from './outline/report.js';
import { cardBodyToText } from './terminal.js';

/** A failure as the terminal would print it, with no colour and no wrapping. */
function describeFailure(card: Card): string {
  return joinLines(escapeControls(card.title), cardBodyToText({ ...chooseStyle({}), width: Infinity }, card));
}

const escapeAttribute = (text: string): string => escapeMarkup(escapeControls(shorten(text, 1000)));

/** Returns a function that numbers a name it has seen before. GitLab keeps only the first of two cases with one name. */
function createNameNumberer(): (name: string) => string {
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

/** Jenkins' schema allows `skipped` only on a suite, so it is not among these. */
const renderCounts = (cases: readonly TestCase[]): string =>
  `tests="${cases.length}" failures="${cases.filter(({ failure }) => failure).length}" errors="0"`;

/** Empty for a case that passed. */
function renderResult({ failure, skip }: TestCase): string {
  if (!failure) return skip === undefined ? '' : `<skipped message="${escapeAttribute(skip)}"/>`;
  const body = escapeMarkup(describeFailure(failure).replace(/.+/g, (line) => shorten(line, 2000)));
  return `<failure message="${escapeAttribute(failure.title)}" type="${escapeAttribute(failure.type)}">${body}</failure>`;
}

/** src/base/files/own-output.ts recognises an earlier report by its first three lines. */
export function renderJunit(name: string, suites: readonly TestSuite[]): string {
  const makeUnique = createNameNumberer();
  const renderSuite = ({ name: suiteName, cases }: TestSuite): string[] => [
    `  <testsuite name="${escapeAttribute(suiteName)}" ${renderCounts(cases)} skipped="${cases.filter(({ skip }) => skip !== undefined).length}">`,
    ...cases.map((test) => {
      const start = `    <testcase classname="${escapeAttribute(suiteName)}" name="${makeUnique(escapeAttribute(test.name))}"`;
      const result = renderResult(test);
      return result ? `${start}>\n      ${result}\n    </testcase>` : `${start}/>`;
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

/** A test for vitest to register. Its `failure` says what went wrong and what to do. */
export type RunnerTest = Omit<TestCase, 'failure'> & { failure?: string | undefined };

/** Checks that are not required are left out. No two tests have the same name. */
export function listRunnerTests(answer: RunAnswer): RunnerTest[] {
  const makeUnique = createNameNumberer();
  return (outlineReport(answer).suites?.() ?? []).flatMap((suite) =>
    suite.cases.flatMap(({ name: fullName, line, failure, skip }): RunnerTest | [] => {
      const name = escapeControls(fullName.replace(`${suite.name}: `, () => `${suite.name}, `));
      if (failure) return { name: makeUnique(name), line, failure: describeFailure(failure) };
      if (skip === undefined) return { name: makeUnique(name) };
      const [kind] = skip.split(':');
      return kind === 'not required' ? [] : { name: makeUnique(`${name} [${kind}]`), skip: escapeControls(skip) };
    }),
  );
}
