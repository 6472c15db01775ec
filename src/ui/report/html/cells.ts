// Draws the list of cells. A cell opens to show its checks, and a check opens to show the payload, the adapters'
// receipts and both readings.

import { formatCount, formatNumber } from '../../../base/problems/words.js';
import type { CellResult, Check } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import { escapeMarkup, joinLines } from '../escape.js';
import { type CellList, type DescribedCell, quote, type Status, span, type Tone, text } from '../outline/blocks.js';
import { formatCellName, formatCheckName, makeCheckCard, makeRerunSpan } from '../outline/cards.js';
import { makeCellAnchor } from '../outline/grid.js';
import { describeOutcome, quotePromptChange } from '../outline/prompts.js';
import { compareReadings } from '../outline/readings.js';
import type { Room } from '../outline/room.js';
import { blocksToHtml, cardBodyToHtml, renderRestNote, renderStub, spanToHtml, textToHtml } from './blocks.js';

const FIXTURE_DESCRIPTIONS: Readonly<Record<Check['fixture'], string>> = {
  base: 'The scenario’s payload, as it is.',
  dual: 'The payload carries the old and the new spelling, and they agree.',
  conflict: 'The payload carries the old and the new spelling, and they disagree.',
  missing: 'The field is taken out of the payload.',
  null: 'The field is set to null.',
  zero: 'The field is set to 0, which is a value and must not pass for a missing one.',
  'unknown-unit': 'The amount is there, and its currency is taken out.',
  extra: 'A key that no version knows is added.',
  valid: 'A generated payload, saved because it once failed.',
  retyped: 'A number is given another JSON type.',
  change: 'One change between the versions is made to the payload.',
};

function describeCheckResult(check: Check): Status {
  if (isFailing(check)) return { text: 'fails', as: 'bad' };
  if (check.waived) return { text: 'waived', as: 'warn' };
  if (!check.required) return { text: 'not required', as: check.outcome === 'wrong' ? 'warn' : 'none' };
  return check.outcome === 'unverified' ? { text: 'unverified', as: 'warn' } : { text: 'passes', as: 'good' };
}

/** The line that opens a cell or a check. Their anchors are inside, because a browser opens what is around an anchor. */
function renderSummary(room: Room, name: string, outcome: string, { text, as }: Status): string {
  return `<summary><span class="name">${textToHtml(room, name)}</span> <span class="outcome">${textToHtml(room, outcome)}</span> ${spanToHtml(room, { text, as })}</summary>`;
}

function checkToHtml(room: Room, check: Check, name: string, isOpen: boolean): string {
  const { id, fixture, finding, problem, payload, model } = check;
  const quoted = [quote({ label: 'Payload', json: payload }), ...compareReadings(check)];
  if (model) quoted.unshift(model.diff ? quotePromptChange(model.diff) : quote({ label: 'Prompt', text: model.text }));
  const card = makeCheckCard(check, quoted);
  card.blocks.unshift(text(span('detail', FIXTURE_DESCRIPTIONS[fixture]), problem && span('strong', problem.message)));
  if (finding && isFailing(check)) card.footer?.unshift(span('htmlOnly', 'See its finding', finding));
  return joinLines(
    `<details class="check"${isOpen ? ' open' : ''}>`,
    renderSummary(room, name, describeOutcome(check), describeCheckResult(check)),
    `<div class="inside" id="${escapeMarkup(id)}">${cardBodyToHtml(room, { ...card, id })}</div></details>`,
  );
}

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
function renderChosenChecks(room: Room, { versions, items }: CellList): Map<Check, string> {
  const ranked = rankChecks(items.map(({ cell }) => cell));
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
    htmlByCheck.set(check, renderStub(check.id, `${name} fails. ${spanToHtml(room, makeRerunSpan(check))}`));
  }
  return htmlByCheck;
}

function cellToHtml(room: Room, described: DescribedCell, htmlByCheck: ReadonlyMap<Check, string>): string {
  const { cell, facts } = described;
  const { checks, holds, bareReason, structure } = cell;
  const differences = structure?.reasons.slice(0, 3).join('; ');
  const lines = text(
    ...facts,
    bareReason && `With no adapter and no dual fields, ${bareReason}.`,
    differences && `Where the schemas differ: ${differences}.`,
  );
  const hidden = checks.filter((check) => !htmlByCheck.has(check));
  const hiddenFailures = hidden.filter(isFailing).length;
  const rest = `${formatCount(hidden.length, 'more check')} left out, ${hiddenFailures > 0 ? formatNumber(hiddenFailures) : 'none'} of them failing.`;
  const failingFirst = [...checks.filter(isFailing), ...checks.filter((check) => !isFailing(check))];
  return joinLines(
    `<details class="cell"${holds ? '' : ' open'}>`,
    renderSummary(room, formatCellName(cell), formatCount(checks.length, 'check'), described),
    `<div class="facts" id="${makeCellAnchor(cell)}" tabindex="-1">${blocksToHtml(room, [lines])}</div>`,
    failingFirst.flatMap((check) => htmlByCheck.get(check) ?? []).join('\n'),
    hidden.length > 0 && `<p class="cut">${rest}</p>`,
    '</details>',
  );
}

export function cellsToHtml(room: Room, cells: CellList): string {
  const failingCells = Math.min(cells.items.filter(({ as }) => as === 'bad').length, MOST_FAILING_CELLS);
  const { shown, rest } = room.fitBlock(cells, Math.max(room.rows, failingCells));
  const htmlByCheck = renderChosenChecks(room, shown);
  return joinLines(...shown.items.map((cell) => cellToHtml(room, cell, htmlByCheck)), renderRestNote(rest));
}
