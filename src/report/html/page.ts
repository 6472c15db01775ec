import { createHash } from 'node:crypto';
import { counted, digits } from '../../problems/words.js';
import {
  filledSections,
  listFailures,
  type Outline,
  opening,
  type Reservation,
  type Section,
  type VerdictOutline,
} from '../outline/blocks.js';
import { CUT_NOTE, fullestWithin, type Room } from '../outline/room.js';
import { blockHtml } from './blocks.js';
import { STYLES } from './styles.js';
import { termsHtml } from './terms.js';
import { joined, plain, prose, sign, spanHtml } from './text.js';

const MOST_BYTES = 1_000_000;
/** The header shows only so many lines of each list, to fit the first screen of a phone. */
const OPEN_RESERVATIONS = 2;
const OPEN_FAILURES = 3;

/** The page may use its own style sheet and nothing else: no script, no request, no form. */
const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLES).digest('base64')}'; base-uri 'none'; form-action 'none'`;

const MARK =
  '<svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="3.5" cy="3.5" r="3.5"/><circle cx="12.5" cy="3.5" r="2"/><circle cx="3.5" cy="12.5" r="2"/><circle cx="12.5" cy="12.5" r="3.5"/></svg>';

/** The page explains itself as a report on cells, which always has a verdict. */
type Concluded = Outline & { verdict: VerdictOutline };

function reservationHtml(room: Room, { title, about, items }: Reservation): string {
  const body = opening({ kind: 'list', items }, OPEN_RESERVATIONS)
    .map((block) => blockHtml(room, block))
    .join('');
  return `<div class="${body ? 'some' : 'nothing'}"><p><b>${title}</b> <span class="detail">(${about}):</span></p> ${body || '<p>Nothing.</p>'}</div>`;
}

/** A link whose target was cut for size becomes text. Users' text has no quotes left that could pass for either. */
function withoutDeadLinks(html: string): string {
  const ids = new Set(html.match(/(?<= id=")[^"]+/g));
  return html.replace(/<a href="#([^"]+)"[^>]*>/g, (tag, id: string) => (ids.has(id) ? tag : '<a>'));
}

/** Every failed condition of a gate, or else the first findings. Each links to its evidence. */
function failuresHtml(room: Room, outline: Concluded): string {
  const { blockers = [] } = outline.verdict;
  const findings = blockers.length > 0 ? [] : listFailures(outline);
  const failures = [...blockers, ...findings.slice(0, OPEN_FAILURES)];
  const items = failures.map((failure) => `<li class="bad">${sign('bad')}${spanHtml(room, failure)}</li>`);
  if (findings.length > OPEN_FAILURES) items.push(`<li>and ${digits(findings.length - OPEN_FAILURES)} more</li>`);
  return items.length > 0 ? `<ul class="failures">${items.join('')}</ul>` : '';
}

/** The verdict, what it leaves to weigh, and what the report is. */
function headerHtml(room: Room, outline: Concluded): string {
  const { name, verdict, about = '', risks = 0 } = outline;
  const { tone, word = name, asOf, plainly, sentence, notes = [], skips, reservations = [] } = verdict;
  const weigh = risks > 0 ? ` <a href="#risks">${counted(risks, 'open risk')}</a> to weigh.` : '';
  const scope = notes.map((note) => spanHtml(room, note)).join(' ');
  return joined(
    `<header><p class="eyebrow">${MARK}<span>Fourcell report on the <b>${plain(room, name)}</b> payload${asOf ? `, <span class="date">as of ${plain(room, asOf)}</span>` : ''}</span></p>`,
    `<h1 class="${tone}">${sign(tone)}${plain(room, word)}</h1>`,
    `<p class="lead">${prose(room, plainly ? `${plainly} ${sentence}` : sentence)}${weigh}</p>`,
    failuresHtml(room, outline),
    skips && `<p>${spanHtml(room, { text: skips, as: 'warn' })}</p>`,
    `<div class="reservations">${reservations.map((one) => reservationHtml(room, one)).join('\n')}</div>`,
    `<p class="about">${prose(room, about)}Fourcell gave each version of the payload to the code that reads it, and compared what that code understood. ${scope} <a href="#terms">What the terms mean</a></p></header>`,
  );
}

const sectionHtml = ({ id, title, about }: Section, ...body: string[]): string =>
  joined(`<section id="${id}">\n<h2>${title}</h2>`, about && `<p class="about">${about}</p>`, ...body, '</section>');

function page(room: Room, outline: Concluded, sections: readonly Section[]): string {
  const header = headerHtml(room, outline);
  const [first, ...others] = sections.map((one) =>
    sectionHtml(one, ...one.blocks.map((block) => blockHtml(room, block))),
  );
  const terms = { id: 'terms', title: 'Terms', blocks: [] };
  const links = [...sections, terms].map(({ id, title }) => `<a href="#${id}">${title}</a>`);
  return joined(
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${plain(room, `${outline.verdict.word}: ${outline.name}`)} · Fourcell</title>`,
    `<style>${STYLES}</style>\n</head>\n<body>\n<main>`,
    header,
    first,
    // A wide screen shows this as a side bar. Elsewhere it must not push the grid down.
    `<nav aria-label="Contents">${links.join('\n')}</nav>`,
    ...others,
    sectionHtml(terms, termsHtml()),
    room.cut && `<p class="cut">${CUT_NOTE}</p>`,
    '</main>\n</body>\n</html>\n',
  );
}

/** The report as one file that needs no network and no script. */
export function htmlOf(outline: Concluded): string {
  const sections = filledSections(outline.sections);
  return fullestWithin(MOST_BYTES, (room) => withoutDeadLinks(page(room, outline, sections)));
}
