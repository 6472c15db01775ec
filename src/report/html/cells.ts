import { counted, digits } from '../../problems/words.js';
import type { CellResult, Check } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { type CellGrid, code, type GridCell, type Span } from '../outline/blocks.js';
import { cellId, claimText, elsewhereFacts, resultSpan } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { cellName, checkName, rerunCommand } from '../wording.js';
import { checkHtml, standingOf } from './check.js';
import { joined, leftOut, lines, plain, spanHtml, stub } from './text.js';

/** For each card that there is room for: how many bytes all checks may take, and how many passing ones are shown. */
const BYTES_PER_CARD = 10_000;
const PASSING_PER_CARD = 4;
const PASSING = 2;
/** What failures keep however little room there is: so many cells, and so many bytes for checks at a line each. */
const FAILING_CELLS = 300;
const STUB_BYTES = 400_000;

interface Ranked {
  cell: CellResult;
  check: Check;
  tier: number;
  turn: number;
}

/** Failing checks first, then those to weigh, then the rest. In each tier, one of every kind comes before a second. */
function ranked(cells: Iterable<CellResult>): Ranked[] {
  const all = [...cells].flatMap((cell) => {
    const turns = new Map<string, number>();
    return cell.checks.map((check) => {
      const tier = { bad: 0, warn: 1, good: PASSING, none: PASSING }[standingOf(check).as];
      const kind = JSON.stringify([tier, check.fixture, check.field, check.problem?.code]);
      const turn = turns.get(kind) ?? 0;
      turns.set(kind, turn + 1);
      return { cell, check, tier, turn };
    });
  });
  return all.sort((a, b) => a.tier - b.tier || a.turn - b.turn);
}

/** The checks that fit, rendered. The first failing one of each cell starts out open, and none that passes takes a failure's room. */
function chosen(room: Room, { versions, items }: CellGrid): Map<Check, string> {
  const shown = new Map<Check, string>();
  const opened = new Set<CellResult>();
  let bytes = room.cards * BYTES_PER_CARD;
  let passing = room.cards * PASSING_PER_CARD;
  let stubs = STUB_BYTES;
  for (const { cell, check, tier } of ranked(items)) {
    if (bytes <= 0 ? tier > 0 || stubs <= 0 : tier === PASSING && passing-- === 0) break;
    const name = checkName(check, cell, versions);
    const html =
      bytes > 0
        ? checkHtml(room, check, name, tier === 0 && !opened.has(cell))
        : stub(check.id, `${plain(room, name)} fails. ${spanHtml(room, code(rerunCommand(check.id)))}`);
    opened.add(cell);
    shown.set(check, html);
    room.cut ||= bytes <= 0;
    if (bytes > 0) bytes -= Buffer.byteLength(html);
    else stubs -= Buffer.byteLength(html);
  }
  return shown;
}

function factsOf(cell: GridCell): Span[] {
  const { bareReason, structure } = cell;
  const reasons = structure?.reasons.slice(0, 3).join('; ');
  return [
    ...elsewhereFacts(cell),
    `${claimText(cell)}.`,
    ...(bareReason ? [`With no adapter and no dual fields, ${bareReason}.`] : []),
    ...(reasons ? [`Where the schemas differ: ${reasons}.`] : []),
  ];
}

function cellHtml(room: Room, cell: GridCell, shown: ReadonlyMap<Check, string>): string {
  const { checks, holds } = cell;
  const hidden = checks.filter((check) => !shown.has(check));
  const failing = hidden.filter(isFailing).length;
  room.cut ||= hidden.length > 0;
  const rest = `${counted(hidden.length, 'more check')} left out, ${failing > 0 ? digits(failing) : 'none'} of them failing.`;
  const ordered = [...checks.filter(isFailing), ...checks.filter((check) => !isFailing(check))];
  return joined(
    `<details class="cell"${holds || (cell.elsewhere && !checks.some(isFailing)) ? '' : ' open'}>`,
    `<summary><span class="name">${plain(room, cellName(cell))}</span> <span class="outcome">${counted(checks.length, 'check')}</span> ${spanHtml(room, resultSpan(cell))}</summary>`,
    // A browser opens a closed `details` to reach the target of a link, so the grid needs no script.
    `<div class="facts" id="${cellId(cell)}" tabindex="-1">${lines(room, factsOf(cell), 'p')}</div>`,
    ordered.flatMap((check) => shown.get(check) ?? []).join('\n'),
    hidden.length > 0 && `<p class="cut">${rest}</p>`,
    '</details>',
  );
}

export function cellsHtml(room: Room, grid: CellGrid): string {
  const failing = Math.min(grid.items.filter(({ holds }) => !holds).length, FAILING_CELLS);
  const { shown: items, rest } = room.take(grid.items, 'cell', Math.max(room.cards * 4, failing));
  const shown = chosen(room, { ...grid, items });
  return joined(...items.map((cell) => cellHtml(room, cell, shown)), leftOut(rest));
}
