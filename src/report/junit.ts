import type { Evidence } from '../evidence/evidence.js';
import type { Finding } from '../evidence/finding.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { Condition } from '../gate/answer.js';
import { show } from '../json/stringify.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { Check, RunAnswer } from '../run/answer.js';
import { junitXml, type TestCase, type TestSuite } from './junit-xml.js';
import { verdictFor } from './outline/verdict.js';
import type { Report } from './report.js';
import { cellName, checkName, outcomesText, WANTED, whereabouts } from './wording.js';

type Result = TestCase['result'];

const skipped = (message: string): Result => ({ status: 'skipped', message });
const failure = (type: string, message: string, details: string[] = []): Result => ({
  status: 'failure',
  type,
  message,
  details,
});

function evidenceResult(evidence: Evidence & { waived: boolean }, more: string[] = []): Result {
  const { problem, outcome, payload, expected, wanted, actual, waived } = evidence;
  const message = problem?.message ?? outcome;
  if (waived) return skipped(`waived: ${message}`);
  const details = Object.entries({ payload, expected, actual }).flatMap(([label, value]) => {
    if (label === 'expected' && wanted) return [`expected: ${WANTED[wanted]}`];
    return value === undefined ? [] : [`${label}: ${show(value, 500)}`];
  });
  return failure(problem?.code ?? outcome, message, [...(problem ? [problem.hint] : []), ...details, ...more]);
}

function checkResult(check: Check): Result {
  if (!check.required) return skipped(`not required: ${check.problem?.message ?? check.outcome}`);
  if (!check.ok) return evidenceResult(check);
  return check.outcome === 'unverified' ? skipped(`unverified: ${check.problem?.message ?? 'no answer'}`) : undefined;
}

function findingCase(command: string, finding: Finding, noun: string): TestCase {
  const { code, message, hint, cells, line } = finding;
  const subject = cells[0] ? cellName(cells[0]) : line !== null && `line ${line}`;
  const name = [command, subject, code].filter(Boolean).join(': ');
  return { name, result: failure(code, message, [...whereabouts(finding, noun), hint]) };
}

function runSuites(run: RunAnswer): TestSuite[] {
  const cells = run.cells.map((cell) => ({
    name: cellName(cell),
    cases: cell.checks.map((check) => ({
      name: `${cellName(cell)}: ${checkName(check, cell, run)}`,
      result: checkResult(check),
    })),
  }));
  const producers = run.producers.map(({ name, emits, ok, problems }) => {
    const [first = 'it printed no payload', ...others] = problems.slice(0, 20).map(({ message }) => message);
    return { name: `producer ${name} emits ${emits}`, result: ok ? undefined : failure('producer', first, others) };
  });
  // A finding with a count is about checks or a producer, which have their cases.
  const others = run.findings.filter(({ count, code }) => count === 0 && code !== 'producer');
  return [
    ...cells,
    { name: 'producers', cases: producers },
    { name: 'matrix', cases: others.map((finding) => findingCase('matrix', finding, 'check')) },
  ];
}

function cellCases(command: string, { cells, leftOut }: FuzzAnswer | ReplayAnswer): TestCase[] {
  const resultOf = (cell: (typeof cells)[number]): Result => {
    if ('tested' in cell && !cell.tested) return skipped('untested: its version has no records');
    return cell.holds ? undefined : failure('cell', `it does not hold: ${outcomesText(cell.outcomes)}`);
  };
  return [
    ...cells.map((cell) => ({ name: `${command}: ${cellName(cell)}`, result: resultOf(cell) })),
    ...leftOut.map((cell) => ({ name: `${command}: ${cellName(cell)}`, result: skipped(cell.reason) })),
  ];
}

function fuzzSuite(fuzz: FuzzAnswer): TestSuite {
  const found = fuzz.cells.flatMap((cell) =>
    cell.counterexamples.map((example) => ({
      name: `fuzz: ${cellName(cell)}: ${[example.fixture, example.field ?? 'payload'].join(' ')}`,
      result: evidenceResult(example, [example.reproduce]),
    })),
  );
  const shown = new Set<string | undefined>(
    fuzz.cells.flatMap((cell) => cell.counterexamples.map(({ problem }) => problem?.code)),
  );
  const others = fuzz.findings.filter(({ code }) => !shown.has(code)).map((f) => findingCase('fuzz', f, 'payload'));
  return { name: 'fuzz', cases: [...cellCases('fuzz', fuzz), ...found, ...others] };
}

function replaySuite(replay: ReplayAnswer): TestSuite {
  const found = replay.findings.map((finding) => findingCase('replay', finding, 'record'));
  return { name: 'replay', cases: [...cellCases('replay', replay), ...found] };
}

function conditionCase({ id, status, message, evidence, next }: Condition): TestCase {
  const name = `gate: ${id}`;
  if (status === 'failed') return { name, result: failure(id, message, [...evidence, ...(next ? [next] : [])]) };
  return { name, result: status === 'passed' ? undefined : skipped(`${status.replace('-', ' ')}: ${message}`) };
}

/** The report as JUnit XML. It has a failing case if, and only if, the verdict is against it. */
export function junitOf(report: Report): string {
  const { name, ok, gate, run, fuzz, replay } = report;
  const suites = [
    ...(gate ? [{ name: 'gate', cases: gate.conditions.map(conditionCase) }] : []),
    ...(run ? runSuites(run) : []),
    ...(fuzz ? [fuzzSuite(fuzz)] : []),
    ...(replay ? [replaySuite(replay)] : []),
  ];
  const failing = suites.flatMap(({ cases }) => cases).filter(({ result }) => result?.status === 'failure');
  // A gate can be ready over failing evidence, if the condition that reads it was skipped.
  if (ok) for (const test of failing) test.result = skipped(`not part of the verdict: ${test.result?.message}`);
  else if (failing.length === 0) {
    const result = failure('verdict', verdictFor(report).sentence);
    suites.push({ name: 'verdict', cases: [{ name: 'verdict', result }] });
  }
  return junitXml(name, suites);
}
