import { counted, digits } from '../../problems/words.js';
import type { CellResult, Check } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import type { CellGrid, Span } from '../outline/blocks.js';
import { claimText, resultSpan } from '../outline/grid.js';
import type { Room } from '../outline/room.js';
import { cellName, checkName } from '../wording.js';
import { checkHtml, standingOf } from './check.js';
import { joined, leftOut, lines, plain, spanHtml } from './text.js';

/** The cells that can be opened, each with the id that the grid links to. */
export type Anchors = ReadonlyMap<CellResult, string>;

/** For each card that there is room for: how many bytes all checks may take, and how many passing ones are shown. */
const BYTES_PER_CARD = 10_000;
const PASSING_PER_CARD = 4;
const PASSING = 2;

export function anchorsOf(room: Room, cells: readonly CellResult[]): Anchors {
  const { shown } = room.take(cells, 'cell');
  return new Map(shown.map((cell, i) => [cell, `cell-${i + 1}`]));
}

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

/** The checks that fit, rendered. The first failing one of each cell starts out open. */
function chosen(room: Room, { versions }: CellGrid, anchors: Anchors): Map<Check, string> {
  const shown = new Map<Check, string>();
  const opened = new Set<CellResult>();
  let bytes = room.cards * BYTES_PER_CARD;
  let passing = room.cards * PASSING_PER_CARD;
  for (const { cell, check, tier } of ranked(anchors.keys())) {
    if (bytes <= 0 || (tier === PASSING && passing-- === 0)) break;
    const html = checkHtml(room, check, checkName(check, cell, versions), tier === 0 && !opened.has(cell));
    opened.add(cell);
    shown.set(check, html);
    bytes -= Buffer.byteLength(html);
  }
  return shown;
}

function factsOf(cell: CellResult): Span[] {
  const { bareReason, structure } = cell;
  const reasons = structure?.reasons.slice(0, 3).join('; ');
  return [
    `${claimText(cell)}.`,
    ...(bareReason ? [`With no adapter and no dual fields, ${bareReason}.`] : []),
    ...(reasons ? [`Where the schemas differ: ${reasons}.`] : []),
  ];
}

function cellHtml(room: Room, cell: CellResult, id: string, shown: ReadonlyMap<Check, string>): string {
  const { checks, holds } = cell;
  const hidden = checks.filter((check) => !shown.has(check));
  const failing = hidden.filter(isFailing).length;
  room.cut ||= hidden.length > 0;
  const rest = `${counted(hidden.length, 'more check')} left out, ${failing > 0 ? digits(failing) : 'none'} of them failing.`;
  const ordered = [...checks.filter(isFailing), ...checks.filter((check) => !isFailing(check))];
  return joined(
    `<details class="cell"${holds ? '' : ' open'}>`,
    `<summary><span class="name">${plain(room, cellName(cell))}</span> <span class="outcome">${counted(checks.length, 'check')}</span> ${spanHtml(room, resultSpan(cell))}</summary>`,
    // A browser opens a closed `details` to reach the target of a link, so the grid needs no script.
    `<div class="facts" id="${id}" tabindex="-1">${lines(room, factsOf(cell), 'p')}</div>`,
    ordered.flatMap((check) => shown.get(check) ?? []).join('\n'),
    hidden.length > 0 && `<p class="cut">${rest}</p>`,
    '</details>',
  );
}

export function cellsHtml(room: Room, grid: CellGrid, anchors: Anchors): string {
  const shown = chosen(room, grid, anchors);
  const rest = grid.items.length - anchors.size;
  const cells = [...anchors].map(([cell, id]) => cellHtml(room, cell, id, shown));
  return joined(...cells, rest > 0 && leftOut(counted(rest, 'more cell')));
}
