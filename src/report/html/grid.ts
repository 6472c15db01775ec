import type { CellResult } from '../../run/answer.js';
import type { Grid } from '../outline/blocks.js';
import { cellFacts, cellTable, MOST_COLUMNS, resultSpan, rowsOf } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { cellName } from '../wording.js';
import type { Anchors } from './cells.js';
import { tableHtml } from './table.js';
import { joined, leftOut, lines, plain, span } from './text.js';

function tile(room: Room, grid: Grid, cell: CellResult, id: string | undefined): string {
  const result = resultSpan(cell);
  const label = `${plain(room, cellName(cell))}: ${result.text}`;
  const link = id ? `<a href="#${id}" aria-label="${label}">${span(room, result)}</a>` : span(room, result);
  return `<td class="tile ${result.as}" data-label="${plain(room, cell.version)} payload"><p class="result">${link}</p>${lines(room, cellFacts(cell, grid), 'p')}</td>`;
}

/** Builds down, versions across. Each tile links to its cell's fixtures. */
export function gridHtml(room: Room, grid: Grid, anchors: Anchors): string {
  if (grid.versions.length > MOST_COLUMNS) return tableHtml(room, cellTable(grid));
  const { shown, rest } = room.take(rowsOf(grid), 'build', ([, cells]) => cells.some((cell) => cell?.holds === false));
  const head = grid.versions.map((version) => `<th scope="col">${plain(room, version)} payload</th>`);
  const rows = shown.map(([build, cells]) => {
    const tiles = cells.map((cell) => (cell ? tile(room, grid, cell, anchors.get(cell)) : '<td></td>'));
    const reads = plain(room, cells.find(Boolean)?.reads ?? '');
    return `<tr><th scope="row">${plain(room, build)} <small>written for ${reads}</small></th>${tiles.join('')}</tr>`;
  });
  return joined(
    `<table class="grid${grid.versions.length > 3 ? ' dense' : ''}">`,
    `<thead><tr><th scope="col">Consumer build</th>${head.join('')}</tr></thead><tbody>`,
    ...rows,
    '</tbody></table>',
    leftOut(rest),
  );
}
