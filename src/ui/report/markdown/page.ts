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
import { fitToSize, type Room } from '../outline/room.js';
import { escapeProse, escapeTableEntry, hideObjects, keepRelevantPart, toCodeBlock, toCodeSpan } from './text.js';

/** Shorter JSON is quoted on one line. */
const LONGEST_ONE_LINE_JSON = 100;

const joinParagraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const noteRest = (rest: string): string => rest && `_${rest} left out._`;

function spanToMarkdown(room: Room, span: Span): string {
  if (typeof span === 'string') return escapeProse(room.fitLine(hideObjects(span)));
  const { text, as: style, lead } = span;
  if (style === 'jump') return '';
  if (style === 'code') return `${lead ? `${lead} ` : ''}${toCodeSpan(room.fitLine(text))}`;
  if (isAdvice(style)) return `**${ADVICE_PREFIXES[style]}** ${escapeProse(room.fitLine(text))}`;
  const prose = spanToMarkdown(room, text);
  if (style === 'detail' || style === 'link') return prose;
  if (style === 'strong') return `**${prose}**`;
  return style === 'bad' ? `**${SIGNS.bad} ${prose}**` : `${SIGNS[style]} ${prose}`;
}

/** One entry of a table or a list, which may have several lines. */
function entryToMarkdown(room: Room, entry: Span | Span[]): string {
  const { shown, rest } = room.fitItems([entry].flat(), 'line');
  return [...shown.map((line) => spanToMarkdown(room, line)), noteRest(rest)].filter(Boolean).join('<br>');
}

function tableToMarkdown(room: Room, { head, items, numeric = [] }: Table): string {
  const renderRow = (entries: (Span | Span[])[]): string =>
    `| ${entries.map((entry) => escapeTableEntry(entryToMarkdown(room, entry))).join(' | ')} |`;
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

function exhibitToMarkdown(room: Room, exhibit: Exhibit): string {
  const part = keepRelevantPart(exhibit);
  if (!part) return `${spanToMarkdown(room, exhibit.label)}: _not quoted here._`;
  const quoted = toCodeBlock(room.fitExhibit(part, LONGEST_ONE_LINE_JSON), 'json' in part ? 'json' : part.language);
  return `${spanToMarkdown(room, part.label)}:\n${quoted}`;
}

/** The outgoing calls that differ, or if there are none, the two readings. */
function readingsToMarkdown(room: Room, readings: Readings): string {
  const { expected, wanted, actual } = readings;
  const { pairs, rest } = selectCallPairs(readings);
  const exhibits = pairs.flatMap((pair) => [pair.expected, pair.actual]);
  if (pairs.length === 0) {
    if (!wanted && expected !== undefined) exhibits.push({ label: 'Expected', json: expected, other: actual });
    if (actual !== undefined) exhibits.push({ label: 'Actual', json: actual, other: expected });
  }
  return joinParagraphs(...exhibits.map((exhibit) => exhibitToMarkdown(room, exhibit)), rest);
}

function cardToMarkdown(room: Room, card: Card): string {
  const { tone, title, lines = [], payloads = [], readings, exhibits = [], footer = [] } = card;
  const items = readings?.wanted ? [...lines, `Expected: ${EXPECTED_REFUSALS[readings.wanted]}.`] : lines;
  return joinParagraphs(
    `**${tone === 'none' ? '' : `${SIGNS[tone]} `}${spanToMarkdown(room, title)}**`,
    blockToMarkdown(room, { kind: 'list', items }),
    ...payloads.map((payload) => exhibitToMarkdown(room, payload)),
    readings && readingsToMarkdown(room, readings),
    ...exhibits.map((exhibit) => exhibitToMarkdown(room, exhibit)),
    entryToMarkdown(room, footer),
  );
}

/** Empty for the kinds of block that only HTML shows. */
function itemsToMarkdown(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return joinParagraphs(...block.items.map((line) => spanToMarkdown(room, line)));
    case 'list': {
      const lines = block.items.map((item) => `${block.numbered ? '1.' : '-'} ${entryToMarkdown(room, item)}`);
      return joinParagraphs(block.lead && spanToMarkdown(room, block.lead), lines.join('\n'));
    }
    case 'cards':
      return joinParagraphs(...block.items.map((card) => cardToMarkdown(room, card)));
    case 'exhibits':
      return joinParagraphs(...block.items.map((exhibit) => exhibitToMarkdown(room, exhibit)));
    case 'table':
      return tableToMarkdown(room, block);
    case 'grid':
      return blockToMarkdown(room, tabulateGrid(block));
    default:
      return '';
  }
}

