import { list } from '../../problems/words.js';
import { filledSections, type Outline, type Section, SIGNS } from '../outline/blocks.js';
import { CUT_NOTE, fullestWithin, type Room } from '../outline/room.js';
import { blockMarkdown, paragraphs, spanMarkdown } from './blocks.js';

/** GitHub refuses a comment of more than 65,536 characters. A character is at least a byte, however it is counted. */
export const MOST_BYTES = 65_000;

function opening(room: Room, { name, verdict }: Outline): string {
  if (!verdict) return `## ${spanMarkdown(room, name)}`;
  const { tone, word, plainly, sentence, notes = [], skips, reservations = [] } = verdict;
  return paragraphs(
    `## ${SIGNS[tone]} ${word ? `${spanMarkdown(room, word)}: ` : ''}${spanMarkdown(room, name)}`,
    [plainly ?? [], sentence, notes]
      .flat()
      .map((line) => spanMarkdown(room, line))
      .join(' '),
    skips && spanMarkdown(room, skips),
    ...reservations.flatMap(({ title, about, blocks }) => [
      `**${title}** (${about}):${blocks.length > 0 ? '' : ' nothing.'}`,
      ...blocks.map((block) => blockMarkdown(room, block)),
    ]),
  );
}

function page(room: Room, outline: Outline, sections: readonly Section[], dropped: readonly Section[]): string {
  const head = opening(room, outline);
  const body = sections.flatMap(({ title, blocks }) => [
    title && `### ${title}`,
    ...blocks.map((one) => blockMarkdown(room, one)),
  ]);
  const gone = dropped.length > 0 ? `Sections left out: ${list(dropped.map(({ title }) => title ?? 'details'))}. ` : '';
  return `${paragraphs(head, ...body, (room.cut || gone !== '') && `_${gone}${CUT_NOTE}_`)}\n`;
}

/**
 * The report for a pull request. To stay within `bytes` it shortens every list and text alike, and as a last resort
 * drops sections from the end. The verdict is always there.
 */
export function markdownOf(outline: Outline, bytes: number = MOST_BYTES): string {
  const sections = filledSections(outline.sections).filter(({ blocks }) => blocks[0]?.kind !== 'checks');
  for (let kept = sections.length; ; kept--) {
    const text = fullestWithin(bytes, (room) => page(room, outline, sections.slice(0, kept), sections.slice(kept)));
    if (kept === 0 || Buffer.byteLength(text) <= bytes) return text;
  }
}
