// The JUnit report of `verify`. It has a case for every payload, and the answer keeps only problems, so it has no outline.
import type { VerifiedCase } from '../verify/tally.js';
import { renderJunit } from './junit-xml.js';
import type { TestCase, TestSuite } from './outline/blocks.js';
import { makeFailure } from './outline/source.js';

const MOST_DETAIL_LINES = 100;

function makePayloadCase({ source, line, tool, problems }: VerifiedCase): TestCase {
  const place = line === undefined ? source : `${source}:${line}`;
  const name = tool === undefined ? place : `${place} ${tool}`;
  const [first] = problems;
  if (!first) return { name };
  const lines = problems.flatMap(({ message, hint }) => (hint === undefined ? [message] : [message, hint]));
  return { name, result: makeFailure(first.code, first.message, lines.slice(1, MOST_DETAIL_LINES)) };
}

/** A suite for each input, with a case for each payload or call. */
export function renderVerifyJunit(results: readonly VerifiedCase[]): string {
  const suites = new Map<string, TestSuite>(results.map(({ source }) => [source, { name: source, cases: [] }]));
  for (const result of results) suites.get(result.source)?.cases.push(makePayloadCase(result));
  return renderJunit('fourcell verify', [...suites.values()]);
}
