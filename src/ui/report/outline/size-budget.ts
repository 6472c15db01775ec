// Fits a report to a size. A format draws the outline through a `SizeBudget`, which cuts every list, text and JSON value that
// is too long. If the result is too large, it is drawn again with a smaller budget.

import { show, stringify } from '../../../base/json/text.js';
import { Exact, getOwn, isObject, type Json } from '../../../base/json/value.js';
import { formatCount, formatList, shorten } from '../../../base/problems/words.js';
import { escapeControls, escapeControlsInLines } from '../escape.js';
import { type Block, type Exhibit, isAdvice, type Section } from './blocks.js';

/** The characters that an entry takes besides its key and its text: quotes, indentation and a line break. */
const ENTRY_OVERHEAD = 16;
/** How much is kept before a difference: this many entries, and this many characters of each entry or of a string. */
const CONTEXT_ENTRIES = 3;
const CONTEXT_CHARACTERS = 60;

/** Keys and indexes. The last step may be an offset in a string. */
type PathToDifference = (string | number)[];
/** An item of a list has an empty key. */
type JsonEntry = [key: string, child: Json];

/** The entries from `start` on. A list is not copied, because only its first few items may be read. */
function* iterateEntries(value: Json, start: number = 0): Generator<JsonEntry> {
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

/** Undefined if the two are equal. */
function findFirstDifference(a: Json | undefined, b: Json | undefined): PathToDifference | undefined {
  if (a === b || (a instanceof Exact && b instanceof Exact && a.text === b.text)) return undefined;
  if (typeof a === 'string' && typeof b === 'string') {
    let offset = 0;
    while (a[offset] === b[offset]) offset++;
    return [offset];
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < Math.max(a.length, b.length); i++) {
      const below = findFirstDifference(a[i], b[i]);
      if (below) return [i, ...below];
    }
    return undefined;
  }
  if (!isObject(a) || !isObject(b)) return [];
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const below = findFirstDifference(getOwn(a, key), getOwn(b, key));
    if (below) return [key, ...below];
  }
  return undefined;
}

/** An entry that says how many were left out. Empty if none was. */
function noteGap(count: number, which: 'earlier' | 'more', isList: boolean): JsonEntry[] {
  const note = `… ${formatCount(count, `${which} ${isList ? 'item' : 'key'}`)} left out`;
  return count > 0 ? [[note, isList ? note : '…']] : [];
}

/** Cuts a value to about `limit` characters, starting a little before the place that `path` leads to. */
function cutAround(value: Json, limit: number, path: PathToDifference): Json {
  if (estimateSize(value, limit) <= limit) return value;
  const [step, ...deeper] = path;
  const keys = isObject(value) ? Object.keys(value) : undefined;
  const position = typeof step === 'number' ? step : (keys?.indexOf(step as string) ?? -1);
  if (typeof value === 'string') {
    const rest = position > CONTEXT_CHARACTERS ? `…${value.slice(position - CONTEXT_CHARACTERS)}` : value;
    return shorten(rest, Math.max(limit, CONTEXT_CHARACTERS));
  }
  const start = Math.max(0, position - CONTEXT_ENTRIES);
  const kept: JsonEntry[] = [];
  let spare = limit;
  for (const [key, child] of iterateEntries(value, start)) {
    const index = start + kept.length;
    if (spare <= 0 && index > position) break;
    // An entry after the difference gets half of what is spare, so that one large entry leaves room for the next.
    const share = index < position ? CONTEXT_CHARACTERS : Math.floor(spare / 2);
    const part = index === position ? cutAround(child, limit, deeper) : cutAround(child, share, []);
    kept.push([shorten(key, limit + CONTEXT_CHARACTERS), part]);
    spare -= ENTRY_OVERHEAD + key.length + estimateSize(part, limit);
  }
  const { length } = keys ?? (value as Json[]);
  const entries = [
    ...noteGap(start, 'earlier', !keys),
    ...kept,
    ...noteGap(length - start - kept.length, 'more', !keys),
  ];
  return keys ? Object.fromEntries(entries) : entries.map(([, child]) => child);
}

/**
 * The value itself, if it fits in about `limit` characters. Otherwise the part where it first differs from `other`, or
 * its start, with notes on what was left out.
 */
export function makeExcerpt(value: Json, limit: number, other?: Json): Json {
  if (estimateSize(value, limit) <= limit) return value;
  const path = other === undefined ? undefined : findFirstDifference(value, other);
  return cutAround(value, limit, path ?? []);
}

/** An excerpt as one line of text. The limits are scaled, because on one line an entry has almost no overhead. */
export function formatExcerpt(value: Json, limit: number, other?: Json): string {
  const mayHideDifference = other !== undefined && estimateSize(value, limit * 2) > limit * 2;
  return show(mayHideDifference ? makeExcerpt(value, limit / 2, other) : makeExcerpt(value, limit * 8), limit);
}

/** The budgets that are tried, from the largest. */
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

/** Whether a line, a card, a cell or a row of them tells of a failure, or of what to do about one. */
function isImportant(item: unknown): boolean {
  if (Array.isArray(item)) return item.some(isImportant);
  const { as = '', tone, holds } = Object(item) as { as?: string; tone?: string; holds?: boolean };
  return ['bad', 'strong', 'jump'].includes(as) || isAdvice(as) || tone === 'bad' || holds === false;
}

/** At most `max` items, in their own order. Important ones are chosen first. */
export function selectItems<T>(items: readonly T[], noun: string, max: number): Fitted<T[]> {
  if (items.length <= max) return { shown: [...items], rest: '' };
  const indexes = [...items.keys()];
  const important = indexes.filter((i) => isImportant(items[i]));
  const others = indexes.filter((i) => !isImportant(items[i]));
  const chosen = new Set([...important, ...others].slice(0, max));
  return { shown: items.filter((_, i) => chosen.has(i)), rest: formatCount(items.length - max, `more ${noun}`) };
}

export class SizeBudget {
  /** The most cards in a block. */
  readonly cards: number;
  /** The most rows in a table, or items in a list. */
  readonly rows: number;
  /** The most characters in a line or an exhibit. */
  private readonly characters: number;
  /** Whether anything has been cut so far. */
  wasCut: boolean;

  constructor(
    size: (typeof SIZES)[number],
    private readonly droppedSections: readonly Section[],
  ) {
    this.cards = size.cards;
    this.rows = size.cards * ROWS_PER_CARD;
    this.characters = size.characters;
    this.wasCut = droppedSections.length > 0;
  }

  fitItems<T>(items: readonly T[], noun: string, max: number = this.rows): Fitted<T[]> {
    this.wasCut ||= items.length > max;
    return selectItems(items, noun, max);
  }

  /** Cells and charts are left whole here: the code that draws them knows what to cut. */
  fitBlock(block: Block): Fitted<Block> {
    if (block.kind === 'grid' || block.kind === 'checks' || block.kind === 'chart') return { shown: block, rest: '' };
    const noun = block.noun ?? (block.kind === 'table' ? 'row' : 'line');
    const { shown, rest } = this.fitItems<unknown>(block.items, noun, block.kind === 'cards' ? this.cards : this.rows);
    return { shown: { ...block, items: shown } as Block, rest };
  }

  /** One line, with its control characters escaped. */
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
  render: (budget: SizeBudget, sections: readonly Section[]) => string,
): string {
  let report = '';
  for (let count = sections.length; count >= 0; count--) {
    for (const size of SIZES) {
      report = render(new SizeBudget(size, sections.slice(count)), sections.slice(0, count));
      if (Buffer.byteLength(report) <= bytes) return report;
    }
  }
  return report;
}
