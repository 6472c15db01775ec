// Draws an outline as a pull-request comment: a summary that fits a screen, and the rest folded away below it.

import {
  ADVICE_PREFIXES,
  type Block,
  type Card,
  type CellGrid,
  code,
  dropEmptySections,
  EXPECTED_REFUSALS,
  type Exhibit,
  type GridCell,
  isAdvice,
  listFailures,
  type Outline,
  type Readings,
  type Reservation,
  type Section,
  SIGNS,
  type Span,
  type Table,
} from '../outline/blocks.js';
import { selectCallPairs } from '../outline/call-pairs.js';
import { describeCell, describeCellResult, groupCellsByBuild, MAX_COLUMNS, tabulateCells } from '../outline/grid.js';
import { fitToSize, type SizeBudget } from '../outline/size-budget.js';
import { escapeProse, escapeTableEntry, hideObjects, keepRelevantPart, toCodeBlock, toCodeSpan } from './text.js';

/** Shorter JSON is quoted on one line. */
const MAX_ONE_LINE_JSON = 100;

const joinParagraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const noteRest = (rest: string): string => rest && `_${rest} left out._`;

function spanToMarkdown(budget: SizeBudget, span: Span): string {
  if (typeof span === 'string') return escapeProse(budget.fitLine(hideObjects(span)));
  const { text, as: style, lead } = span;
  if (style === 'jump') return '';
  if (style === 'code') return `${lead ? `${lead} ` : ''}${toCodeSpan(budget.fitLine(text))}`;
  if (isAdvice(style)) return `**${ADVICE_PREFIXES[style]}** ${escapeProse(budget.fitLine(text))}`;
  const prose = spanToMarkdown(budget, text);
  if (style === 'detail' || style === 'link') return prose;
  if (style === 'strong') return `**${prose}**`;
  return style === 'bad' ? `**${SIGNS.bad} ${prose}**` : `${SIGNS[style]} ${prose}`;
}

/** One entry of a table or a list, which may have several lines. */
function entryToMarkdown(budget: SizeBudget, entry: Span | Span[]): string {
  const { shown, rest } = budget.fitItems([entry].flat(), 'line');
  return [...shown.map((line) => spanToMarkdown(budget, line)), noteRest(rest)].filter(Boolean).join('<br>');
}

function tableToMarkdown(budget: SizeBudget, { head, items, numeric = [] }: Table): string {
  const renderRow = (entries: (Span | Span[])[]): string =>
    `| ${entries.map((entry) => escapeTableEntry(entryToMarkdown(budget, entry))).join(' | ')} |`;
  const rule = `| ${head.map((_, i) => (numeric.includes(i) ? '--:' : '---')).join(' | ')} |`;
  return [renderRow(head), rule, ...items.map(renderRow)].join('\n');
}

function tabulateGrid(grid: CellGrid): Table {
  if (grid.versions.length > MAX_COLUMNS) return tabulateCells(grid);
  const makeEntry = (cell: GridCell | undefined): Span[] =>
    cell ? [describeCellResult(cell), ...describeCell(cell, grid)] : [];
  const items = groupCellsByBuild(grid).map(([build, cells]) => [code(build), ...cells.map(makeEntry)]);
  return { kind: 'table', head: ['Build', ...grid.versions.map(({ name }) => `${name} payload`)], items };
}

function exhibitToMarkdown(budget: SizeBudget, exhibit: Exhibit): string {
  const part = keepRelevantPart(exhibit);
  if (!part) return `${spanToMarkdown(budget, exhibit.label)}: _not quoted here._`;
  const quoted = toCodeBlock(budget.fitExhibit(part, MAX_ONE_LINE_JSON), 'json' in part ? 'json' : part.language);
  return `${spanToMarkdown(budget, part.label)}:\n${quoted}`;
}

/** The outgoing calls that differ, or if there are none, the two readings. */
function readingsToMarkdown(budget: SizeBudget, readings: Readings): string {
  const { expected, wanted, actual } = readings;
  const { pairs, rest } = selectCallPairs(readings);
  const exhibits = pairs.flatMap((pair) => [pair.expected, pair.actual]);
  if (pairs.length === 0) {
    if (!wanted && expected !== undefined) exhibits.push({ label: 'Expected', json: expected, other: actual });
    if (actual !== undefined) exhibits.push({ label: 'Actual', json: actual, other: expected });
  }
  return joinParagraphs(...exhibits.map((exhibit) => exhibitToMarkdown(budget, exhibit)), rest);
}

function cardToMarkdown(budget: SizeBudget, card: Card): string {
  const { tone, title, lines = [], payloads = [], readings, exhibits = [], footer = [] } = card;
  const items = readings?.wanted ? [...lines, `Expected: ${EXPECTED_REFUSALS[readings.wanted]}.`] : lines;
  return joinParagraphs(
    `**${tone === 'none' ? '' : `${SIGNS[tone]} `}${spanToMarkdown(budget, title)}**`,
    blockToMarkdown(budget, { kind: 'list', items }),
    ...payloads.map((payload) => exhibitToMarkdown(budget, payload)),
    readings && readingsToMarkdown(budget, readings),
    ...exhibits.map((exhibit) => exhibitToMarkdown(budget, exhibit)),
    entryToMarkdown(budget, footer),
  );
}

