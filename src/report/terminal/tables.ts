import Ruled from 'cli-table3';
import type { CellResult, Structure } from '../../run/answer.js';
import type { CellGrid, Table } from '../outline/blocks.js';
import { resultSpan, rowsOf } from '../outline/grid.js';
import { cellName } from '../wording.js';
import { type Style, safe } from './style.js';
import { fold, inline } from './text.js';

const SCHEMAS: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'break on undeclared keys',
  breaks: 'break',
};

/** A ruled table of text that is already safe. Undefined if it would not fit the terminal. */
function ruled(style: Style, head: string[], rows: string[][], compact: boolean): string | undefined {
  const drawn = new Ruled({ head, style: { head: [], border: [], compact } });
  drawn.push(...rows);
  return drawn.width <= style.width ? drawn.toString() : undefined;
}

/** Each row as its first entry, with the others below it. */
function unruled(style: Style, rows: string[][]): string {
  return rows.flatMap((row) => row.map((text, i) => fold(style, text, '    ', i === 0 ? '' : '  '))).join('\n');
}

export function tableText(style: Style, { head, items }: Table): string {
  const names = head.map((name) => safe(name).replace(/^[A-Z](?!.*@)/, (initial) => initial.toLowerCase()));
  const texts = (entry: Table['items'][0][0]): string[] => [entry].flat().map((part) => inline(style, part));
  const rows = items.map((row) => row.map((entry) => texts(entry).join('\n')));
  const labelled = rows.map((row) => row.map((text, i) => (i === 0 ? text : `${names[i]}: ${text}`)));
  // A table that is a little too wide may fit with one count to a line.
  const taller = rows.map((row) => row.map((text) => text.replaceAll(', ', ',\n')));
  return ruled(style, names, rows, true) ?? ruled(style, names, taller, true) ?? unruled(style, labelled);
}

/** A cell in the matrix file's own terms, which take less width than the words of a page. */
function cellLines(style: Style, cell: CellResult): string[] {
  const bare = `bare: ${cell.bare === 'wrong' ? 'silently wrong' : (cell.bare ?? 'untested')}`;
  return [
    cell.reads === cell.version ? 'own version' : `claim: ${cell.claim}`,
    inline(style, resultSpan(cell)),
    cell.bare === 'wrong' || cell.bare === 'error' ? style.yellow(bare) : bare,
    ...(cell.structure ? [`schemas: ${SCHEMAS[cell.structure.verdict]}`] : []),
  ];
}

/** Builds down, versions across. */
export function gridText(style: Style, grid: CellGrid): string {
  const head = ['build', ...grid.versions.map(({ name }) => `${safe(name)} payload`)];
  const entry = (cell: CellResult | undefined): string => (cell ? cellLines(style, cell).join('\n') : '');
  const rows = rowsOf(grid).map(([build, cells]) => [safe(build), ...cells.map(entry)]);
  const named = grid.items.map((cell) => [safe(cellName(cell)), ...cellLines(style, cell)]);
  return ruled(style, head, rows, false) ?? unruled(style, named);
}
