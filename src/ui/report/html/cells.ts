// Draws the list of cells. A cell opens to show its checks, and a check opens to show the payload, the adapters'
// receipts and both readings.

import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import type { CellResult, Check, ModelEvidence } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import type { Receipt } from '../../../runners/result.js';
import { escapeMarkup } from '../escape.js';
import {
  type CellGrid,
  code,
  formatCellName,
  formatCheckName,
  formatRerunCommand,
  type GridCell,
  makeExplainSpan,
  makeRerunSpan,
  type Span,
  type Status,
  span,
  type Tone,
} from '../outline/blocks.js';
import { describeCellResult, describeClaim, describeOtherResults, makeCellAnchor } from '../outline/grid.js';
import { quotePromptChange } from '../outline/prompts.js';
import type { SizeBudget } from '../outline/size-budget.js';
import {
  exhibitToHtml,
  joinHtml,
  linesToHtml,
  readingsToHtml,
  renderFooter,
  renderOneLiner,
  renderRestNote,
  spanToHtml,
  textToHtml,
} from './text.js';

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

function describeReceipt({ name, from, to, lossy }: Receipt): string {
  return `\`${name}\`, ${from} to ${to}: ${lossy.length > 0 ? `lost ${formatList(lossy, 'and', 5)}` : 'no loss recorded'}`;
}

function receiptsToHtml(budget: SizeBudget, adapters: readonly Receipt[]): string {
  const lines = adapters.length > 0 ? adapters.map(describeReceipt) : ['None: the build got the payload as it is.'];
  return `<figure><figcaption>Adapters’ receipts</figcaption><ul class="receipts">${linesToHtml(budget, lines, 'li')}</ul></figure>`;
}

function promptToHtml(budget: SizeBudget, { text, diff, samples, agreed, leaked }: ModelEvidence): string {
  const notes = [
    samples > 0 ? `${agreed} of ${samples} recorded answers agreed.` : 'No answer is recorded for this prompt.',
    ...(leaked.length > 0 ? [`It leaks ${formatList(leaked)} into the prompt.`] : []),
  ];
  const exhibit = exhibitToHtml(
    budget,
    diff === null ? { label: 'Prompt', text, language: 'text' } : quotePromptChange(diff),
  );
  return exhibit + linesToHtml(budget, [notes.join(' ')], 'p');
}

/** The line that stays visible while a cell or a check is closed. `detail` is not escaped. */
function renderSummary(budget: SizeBudget, name: string, detail: string, result: Status): string {
  const nameHtml = `<span class="name">${textToHtml(budget, name)}</span>`;
  return `<summary>${nameHtml} <span class="outcome">${detail}</span> ${spanToHtml(budget, result)}</summary>`;
}

function checkToHtml(budget: SizeBudget, check: Check, name: string, isOpen: boolean): string {
  const { id, finding, outcome, problem, payload, adapters, model } = check;
  const result = describeCheckResult(check);
  const lines: Span[] = [{ text: FIXTURE_DESCRIPTIONS[check.fixture], as: 'detail' }];
  if (problem) lines.push({ text: problem.message, as: 'strong' });
  if (problem && result.as === 'bad') lines.push({ text: problem.hint, as: 'advice' });
  const footer: Span[] = [];
  if (finding && result.as === 'bad') footer.push(span('jump', 'See its finding', finding));
  if (problem) footer.push(makeRerunSpan(id), makeExplainSpan(problem.code));
  return joinHtml(
    `<details class="check"${isOpen ? ' open' : ''}>`,
    renderSummary(budget, name, problem?.code === 'noisy' ? 'noisy' : outcome, result),
    // A browser opens every closed `details` around the target of a link, so the anchor is inside it.
    `<div class="inside" id="${escapeMarkup(id)}">${linesToHtml(budget, lines, 'p')}`,
    model && promptToHtml(budget, model),
    `<div class="panes"><div class="pair">${exhibitToHtml(budget, { label: 'Payload', json: payload })}${receiptsToHtml(budget, adapters)}</div>`,
    readingsToHtml(budget, check),
    `</div>${renderFooter(budget, id, footer)}</div></details>`,
  );
}

