// Draws an outline as one HTML file that needs no network and no script.
import { createHash } from 'node:crypto';
import { formatCount, formatNumber } from '../../problems/words.js';
import {
  dropEmptySections,
  foldAfter,
  listFailures,
  type Outline,
  type Reservation,
  type Section,
  type VerdictOutline,
} from '../outline/blocks.js';
import { fitToSize, type Room } from '../outline/room.js';
import { blockToHtml } from './blocks.js';
import { STYLES } from './styles.js';
import { renderTerms } from './terms.js';
import { joinHtml, proseToHtml, renderSign, spanToHtml, textToHtml } from './text.js';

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
  const body = foldAfter({ kind: 'list', items }, OPEN_RESERVATIONS)
    .map((block) => blockToHtml(room, block))
    .join('');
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
  const findings = blockers.length > 0 ? [] : listFailures(outline);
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
  const { tone, heading = name, asOf, plainSentence, sentence, notes = [], skipNote, reservations = [] } = verdict;
  const riskLink = riskCount > 0 ? ` <a href="#risks">${formatCount(riskCount, 'open risk')}</a> to weigh.` : '';
  const scope = notes.map((note) => spanToHtml(room, note)).join(' ');
  return joinHtml(
    `<header><p class="eyebrow">${LOGO}<span>Fourcell report on the <b>${textToHtml(room, name)}</b> payload${asOf ? `, <span class="date">as of ${textToHtml(room, asOf)}</span>` : ''}</span></p>`,
    `<h1 class="${tone}">${renderSign(tone)}${textToHtml(room, heading)}</h1>`,
    `<p class="lead">${proseToHtml(room, plainSentence ? `${plainSentence} ${sentence}` : sentence)}${riskLink}</p>`,
    renderFailures(room, outline),
    skipNote && `<p>${spanToHtml(room, { text: skipNote, as: 'warn' })}</p>`,
    `<div class="reservations">${reservations.map((reservation) => reservationToHtml(room, reservation)).join('\n')}</div>`,
    `<p class="about">${proseToHtml(room, about)}Fourcell gave each version of the payload to the code that reads it, and compared what that code understood. ${scope} <a href="#terms">What the terms mean</a></p></header>`,
  );
}

const renderSection = ({ id, title, about }: Section, ...body: string[]): string =>
  joinHtml(`<section id="${id}">\n<h2>${title}</h2>`, about && `<p class="about">${about}</p>`, ...body, '</section>');

/** src/files/own-output.ts recognises an earlier report by its lines up to the title. */
function renderDocument(room: Room, outline: OutlineWithVerdict, sections: readonly Section[]): string {
  const header = renderHeader(room, outline);
  const [first, ...others] = sections.map((section) =>
    renderSection(section, ...section.blocks.map((block) => blockToHtml(room, block))),
  );
  const terms = { id: 'terms', title: 'Terms', blocks: [] };
  const links = [...sections, terms].map(({ id, title }) => `<a href="#${id}">${title}</a>`);
  return joinHtml(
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

export function renderHtml(outline: OutlineWithVerdict): string {
  const sections = dropEmptySections(outline.sections);
  return fitToSize(MOST_BYTES, sections, (room, kept) => removeDeadLinks(renderDocument(room, outline, kept)));
}
