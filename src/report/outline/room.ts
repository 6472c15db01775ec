import { stringify } from '../../json/stringify.js';
import type { Json } from '../../json/value.js';
import { counted, shorten } from '../../problems/words.js';
import { excerpt } from '../excerpt.js';
import { safe, safeLines } from '../terminal/style.js';
import { type Block, type Exhibit, isUrgent } from './blocks.js';

export const CUT_NOTE = 'This report was cut to size where it says so, or shows “…”. The JSON report has everything.';

/** The items that fit, in their own order, and a count of the rest, if any. Urgent ones are chosen first. */
export function take<T>(items: readonly T[], noun: string, most: number): { shown: T[]; rest: string } {
  if (items.length <= most) return { shown: [...items], rest: '' };
  const ranked = items.map((item, at) => ({ item, at, rank: isUrgent(item) ? 0 : 1 })).sort((a, b) => a.rank - b.rank);
  const kept = ranked.slice(0, most).sort((a, b) => a.at - b.at);
  return { shown: kept.map(({ item }) => item), rest: counted(items.length - most, `more ${noun}`) };
}

/** How much of each list and text a report shows. It remembers whether it had to cut anything. */
export class Room {
  cut: boolean = false;
  /** The most cards in a list. A table or a plain list gets four times as many rows. */
  readonly cards: number;
  readonly characters: number;

  constructor(cards: number, characters: number) {
    this.cards = cards;
    this.characters = characters;
  }

  take<T>(items: readonly T[], noun: string, most: number = this.cards * 4): { shown: T[]; rest: string } {
    this.cut ||= items.length > most;
    return take(items, noun, most);
  }

  /** The block with only the items that fit. Cells and days are cut by what draws them. */
  block(block: Block): { shown: Block; rest: string } {
    if (block.kind === 'grid' || block.kind === 'checks' || block.kind === 'chart') return { shown: block, rest: '' };
    const noun = block.noun ?? (block.kind === 'table' ? 'row' : 'line');
    const { shown, rest } = this.take<unknown>(block.items, noun, block.kind === 'cards' ? this.cards : undefined);
    return { shown: { ...block, items: shown } as Block, rest };
  }

  line(text: string): string {
    this.cut ||= text.length > this.characters;
    return safe(shorten(text, this.characters));
  }

  json(value: Json, other?: Json): Json {
    const part = excerpt(value, this.characters, other);
    this.cut ||= part !== value;
    return part;
  }

  /** An exhibit's text. JSON is indented if it is longer than `oneLine`. */
  quote(exhibit: Exhibit, oneLine: number = 0): string {
    if ('json' in exhibit) {
      const part = this.json(exhibit.json, exhibit.other);
      return safeLines(stringify(part, stringify(part).length > oneLine ? 2 : 0));
    }
    const { text } = exhibit;
    if (text.length <= this.characters) return safeLines(text);
    this.cut = true;
    const start = shorten(text, this.characters);
    return `${safeLines(start)}\n(${counted(text.length - start.length + 1, 'more character')} left out)`;
  }
}

const SIZES = [
  [50, 2000],
  [25, 1000],
  [12, 600],
  [6, 400],
  [3, 240],
  [2, 120],
] as const;

/** The fullest rendering that is within `bytes`, or else the smallest. */
export function fullestWithin(bytes: number, render: (room: Room) => string): string {
  let text = '';
  for (const [cards, characters] of SIZES) {
    text = render(new Room(cards, characters));
    if (Buffer.byteLength(text) <= bytes) break;
  }
  return text;
}