/** How many checks are shown in full, for each card that the budget allows. */
const CHECKS_PER_CARD = 6;
/** However small the budget is, this many failing cells are listed, and this many more failing checks get a line each. */
const MAX_FAILING_CELLS = 300;
const MAX_ONE_LINERS = 1200;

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
function renderChosenChecks(budget: SizeBudget, { versions, items }: CellGrid): Map<Check, string> {
  const ranked = rankChecks(items);
  const notable = ranked.filter(({ rank }) => rank < RANKS.good);
  const passing = ranked.filter(({ rank }) => rank === RANKS.good).slice(0, budget.rows);
  const inFull = [...notable, ...passing].slice(0, budget.cards * CHECKS_PER_CARD);
  const oneLiners = ranked
    .filter(({ rank }) => rank === RANKS.bad)
    .slice(inFull.length, inFull.length + MAX_ONE_LINERS);
  budget.wasCut ||= inFull.length < ranked.length;

  const htmlByCheck = new Map<Check, string>();
  const cellsSeen = new Set<CellResult>();
  for (const { cell, check, rank } of inFull) {
    const isOpen = rank === RANKS.bad && !cellsSeen.has(cell);
    htmlByCheck.set(check, checkToHtml(budget, check, formatCheckName(check, cell, versions), isOpen));
    cellsSeen.add(cell);
  }
  for (const { cell, check } of oneLiners) {
    const name = textToHtml(budget, formatCheckName(check, cell, versions));
    htmlByCheck.set(
      check,
      renderOneLiner(check.id, `${name} fails. ${spanToHtml(budget, code(formatRerunCommand(check.id)))}`),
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

function cellToHtml(budget: SizeBudget, cell: GridCell, htmlByCheck: ReadonlyMap<Check, string>): string {
  const { checks, holds, otherResults } = cell;
  const hidden = checks.filter((check) => !htmlByCheck.has(check));
  const hiddenFailures = hidden.filter(isFailing).length;
  const howMany = hiddenFailures > 0 ? formatNumber(hiddenFailures) : 'none';
  const rest = `${formatCount(hidden.length, 'more check')} left out, ${howMany} of them failing.`;
  const failingFirst = [...checks.filter(isFailing), ...checks.filter((check) => !isFailing(check))];
  // In a gate, a cell that fails only on other payloads has no failing check to show.
  const isOpen = !holds && (!otherResults || checks.some(isFailing));
  return joinHtml(
    `<details class="cell"${isOpen ? ' open' : ''}>`,
    renderSummary(budget, formatCellName(cell), formatCount(checks.length, 'check'), describeCellResult(cell)),
    // A browser opens a closed `details` to reach the target of a link, so the grid needs no script.
    `<div class="facts" id="${makeCellAnchor(cell)}" tabindex="-1">${linesToHtml(budget, listCellFacts(cell), 'p')}</div>`,
    failingFirst.flatMap((check) => htmlByCheck.get(check) ?? []).join('\n'),
    hidden.length > 0 && `<p class="cut">${rest}</p>`,
    '</details>',
  );
}

export function cellsToHtml(budget: SizeBudget, grid: CellGrid): string {
  const failingCells = Math.min(grid.items.filter(({ holds }) => !holds).length, MAX_FAILING_CELLS);
  const { shown, rest } = budget.fitItems(grid.items, 'cell', Math.max(budget.rows, failingCells));
  const htmlByCheck = renderChosenChecks(budget, { ...grid, items: shown });
  return joinHtml(...shown.map((cell) => cellToHtml(budget, cell, htmlByCheck)), renderRestNote(rest));
}
