// What the outlines of the sources of evidence (run, fuzz, replay and impact) share: cards for findings, rows for cells,
// and test cases for both.

import { sumBy } from '../../../base/collections.js';
import { formatCount, formatNumber } from '../../../base/problems/words.js';
import type { FuzzAnswer, FuzzCell } from '../../../commands/fuzz/answer.js';
import type { ReplayAnswer, ReplayCell } from '../../../commands/replay/answer.js';
import type { Check, RunAnswer } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import type { Evidence } from '../../../engine/evidence/explain.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import {
  type Block,
  type BlockOptions,
  type Card,
  code,
  describeFindingPlace,
  EXPECTED_REFUSALS,
  type Exhibit,
  formatCellName,
  makeExplainSpan,
  makeListBlock,
  makeRerunSpan,
  type Section,
  type Span,
  type Status,
  span,
  type TestCase,
  type TestResult,
  type TestSuite,
  toneForResult,
} from './blocks.js';
import { pairDifferingCalls } from './call-pairs.js';
import { formatExcerpt } from './size-budget.js';

/** The part of a report that one source of evidence gives. */
export interface SourceOutline {
  /** The terminal's first line. A gate has its own title, sentence and heading. */
  title: string;
  /** The verdict. */
  sentence: string;
  /** The heading of the page, if it is not "Holds" or "Does not hold". */
  heading?: Status | undefined;
  /** Who may ship first. */
  order?: string | undefined;
  /** What the count of a finding counts, such as `check` or `record`. */
  noun: string;
  /** What the migration is, in a sentence. */
  about?: string;
  sections: Section[];
  /** Sections for the very end of the report. */
  appendix?: Section[];
  suites(): TestSuite[];
}

/** A cell of `fuzz` or `replay`, which has only counts of outcomes. */
type CountedCell = FuzzCell | ReplayCell;

export const WAIVER_LABEL = 'To accept it instead, add under waivers';
const MAX_QUOTED_LENGTH = 500;

/** The first failing check of each finding, by the finding's id. */
export function mapFirstFailingChecks({ cells }: RunAnswer): Map<string | undefined, Check> {
  const failing = cells.flatMap(({ checks }) => checks.filter(isFailing));
  // A later entry of a Map replaces an earlier one.
  return new Map(failing.reverse().map((check) => [check.finding, check]));
}

export function makeFindingFooter({ code }: Finding, check: Check | undefined): Span[] {
  if (!check) return [makeExplainSpan(code)];
  return [span('jump', 'See a check that fails', check.id), makeRerunSpan(check.id), makeExplainSpan(code)];
}

export function quoteWaiver(waiver: string | undefined, findingCount: number = 1): Exhibit[] {
  const label = findingCount > 1 ? `To accept these ${findingCount} instead, add under waivers` : WAIVER_LABEL;
  return waiver ? [{ label, text: waiver, language: 'yaml' }] : [];
}

/** One finding: what happened, where, what to do, and the waiver that would cover it. */
export function makeFindingCard(finding: Finding, noun: string, check?: Check): Card {
  const { id, message, hint, waiver } = finding;
  return {
    tone: 'bad',
    id,
    title: message,
    lines: [...describeFindingPlace(finding, noun).map((where) => span('detail', where)), span('advice', hint)],
    exhibits: quoteWaiver(waiver),
    readings: check && pairDifferingCalls(check).length > 0 ? check : undefined,
    footer: makeFindingFooter(finding, check),
  };
}

/**
 * The findings about the migration, under `heading`. Then, for each build, what it does on its own version, with the
 * one waiver that covers all of that.
 */
export function makeFindingBlocks(
  findings: readonly Finding[],
  makeCard: (finding: Finding) => Card,
  heading: BlockOptions = {},
): Block[] {
  const aboutMigration = findings.filter(({ ownVersion }) => !ownVersion);
  const aboutOwnVersion = findings.filter(({ ownVersion }) => ownVersion);
  const blocks: Block[] = [{ kind: 'cards', noun: 'finding', items: aboutMigration.map(makeCard), ...heading }];
  for (const build of new Set(aboutOwnVersion.map(({ cells }) => cells[0]?.build))) {
    const group = aboutOwnVersion.filter(({ cells }) => cells[0]?.build === build);
    const items = group.map((finding) => makeCard({ ...finding, waiver: undefined }));
    const title = `What ${build} does on its own version`;
    const titleInGate = `${heading.titleInGate}: what ${build} does on its own version`;
    blocks.push(
      { kind: 'cards', noun: 'finding', max: 10, items, title, titleInGate, ownVersion: true },
      { kind: 'exhibits', items: quoteWaiver(group[0]?.waiver, group.length), titleInGate, ownVersion: true },
    );
  }
  return blocks;
}

