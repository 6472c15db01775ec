import type { Evidence } from '../../evidence/evidence.js';
import type { Json } from '../../json/value.js';
import type { CellResult, RunAnswer } from '../../run/answer.js';

// What a report says, as plain text that is neither escaped nor cut. Markdown and HTML each lay it out.

export type Tone = 'good' | 'bad' | 'warn' | 'none';

/** A tone always shows as a sign, so that colour is never the only signal. */
export const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', bad: '✗', warn: '⚠', none: '–' };

/** One line. In a plain string, backticks mark code. Advice is shown after ADVICE. */
export type Span = string | { text: string; as: Tone | 'code' | 'strong' | 'detail' | 'advice' };

export const ADVICE = 'What to do:';

export interface Table {
  kind: 'table';
  head: string[];
  /** An entry is one line or several. */
  rows: (Span | Span[])[][];
  /** The columns that hold numbers. */
  numeric?: number[];
  /** If given, the table starts out closed under this label. */
  folded?: string;
}

/** Something quoted as it is. */
export type Exhibit = { label: string } & (
  | { json: Json }
  | { text: string; language: 'yaml' | 'sh' | 'diff' | 'text' }
);

export type Readings = Pick<Evidence, 'outcome' | 'expected' | 'wanted' | 'actual' | 'message'>;

export interface Card {
  tone: Tone;
  title: string;
  lines: Span[];
  /** Shown side by side, where there is width for it. */
  payloads?: Exhibit[];
  readings?: Readings;
  exhibits: Exhibit[];
}

export interface Grid {
  kind: 'grid';
  versions: string[];
  cells: CellResult[];
}

/** Records by build and day. */
export interface Series {
  /** The days that have any record, oldest first. */
  days: string[];
  builds: { name: string; exposed: boolean; counts: Map<string, number> }[];
}

export type Block =
  | Table
  | Grid
  | { kind: 'text' | 'heading'; text: string }
  | { kind: 'list'; items: Span[] }
  | { kind: 'cards'; noun: string; cards: Card[]; folded?: string }
  | { kind: 'checks'; run: RunAnswer }
  | { kind: 'chart'; series: Series };

export interface Section {
  id: string;
  title: string;
  /** What the section is, for a reader who is new to Fourcell. */
  about?: string;
  blocks: Block[];
}

/** An exhibit for each value that there is. */
export function jsonExhibits(values: Readonly<Record<string, Json | undefined>>): Exhibit[] {
  return Object.entries(values).flatMap(([label, json]) => (json === undefined ? [] : [{ label, json }]));
}

export const code = (text: string): Span => ({ text, as: 'code' });

export const verdictSpan = (ok: boolean, text: string): Span => ({ text, as: ok ? 'good' : 'bad' });

/** Whether a line is to be kept in preference, when not all fit. */
export const isUrgent = (span: Span): boolean =>
  typeof span !== 'string' && ['bad', 'strong', 'advice'].includes(span.as);

function isEmpty(block: Block): boolean {
  if (block.kind === 'table') return block.rows.length === 0;
  if (block.kind === 'list') return block.items.length === 0;
  if (block.kind === 'cards') return block.cards.length === 0;
  return block.kind === 'grid' && block.cells.length === 0;
}

/** The block under a heading, or nothing if it is empty. */
export function headed(text: string, block: Block): Block[] {
  return isEmpty(block) ? [] : [{ kind: 'heading', text }, block];
}

/** The section less its empty blocks, or nothing if they all are. */
export function section({ blocks, ...rest }: Section): Section[] {
  const filled = blocks.filter((block) => !isEmpty(block));
  return filled.length === 0 ? [] : [{ ...rest, blocks: filled }];
}
