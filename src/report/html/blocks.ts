// Draws the blocks of an outline as HTML.
import { shorten } from '../../problems/words.js';
import { escapeMarkup } from '../entities.js';
import type { Block, Card, CellGrid, GridCell, Span, Table } from '../outline/blocks.js';
import {
  describeCell,
  describeCellResult,
  groupCellsByBuild,
  MOST_COLUMNS,
  makeCellAnchor,
  tabulateCells,
} from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { formatCellName } from '../wording.js';
import { cellsToHtml } from './cells.js';
import { chartToHtml } from './chart.js';
import { readingsToHtml } from './readings.js';
import {
  exhibitToHtml,
  joinHtml,
  linesToHtml,
  proseToHtml,
  renderFooter,
  renderRestNote,
  renderSign,
  renderStub,
  spanToHtml,
  textToHtml,
} from './text.js';

/** For each card that is shown in full, this many more get a line each. */
const STUBS_PER_CARD = 10;

function cardToHtml(room: Room, card: Card): string {
  const { tone, id, title, lines = [], payloads = [], readings, exhibits = [], footer = [] } = card;
  return joinHtml(
    `<article class="card ${tone}"${id ? ` id="${escapeMarkup(id)}"` : ''}><p class="title">${tone === 'none' ? '' : renderSign(tone)}${proseToHtml(room, title)}</p>`,
    linesToHtml(room, lines, 'p'),
    payloads.length > 0 &&
      `<div class="pair">${payloads.map((payload) => exhibitToHtml(room, payload)).join('')}</div>`,
    readings && readingsToHtml(room, readings),
    ...exhibits.map((exhibit) => exhibitToHtml(room, exhibit)),
    renderFooter(room, id, footer),
    '</article>',
  );
}

const renderTable = (classes: string, head: string[], rows: string[]): string =>
  joinHtml(
    `<table class="${classes}">`,
    `<thead><tr>${head.join('')}</tr></thead><tbody>`,
    ...rows,
    '</tbody></table>',
  );

/** A narrow screen stacks each row, and shows `data-label` in place of the column's head. */
function tableToHtml(room: Room, { head, items, numeric = [] }: Table): string {
  const labels = head.map((text) => textToHtml(room, text));
  const alignColumn = (column: number): string => (numeric.includes(column) ? ' class="number"' : '');
  const renderEntry = (entry: Span | Span[], column: number): string => {
    const body = Array.isArray(entry) ? linesToHtml(room, entry, 'p') : spanToHtml(room, entry);
    if (column === 0) return `<th scope="row">${body}</th>`;
    return `<td${alignColumn(column)} data-label="${labels[column]}">${body && `<div>${body}</div>`}</td>`;
  };
  const heads = labels.map((label, i) => `<th scope="col"${alignColumn(i)}>${label}</th>`);
  const rows = items.map((row) => `<tr>${row.map(renderEntry).join('')}</tr>`);
  return renderTable('rows', heads, rows);
}

function renderTile(room: Room, grid: CellGrid, cell: GridCell): string {
  const result = describeCellResult(cell);
  const label = `${textToHtml(room, formatCellName(cell))}: ${result.text}`;
  const link = `<a href="#${makeCellAnchor(cell)}" aria-label="${label}">${spanToHtml(room, result)}</a>`;
  return `<td class="tile ${result.as}" data-label="${textToHtml(room, cell.version)} payload"><p class="result">${link}</p>${linesToHtml(room, describeCell(cell, grid), 'p')}</td>`;
}

/** Builds down, versions across. Each tile links to its cell's fixtures. */
function gridToHtml(room: Room, grid: CellGrid): string {
  if (grid.versions.length > MOST_COLUMNS) return blockToHtml(room, tabulateCells(grid));
  const { shown, rest } = room.fitItems(groupCellsByBuild(grid), 'build');
  const names = ['Consumer build', ...grid.versions.map(({ name }) => `${textToHtml(room, name)} payload`)];
  const heads = names.map((name) => `<th scope="col">${name}</th>`);
  const rows = shown.map(([build, cells]) => {
    const tiles = cells.map((cell) => (cell ? renderTile(room, grid, cell) : '<td></td>'));
    const reads = textToHtml(room, cells.find(Boolean)?.reads ?? '');
    return `<tr><th scope="row">${textToHtml(room, build)} <small>written for ${reads}</small></th>${tiles.join('')}</tr>`;
  });
  return joinHtml(renderTable(grid.versions.length > 3 ? 'grid dense' : 'grid', heads, rows), renderRestNote(rest));
}

function itemsToHtml(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return linesToHtml(room, block.items, 'p');
    case 'list': {
      const tag = block.numbered ? 'ol' : 'ul';
      return joinHtml(
        block.lead && linesToHtml(room, [block.lead], 'p'),
        `<${tag}>${linesToHtml(room, block.items, 'li')}</${tag}>`,
      );
    }
    case 'cards':
      return joinHtml(...block.items.map((card) => cardToHtml(room, card)));
    case 'exhibits':
      return joinHtml(...block.items.map((exhibit) => exhibitToHtml(room, exhibit)));
    case 'table':
      return tableToHtml(room, block);
    case 'grid':
      return gridToHtml(room, block);
    case 'checks':
      return cellsToHtml(room, block);
    case 'chart':
      return chartToHtml(room, block);
  }
}

/** A line for each card that was cut from the block. */
function renderCardStubs(room: Room, block: Block, shown: Block): string[] {
  if (block.kind !== 'cards') return [];
  const kept = new Set<unknown>(shown.items);
  const cut = block.items.filter((card) => !kept.has(card)).slice(0, room.cards * STUBS_PER_CARD);
  return cut.flatMap(({ id, title }) => (id ? renderStub(id, proseToHtml(room, shorten(title, 200))) : []));
}

export function blockToHtml(room: Room, block: Block): string {
  const { shown, rest } = room.fitBlock(block);
  const title = block.title && `<h3>${proseToHtml(room, block.title)}</h3>`;
  const body = joinHtml(title, itemsToHtml(room, shown), renderRestNote(rest), ...renderCardStubs(room, block, shown));
  return block.foldLabel ? `<details class="fold"><summary>${block.foldLabel}</summary>${body}</details>` : body;
}
