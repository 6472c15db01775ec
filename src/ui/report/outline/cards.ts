// What the outlines of the sources of evidence (run, fuzz, replay and impact) share: cards for findings and checks,
// rows for cells, and test cases for both. Every format draws a failure from the same card.

import { groupBy, sumBy } from '../../../base/collections.js';
import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import type { FuzzAnswer, FuzzCell } from '../../../commands/fuzz/answer.js';
import type { ReplayAnswer, ReplayCell } from '../../../commands/replay/answer.js';
import type { CellResult, Check, RunAnswer } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import type { Evidence } from '../../../engine/evidence/explain.js';
import type { Finding, RecordPlace } from '../../../engine/evidence/finding.js';
import type { Receipt } from '../../../runners/result.js';
import type { Block, Card, Outline, Section, Span, Status, TestCase } from './blocks.js';
import { code, list, quote, span, text, toneForResult } from './blocks.js';
import { quoteDifferingCalls } from './readings.js';

/** The part of a report that one source of evidence gives. A gate has its own title, sentence and heading. */
export interface SourceOutline extends Pick<Outline, 'title' | 'about' | 'order' | 'sections' | 'suites'> {
  /** The verdict. */
  sentence: string;
  /** The heading of the page, if it is not "Holds" or "Does not hold". */
  heading?: Status | undefined;
  /** Sections for the very end of the report. */
  appendix?: Section[];
}

export const formatCellName = ({ build, version }: Finding['cells'][number]): string => `${build} on ${version}`;

/** A base fixture is called old or new where there are two versions, and otherwise by its version. */
export function formatFixtureName(
  { fixture }: Check,
  { version }: CellResult,
  versions: RunAnswer['versions'],
): string {
  if (fixture !== 'base') return fixture;
  if (versions.length !== 2) return version;
  return versions[0]?.name === version ? 'old' : 'new';
}

/** `hundred: missing price (lines[0].price)`. */
export function formatCheckName(check: Check, cell: CellResult, versions: RunAnswer['versions']): string {
  const { scenario, field, variant } = check;
  const parts = [formatFixtureName(check, cell, versions), field, variant && `(${variant})`];
  return `${scenario}: ${parts.filter(Boolean).join(' ')}`;
}

export const makeAdviceSpan = (hint: string): Span => ({ as: 'advice', lead: 'What to do:', text: hint });
export const makeRerunSpan = ({ id }: Check): Span => ({
  as: 'code',
  lead: 'Rerun:',
  text: `fourcell run --check ${id}`,
});
/** The command that explains a code. A report cannot link to the manual, because it does not know where that is. */
export const makeExplainSpan = (code: string): Span => ({
  as: 'code',
  lead: 'More:',
  text: `fourcell explain ${code}`,
});

function quoteWaiver(waiver: string | undefined, findingCount: number = 1): Block {
  const label = `To accept ${findingCount > 1 ? `these ${findingCount}` : 'it'} instead, add under waivers`;
  return waiver ? quote({ label, text: waiver, language: 'yaml' }) : quote();
}

/** A finding, with its first records if it comes from `replay`. */
type FindingWithRecords = Finding & { locations?: RecordPlace[] };

/** Where a finding is, as in `['3 checks in sizer@v1 on v2 (matrix file, line 24).', 'First at a.jsonl:4.']`. */
export function describeFindingPlace(finding: FindingWithRecords, noun: string): string[] {
  const { message, count, cells, line, code, locations = [] } = finding;
  const amount = formatCount(count, code === 'producer' ? 'problem' : noun);
  const showsAmount = count > 0 && !message.startsWith(amount);
  const scope = [showsAmount && amount, formatList(cells.map(formatCellName), 'and', 4)].filter(Boolean).join(' in ');
  const sentences: string[] = [];
  if (scope) sentences.push(line === null ? `${scope}.` : `${scope} (matrix file, line ${line}).`);
  else if (line !== null) sentences.push(`Matrix file, line ${line}.`);
  if (locations.length > 0) {
    const places = locations.map(({ file, line, path }) => `${file}:${line}${path ? ` at ${path}` : ''}`);
    sentences.push(`${count > locations.length ? 'First at' : 'At'} ${formatList(places, 'and', 5)}.`);
  }
  return sentences;
}

/** One finding: what happened, where, the `evidence`, what to do, and the waiver that would cover it. */
export function makeFindingCard(finding: FindingWithRecords, noun: string, evidence: Block[] = []): Card {
  const { id, code, message, hint, waiver } = finding;
  const place = describeFindingPlace(finding, noun).map((sentence) => span('detail', sentence));
  const blocks = [text(...place), ...evidence, text(makeAdviceSpan(hint)), quoteWaiver(waiver)];
  return { tone: 'bad', id, title: message, blocks, footer: [makeExplainSpan(code)] };
}

/** Returns a function that makes the card of a finding of `run`, which leads to its first failing check. */
export function createRunCardMaker({ cells }: RunAnswer): (finding: Finding) => Card {
  const failing = cells.flatMap(({ checks }) => checks.filter(isFailing));
  const checksByFinding = groupBy(failing, ({ finding }) => finding);
  return (finding) => {
    const check = checksByFinding.get(finding.id)?.[0];
    const card = makeFindingCard(finding, 'check', check && quoteDifferingCalls(check));
    if (check) card.footer?.unshift(span('htmlOnly', 'See a check that fails', check.id), makeRerunSpan(check));
    return card;
  };
}

/**
 * The findings about the migration, under `title`. Then, for each build, what it does on its own version, with the one
 * waiver that covers all of that.
 */