/** A cell that holds only by a waiver must not look like one that passed. */
function describeCountedCell(cell: CountedCell): Status {
  if ('tested' in cell && !cell.tested) return { text: 'untested', as: 'none' };
  if (cell.holds && cell.waived > 0) return { text: `holds, ${formatNumber(cell.waived)} waived`, as: 'warn' };
  return { text: cell.holds ? 'holds' : 'fails', as: toneForResult(cell.holds) };
}

/** `{ preserved: 1990, wrong: 10, error: 0 }` becomes `['1,990 preserved', '10 wrong']`. */
export const describeCounts = (counts: object): string[] =>
  Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${formatNumber(count)} ${word}` : []));

export function makeCellRow(cell: CountedCell, noun: string): Span[] {
  const outcomes = describeCounts({ ...cell.outcomes, unjudged: cell.unjudged }).join(', ');
  return [code(formatCellName(cell)), describeCountedCell(cell), outcomes || `no ${noun}s`];
}

export function listCellsLeftOut({ leftOut }: FuzzAnswer | ReplayAnswer): Block {
  const reasons = leftOut.map((cell) => `${formatCellName(cell)}: ${cell.reason}`);
  return makeListBlock('Left out', reasons);
}

/** The verdict on an `amount` such as `2,000 payloads`. It always counts the failures that were waived. */
export function summariseCounts({ ok, cells, findings }: FuzzAnswer | ReplayAnswer, amount: string): string {
  const waived = sumBy<{ waived: number }>(cells, (cell) => cell.waived);
  const ending = waived > 0 ? `, with ${formatCount(waived, 'failure')} waived.` : '.';
  if (!ok) return `${formatCount(findings.length, 'finding')} in ${amount}${ending}`;
  return `${waived > 0 ? 'No findings' : 'Nothing failed'} in ${amount}${ending}`;
}

export function makeSkip(message: string, type?: 'waived' | 'unverified' | 'not required'): TestResult {
  return { status: 'skipped', type, message: type ? `${type}: ${message}` : message };
}

export function makeFailure(type: string, message: string, details: string[] = []): TestResult {
  return { status: 'failure', type, message, details };
}

/** The payload, its adapters and both readings, on a line each. */
export function quoteEvidence({ payload, adapters, wanted, expected, actual }: Evidence): string[] {
  const lines = [`payload: ${formatExcerpt(payload, MAX_QUOTED_LENGTH)}`];
  if (adapters.length > 0) lines.push(`through: ${adapters.map(({ name }) => name).join(', ')}`);
  if (wanted) lines.push(`expected: ${EXPECTED_REFUSALS[wanted]}`);
  else if (expected !== undefined) lines.push(`expected: ${formatExcerpt(expected, MAX_QUOTED_LENGTH)}`);
  if (actual !== undefined) lines.push(`actual: ${formatExcerpt(actual, MAX_QUOTED_LENGTH)}`);
  return lines;
}

/** The result of a check or a counterexample that failed. It is a skip if the failure is waived. */
export function makeFailureResult(
  { problem, outcome, waived }: Evidence & { waived: boolean },
  details: string[],
): TestResult {
  if (waived) return makeSkip(problem?.message ?? outcome, 'waived');
  if (!problem) return makeFailure(outcome, outcome, details);
  return makeFailure(problem.code, problem.message, [problem.hint, ...details]);
}

export function makeFindingCase(suite: string, finding: Finding, noun: string): TestCase {
  const { code, message, hint, cells, line } = finding;
  const subject = cells[0] ? formatCellName(cells[0]) : line !== null && `line ${line}`;
  const name = [suite, subject, code].filter(Boolean).join(': ');
  return { name, line, result: makeFailure(code, message, [...describeFindingPlace(finding, noun), hint]) };
}

function makeCellResult(cell: CountedCell): TestResult | undefined {
  const { as: tone, text } = describeCountedCell(cell);
  if (tone === 'good') return undefined;
  if (tone === 'none') return makeSkip('untested: its version has no records');
  if (tone === 'warn') return makeSkip(`it ${text}`, 'waived');
  return makeFailure('cell', `it does not hold: ${describeCounts(cell.outcomes).join(', ') || 'no payloads'}`);
}

export function makeCellCases(suite: string, { cells, leftOut }: FuzzAnswer | ReplayAnswer): TestCase[] {
  return [
    ...cells.map((cell) => ({ name: `${suite}: ${formatCellName(cell)}`, result: makeCellResult(cell) })),
    ...leftOut.map((cell) => ({ name: `${suite}: ${formatCellName(cell)}`, result: makeSkip(cell.reason) })),
  ];
}
