// Draws the blocks of an outline as Markdown.
import {
  ADVICE_PREFIXES,
  type Block,
  type Card,
  type CellGrid,
  code,
  type Exhibit,
  type GridCell,
  isAdvice,
  type Readings,
  SIGNS,
  type Span,
  type Table,
} from '../outline/blocks.js';
import { selectCallPairs } from '../outline/call-pairs.js';
import { describeCell, describeCellResult, groupCellsByBuild, MOST_COLUMNS, tabulateCells } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { EXPECTED_REFUSALS } from '../wording.js';
import { escapeProse, escapeTableEntry, toCodeBlock, toCodeSpan } from './escape.js';
import { hideObjects, keepRelevantPart } from './relevant-part.js';

/** Shorter JSON is quoted on one line. */
const LONGEST_ONE_LINE_JSON = 100;

export const joinParagraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const noteRest = (rest: string): string => rest && `_${rest} left out._`;

export function spanToMarkdown(room: Room, span: Span): string {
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
  if (grid.versions.length > MOST_COLUMNS) return tabulateCells(grid);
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

export function blockToMarkdown(room: Room, block: Block): string {
  if (block.foldLabel) return `_${block.foldLabel}: see the HTML or JSON report._`;
  const { shown, rest } = room.fitBlock(block);
  const title = block.title && `#### ${spanToMarkdown(room, block.title)}`;
  return joinParagraphs(title, itemsToMarkdown(room, shown), noteRest(rest));
}