export function makeFindingBlocks(
  findings: readonly Finding[],
  makeCard: (finding: Finding) => Card,
  title?: string,
): Block[] {
  const aboutMigration = findings.filter(({ ownVersion }) => !ownVersion);
  const aboutOwnVersion = findings.filter(({ ownVersion }) => ownVersion);
  const blocks: Block[] = [{ kind: 'cards', title, noun: 'finding', items: aboutMigration.map(makeCard) }];
  for (const [build, group] of groupBy(aboutOwnVersion, ({ cells }) => cells[0]?.build)) {
    const items = group.map((finding) => makeCard({ ...finding, waiver: undefined }));
    const heading = `What ${build} does on its own version`;
    blocks.push({ kind: 'cards', title: heading, noun: 'finding', most: 10, items, ownVersion: true });
    blocks.push({ ...quoteWaiver(group[0].waiver, group.length), ownVersion: true });
  }
  return blocks;
}

/** A gate joins these sections of all its sources into one. */
export function makeFindingSection(blocks: Block[]): Section {
  return { id: 'findings', title: 'Findings', hideTitleInTerminal: true, blocks };
}

function describeReceipt({ name, from, to, lossy }: Receipt): string {
  const losses = lossy.length > 0 ? `lost ${formatList(lossy)}` : 'no loss recorded';
  return `Through \`${name}\`, ${from} to ${to}: ${losses}.`;
}

/** What became of one payload: the adapters that it went through, what `quoted` shows of it, and what to do. */
export function makePayloadCard({ outcome, problem, adapters }: Evidence, quoted: Block[]): Card {
  return {
    tone: toneForResult(!problem),
    title: problem?.message ?? outcome,
    blocks: [text(...adapters.map(describeReceipt)), ...quoted, text(problem && makeAdviceSpan(problem.hint))],
    footer: problem ? [makeExplainSpan(problem.code)] : [],
  };
}

/** The caller chooses what is `quoted`, because a check's payload and readings may take megabytes to build. */
export function makeCheckCard(check: Check, quoted: Block[]): Card {
  const card = makePayloadCard(check, quoted);
  card.blocks.push(quoteWaiver(check.waiver));
  if (check.problem) card.footer?.unshift(makeRerunSpan(check));
  return card;
}

export function makeFailure(type: string, title: string, details: Span[] = []): TestCase['failure'] {
  return { type, tone: 'bad', title, blocks: [text(...details)] };
}

export function makeFindingCase(suite: string, finding: Finding, noun: string): TestCase {
  const { code, cells, line } = finding;
  const subject = cells[0] ? formatCellName(cells[0]) : line !== null && `line ${line}`;
  const name = [suite, subject, code].filter(Boolean).join(': ');
  return { name, line, failure: { ...makeFindingCard(finding, noun), type: code } };
}

/** `{ preserved: 1990, wrong: 10, error: 0 }` becomes `['1,990 preserved', '10 wrong']`. */
export const describeCounts = (counts: object): string[] =>
  Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${formatNumber(count)} ${word}` : []));

/** A cell that holds only by a waiver must not look like one that passed. */
function describeCountedCell(cell: FuzzCell | ReplayCell): Status {
  if ('tested' in cell && !cell.tested) return { text: 'untested', as: 'none' };
  if (cell.holds && cell.waived > 0) return { text: `holds, ${formatNumber(cell.waived)} waived`, as: 'warn' };
  return { text: cell.holds ? 'holds' : 'fails', as: toneForResult(cell.holds) };
}

/** The name, the result and the counts of outcomes of a cell of `fuzz` or `replay`. */
export function makeCellRow(cell: FuzzCell | ReplayCell, noun: string): Span[] {
  const outcomes = describeCounts({ ...cell.outcomes, unjudged: cell.unjudged }).join(', ');
  return [code(formatCellName(cell)), describeCountedCell(cell), outcomes || `no ${noun}s`];
}

export function listCellsLeftOut({ leftOut }: FuzzAnswer | ReplayAnswer): Block {
  const reasons = leftOut.map((cell) => `${formatCellName(cell)}: ${cell.reason}`);
  return list(reasons, { title: 'Left out' });
}

export function makeCellCases(suite: string, { cells, leftOut }: FuzzAnswer | ReplayAnswer): TestCase[] {
  const cases = cells.map((cell): TestCase => {
    const name = `${suite}: ${formatCellName(cell)}`;
    const { as: tone, text } = describeCountedCell(cell);
    if (tone === 'good') return { name };
    if (tone === 'none') return { name, skip: 'untested: its version has no records' };
    if (tone === 'warn') return { name, skip: `waived: it ${text}` };
    const outcomes = describeCounts(cell.outcomes).join(', ') || 'no payloads';
    return { name, failure: makeFailure('cell', `it does not hold: ${outcomes}`) };
  });
  return [...cases, ...leftOut.map((cell) => ({ name: `${suite}: ${formatCellName(cell)}`, skip: cell.reason }))];
}

/** The verdict on an `amount` such as `2,000 payloads`. It always counts the failures that were waived. */
export function summariseCounts({ ok, cells, findings }: FuzzAnswer | ReplayAnswer, amount: string): string {
  const waived = sumBy<FuzzCell | ReplayCell>(cells, (cell) => cell.waived);
  const ending = waived > 0 ? `, with ${formatCount(waived, 'failure')} waived.` : '.';
  if (!ok) return `${formatCount(findings.length, 'finding')} in ${amount}${ending}`;
  return `${waived > 0 ? 'No findings' : 'Nothing failed'} in ${amount}${ending}`;
}
