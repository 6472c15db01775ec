// Draws an outline as one HTML file that needs no network and no script. It ends with a glossary.

import { createHash } from 'node:crypto';
import { formatCount, formatNumber } from '../../../base/problems/words.js';
import { joinLines } from '../escape.js';
import type { Block, Outline, Reservation, Section, VerdictOutline } from '../outline/blocks.js';
import { foldAfter, list, selectBlocks, selectSections, span } from '../outline/blocks.js';
import { fitToSize, type Room } from '../outline/room.js';
import { blocksToHtml, proseToHtml, renderSign, spanToHtml, textToHtml } from './blocks.js';
import { cellsToHtml } from './cells.js';
import { chartToHtml } from './chart.js';
import { STYLES } from './styles.js';

// The glossary at the end of the HTML page, for a reviewer who has never seen Fourcell.
const GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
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
  const groups = Object.entries(GROUPS).map(([title, terms]) => {
    const entries = Object.entries(terms).map(([term, meaning]) => `<dt>${term}</dt><dd>${meaning}</dd>`);
    return `<div><h3>${title}</h3><dl>${entries.join('\n')}</dl></div>`;
  });
  return `<p class="about">A loud refusal is safe. A confident wrong answer is the failure that Fourcell looks for.</p>
<div class="terms">${groups.join('\n')}</div>`;
}

const MOST_BYTES = 1_000_000;
/** The header shows only so many lines of each list, to fit the first screen of a phone. */
const OPEN_RESERVATIONS = 2;
const OPEN_FAILURES = 3;

/** The page may use its own style sheet and nothing else: no script, no request, no form. */
const SECURITY_POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLES).digest('base64')}'; base-uri 'none'; form-action 'none'`;

const LOGO =
  '<svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="3.5" cy="3.5" r="3.5"/><circle cx="12.5" cy="3.5" r="2"/><circle cx="3.5" cy="12.5" r="2"/><circle cx="12.5" cy="12.5" r="3.5"/></svg>';

/** Only a report on cells has an HTML page, and such a report always has a verdict. */
type OutlineWithVerdict = Outline & { verdict: VerdictOutline };

function reservationToHtml(room: Room, { title, about, items }: Reservation): string {
  const body = blocksToHtml(room, foldAfter(list(items), OPEN_RESERVATIONS));
  return `<div class="${body ? 'some' : 'nothing'}"><p><b>${title}</b> <span class="detail">(${about}):</span></p> ${body || '<p>Nothing.</p>'}</div>`;
}

/** Turns a link whose target was cut into text. Quotes in users' text are escaped, so the patterns cannot match there. */
function removeDeadLinks(html: string): string {
  const ids = new Set(html.match(/(?<= id=")[^"]+/g));
  return html.replace(/<a href="#([^"]+)"[^>]*>/g, (tag, id: string) => (ids.has(id) ? tag : '<a>'));
}

/** Every failed condition of a gate, or else the first findings. A wide screen needs no list of findings: it shows the grid. */
function renderFailures(room: Room, outline: OutlineWithVerdict): string {
  const { blockers = [] } = outline.verdict;
  const findings = blockers.length > 0 ? [] : (outline.failures ?? []);
  const failures = [...blockers, ...findings.slice(0, OPEN_FAILURES)];
  const items = failures.map((failure) => `<li class="bad">${renderSign('bad')}${spanToHtml(room, failure)}</li>`);
  if (findings.length > OPEN_FAILURES) items.push(`<li>and ${formatNumber(findings.length - OPEN_FAILURES)} more</li>`);
  return items.length > 0
    ? `<ul class="failures${blockers.length > 0 ? '' : ' narrow-only'}">${items.join('')}</ul>`
    : '';
}

/** The verdict, what fails, the reservations, and what the report is. */
function renderHeader(room: Room, outline: OutlineWithVerdict): string {
  const { name, verdict, about = '', riskCount = 0 } = outline;
  const { tone, heading = name, asOf, sentence, notes = [], skipNote, reservations = [] } = verdict;
  const riskLink = riskCount > 0 ? ` <a href="#risks">${formatCount(riskCount, 'open risk')}</a> to weigh.` : '';
  const scope = notes.map((note) => spanToHtml(room, note)).join(' ');
  return joinLines(
    `<header><p class="eyebrow">${LOGO}<span>Fourcell report on the <b>${textToHtml(room, name)}</b> payload${asOf ? `, <span class="date">as of ${textToHtml(room, asOf)}</span>` : ''}</span></p>`,
    `<h1 class="${tone}">${renderSign(tone)}${textToHtml(room, heading)}</h1>`,
    `<p class="lead">${proseToHtml(room, sentence)}${riskLink}</p>`,
    renderFailures(room, outline),
    skipNote && `<p>${spanToHtml(room, span('warn', skipNote))}</p>`,
    `<div class="reservations">${reservations.map((reservation) => reservationToHtml(room, reservation)).join('\n')}</div>`,
    `<p class="about">${proseToHtml(room, about)}Fourcell gave each version of the payload to the code that reads it, and compared what that code understood. ${scope} <a href="#terms">What the terms mean</a></p></header>`,
  );
}

const renderSection = ({ id, title, about }: Section, body: string): string =>
  joinLines(`<section id="${id}">\n<h2>${title}</h2>`, about && `<p class="about">${about}</p>`, body, '</section>');

/** src/base/files/own-output.ts recognises an earlier report by its lines up to the title. */
function renderDocument(room: Room, outline: OutlineWithVerdict, sections: readonly Section[]): string {
  const header = renderHeader(room, outline);
  const drawBlock = (block: Block): string => {
    if (block.kind === 'cells') return cellsToHtml(room, block);
    return block.kind === 'chart' ? chartToHtml(room, block) : blocksToHtml(room, [block]);
  };
  const [first, ...others] = sections.map((section) =>
    renderSection(section, joinLines(...selectBlocks(section.blocks, 'pages').map(drawBlock))),
  );
  const terms = { id: 'terms', title: 'Terms', blocks: [] };
  const links = [...sections, terms].map(({ id, title }) => `<a href="#${id}">${title}</a>`);
  return joinLines(
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${SECURITY_POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${textToHtml(room, `${outline.verdict.heading}: ${outline.name}`)} · Fourcell</title>`,
    `<style>${STYLES}</style>\n</head>\n<body>\n<main>`,
    header,
    first,
    // A wide screen shows this as a side bar. On a narrow one it comes after the first section, so as not to push that down.
    `<nav aria-label="Contents">${links.join('\n')}</nav>`,
    ...others,
    renderSection(terms, renderTerms()),
    room.wasCut && `<p class="cut">${room.describeCuts()}</p>`,
    '</main>\n</body>\n</html>\n',
  );
}

export function renderHtml(outline: Outline): string {
  return fitToSize(MOST_BYTES, selectSections(outline.sections, 'pages'), (room, kept) =>
    removeDeadLinks(renderDocument(room, outline as OutlineWithVerdict, kept)),
  );
}