/** Empty for the kinds of block that only HTML shows. */
function itemsToMarkdown(budget: SizeBudget, block: Block): string {
  switch (block.kind) {
    case 'text':
      return joinParagraphs(...block.items.map((line) => spanToMarkdown(budget, line)));
    case 'list': {
      const lines = block.items.map((item) => `${block.numbered ? '1.' : '-'} ${entryToMarkdown(budget, item)}`);
      return joinParagraphs(block.lead && spanToMarkdown(budget, block.lead), lines.join('\n'));
    }
    case 'cards':
      return joinParagraphs(...block.items.map((card) => cardToMarkdown(budget, card)));
    case 'exhibits':
      return joinParagraphs(...block.items.map((exhibit) => exhibitToMarkdown(budget, exhibit)));
    case 'table':
      return tableToMarkdown(budget, block);
    case 'grid':
      return blockToMarkdown(budget, tabulateGrid(block));
    default:
      return '';
  }
}

function blockToMarkdown(budget: SizeBudget, block: Block): string {
  if (block.foldLabel) return `_${block.foldLabel}: see the HTML or JSON report._`;
  const { shown, rest } = budget.fitBlock(block);
  const title = block.title && `#### ${spanToMarkdown(budget, block.title)}`;
  return joinParagraphs(title, itemsToMarkdown(budget, shown), noteRest(rest));
}

/** GitHub refuses a comment of more than 65,536 characters. A character is at least a byte, however it is counted. */
export const MAX_MARKDOWN_BYTES = 65_000;

/** The most lines that stand outside the fold, empty ones included. */
const SCREEN_LINES = 40;
/** The lines of the fold's own tags, of the note on what was cut, and of the title and the end of the findings. */
const FRAME_LINES = 9;
const CUT_NOTE_LINES = 2;
const MAX_FINDINGS = 12;

const countLines = (text: string): number => text.split('\n').length;

/** src/base/files/write.ts recognises an earlier report by these first two paragraphs. */
function renderVerdict(budget: SizeBudget, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanToMarkdown(budget, name)}`;
  const { tone, heading, asOf, plainSentence, sentence, notes = [], skipNote } = verdict;
  const sentences = [plainSentence ?? [], sentence, notes].flat().map((line) => spanToMarkdown(budget, line));
  return joinParagraphs(
    `## ${SIGNS[tone]} ${heading ? `${spanToMarkdown(budget, heading)}: ` : ''}${spanToMarkdown(budget, name)}${asOf ? `, as of ${asOf}` : ''}`,
    sentences.join(' '),
    skipNote && spanToMarkdown(budget, skipNote),
  );
}

/** A title and the first items of a list, on a line each. Empty if there are no items. */
function renderShortList(budget: SizeBudget, title: string, items: readonly Span[], max: number): string {
  if (items.length === 0) return '';
  const lines = items.slice(0, max).map((item) => `- ${spanToMarkdown(budget, item)}`);
  const rest = items.length > max ? [`- _and ${items.length - max} more_`] : [];
  return [title, ...lines, ...rest].join('\n');
}

function renderReservation(budget: SizeBudget, { title, about, items }: Reservation, max: number): string {
  const lead = `**${title}** (${about}):`;
  return renderShortList(budget, lead, items, max) || `${lead} nothing.`;
}

/** The verdict, what blocks it, the order of the rollout, the findings and the reservations. */
function renderSummary(budget: SizeBudget, outline: Outline): string {
  const { blockers = [], reservations = [] } = outline.verdict ?? {};
  const order = outline.order && `**Order:** ${spanToMarkdown(budget, outline.order)}`;
  const head = joinParagraphs(
    renderVerdict(budget, outline),
    renderShortList(budget, '**What blocks it:**', blockers, 6),
  );
  // What blocks a gate takes lines away from its reservations.
  const reservationItems = blockers.length > 0 ? 1 : 2;
  const tail = joinParagraphs(
    order,
    ...reservations.map((reservation) => renderReservation(budget, reservation, reservationItems)),
  );
  const spare = SCREEN_LINES - FRAME_LINES - countLines(joinParagraphs(head, tail));
  const max = Math.min(spare, MAX_FINDINGS, budget.cards);
  return joinParagraphs(head, renderShortList(budget, '**Findings:**', listFailures(outline), max), tail);
}

function renderPage(budget: SizeBudget, outline: Outline, sections: readonly Section[]): string {
  const body = joinParagraphs(
    ...sections.flatMap(({ title, blocks }) => [
      title && `### ${title}`,
      ...blocks.map((block) => blockToMarkdown(budget, block)),
    ]),
  );
  const reservations = outline.verdict?.reservations ?? [];
  const renderInFull = (reservation: Reservation): string => renderReservation(budget, reservation, budget.rows);
  let page = joinParagraphs(renderVerdict(budget, outline), ...reservations.map(renderInFull), body);
  if (countLines(page) > SCREEN_LINES - CUT_NOTE_LINES) {
    // The summary may show only the first item of a reservation, so longer ones are repeated in the fold.
    const longer = reservations.filter(({ items }) => items.length > 1).map(renderInFull);
    const fold = body && joinParagraphs('<details><summary>The whole report</summary>', ...longer, body, '</details>');
    page = joinParagraphs(renderSummary(budget, outline), fold);
  }
  const cuts = budget.describeCuts();
  return `${joinParagraphs(page, cuts && `_${cuts}_`)}\n`;
}

export function renderMarkdown(outline: Outline, bytes: number = MAX_MARKDOWN_BYTES): string {
  const sections = dropEmptySections(outline.sections).filter(({ blocks }) => blocks[0]?.kind !== 'checks');
  return fitToSize(bytes, sections, (budget, kept) => renderPage(budget, outline, kept));
}
