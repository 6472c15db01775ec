// Fits a report to a size. A format draws the outline through a Room, which cuts every list and text that is too long.
// If the result is too large, it is drawn again in a smaller room, and as a last resort with fewer sections.
import { stringify } from '../../json/stringify.js';
import type { Json } from '../../json/value.js';
import { formatCount, formatList, shorten } from '../../problems/words.js';
import { makeExcerpt } from '../excerpt.js';
import { escapeControls, escapeControlsInLines } from '../terminal/style.js';
import { type Block, type Exhibit, isAdvice, type Section } from './blocks.js';

/** The sizes of room that are tried, from the largest. */
const SIZES = [
  { cards: 50, characters: 2000 },
  { cards: 25, characters: 1000 },
  { cards: 12, characters: 600 },
  { cards: 6, characters: 400 },
  { cards: 3, characters: 240 },
  { cards: 2, characters: 120 },
] as const;

const ROWS_PER_CARD = 4;

/** The items that are shown, and words that count the others, such as `3 more rows`. `rest` is empty if all are shown. */
interface Fitted<Shown> {
  shown: Shown;
  rest: string;
}

/** Whether a line, a card, a cell or a row of them tells of a failure or its cure. */
function isImportant(item: unknown): boolean {
  if (Array.isArray(item)) return item.some(isImportant);
  const { as = '', tone, holds } = Object(item) as { as?: string; tone?: string; holds?: boolean };
  return ['bad', 'strong', 'jump'].includes(as) || isAdvice(as) || tone === 'bad' || holds === false;
}

/** At most `most` items, in their own order. Important ones are chosen first. */
export function selectItems<T>(items: readonly T[], noun: string, most: number): Fitted<T[]> {
  if (items.length <= most) return { shown: [...items], rest: '' };
  const indexes = [...items.keys()];
  const important = indexes.filter((i) => isImportant(items[i]));
  const others = indexes.filter((i) => !isImportant(items[i]));
  const chosen = new Set([...important, ...others].slice(0, most));
  return { shown: items.filter((_, i) => chosen.has(i)), rest: formatCount(items.length - most, `more ${noun}`) };
}

export class Room {
  /** The most cards in a block. */
  readonly cards: number;
  /** The most rows in a table, or items in a list. */
  readonly rows: number;
  /** The most characters in a line or an exhibit. */
  private readonly characters: number;
  private readonly droppedSections: readonly Section[];
  /** Whether anything has been cut so far. */
  wasCut: boolean;

  constructor(size: (typeof SIZES)[number], droppedSections: readonly Section[]) {
    this.cards = size.cards;
    this.rows = size.cards * ROWS_PER_CARD;
    this.characters = size.characters;
    this.droppedSections = droppedSections;
    this.wasCut = droppedSections.length > 0;
  }

  fitItems<T>(items: readonly T[], noun: string, most: number = this.rows): Fitted<T[]> {
    this.wasCut ||= items.length > most;
    return selectItems(items, noun, most);
  }

  /** Cells and charts are left whole here: the code that draws them knows what to cut. */
  fitBlock(block: Block): Fitted<Block> {
    if (block.kind === 'grid' || block.kind === 'checks' || block.kind === 'chart') return { shown: block, rest: '' };
    const noun = block.noun ?? (block.kind === 'table' ? 'row' : 'line');
    const { shown, rest } = this.fitItems<unknown>(block.items, noun, block.kind === 'cards' ? this.cards : this.rows);
    return { shown: { ...block, items: shown } as Block, rest };
  }

  /** One line, with its control characters spelt out. */
  fitLine(text: string): string {
    this.wasCut ||= text.length > this.characters;
    return escapeControls(shorten(text, this.characters));
  }

  fitJson(value: Json, other?: Json): Json {
    const part = makeExcerpt(value, this.characters, other);
    this.wasCut ||= part !== value;
    return part;
  }

  /** An exhibit's text. JSON stays on one line if it is no longer than `oneLineLength`. */
  fitExhibit(exhibit: Exhibit, oneLineLength: number = 0): string {
    if ('json' in exhibit) {
      const part = this.fitJson(exhibit.json, exhibit.other);
      return escapeControlsInLines(stringify(part, stringify(part).length > oneLineLength ? 2 : 0));
    }
    const { text } = exhibit;
    if (text.length <= this.characters) return escapeControlsInLines(text);
    this.wasCut = true;
    const start = shorten(text, this.characters);
    return `${escapeControlsInLines(start)}\n(${formatCount(text.length - start.length + 1, 'more character')} left out)`;
  }

  /** The note for the end of a report. It is empty if nothing was cut, so call this after all else is drawn. */
  describeCuts(): string {
    if (!this.wasCut) return '';
    const dropped = formatList(this.droppedSections.map(({ title }) => title ?? 'details'));
    const note = 'This report was cut to size where it says so, or shows “…”. The JSON report has everything.';
    return dropped ? `Sections left out: ${dropped}. ${note}` : note;
  }
}

/** The fullest report that is within `bytes`. If none is, the smallest, which has no sections. */
export function fitToSize(
  bytes: number,
  sections: readonly Section[],
  render: (room: Room, sections: readonly Section[]) => string,
): string {
  let report = '';
  for (let count = sections.length; count >= 0; count--) {
    for (const size of SIZES) {
      report = render(new Room(size, sections.slice(count)), sections.slice(0, count));
      if (Buffer.byteLength(report) <= bytes) return report;
    }
  }
  return report;
}
