import type { CellResult } from '../../run/answer.js';
import {
  ADVICE,
  type Block,
  type Card,
  code,
  type Grid,
  isUrgent,
  jsonExhibits,
  SIGNS,
  type Span,
  type Table,
} from '../outline/blocks.js';
import { cellFacts, cellTable, MOST_COLUMNS, resultSpan, rowsOf } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { WANTED } from '../wording.js';
import { codeBlock, codeSpan, prose, tableEntry } from './escape.js';

export const paragraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const fold = (label: string | undefined, body: string): string =>
  label ? paragraphs(`<details><summary>${label}</summary>`, body, '</details>') : body;

function span(room: Room, given: Span): string {
  if (typeof given === 'string') return prose(room.line(given));
  const { text, as } = given;
  if (as === 'code') return codeSpan(room.line(text));
  const shown = prose(room.line(text));
  if (as === 'detail') return shown;
  if (as === 'advice') return `**${ADVICE}** ${shown}`;
  if (as === 'strong') return `**${shown}**`;
  return as === 'bad' ? `**${SIGNS.bad} ${shown}**` : `${SIGNS[as]} ${shown}`;
}

function lines(room: Room, spans: readonly Span[]): string[] {
  const { shown, rest } = room.take(spans, 'line', isUrgent);
  return [...shown.map((line) => span(room, line)), ...(rest ? [`_${rest}_`] : [])];
}

function table(room: Room, { head, rows, numeric = [], folded }: Table): string {
  const { shown, rest } = room.take(rows, 'row', (row) => row.flat().some(isUrgent));
  const row = (entries: readonly (Span | Span[])[]): string =>
    `| ${entries.map((entry) => tableEntry(lines(room, [entry].flat()).join('<br>'))).join(' | ')} |`;
  const rule = `| ${head.map((_, i) => (numeric.includes(i) ? '--:' : '---')).join(' | ')} |`;
  const text = paragraphs([row(head), rule, ...shown.map(row)].join('\n'), rest && `_${rest}_`);
  return fold(folded, text);
}

function gridTable(grid: Grid): Table {
  if (grid.versions.length > MOST_COLUMNS) return cellTable(grid);
  const entry = (cell: CellResult): Span[] => [resultSpan(cell), ...cellFacts(cell, grid)];
  return {
    kind: 'table',
    head: ['Build', ...grid.versions.map((version) => `${version} payload`)],
    rows: rowsOf(grid).map(([build, cells]) => [code(build), ...cells.map((cell) => (cell ? entry(cell) : ''))]),
  };
}

function card(room: Room, { tone, title, lines: said, payloads = [], readings, exhibits }: Card): string {
  const wanted = readings?.wanted ? [`Expected: ${WANTED[readings.wanted]}.`] : [];
  const items = lines(room, [...said, ...wanted]).map((line) => `- ${line}`);
  const read = jsonExhibits({ Expected: readings?.wanted ? undefined : readings?.expected, Actual: readings?.actual });
  return paragraphs(
    `**${tone === 'none' ? '' : `${SIGNS[tone]} `}${span(room, title)}**`,
    items.join('\n'),
    ...[...payloads, ...read, ...exhibits].map((exhibit) => {
      const language = 'json' in exhibit ? 'json' : exhibit.language;
      return `${exhibit.label}:\n${codeBlock(room.quote(exhibit, 100), language)}`;
    }),
  );
}

/** Empty for what only the HTML report shows. */
export function blockMarkdown(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return span(room, block.text);
    case 'heading':
      return `#### ${span(room, block.text)}`;
    case 'list':
      return lines(room, block.items)
        .map((line) => `- ${line}`)
        .join('\n');
    case 'table':
      return table(room, block);
    case 'grid':
      return table(room, gridTable(block));
    case 'cards': {
      const { shown, rest } = room.take(block.cards, block.noun, ({ tone }) => tone === 'bad', room.cards);
      return fold(block.folded, paragraphs(...shown.map((one) => card(room, one)), rest && `_${rest}_`));
    }
    case 'checks':
    case 'chart':
      return '';
  }
}
