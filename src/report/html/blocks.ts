import { shorten } from '../../problems/words.js';
import { entities } from '../entities.js';
import type { Block, Card, CellGrid, GridCell, Span, Table } from '../outline/blocks.js';
import { cellFacts, cellId, cellTable, MOST_COLUMNS, resultSpan, rowsOf } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { cellName } from '../wording.js';
import { cellsHtml } from './cells.js';
import { chartHtml } from './chart.js';
import { readingsHtml } from './readings.js';
import { exhibitHtml, footerHtml, joined, leftOut, lines, plain, prose, sign, spanHtml, stub } from './text.js';

/** How many findings keep a line, for each that is shown in full. */
const STUBS_PER_CARD = 10;

function cardHtml(room: Room, card: Card): string {
  const { tone, id, title, lines: said = [], payloads = [], readings, exhibits = [], footer = [] } = card;
  return joined(
    `<article class="card ${tone}"${id ? ` id="${entities(id)}"` : ''}><p class="title">${tone === 'none' ? '' : sign(tone)}${prose(room, title)}</p>`,
    lines(room, said, 'p'),
    payloads.length > 0 && `<div class="pair">${payloads.map((one) => exhibitHtml(room, one)).join('')}</div>`,
    readings && readingsHtml(room, readings),
    ...exhibits.map((exhibit) => exhibitHtml(room, exhibit)),
    footerHtml(room, id, footer),
    '</article>',
  );
}

const table = (classes: string, head: string[], rows: string[]): string =>
  joined(`<table class="${classes}">`, `<thead><tr>${head.join('')}</tr></thead><tbody>`, ...rows, '</tbody></table>');

/** A narrow screen stacks each row, and shows `data-label` in place of the column's head. */
function tableHtml(room: Room, { head, items, numeric = [] }: Table): string {
  const labels = head.map((text) => plain(room, text));
  const align = (column: number): string => (numeric.includes(column) ? ' class="number"' : '');
  const entry = (given: Span | Span[], column: number): string => {
    const body = Array.isArray(given) ? lines(room, given, 'p') : spanHtml(room, given);
    if (column === 0) return `<th scope="row">${body}</th>`;
    return `<td${align(column)} data-label="${labels[column]}">${body && `<div>${body}</div>`}</td>`;
  };
  const heads = labels.map((label, i) => `<th scope="col"${align(i)}>${label}</th>`);
  const rows = items.map((row) => `<tr>${row.map(entry).join('')}</tr>`);
  return table('rows', heads, rows);
}

function tile(room: Room, grid: CellGrid, cell: GridCell): string {
  const result = resultSpan(cell);
  const label = `${plain(room, cellName(cell))}: ${result.text}`;
  const link = `<a href="#${cellId(cell)}" aria-label="${label}">${spanHtml(room, result)}</a>`;
  return `<td class="tile ${result.as}" data-label="${plain(room, cell.version)} payload"><p class="result">${link}</p>${lines(room, cellFacts(cell, grid), 'p')}</td>`;
}

/** Builds down, versions across. Each tile links to its cell's fixtures. */
function gridHtml(room: Room, grid: CellGrid): string {
  if (grid.versions.length > MOST_COLUMNS) return blockHtml(room, cellTable(grid));
  const { shown, rest } = room.take(rowsOf(grid), 'build');
  const names = ['Consumer build', ...grid.versions.map(({ name }) => `${plain(room, name)} payload`)];
  const heads = names.map((name) => `<th scope="col">${name}</th>`);
  const rows = shown.map(([build, cells]) => {
    const tiles = cells.map((cell) => (cell ? tile(room, grid, cell) : '<td></td>'));
    const reads = plain(room, cells.find(Boolean)?.reads ?? '');
    return `<tr><th scope="row">${plain(room, build)} <small>written for ${reads}</small></th>${tiles.join('')}</tr>`;
  });
  return joined(table(grid.versions.length > 3 ? 'grid dense' : 'grid', heads, rows), leftOut(rest));
}

function itemsHtml(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return lines(room, block.items, 'p');
    case 'list': {
      const tag = block.numbered ? 'ol' : 'ul';
      return joined(block.lead && lines(room, [block.lead], 'p'), `<${tag}>${lines(room, block.items, 'li')}</${tag}>`);
    }
    case 'cards':
      return joined(...block.items.map((card) => cardHtml(room, card)));
    case 'exhibits':
      return joined(...block.items.map((exhibit) => exhibitHtml(room, exhibit)));
    case 'table':
      return tableHtml(room, block);
    case 'grid':
      return gridHtml(room, block);
    case 'checks':
      return cellsHtml(room, block);
    case 'chart':
      return chartHtml(room, block);
  }
}

function stubsOf(room: Room, block: Block, shown: Block): string[] {
  if (block.kind !== 'cards') return [];
  const kept = new Set<unknown>(shown.items);
  const cut = block.items.filter((card) => !kept.has(card)).slice(0, room.cards * STUBS_PER_CARD);
  return cut.flatMap(({ id, title }) => (id ? stub(id, prose(room, shorten(title, 200))) : []));
}

export function blockHtml(room: Room, block: Block): string {
  const { shown, rest } = room.block(block);
  const title = block.title && `<h3>${prose(room, block.title)}</h3>`;
  const body = joined(title, itemsHtml(room, shown), leftOut(rest), ...stubsOf(room, block, shown));
  return block.folded ? `<details class="fold"><summary>${block.folded}</summary>${body}</details>` : body;
}
