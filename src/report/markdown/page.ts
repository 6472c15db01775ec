// Lays an outline out as a pull-request comment: a summary that fits a screen, and the rest folded away below it.
import {
  dropEmptySections,
  listFailures,
  type Outline,
  type Reservation,
  type Section,
  SIGNS,
  type Span,
} from '../outline/blocks.js';
import { fitToSize, type Room } from '../outline/room.js';
import { blockToMarkdown, joinParagraphs, spanToMarkdown } from './blocks.js';

/** GitHub refuses a comment of more than 65,536 characters. A character is at least a byte, however it is counted. */
export const MOST_MARKDOWN_BYTES = 65_000;

/** The most lines that stand outside the fold, empty ones included. */
const SCREEN_LINES = 40;
/** The lines of the fold's own tags, of the note on what was cut, and of the title and the end of the findings. */
const FRAME_LINES = 9;
const CUT_NOTE_LINES = 2;
const MOST_FINDINGS = 12;

const countLines = (text: string): number => text.split('\n').length;

/** src/files/own-output.ts recognises an earlier report by these first two paragraphs. */
function renderVerdict(room: Room, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanToMarkdown(room, name)}`;
  const { tone, heading, asOf, plainSentence, sentence, notes = [], skipNote } = verdict;
  const sentences = [plainSentence ?? [], sentence, notes].flat().map((line) => spanToMarkdown(room, line));
  return joinParagraphs(
    `## ${SIGNS[tone]} ${heading ? `${spanToMarkdown(room, heading)}: ` : ''}${spanToMarkdown(room, name)}${asOf ? `, as of ${asOf}` : ''}`,
    sentences.join(' '),
    skipNote && spanToMarkdown(room, skipNote),
  );
}

/** A title and the first items of a list, on a line each. Empty if there are no items. */
function renderShortList(room: Room, title: string, items: readonly Span[], most: number): string {
  if (items.length === 0) return '';
  const lines = items.slice(0, most).map((item) => `- ${spanToMarkdown(room, item)}`);
  const rest = items.length > most ? [`- _and ${items.length - most} more_`] : [];
  return [title, ...lines, ...rest].join('\n');
}

function renderReservation(room: Room, { title, about, items }: Reservation, most: number): string {
  const lead = `**${title}** (${about}):`;
  return renderShortList(room, lead, items, most) || `${lead} nothing.`;
}

/** The verdict, what blocks it, the order of the rollout, the findings and the reservations. */
function renderSummary(room: Room, outline: Outline): string {
  const { blockers = [], reservations = [] } = outline.verdict ?? {};
  const order = outline.order && `**Order:** ${spanToMarkdown(room, outline.order)}`;
  const head = joinParagraphs(renderVerdict(room, outline), renderShortList(room, '**What blocks it:**', blockers, 6));
  // What blocks a gate takes lines away from its reservations.
  const reservationItems = blockers.length > 0 ? 1 : 2;
  const tail = joinParagraphs(
    order,
    ...reservations.map((reservation) => renderReservation(room, reservation, reservationItems)),
  );
  const spare = SCREEN_LINES - FRAME_LINES - countLines(joinParagraphs(head, tail));
  const most = Math.min(spare, MOST_FINDINGS, room.cards);
  return joinParagraphs(head, renderShortList(room, '**Findings:**', listFailures(outline), most), tail);
}

function renderPage(room: Room, outline: Outline, sections: readonly Section[]): string {
  const body = joinParagraphs(
    ...sections.flatMap(({ title, blocks }) => [
      title && `### ${title}`,
      ...blocks.map((block) => blockToMarkdown(room, block)),
    ]),
  );
  const reservations = outline.verdict?.reservations ?? [];
  const renderInFull = (reservation: Reservation): string => renderReservation(room, reservation, room.rows);
  let page = joinParagraphs(renderVerdict(room, outline), ...reservations.map(renderInFull), body);
  if (countLines(page) > SCREEN_LINES - CUT_NOTE_LINES) {
    // The summary may show only the first item of a reservation, so longer ones are repeated in the fold.
    const longer = reservations.filter(({ items }) => items.length > 1).map(renderInFull);
    const fold = body && joinParagraphs('<details><summary>The whole report</summary>', ...longer, body, '</details>');
    page = joinParagraphs(renderSummary(room, outline), fold);
  }
  const cuts = room.describeCuts();
  return `${joinParagraphs(page, cuts && `_${cuts}_`)}\n`;
}

export function renderMarkdown(outline: Outline, bytes: number = MOST_MARKDOWN_BYTES): string {
  const sections = dropEmptySections(outline.sections).filter(({ blocks }) => blocks[0]?.kind !== 'checks');
  return fitToSize(bytes, sections, (room, kept) => renderPage(room, outline, kept));
}
