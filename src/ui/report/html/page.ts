// Draws an outline as one HTML file that needs no network and no script. It ends with a glossary.

import { createHash } from 'node:crypto';
import { formatCount, formatNumber, shorten } from '../../../base/problems/words.js';
import { escapeMarkup } from '../escape.js';
import {
  type Block,
  type Card,
  type CellGrid,
  dropEmptySections,
  foldAfter,
  formatCellName,
  type GridCell,
  listFailures,
  type Outline,
  type Reservation,
  type Section,
  type Span,
  type Table,
  type VerdictOutline,
} from '../outline/blocks.js';
import {
  describeCell,
  describeCellResult,
  groupCellsByBuild,
  MAX_COLUMNS,
  makeCellAnchor,
  tabulateCells,
} from '../outline/grid.js';
import { fitToSize, type SizeBudget } from '../outline/size-budget.js';
import { cellsToHtml } from './cells.js';
import { chartToHtml } from './chart.js';
import { STYLES } from './styles.js';
import {
  exhibitToHtml,
  joinHtml,
  linesToHtml,
  proseToHtml,
  readingsToHtml,
  renderFooter,
  renderOneLiner,
  renderRestNote,
  renderSign,
  spanToHtml,
  textToHtml,
} from './text.js';

/** The terms at the end of the page, for a reviewer who has never seen Fourcell. */
const GLOSSARY: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'The matrix': {
    Consumer: 'A program that reads the payload. What it understood is its reading.',
    Build: 'One edition of a consumer’s code, written for one version of the payload.',
    Producer: 'A program that sends the payload.',
    Adapter: 'Code that turns one version into another. Its receipt says what it lost.',
    Cell: 'One build against one version of the payload.',
    Claim:
      'How a cell is said to work: directly, through an adapter, by dual fields (both spellings are sent), by rejecting the payload, or by a cutover (the two never meet).',
    Bare: 'What the build does with no adapter and no dual fields.',
    Scenario: 'One real situation, with the reading that it must give.',
    Fixture: 'A scenario’s payload as it is, or with a field missing, null, zero, doubled or added.',
    Check: 'One fixture in one cell.',
    Finding: 'One cause of failure, however many checks it fails.',
    Waiver: 'A failure that the project has accepted in writing.',
  },
  Outcomes: {
    preserved: 'The reading is right.',
    unresolved: 'The build or its adapter said that it cannot tell. For a broken payload, that is the safe answer.',
    rejected: 'It refused with an error, which is as safe.',
    wrong: 'It gave another reading and did not complain.',
    lossy: 'An adapter rounded the value, and declares that it may.',
    error: 'It hung or crashed.',
    noisy: 'A model gives differing answers to an unchanged prompt.',
    unverified: 'A model is shown a prompt that has no recorded answer.',
  },
  'The gate': {
    Gate: 'The decision whether producers may send only the new version.',
    'On trust': 'Stated by the project, and not checked: that an adapter is deployed, say.',
    'Blind spot': 'Something that no test examined, so that a fault there would pass.',
    Exposed: 'A build that is not shown to read the new version. It must be gone first.',
    Retired: 'A build that the project states is gone.',
    'Quiet window': 'The days up to the as-of date in which no such build may have called.',
  },
};

function renderTerms(): string {
  const groups = Object.entries(GLOSSARY).map(([title, terms]) => {
    const entries = Object.entries(terms).map(([term, meaning]) => `<dt>${term}</dt><dd>${meaning}</dd>`);
    return `<div><h3>${title}</h3><dl>${entries.join('\n')}</dl></div>`;
  });
  return `<p class="about">A loud refusal is safe. A confident wrong answer is the failure that Fourcell looks for.</p>
<div class="terms">${groups.join('\n')}</div>`;
}

/** For each card that is shown in full, this many more get a line each. */
const ONE_LINERS_PER_CARD = 10;

