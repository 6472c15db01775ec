// Lays an outline out as a pull-request comment: a summary that fits a screen, and the rest folded away below it.
import { list } from '../../problems/words.js';
import {
  filledSections,
  listFailures,
  type Outline,
  type Reservation,
  type Section,
  SIGNS,
  type Span,
} from '../outline/blocks.js';
import { CUT_NOTE, fullestWithin, type Room } from '../outline/room.js';
import { blockMarkdown, paragraphs, spanMarkdown } from './blocks.js';

/** GitHub refuses a comment of more than 65,536 characters. A character is at least a byte, however it is counted. */
export const MOST_BYTES = 65_000;

/** The most lines that stand outside the fold, empty ones included. */
const SCREEN_LINES = 40;
/** The lines of the fold's own tags, of the note on what was cut, and of the title and the end of the findings. */
const FRAME_LINES = 9;
const MOST_FINDINGS = 12;

const countLines = (text: string): number => text.split('\n').length;

/** src/files/own-output.ts recognises an earlier report by these first two paragraphs. */
function renderVerdict(room: Room, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanMarkdown(room, name)}`;
  const { tone, word, asOf, plainly, sentence, notes = [], skips } = verdict;
  const sentences = [plainly ?? [], sentence, notes].flat().map((line) => spanMarkdown(room, line));
  return paragraphs(
    `## ${SIGNS[tone]} ${word ? `${spanMarkdown(room, word)}: ` : ''}${spanMarkdown(room, name)}${asOf ? `, as of ${asOf}` : ''}`,
    sentences.join(' '),
    skips && spanMarkdown(room, skips),
  );
}

/** A title and the first items of a list, on a line each. Empty if there are no items. */
function renderShortList(room: Room, title: string, items: readonly Span[], most: number): string {
  if (items.length === 0) return '';
  const lines = items.slice(0, most).map((item) => `- ${spanMarkdown(room, item)}`);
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
  const order = outline.order && `**Order:** ${spanMarkdown(room, outline.order)}`;
  const head = paragraphs(renderVerdict(room, outline), renderShortList(room, '**What blocks it:**', blockers, 6));
  const tail = paragraphs(
    order,
    ...reservations.map((one) => renderReservation(room, one, blockers.length > 0 ? 1 : 2)),
  );
  const spare = SCREEN_LINES - FRAME_LINES - countLines(paragraphs(head, tail));
  const most = Math.min(spare, MOST_FINDINGS, room.cards);
  return paragraphs(head, renderShortList(room, '**Findings:**', listFailures(outline), most), tail);
}

function renderPage(room: Room, outline: Outline, sections: readonly Section[], dropped: readonly Section[]): string {
  const body = paragraphs(
    ...sections.flatMap(({ title, blocks }) => [
      title && `### ${title}`,
      ...blocks.map((one) => blockMarkdown(room, one)),
    ]),
  );
  const reservations = outline.verdict?.reservations ?? [];
  const inFull = (some: readonly Reservation[]): string[] =>
    some.map((one) => renderReservation(room, one, room.cards * 4));
  const long = reservations.filter(({ items }) => items.length > 1);
  const whole = paragraphs(renderVerdict(room, outline), ...inFull(reservations), body);
  const fold = body && paragraphs('<details><summary>The whole report</summary>', ...inFull(long), body, '</details>');
  const page = countLines(whole) <= SCREEN_LINES - 2 ? whole : paragraphs(renderSummary(room, outline), fold);
  const gone = dropped.length > 0 ? `Sections left out: ${list(dropped.map(({ title }) => title ?? 'details'))}. ` : '';
  return `${paragraphs(page, (room.cut || gone !== '') && `_${gone}${CUT_NOTE}_`)}\n`;
}

/**
 * The report for a pull request. To stay within `bytes` it shortens every list and text alike, and as a last resort
 * drops sections from the end. The verdict is always there.
 */
export function markdownOf(outline: Outline, bytes: number = MOST_BYTES): string {
  const sections = filledSections(outline.sections).filter(({ blocks }) => blocks[0]?.kind !== 'checks');
  for (let kept = sections.length; ; kept--) {
    const text = fullestWithin(bytes, (room) =>
      renderPage(room, outline, sections.slice(0, kept), sections.slice(kept)),
    );
    if (kept === 0 || Buffer.byteLength(text) <= bytes) return text;
  }
}