function blockToMarkdown(room: Room, block: Block): string {
  if (block.foldLabel) return `_${block.foldLabel}: see the HTML or JSON report._`;
  const { shown, rest } = room.fitBlock(block);
  const title = block.title && `#### ${spanToMarkdown(room, block.title)}`;
  return joinParagraphs(title, itemsToMarkdown(room, shown), noteRest(rest));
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
function renderVerdict(room: Room, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanToMarkdown(room, name)}`;
  const { tone, heading, asOf, plainSentence, sentence, notes = [], skipNote } = verdict;
  const sentences = [plainSentence ?? [], sentence, notes].flat().map((line) => spanToMarkdown(room, line));
  return joinParagraphs(
    `## ${SIGNS[tone]} ${heading ? `${spanToMarkdown(room, heading)}: ` : ''}${spanToMarkdown(room, name)}${asOf ? `, as of ${asOf}` : ''}`,
    sentences.join(' '),
    skipNote && spanToMarkdown(room, skipNote),
  );
}

/** A title and the first items of a list, on a line each. Empty if there are no items. */
function renderShortList(room: Room, title: string, items: readonly Span[], most: number): string {
  if (items.length === 0) return '';
  const lines = items.slice(0, most).map((item) => `- ${spanToMarkdown(room, item)}`);
  const rest = items.length > most ? [`- _and ${items.length - most} more_`] : [];
  return [title, ...lines, ...rest].join('\n');
}

function renderReservation(room: Room, { title, about, items }: Reservation, most: number): string {
  const lead = `**${title}** (${about}):`;
  return renderShortList(room, lead, items, most) || `${lead} nothing.`;
}

/** The verdict, what blocks it, the order of the rollout, the findings and the reservations. */
function renderSummary(room: Room, outline: Outline): string {
  const { blockers = [], reservations = [] } = outline.verdict ?? {};
  const order = outline.order && `**Order:** ${spanToMarkdown(room, outline.order)}`;
  const head = joinParagraphs(renderVerdict(room, outline), renderShortList(room, '**What blocks it:**', blockers, 6));
  // What blocks a gate takes lines away from its reservations.
  const reservationItems = blockers.length > 0 ? 1 : 2;
  const tail = joinParagraphs(
    order,
    ...reservations.map((reservation) => renderReservation(room, reservation, reservationItems)),
  );
  const spare = SCREEN_LINES - FRAME_LINES - countLines(joinParagraphs(head, tail));
  const most = Math.min(spare, MAX_FINDINGS, room.cards);
  return joinParagraphs(head, renderShortList(room, '**Findings:**', listFailures(outline), most), tail);
}

function renderPage(room: Room, outline: Outline, sections: readonly Section[]): string {
  const body = joinParagraphs(
    ...sections.flatMap(({ title, blocks }) => [
      title && `### ${title}`,
      ...blocks.map((block) => blockToMarkdown(room, block)),
    ]),
  );
  const reservations = outline.verdict?.reservations ?? [];
  const renderInFull = (reservation: Reservation): string => renderReservation(room, reservation, room.rows);
  let page = joinParagraphs(renderVerdict(room, outline), ...reservations.map(renderInFull), body);
  if (countLines(page) > SCREEN_LINES - CUT_NOTE_LINES) {
    // The summary may show only the first item of a reservation, so longer ones are repeated in the fold.
    const longer = reservations.filter(({ items }) => items.length > 1).map(renderInFull);
    const fold = body && joinParagraphs('<details><summary>The whole report</summary>', ...longer, body, '</details>');
    page = joinParagraphs(renderSummary(room, outline), fold);
  }
  const cuts = room.describeCuts();
  return `${joinParagraphs(page, cuts && `_${cuts}_`)}\n`;
}

export function renderMarkdown(outline: Outline, bytes: number = MAX_MARKDOWN_BYTES): string {
  const sections = dropEmptySections(outline.sections).filter(({ blocks }) => blocks[0]?.kind !== 'checks');
  return fitToSize(bytes, sections, (room, kept) => renderPage(room, outline, kept));
}