function cardToHtml(budget: SizeBudget, card: Card): string {
  const { tone, id, title, lines = [], payloads = [], readings, exhibits = [], footer = [] } = card;
  const anchor = id ? ` id="${escapeMarkup(id)}"` : '';
  const sign = tone === 'none' ? '' : renderSign(tone);
  return joinHtml(
    `<article class="card ${tone}"${anchor}><p class="title">${sign}${proseToHtml(budget, title)}</p>`,
    linesToHtml(budget, lines, 'p'),
    payloads.length > 0 &&
      `<div class="pair">${payloads.map((payload) => exhibitToHtml(budget, payload)).join('')}</div>`,
    readings && readingsToHtml(budget, readings),
    ...exhibits.map((exhibit) => exhibitToHtml(budget, exhibit)),
    renderFooter(budget, id, footer),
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
function tableToHtml(budget: SizeBudget, { head, items, numeric = [] }: Table): string {
  const labels = head.map((text) => textToHtml(budget, text));
  const alignColumn = (column: number): string => (numeric.includes(column) ? ' class="number"' : '');
  const renderEntry = (entry: Span | Span[], column: number): string => {
    const body = Array.isArray(entry) ? linesToHtml(budget, entry, 'p') : spanToHtml(budget, entry);
    if (column === 0) return `<th scope="row">${body}</th>`;
    return `<td${alignColumn(column)} data-label="${labels[column]}">${body && `<div>${body}</div>`}</td>`;
  };
  const heads = labels.map((label, i) => `<th scope="col"${alignColumn(i)}>${label}</th>`);
  const rows = items.map((row) => `<tr>${row.map(renderEntry).join('')}</tr>`);
  return renderTable('rows', heads, rows);
}

function renderTile(budget: SizeBudget, grid: CellGrid, cell: GridCell): string {
  const result = describeCellResult(cell);
  const label = `${textToHtml(budget, formatCellName(cell))}: ${result.text}`;
  const link = `<a href="#${makeCellAnchor(cell)}" aria-label="${label}">${spanToHtml(budget, result)}</a>`;
  return `<td class="tile ${result.as}" data-label="${textToHtml(budget, cell.version)} payload"><p class="result">${link}</p>${linesToHtml(budget, describeCell(cell, grid), 'p')}</td>`;
}

/** Builds down, versions across. Each tile links to its cell's fixtures. */
function gridToHtml(budget: SizeBudget, grid: CellGrid): string {
  if (grid.versions.length > MAX_COLUMNS) return blockToHtml(budget, tabulateCells(grid));
  const { shown, rest } = budget.fitItems(groupCellsByBuild(grid), 'build');
  const names = ['Consumer build', ...grid.versions.map(({ name }) => `${textToHtml(budget, name)} payload`)];
  const heads = names.map((name) => `<th scope="col">${name}</th>`);
  const rows = shown.map(([build, cells]) => {
    const tiles = cells.map((cell) => (cell ? renderTile(budget, grid, cell) : '<td></td>'));
    const reads = textToHtml(budget, cells.find(Boolean)?.reads ?? '');
    return `<tr><th scope="row">${textToHtml(budget, build)} <small>written for ${reads}</small></th>${tiles.join('')}</tr>`;
  });
  return joinHtml(renderTable(grid.versions.length > 3 ? 'grid dense' : 'grid', heads, rows), renderRestNote(rest));
}

function itemsToHtml(budget: SizeBudget, block: Block): string {
  switch (block.kind) {
    case 'text':
      return linesToHtml(budget, block.items, 'p');
    case 'list': {
      const tag = block.numbered ? 'ol' : 'ul';
      return joinHtml(
        block.lead && linesToHtml(budget, [block.lead], 'p'),
        `<${tag}>${linesToHtml(budget, block.items, 'li')}</${tag}>`,
      );
    }
    case 'cards':
      return joinHtml(...block.items.map((card) => cardToHtml(budget, card)));
    case 'exhibits':
      return joinHtml(...block.items.map((exhibit) => exhibitToHtml(budget, exhibit)));
    case 'table':
      return tableToHtml(budget, block);
    case 'grid':
      return gridToHtml(budget, block);
    case 'checks':
      return cellsToHtml(budget, block);
    case 'chart':
      return chartToHtml(budget, block);
  }
}

/** A line for each card that was cut from the block. */
function renderCutCards(budget: SizeBudget, block: Block, shown: Block): string[] {
  if (block.kind !== 'cards') return [];
  const kept = new Set<unknown>(shown.items);
  const cut = block.items.filter((card) => !kept.has(card)).slice(0, budget.cards * ONE_LINERS_PER_CARD);
  return cut.flatMap(({ id, title }) => (id ? renderOneLiner(id, proseToHtml(budget, shorten(title, 200))) : []));
}

function blockToHtml(budget: SizeBudget, block: Block): string {
  const { shown, rest } = budget.fitBlock(block);
  const title = block.title && `<h3>${proseToHtml(budget, block.title)}</h3>`;
  const body = joinHtml(
    title,
    itemsToHtml(budget, shown),
    renderRestNote(rest),
    ...renderCutCards(budget, block, shown),
  );
  return block.foldLabel ? `<details class="fold"><summary>${block.foldLabel}</summary>${body}</details>` : body;
}

const MAX_BYTES = 1_000_000;
/** The header shows only so many lines of each list, to fit the first screen of a phone. */
const OPEN_RESERVATIONS = 2;
const OPEN_FAILURES = 3;

/** The page may use its own style sheet and nothing else: no script, no request, no form. */
const SECURITY_POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLES).digest('base64')}'; base-uri 'none'; form-action 'none'`;

const LOGO =
  '<svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="3.5" cy="3.5" r="3.5"/><circle cx="12.5" cy="3.5" r="2"/><circle cx="3.5" cy="12.5" r="2"/><circle cx="12.5" cy="12.5" r="3.5"/></svg>';

/** Only a report on cells has an HTML page, and such a report always has a verdict. */
export type OutlineWithVerdict = Outline & { verdict: VerdictOutline };

