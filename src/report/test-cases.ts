import type { CellResult, Check, RunAnswer } from '../run/answer.js';
import { isFailing } from '../run/findings.js';
import { excerptLine } from './excerpt.js';
import { uniqueNames } from './junit-xml.js';
import { safe } from './terminal/style.js';
import { cellName, checkName, rerunCommand, WANTED } from './wording.js';

/** One test for a test runner. With neither `failure` nor `skip`, it passes. */
export interface TestCase {
  name: string;
  /** What went wrong and what to do, and the line of the matrix file that it is about. */
  failure?: { message: string; line: number | null };
  /** Why it neither passes nor fails. */
  skip?: string;
}

const LONGEST_VALUE = 400;

function failureText(check: Check): string {
  const { problem, payload, expected, wanted, actual, adapters } = check;
  const lines = [
    problem?.message ?? `the outcome is ${check.outcome}`,
    problem?.hint,
    `  payload:  ${excerptLine(payload, LONGEST_VALUE)}`,
    adapters.length > 0 && `  through:  ${adapters.map(({ name }) => name).join(', ')}`,
    wanted
      ? `  expected: ${WANTED[wanted]}`
      : expected !== undefined && `  expected: ${excerptLine(expected, LONGEST_VALUE)}`,
    actual !== undefined && `  read:     ${excerptLine(actual, LONGEST_VALUE)}`,
    'To accept it instead, add under waivers:',
    `  ${check.waiver}`,
    `Rerun: ${rerunCommand(check.id)}`,
  ];
  return lines.flatMap((line) => (line ? [safe(line)] : [])).join('\n');
}

function checkCase(answer: RunAnswer, cell: CellResult, check: Check): TestCase {
  const name = `${cellName(cell)}, ${checkName(check, cell, answer.versions)}`;
  if (isFailing(check)) return { name, failure: { message: failureText(check), line: cell.line } };
  const excuse = check.waived ? 'waived' : check.outcome === 'unverified' ? 'unverified' : undefined;
  return excuse ? { name: `${name} [${excuse}]`, skip: safe(check.problem?.message ?? excuse) } : { name };
}

/** A case for each required check and sound producer, and a failing one for each other finding. All names differ. */
export function testCasesOf(answer: RunAnswer): TestCase[] {
  const checks = answer.cells.flatMap((cell) =>
    cell.checks.filter(({ required }) => required).map((check) => checkCase(answer, cell, check)),
  );
  const others = answer.findings
    .filter(({ waiver }) => waiver === undefined)
    .map(({ code, message, hint, cells, line }): TestCase => {
      const subject = cells[0] ? cellName(cells[0]) : `${answer.file}${line === null ? '' : `:${line}`}`;
      return { name: `${subject}, ${code}`, failure: { message: `${safe(message)}\n${safe(hint)}`, line } };
    });
  const producers = answer.producers.flatMap(({ name, emits, ok }) =>
    ok ? { name: `producer ${name} emits ${emits}` } : [],
  );
  const unique = uniqueNames();
  return [...checks, ...producers, ...others].map((testCase) => ({ ...testCase, name: unique(safe(testCase.name)) }));
}
