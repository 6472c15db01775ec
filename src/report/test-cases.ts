// Turns the test suites of a run's outline, which JUnit is also written from, into one flat list for vitest.
import type { RunAnswer } from '../run/answer.js';
import { createNameNumberer } from './junit-xml.js';
import { outlineAnswer } from './outline/answer.js';
import type { TestCase } from './outline/blocks.js';
import { escapeControls } from './terminal/style.js';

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
