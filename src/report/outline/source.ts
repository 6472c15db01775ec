import type { Evidence } from '../../evidence/evidence.js';
import type { FuzzAnswer, FuzzCell } from '../../fuzz/answer.js';
import { counted, digits } from '../../problems/words.js';
import type { ReplayAnswer, ReplayCell } from '../../replay/answer.js';
import type { Check, RunAnswer } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { excerptLine } from '../excerpt.js';
import type { JunitCase, JunitSuite } from '../junit-xml.js';
import { cellName, type Located, WANTED, whereabouts } from '../wording.js';
import {
  type Block,
  type Card,
  code,
  explained,
  listed,
  rerun,
  type Section,
  type Span,
  type Status,
  span,
  toneOf,
} from './blocks.js';
import { callPairs } from './call-pairs.js';

// What the outline of a source of evidence is, and the parts that the sources share.

export interface SourceOutline {
  /** The terminal's first line, and the verdict, where this is the only source. */
  title: string;
  sentence: string;
  /** The heading of the page, if it is not "Holds" or "Does not hold". */
  heading?: Status | undefined;
  /** Who may ship first. */
  order?: string | undefined;
  /** What its findings count. */
  noun: string;
  /** What it knows of the migration. */
  about?: string;
  sections: Section[];
  /** What comes after the sections of every source. */
  appendix?: Section[];
  suites(): JunitSuite[];
}

/** The first failing check of each finding, by the finding's id. */
export function firstChecks({ cells }: RunAnswer): Map<string | undefined, Check> {
  const failing = cells.flatMap(({ checks }) => checks.filter(isFailing));
  return new Map(failing.reverse().map((check) => [check.finding, check]));
}

export function findingFooter({ code }: Located, check: Check | undefined): Span[] {
  return [...(check ? [span('jump', 'See a check that fails', check.id), rerun(check.id)] : []), explained(code)];
}

/** One cause: what happened, where, what to do, and the waiver that would cover it. */
export function findingCard(finding: Located, noun: string, check?: Check): Card {
  const { id, message, hint, waiver } = finding;
  return {
    tone: 'bad',
    id,
    title: message,
    lines: [...whereabouts(finding, noun).map((where) => span('detail', where)), span('advice', hint)],
    exhibits: waiver ? [{ label: 'To accept it instead, add under waivers', text: waiver, language: 'yaml' }] : [],
    readings: check && callPairs(check).length > 0 ? check : undefined,
    footer: findingFooter(finding, check),
  };
}

export function findingCards(findings: readonly Located[], noun: string, checks?: ReadonlyMap<unknown, Check>): Block {
  const items = findings.map((finding) => findingCard(finding, noun, checks?.get(finding.id)));
  return { kind: 'cards', noun: 'finding', items };
}

type Tallied = FuzzCell | ReplayCell;

/** A cell that holds only by a waiver must not look like one that passed. */
function statusOf(cell: Tallied): Status {
  if ('tested' in cell && !cell.tested) return { text: 'untested', as: 'none' };
  if (cell.holds && cell.waived > 0) return { text: `holds, ${digits(cell.waived)} waived`, as: 'warn' };
  return { text: cell.holds ? 'holds' : 'fails', as: toneOf(cell.holds) };
}

/** `1,990 preserved` and `10 wrong`. */
export const countsOf = (counts: object): string[] =>
  Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${digits(count)} ${word}` : []));

export function cellRow(cell: Tallied, noun: string): Span[] {
  const outcomes = countsOf({ ...cell.outcomes, unjudged: cell.unjudged }).join(', ');
  return [code(cellName(cell)), statusOf(cell), outcomes || `no ${noun}s`];
}

export function leftOutList({ leftOut }: FuzzAnswer | ReplayAnswer): Block {
  const reasons = leftOut.map((cell) => `${cellName(cell)}: ${cell.reason}`);
  return listed('Left out', reasons);
}

/** The verdict on so many payloads or records. It never passes over the failures that were waived. */
export function tallySentence({ ok, cells, findings }: FuzzAnswer | ReplayAnswer, amount: string): string {
  const waived = cells.reduce((sum, cell) => sum + cell.waived, 0);
  const lead = !ok ? counted(findings.length, 'finding') : waived > 0 ? 'No findings' : 'Nothing failed';
  return `${lead} in ${amount}${waived > 0 ? `, with ${counted(waived, 'failure')} waived` : ''}.`;
}

type JunitResult = JunitCase['result'];

export const skipped = (message: string): JunitResult => ({ status: 'skipped', message });

export function failure(type: string, message: string, details: string[] = []): JunitResult {
  return { status: 'failure', type, message, details };
}

/** The payload and the readings are built only if they are `quoted`. */
export function evidenceResult(
  evidence: Evidence & { waived: boolean },
  quoted: boolean,
  ...more: string[]
): JunitResult {
  const { problem, outcome, wanted, waived } = evidence;
  const message = problem?.message ?? outcome;
  if (waived) return skipped(`waived: ${message}`);
  const values = (['payload', 'expected', 'actual'] as const).flatMap((key) => {
    if (key === 'expected' && wanted) return `expected: ${WANTED[wanted]}`;
    const value = quoted ? evidence[key] : undefined;
    return value === undefined ? [] : `${key}: ${excerptLine(value, 500)}`;
  });
  return failure(problem?.code ?? outcome, message, [...(problem ? [problem.hint] : []), ...values, ...more]);
}

export function findingCase(suite: string, finding: Located, noun: string): JunitCase {
  const { code, message, hint, cells, line } = finding;
  const subject = cells[0] ? cellName(cells[0]) : line !== null && `line ${line}`;
  const name = [suite, subject, code].filter(Boolean).join(': ');
  return { name, result: failure(code, message, [...whereabouts(finding, noun), hint]) };
}

function cellResult(cell: Tallied): JunitResult {
  const { as, text } = statusOf(cell);
  if (as === 'bad') return failure('cell', `it does not hold: ${countsOf(cell.outcomes).join(', ') || 'no payloads'}`);
  if (as === 'none') return skipped('untested: its version has no records');
  return as === 'warn' ? skipped(`waived: it ${text}`) : undefined;
}

export function cellCases(suite: string, { cells, leftOut }: FuzzAnswer | ReplayAnswer): JunitCase[] {
  return [
    ...cells.map((cell) => ({ name: `${suite}: ${cellName(cell)}`, result: cellResult(cell) })),
    ...leftOut.map((cell) => ({ name: `${suite}: ${cellName(cell)}`, result: skipped(cell.reason) })),
  ];
}
