import { type JunitSuite, junitXml } from './junit-xml.js';
import { blindSpotCases, conditionCase } from './outline/gate.js';
import { reportOutline, sourceOutline } from './outline/report.js';
import { failure, skipped } from './outline/source.js';
import type { Report } from './report.js';

/** The report as JUnit XML. It has a failing case if, and only if, the verdict is against it. */
export function junitOf(report: Report): string {
  const { name, ok, gate, sources } = report;
  const leftOut = sources[0]?.consumersLeftOut ?? [];
  const suites: JunitSuite[] = [
    {
      name: 'gate',
      cases: gate ? [...gate.conditions.map((one) => conditionCase(one, gate)), ...blindSpotCases(gate)] : [],
    },
    ...sources.flatMap((source) => sourceOutline(source, gate).suites()),
    { name: 'consumers', cases: leftOut.map((name) => ({ name, result: skipped('left out by --consumer') })) },
  ];
  const failing = suites.flatMap(({ cases }) => cases).filter(({ result }) => result?.status === 'failure');
  // A gate can be ready over failing evidence, if the condition that reads it was skipped.
  if (ok) for (const test of failing) test.result = skipped(`not part of the verdict: ${test.result?.message}`);
  else if (failing.length === 0) {
    const result = failure('verdict', reportOutline(report).verdict.sentence);
    suites.push({ name: 'verdict', cases: [{ name: 'verdict', result }] });
  }
  return junitXml(name, suites);
}
