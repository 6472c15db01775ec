import { shorten } from '../problems/words.js';
import { entities } from './entities.js';
import { safe, safeLines } from './terminal/style.js';

export interface JunitCase {
  name: string;
  /** Absent if it passed. */
  result?: { status: 'failure' | 'skipped'; message: string; type?: string; details?: string[] } | undefined;
}

export interface JunitSuite {
  name: string;
  cases: JunitCase[];
}

const attribute = (text: string): string => entities(safe(shorten(text, 1000)));

/** GitLab keeps only the first of two cases with one name, so a repeated name gets a number. */
export function uniqueNames(): (name: string) => string {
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

const count = (cases: readonly JunitCase[], status: string): number =>
  cases.filter(({ result }) => result?.status === status).length;

/** Jenkins' schema allows `skipped` only on a suite, so it is not among these. */
const counts = (cases: readonly JunitCase[]): string =>
  `tests="${cases.length}" failures="${count(cases, 'failure')}" errors="0"`;

function resultXml({ status, message, type, details = [] }: NonNullable<JunitCase['result']>): string {
  if (status === 'skipped') return `<skipped message="${attribute(message)}"/>`;
  const body = [message, ...details].map((line) => entities(safeLines(shorten(line, 2000)))).join('\n');
  return `<failure message="${attribute(message)}" type="${attribute(type ?? 'failure')}">${body}</failure>`;
}

/** Well-formed JUnit XML, whatever the text. */
export function junitXml(name: string, suites: readonly JunitSuite[]): string {
  const unique = uniqueNames();
  const suiteXml = ({ name, cases }: JunitSuite): string[] => [
    `  <testsuite name="${attribute(name)}" ${counts(cases)} skipped="${count(cases, 'skipped')}">`,
    ...cases.map((test) => {
      const start = `    <testcase classname="${attribute(name)}" name="${unique(attribute(test.name))}"`;
      return test.result ? `${start}>\n      ${resultXml(test.result)}\n    </testcase>` : `${start}/>`;
    }),
    '  </testsuite>',
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${attribute(name)}" ${counts(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.filter(({ cases }) => cases.length > 0).flatMap(suiteXml),
    '</testsuites>\n',
  ].join('\n');
}
