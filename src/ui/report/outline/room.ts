// Fits a report to a size. A format draws the outline through a Room, which cuts every list, text and JSON value that
// is too long. If the result is too large, it is drawn again in a smaller room.

import { equal } from '../../../base/json/compare.js';
import { show } from '../../../base/json/text.js';
import { getOwn, isObject, type Json } from '../../../base/json/value.js';
import { formatCount, formatList, shorten } from '../../../base/problems/words.js';
import { escapeControls, escapeControlsInLines } from '../escape.js';
import { type Block, type Entry, type Section, type Span, span } from './blocks.js';

/** The characters that an entry takes besides its key and its text: quotes, indentation and a line break. */
const ENTRY_OVERHEAD = 16;
/** How much is kept before a difference: this many entries, and this many characters of each entry or of a string. */
const CONTEXT_ENTRIES = 3;
const CONTEXT_CHARACTERS = 60;

/** The entries of an object, or the items of a list under empty keys. A list is not copied: it may be huge. */
function* iterateEntries(value: Json, start: number = 0): Generator<[key: string, child: Json]> {
  if (Array.isArray(value)) {
    for (let i = start; i < value.length; i++) yield ['', value[i] as Json];
  } else if (isObject(value)) {
    for (const key of Object.keys(value).slice(start)) yield [key, value[key] as Json];
  }
}

/** About how many characters the value takes. It stops counting once it is past `limit`. */
function estimateSize(value: Json, limit: number): number {
  let size = typeof value === 'string' ? value.length : 0;
  for (const [key, child] of iterateEntries(value)) {
    size += ENTRY_OVERHEAD + key.length;
    if (size > limit) break;
    size += estimateSize(child, limit - size);
  }
  return size;
}

/** The position of the first character, item or key where `value` differs, or -1; and what `other` has there. */
function findFirstDifference(value: Json, other: Json | undefined): { position: number; otherChild?: Json } {
  if (isObject(value) && isObject(other)) {
    const keys = Object.keys(value);
    const position = keys.findIndex((key) => !equal(value[key], getOwn(other, key)));
    return { position, otherChild: getOwn(other, keys[position] ?? '') };
  }
  const isSameKind = Array.isArray(value)
    ? Array.isArray(other)
    : typeof value === 'string' && typeof other === 'string';
  if (!isSameKind || equal(value, other)) return { position: -1 };
  const otherItems = other as ArrayLike<Json>;
  let position = 0;
  while (equal((value as ArrayLike<Json>)[position], otherItems[position])) position++;
  return { position, otherChild: otherItems[position] };
}

/**
 * The value itself, if it fits in about `limit` characters. Otherwise the part where it first differs from `other`, or
 * its start, with notes on what was left out.
 */
export function makeExcerpt(value: Json, limit: number, other?: Json): Json {
  if (estimateSize(value, limit) <= limit) return value;
  const { position, otherChild } = findFirstDifference(value, other);
  if (typeof value === 'string') {
    const rest = position > CONTEXT_CHARACTERS ? `…${value.slice(position - CONTEXT_CHARACTERS)}` : value;
    return shorten(rest, Math.max(limit, CONTEXT_CHARACTERS));
  }
  const start = Math.max(0, position - CONTEXT_ENTRIES);
  const kept: [string, Json][] = [];
  let spare = limit;
  for (const [key, child] of iterateEntries(value, start)) {
    const index = start + kept.length;
    if (spare <= 0 && index > position) break;
    // An entry after the difference gets half of what is spare, so that one large entry leaves room for the next.
    const share = index < position ? CONTEXT_CHARACTERS : Math.floor(spare / 2);
    const part = index === position ? makeExcerpt(child, limit, otherChild) : makeExcerpt(child, share);
    kept.push([shorten(key, limit + CONTEXT_CHARACTERS), part]);
    spare -= ENTRY_OVERHEAD + key.length + estimateSize(part, limit);
  }
  const isList = Array.isArray(value);
  const noteGap = (count: number, which: 'earlier' | 'more'): [string, Json][] => {
    const note = `… ${formatCount(count, `${which} ${isList ? 'item' : 'key'}`)} left out`;
    return count > 0 ? [[note, isList ? note : '…']] : [];
  };
  const { length } = isList ? value : Object.keys(value as object);
  const entries = [...noteGap(start, 'earlier'), ...kept, ...noteGap(length - start - kept.length, 'more')];
  return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** An excerpt as one line of text. The limits are scaled, because on one line an entry has almost no overhead. */
export function formatExcerpt(value: Json, limit: number, other?: Json): string {
  const mayHideDifference = other !== undefined && estimateSize(value, limit * 2) > limit * 2;
  return show(mayHideDifference ? makeExcerpt(value, limit / 2, other) : makeExcerpt(value, limit * 8), limit);
}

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

/** Whether a line, a card, a cell or a row of them tells of a failure or its cure. */
function isImportant(item: unknown): boolean {
  if (Array.isArray(item)) return item.some(isImportant);
  const { as = '', tone } = Object(item) as { as?: string; tone?: string };
  return ['bad', 'strong', 'advice'].includes(as) || tone === 'bad';
}

/** A block with the items that are shown, and words that count the others, such as `3 more rows`, or no words. */
interface CutBlock<Kind> {
  shown: Kind;
  rest: string;
}

/** Keeps at most `most` items of a block, in their own order. Important ones are chosen first. */
export function cutBlock<Kind extends Block>(block: Kind, most: number): CutBlock<Kind> {
  const { kind, items, noun = kind === 'table' ? 'row' : 'line' } = block;
  if (items.length <= most) return { shown: block, rest: '' };
  const byImportance = [...items.keys()].sort((a, b) => Number(isImportant(items[b])) - Number(isImportant(items[a])));
  const chosen = new Set(byImportance.slice(0, most));
  const shown = { ...block, items: items.filter((_, i) => chosen.has(i)) };
  return { shown, rest: formatCount(items.length - most, `more ${noun}`) };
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

  fitBlock<Kind extends Block>(block: Kind, most = block.kind === 'cards' ? this.cards : this.rows): CutBlock<Kind> {
    this.wasCut ||= block.items.length > most;
    return cutBlock(block, most);
  }

  /** The lines of an entry. If some are left out, a last one says so. */
  fitEntry(entry: Entry): Span[] {
    const { shown, rest } = this.fitBlock({ kind: 'text', items: [entry].flat() });
    return rest ? [...shown.items, span('detail', `${rest} left out.`)] : shown.items;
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

  /** Text of several lines, with its control characters spelt out. */
  fitText(text: string): string {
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
