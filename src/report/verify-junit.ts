import type { Verified } from '../verify/tally.js';
import { type JunitCase, type JunitSuite, junitXml } from './junit-xml.js';

function testCase({ source, line, tool, problems }: Verified): JunitCase {
  const name = [line === undefined ? source : `${source}:${line}`, tool ?? []].flat().join(' ');
  const [first] = problems;
  const details = problems.flatMap(({ message, hint }) => [message, hint ?? []].flat()).slice(1, 100);
  return { name, result: first && { status: 'failure', message: first.message, type: first.code, details } };
}

/** A suite for each input, with a case for each payload or call. */
export function verifyJunit(cases: readonly Verified[]): string {
  const suites = new Map<string, JunitSuite>(cases.map(({ source }) => [source, { name: source, cases: [] }]));
  for (const found of cases) suites.get(found.source)?.cases.push(testCase(found));
  return junitXml('fourcell verify', [...suites.values()]);
}
