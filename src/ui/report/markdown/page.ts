// Draws an outline as a pull-request comment: a summary that fits a screen, and the rest folded away below it.

import { equal } from '../../../base/json/compare.js';
import { stringify } from '../../../base/json/text.js';
import { escapeControlsInLines } from '../escape.js';
import type { Block, Card, Entry, Exhibit, Outline, Reservation, Section, Span, Table } from '../outline/blocks.js';
import { isTone, SIGNS, selectBlocks, selectSections } from '../outline/blocks.js';
import { fitToSize, type Room } from '../outline/room.js';
import { escapeProse, escapeTableEntry, hideObjects, keepRelevantPart, toCodeBlock, toCodeSpan } from './text.js';

/** Shorter JSON is quoted on one line. */
const LONGEST_ONE_LINE_JSON = 100;

const joinParagraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

function spanToMarkdown(room: Room, span: Span): string {
  if (typeof span === 'string') return escapeProse(room.fitLine(hideObjects(span)));
  const { text, as: style, lead } = span;
  if (style === 'htmlOnly') return '';
  if (style === 'code') return `${lead ? `${lead} ` : ''}${toCodeSpan(room.fitLine(text))}`;
  if (style === 'advice') return `**${lead}** ${escapeProse(room.fitLine(text))}`;
  const prose = `${isTone(style) ? `${SIGNS[style]} ` : ''}${spanToMarkdown(room, text)}`;
  return style === 'strong' || style === 'bad' ? `**${prose}**` : prose;
}

function entryToMarkdown(room: Room, entry: Entry): string {
  const lines = room.fitEntry(entry).map((line) => spanToMarkdown(room, line));
  return lines.filter(Boolean).join('<br>');
}

function tableToMarkdown(room: Room, { head, items, numeric = [] }: Table): string {
  const renderRow = (entries: Entry[]): string =>
    `| ${entries.map((entry) => escapeTableEntry(entryToMarkdown(room, entry))).join(' | ')} |`;
  const rule = `| ${head.map((_, i) => (numeric.includes(i) ? '--:' : '---')).join(' | ')} |`;
  return [renderRow(head), rule, ...items.map(renderRow)].join('\n');
}

function exhibitToMarkdown(room: Room, exhibit: Exhibit): string {
  const { label, note, text, language = 'text', json } = exhibit;
  const caption = spanToMarkdown(room, note ? `${label}: ${note}` : label);
  if (text === undefined && json === undefined) return caption;
  // A diff has the text around each change, and that text is made from a sample.
  if (text !== undefined && language !== 'diff') return `${caption}:\n${toCodeBlock(room.fitText(text), language)}`;
  const part = keepRelevantPart(exhibit);
  if (part === undefined) return `${caption}: _not quoted here._`;
  const shown = room.fitJson(part);
  const quoted = escapeControlsInLines(stringify(shown, stringify(shown).length > LONGEST_ONE_LINE_JSON ? 2 : 0));
  return `${caption}${equal(part, json) ? '' : ' (in part)'}:\n${toCodeBlock(quoted, 'json')}`;
}

function cardToMarkdown(room: Room, { tone, title, blocks, footer = [] }: Card): string {
  const heading = `**${SIGNS[tone]} ${spanToMarkdown(room, title)}**`;
  return joinParagraphs(heading, blocksToMarkdown(room, blocks), entryToMarkdown(room, footer));
}

/** Empty for the kinds of block that only HTML shows. */
function itemsToMarkdown(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return joinParagraphs(...block.items.map((line) => spanToMarkdown(room, line)));
    case 'list':
      return block.items.map((item) => `- ${entryToMarkdown(room, item)}`).join('\n');
    case 'cards':
      return joinParagraphs(...block.items.map((card) => cardToMarkdown(room, card)));
    case 'exhibits':
      return joinParagraphs(...block.items.map((exhibit) => exhibitToMarkdown(room, exhibit)));
    case 'table':
      return tableToMarkdown(room, block);
    default:
      return '';
  }
}

function blocksToMarkdown(room: Room, blocks: readonly Block[]): string {
  const texts = selectBlocks(blocks, 'pages').map((block) => {
    if (block.foldLabel) return `_${block.foldLabel}: see the HTML or JSON report._`;
    const { shown, rest } = room.fitBlock(block);
    const title = block.title && `#### ${spanToMarkdown(room, block.title)}`;
    return joinParagraphs(title, itemsToMarkdown(room, shown), rest && `_${rest} left out._`);
  });
  return joinParagraphs(...texts);
}

/** GitHub refuses a comment of more than 65,536 characters. A character is at least a byte, however it is counted. */
export const MOST_MARKDOWN_BYTES = 65_000;

/** The most lines that stand outside the fold, empty ones included. */
const SCREEN_LINES = 40;
/** The lines of the fold's own tags, of the note on what was cut, and of the title and the end of the findings. */
const FRAME_LINES = 9;
const CUT_NOTE_LINES = 2;
const MOST_FINDINGS = 12;

const countLines = (text: string): number => text.split('\n').length;

/** src/base/files/own-output.ts recognises an earlier report by these first two paragraphs. */
function renderVerdict(room: Room, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanToMarkdown(room, name)}`;
  const { tone, heading, asOf, sentence, notes = [], skipNote } = verdict;
  const sentences = [sentence, ...notes].map((line) => spanToMarkdown(room, line));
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
  return joinParagraphs(head, renderShortList(room, '**Findings:**', outline.failures ?? [], most), tail);
}

function renderPage(room: Room, outline: Outline, sections: readonly Section[]): string {
  const body = joinParagraphs(
    ...sections.flatMap(({ title, blocks }) => [title && `### ${title}`, blocksToMarkdown(room, blocks)]),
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
  const sections = selectSections(outline.sections, 'pages').filter(({ blocks }) => blocks[0]?.kind !== 'cells');
  return fitToSize(bytes, sections, (room, kept) => renderPage(room, outline, kept));
}