function reservationToHtml(budget: SizeBudget, { title, about, items }: Reservation): string {
  const body = foldAfter({ kind: 'list', items }, OPEN_RESERVATIONS)
    .map((block) => blockToHtml(budget, block))
    .join('');
  return `<div class="${body ? 'some' : 'nothing'}"><p><b>${title}</b> <span class="detail">(${about}):</span></p> ${body || '<p>Nothing.</p>'}</div>`;
}

/** Turns a link whose target was cut into text. Quotes in users' text are escaped, so the patterns cannot match there. */
function removeDeadLinks(html: string): string {
  const ids = new Set(html.match(/(?<= id=")[^"]+/g));
  return html.replace(/<a href="#([^"]+)"[^>]*>/g, (tag, id: string) => (ids.has(id) ? tag : '<a>'));
}

/** Every failed condition of a gate, or else the first findings. A wide screen needs no list of findings: it shows the grid. */
function renderFailures(budget: SizeBudget, outline: OutlineWithVerdict): string {
  const { blockers = [] } = outline.verdict;
  const findings = blockers.length > 0 ? [] : listFailures(outline);
  const failures = [...blockers, ...findings.slice(0, OPEN_FAILURES)];
  const items = failures.map((failure) => `<li class="bad">${renderSign('bad')}${spanToHtml(budget, failure)}</li>`);
  if (findings.length > OPEN_FAILURES) items.push(`<li>and ${formatNumber(findings.length - OPEN_FAILURES)} more</li>`);
  return items.length > 0
    ? `<ul class="failures${blockers.length > 0 ? '' : ' narrow-only'}">${items.join('')}</ul>`
    : '';
}

/** The verdict, what fails, the reservations, and what the report is. */
function renderHeader(budget: SizeBudget, outline: OutlineWithVerdict): string {
  const { name, verdict, about = '', riskCount = 0 } = outline;
  const { tone, heading = name, asOf, plainSentence, sentence, notes = [], skipNote, reservations = [] } = verdict;
  const riskLink = riskCount > 0 ? ` <a href="#risks">${formatCount(riskCount, 'open risk')}</a> to weigh.` : '';
  const date = asOf ? `, <span class="date">as of ${textToHtml(budget, asOf)}</span>` : '';
  const scope = notes.map((note) => spanToHtml(budget, note)).join(' ');
  return joinHtml(
    `<header><p class="eyebrow">${LOGO}<span>Fourcell report on the <b>${textToHtml(budget, name)}</b> payload${date}</span></p>`,
    `<h1 class="${tone}">${renderSign(tone)}${textToHtml(budget, heading)}</h1>`,
    `<p class="lead">${proseToHtml(budget, plainSentence ? `${plainSentence} ${sentence}` : sentence)}${riskLink}</p>`,
    renderFailures(budget, outline),
    skipNote && `<p>${spanToHtml(budget, { text: skipNote, as: 'warn' })}</p>`,
    `<div class="reservations">${reservations.map((reservation) => reservationToHtml(budget, reservation)).join('\n')}</div>`,
    `<p class="about">${proseToHtml(budget, about)}Fourcell gave each version of the payload to the code that reads it, and compared what that code understood. ${scope} <a href="#terms">What the terms mean</a></p></header>`,
  );
}

const renderSection = ({ id, title, about }: Section, ...body: string[]): string =>
  joinHtml(`<section id="${id}">\n<h2>${title}</h2>`, about && `<p class="about">${about}</p>`, ...body, '</section>');

/** src/base/files/write.ts recognises an earlier report by its lines up to the title. */
function renderDocument(budget: SizeBudget, outline: OutlineWithVerdict, sections: readonly Section[]): string {
  const header = renderHeader(budget, outline);
  const [first, ...others] = sections.map((section) =>
    renderSection(section, ...section.blocks.map((block) => blockToHtml(budget, block))),
  );
  const terms = { id: 'terms', title: 'Terms', blocks: [] };
  const links = [...sections, terms].map(({ id, title }) => `<a href="#${id}">${title}</a>`);
  return joinHtml(
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${SECURITY_POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${textToHtml(budget, `${outline.verdict.heading}: ${outline.name}`)} · Fourcell</title>`,
    `<style>${STYLES}</style>\n</head>\n<body>\n<main>`,
    header,
    first,
    // A wide screen shows this as a side bar. On a narrow one it comes after the first section, so as not to push that down.
    `<nav aria-label="Contents">${links.join('\n')}</nav>`,
    ...others,
    renderSection(terms, renderTerms()),
    budget.wasCut && `<p class="cut">${budget.describeCuts()}</p>`,
    '</main>\n</body>\n</html>\n',
  );
}

export function renderHtml(outline: OutlineWithVerdict): string {
  const sections = dropEmptySections(outline.sections);
  return fitToSize(MAX_BYTES, sections, (budget, kept) => removeDeadLinks(renderDocument(budget, outline, kept)));
}
