// Draws the list of cells, each of which opens to show its checks. A project may have far more checks than fit a page.
import { formatCount, formatNumber } from '../../problems/words.js';
import type { CellResult, Check } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { type CellGrid, code, type GridCell, type Span, type Tone } from '../outline/blocks.js';
import { describeCellResult, describeClaim, describeOtherResults, makeCellAnchor } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { formatCellName, formatCheckName, formatRerunCommand } from '../wording.js';
import { checkToHtml, describeCheckResult } from './check.js';
import { joinHtml, linesToHtml, renderRestNote, renderStub, spanToHtml, textToHtml } from './text.js';

/** How many checks are shown in full, for each card that the room allows. */
const CHECKS_PER_CARD = 6;
/** However small the room is, this many failing cells are listed, and this many more failing checks get a line each. */
const MOST_FAILING_CELLS = 300;
const MOST_STUBS = 1200;

/** Checks with the lowest rank are chosen first. */
const RANKS: Readonly<Record<Tone, number>> = { bad: 0, warn: 1, good: 2, none: 2 };

/** Failing checks first, then those with a warning, then the rest. Within a rank, one of each kind comes before a second. */
function rankChecks(cells: readonly CellResult[]): { cell: CellResult; check: Check; rank: number }[] {
  const ranked = cells.flatMap((cell) => {
    const countsByKind = new Map<string, number>();
    return cell.checks.map((check) => {
      const rank = RANKS[describeCheckResult(check).as];
      const kind = JSON.stringify([rank, check.fixture, check.field, check.problem?.code]);
      const earlierOfKind = countsByKind.get(kind) ?? 0;
      countsByKind.set(kind, earlierOfKind + 1);
      return { cell, check, rank, earlierOfKind };
    });
  });
  return ranked.sort((a, b) => a.rank - b.rank || a.earlierOfKind - b.earlierOfKind);
}

/** The HTML of each check that fits. The first failing check of each cell starts out open. */
function renderChosenChecks(room: Room, { versions, items }: CellGrid): Map<Check, string> {
  const ranked = rankChecks(items);
  const notable = ranked.filter(({ rank }) => rank < RANKS.good);
  const passing = ranked.filter(({ rank }) => rank === RANKS.good).slice(0, room.rows);
  const inFull = [...notable, ...passing].slice(0, room.cards * CHECKS_PER_CARD);
  const stubs = ranked.filter(({ rank }) => rank === RANKS.bad).slice(inFull.length, inFull.length + MOST_STUBS);
  room.wasCut ||= inFull.length < ranked.length;

  const htmlByCheck = new Map<Check, string>();
  const cellsSeen = new Set<CellResult>();
  for (const { cell, check, rank } of inFull) {
    const isOpen = rank === RANKS.bad && !cellsSeen.has(cell);
    htmlByCheck.set(check, checkToHtml(room, check, formatCheckName(check, cell, versions), isOpen));
    cellsSeen.add(cell);
  }
  for (const { cell, check } of stubs) {
    const name = textToHtml(room, formatCheckName(check, cell, versions));
    htmlByCheck.set(
      check,
      renderStub(check.id, `${name} fails. ${spanToHtml(room, code(formatRerunCommand(check.id)))}`),
    );
  }
  return htmlByCheck;
}

function listCellFacts(cell: GridCell): Span[] {
  const facts = [...describeOtherResults(cell), `${describeClaim(cell)}.`];
  if (cell.bareReason) facts.push(`With no adapter and no dual fields, ${cell.bareReason}.`);
  const differences = cell.structure?.reasons.slice(0, 3).join('; ');
  if (differences) facts.push(`Where the schemas differ: ${differences}.`);
  return facts;
}

function cellToHtml(room: Room, cell: GridCell, htmlByCheck: ReadonlyMap<Check, string>): string {
  const { checks, holds, otherResults } = cell;
  const hidden = checks.filter((check) => !htmlByCheck.has(check));
  const hiddenFailures = hidden.filter(isFailing).length;
  const rest = `${formatCount(hidden.length, 'more check')} left out, ${hiddenFailures > 0 ? formatNumber(hiddenFailures) : 'none'} of them failing.`;
  const failingFirst = [...checks.filter(isFailing), ...checks.filter((check) => !isFailing(check))];
  // In a gate, a cell that fails only on other payloads has no failing check to show.
  const isOpen = !holds && (!otherResults || checks.some(isFailing));
  return joinHtml(
    `<details class="cell"${isOpen ? ' open' : ''}>`,
    `<summary><span class="name">${textToHtml(room, formatCellName(cell))}</span> <span class="outcome">${formatCount(checks.length, 'check')}</span> ${spanToHtml(room, describeCellResult(cell))}</summary>`,
    // A browser opens a closed `details` to reach the target of a link, so the grid needs no script.
    `<div class="facts" id="${makeCellAnchor(cell)}" tabindex="-1">${linesToHtml(room, listCellFacts(cell), 'p')}</div>`,
    failingFirst.flatMap((check) => htmlByCheck.get(check) ?? []).join('\n'),
    hidden.length > 0 && `<p class="cut">${rest}</p>`,
    '</details>',
  );
}

export function cellsToHtml(room: Room, grid: CellGrid): string {
  const failingCells = Math.min(grid.items.filter(({ holds }) => !holds).length, MOST_FAILING_CELLS);
  const { shown, rest } = room.fitItems(grid.items, 'cell', Math.max(room.rows, failingCells));
  const htmlByCheck = renderChosenChecks(room, { ...grid, items: shown });
  return joinHtml(...shown.map((cell) => cellToHtml(room, cell, htmlByCheck)), renderRestNote(rest));
}
