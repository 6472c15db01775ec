import type { CellResult } from '../../run/answer.js';
import type { Block, Card, CellGrid, Exhibit, Span, Table } from '../outline/blocks.js';
import { code, isLead, LEADS, SIGNS } from '../outline/blocks.js';
import { firstCallPairs } from '../outline/call-pairs.js';
import { cellFacts, cellTable, MOST_COLUMNS, resultSpan, rowsOf } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { WANTED } from '../wording.js';
import { codeBlock, codeSpan, prose, tableEntry } from './escape.js';
import { hideObjects, keepRelevantPart } from './relevant-part.js';

export const paragraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const leftOut = (rest: string): string => rest && `_${rest} left out._`;

export function spanMarkdown(room: Room, given: Span): string {
  if (typeof given === 'string') return prose(room.line(hideObjects(given)));
  const { text, as } = given;
  if (as === 'code') return `${given.lead ? `${given.lead} ` : ''}${codeSpan(room.line(text))}`;
  if (as === 'jump') return '';
  const shown = prose(room.line(isLead(as) ? text : hideObjects(text)));
  if (as === 'detail' || as === 'link') return shown;
  if (isLead(as)) return `**${LEADS[as]}** ${shown}`;
  if (as === 'strong') return `**${shown}**`;
  return as === 'bad' ? `**${SIGNS.bad} ${shown}**` : `${SIGNS[as]} ${shown}`;
}

/** The lines of one entry of a table or a list. */
function entry(room: Room, given: Span | Span[]): string {
  const { shown, rest } = room.take([given].flat(), 'line');
  return [...shown.map((line) => spanMarkdown(room, line)), leftOut(rest)].filter(Boolean).join('<br>');
}

function table(room: Room, { head, items, numeric = [] }: Table): string {
  const row = (entries: (Span | Span[])[]): string =>
    `| ${entries.map((one) => tableEntry(entry(room, one))).join(' | ')} |`;
  const rule = `| ${head.map((_, i) => (numeric.includes(i) ? '--:' : '---')).join(' | ')} |`;
  return [row(head), rule, ...items.map(row)].join('\n');
}

function gridTable(grid: CellGrid): Table {
  if (grid.versions.length > MOST_COLUMNS) return cellTable(grid);
  const facts = (cell: CellResult | undefined): Span[] => (cell ? [resultSpan(cell), ...cellFacts(cell, grid)] : []);
  const items = rowsOf(grid).map(([build, cells]) => [code(build), ...cells.map(facts)]);
  return { kind: 'table', head: ['Build', ...grid.versions.map(({ name }) => `${name} payload`)], items };
}

function exhibit(room: Room, whole: Exhibit): string {
  const given = keepRelevantPart(whole);
  if (!given) return `${spanMarkdown(room, whole.label)}: _not quoted here._`;
  return `${spanMarkdown(room, given.label)}:\n${codeBlock(room.quote(given, 100), 'json' in given ? 'json' : given.language)}`;
}

function card(
  room: Room,
  { tone, title, lines = [], payloads = [], readings, exhibits = [], footer = [] }: Card,
): string {
  const { expected, wanted, actual } = readings ?? {};
  const { pairs, rest } = firstCallPairs(readings);
  const calls = pairs.flatMap((pair) => [pair.expected, pair.actual]);
  const read = [
    ...(wanted || expected === undefined ? [] : [{ label: 'Expected', json: expected, other: actual }]),
    ...(actual === undefined ? [] : [{ label: 'Actual', json: actual, other: expected }]),
  ];
  return paragraphs(
    `**${tone === 'none' ? '' : `${SIGNS[tone]} `}${spanMarkdown(room, title)}**`,
    blockMarkdown(room, { kind: 'list', items: wanted ? [...lines, `Expected: ${WANTED[wanted]}.`] : lines }),
    ...[...payloads, ...(calls.length > 0 ? calls : read)].map((one) => exhibit(room, one)),
    rest,
    ...exhibits.map((one) => exhibit(room, one)),
    entry(room, footer),
  );
}

/** Empty for what only the HTML report shows. */
function items(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return paragraphs(...block.items.map((line) => spanMarkdown(room, line)));
    case 'list': {
      const lines = block.items.map((item) => `${block.numbered ? '1.' : '-'} ${entry(room, item)}`);
      return paragraphs(block.lead && spanMarkdown(room, block.lead), lines.join('\n'));
    }
    case 'cards':
      return paragraphs(...block.items.map((one) => card(room, one)));
    case 'exhibits':
      return paragraphs(...block.items.map((one) => exhibit(room, one)));
    case 'table':
      return table(room, block);
    case 'grid':
      return blockMarkdown(room, gridTable(block));
    default:
      return '';
  }
}

export function blockMarkdown(room: Room, block: Block): string {
  if (block.folded) return `_${block.folded}: see the HTML or JSON report._`;
  const { shown, rest } = room.block(block);
  return paragraphs(block.title && `#### ${spanMarkdown(room, block.title)}`, items(room, shown), leftOut(rest));
}
