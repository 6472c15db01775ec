import type { Verified } from '../verify/tally.js';
import { junitXml, type TestCase } from './junit-xml.js';

function testCase({ source, line, tool, problems }: Verified): TestCase {
  const name = [line === undefined ? source : `${source}:${line}`, tool ?? []].flat().join(' ');
  const [first] = problems;
  const details = problems.flatMap(({ message, hint }) => [message, hint ?? []].flat()).slice(1, 100);
  return { name, result: first && { status: 'failure', message: first.message, type: first.code, details } };
}

/** A suite for each input, with a case for each payload or call. */
export function verifyJunit(cases: readonly Verified[]): string {
  const suites = new Map<string, TestCase[]>();
  for (const found of cases) {
    const suite = suites.get(found.source) ?? [];
    suite.push(testCase(found));
    suites.set(found.source, suite);
  }
  return junitXml(
    'fourcell verify',
    [...suites].map(([name, tests]) => ({ name, cases: tests })),
  );
}
