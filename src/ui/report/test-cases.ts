// Writes results in the forms that test runners read: JUnit XML that fits Jenkins' schema, and a flat list for vitest.

import { groupBy } from '../../base/collections.js';
import { shorten } from '../../base/problems/words.js';
import type { RunAnswer } from '../../commands/run/answer.js';
import type { VerifiedCase } from '../../commands/verify/tally.js';
import { escapeControls, escapeControlsInLines, escapeMarkup } from './escape.js';
import { outlineAnswer } from './outline/answer.js';
import type { TestCase, TestResult, TestSuite } from './outline/blocks.js';
import { makeFailure } from './outline/source.js';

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

/** src/base/files/write.ts recognises an earlier report by its first three lines. */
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

const MAX_DETAIL_LINES = 100;

function makePayloadCase({ source, line, tool, problems }: VerifiedCase): TestCase {
  const place = line === undefined ? source : `${source}:${line}`;
  const name = tool === undefined ? place : `${place} ${tool}`;
  const [first] = problems;
  if (!first) return { name };
  const lines = problems.flatMap(({ message, hint }) => (hint === undefined ? [message] : [message, hint]));
  return { name, result: makeFailure(first.code, first.message, lines.slice(1, MAX_DETAIL_LINES)) };
}

/**
 * The JUnit report of `verify`. It needs every payload, and the answer keeps only problems, so it is not made from an
 * outline. A suite for each input, with a case for each payload or call.
 */
export function renderVerifyJunit(results: readonly VerifiedCase[]): string {
  const bySource = groupBy(results, ({ source }) => source);
  const suites = [...bySource].map(([name, cases]) => ({ name, cases: cases.map(makePayloadCase) }));
  return renderJunit('fourcell verify', suites);
}

/** A test for vitest to register. With neither `failure` nor `skip`, it passes. */
export interface RunnerTest {
  name: string;
  /** What went wrong and what to do, and the line of the matrix file that it is about. */
  failure?: { message: string; line: number | null };
  /** Why it neither passes nor fails. */
  skip?: string;
}

function toRunnerTest(suiteName: string, { name: fullName, result, line = null }: TestCase): RunnerTest {
  const name = escapeControls(fullName.replace(`${suiteName}: `, () => `${suiteName}, `));
  if (!result) return { name };
  const { status, type, message, details = [] } = result;
  if (status === 'skipped') return { name: `${name} [${type}]`, skip: escapeControls(message) };
  return { name, failure: { message: [message, ...details].map(escapeControls).join('\n'), line } };
}

/** Checks that are not required are left out. No two tests have the same name. */
export function listRunnerTests(answer: RunAnswer): RunnerTest[] {
  const suites = outlineAnswer(answer).suites?.() ?? [];
  const tests = suites.flatMap(({ name, cases }) =>
    cases.filter(({ result }) => result?.type !== 'not required').map((test) => toRunnerTest(name, test)),
  );
  const makeUnique = createNameNumberer();
  return tests.map((test) => ({ ...test, name: makeUnique(test.name) }));
}
