// Draws tables and the grid for a terminal: with borders if they fit its width, and otherwise as a list.
import BorderedTable from 'cli-table3';
import type { CellResult, Structure } from '../../run/answer.js';
import type { CellGrid, Span, Table } from '../outline/blocks.js';
import { describeCellResult, groupCellsByBuild } from '../outline/grid.js';
import { formatCellName } from '../wording.js';
import { escapeControls, type Style } from './style.js';
import { spanToOneLine, wrapText } from './text.js';

const SCHEMA_WORDS: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'break on undeclared keys',
  breaks: 'break',
};

/** The text must already be escaped. Undefined if the table is wider than the terminal. */
function drawWithBorders(style: Style, head: string[], rows: string[][], compact: boolean): string | undefined {
  const table = new BorderedTable({ head, style: { head: [], border: [], compact } });
  table.push(...rows);
  return table.width <= style.width ? table.toString() : undefined;
}

/** Each row as its first entry, with the others below it. */
function drawAsList(style: Style, rows: string[][]): string {
  return rows.flatMap((row) => row.map((text, i) => wrapText(style, text, '    ', i === 0 ? '' : '  '))).join('\n');
}

export function tableToText(style: Style, { head, items }: Table): string {
  // Headings start in lower case here, unless they name a build.
  const names = head.map((name) => escapeControls(name).replace(/^[A-Z](?!.*@)/, (initial) => initial.toLowerCase()));
  const drawEntry = (entry: Span | Span[]): string =>
    [entry]
      .flat()
      .map((line) => spanToOneLine(style, line))
      .join('\n');
  const rows = items.map((row) => row.map(drawEntry));
  const labelled = rows.map((row) => row.map((text, i) => (i === 0 ? text : `${names[i]}: ${text}`)));
  // A table that is a little too wide may fit with one count to a line.
  const taller = rows.map((row) => row.map((text) => text.replaceAll(', ', ',\n')));
  return (
    drawWithBorders(style, names, rows, true) ??
    drawWithBorders(style, names, taller, true) ??
    drawAsList(style, labelled)
  );
}

/** A cell in the matrix file's own terms, which are shorter than the words that a page uses. */
function listCellLines(style: Style, cell: CellResult): string[] {
  const bare = `bare: ${cell.bare === 'wrong' ? 'silently wrong' : (cell.bare ?? 'untested')}`;
  return [
    cell.reads === cell.version ? 'own version' : `claim: ${cell.claim}`,
    spanToOneLine(style, describeCellResult(cell)),
    cell.bare === 'wrong' || cell.bare === 'error' ? style.yellow(bare) : bare,
    ...(cell.structure ? [`schemas: ${SCHEMA_WORDS[cell.structure.verdict]}`] : []),
  ];
}

/** Builds down, versions across. */
export function gridToText(style: Style, grid: CellGrid): string {
  const head = ['build', ...grid.versions.map(({ name }) => `${escapeControls(name)} payload`)];
  const drawCell = (cell: CellResult | undefined): string => (cell ? listCellLines(style, cell).join('\n') : '');
  const rows = groupCellsByBuild(grid).map(([build, cells]) => [escapeControls(build), ...cells.map(drawCell)]);
  const named = grid.items.map((cell) => [escapeControls(formatCellName(cell)), ...listCellLines(style, cell)]);
  return drawWithBorders(style, head, rows, false) ?? drawAsList(style, named);
}
