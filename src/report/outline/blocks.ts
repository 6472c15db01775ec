import type { Evidence } from '../../evidence/evidence.js';
import type { Finding } from '../../evidence/finding.js';
import type { Path } from '../../json/path.js';
import type { Json } from '../../json/value.js';
import { digits } from '../../problems/words.js';
import type { CellResult } from '../../run/answer.js';
import { rerunCommand } from '../wording.js';

// What an answer says, as plain text that is neither escaped nor cut. The terminal, Markdown and HTML each lay it out.

export type Tone = 'good' | 'bad' | 'warn' | 'none';

/** A tone always shows as a sign, so that colour is never the only signal. */
export const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', bad: '✗', warn: '⚠', none: '–' };

/** What is shown ahead of a line of advice. */
export const LEADS = { advice: 'What to do:', next: 'Next:' } as const;
export const isLead = (as: string): as is keyof typeof LEADS => as in LEADS;

export type Status = { text: string; as: Tone };
/** A `jump` says nothing but where it leads, so only HTML shows it. */
type Emphasis = Tone | 'code' | 'strong' | 'detail' | 'link' | 'jump' | keyof typeof LEADS;

/** One line. In a plain string, backticks mark code. `to` is an anchor of the HTML page, and `lead` goes before code. */
export type Span = string | { text: string; as: Emphasis; to?: string | undefined; lead?: string };

export const span = (as: Emphasis, text: string, to?: string): Span => ({ text, as, to });
export const code = (text: string): Span => ({ text, as: 'code' });

/** A report has no address to link to, so it gives the command that prints the manual's entry. */
export const explained = (code: string): Span => ({ as: 'code', lead: 'More:', text: `fourcell explain ${code}` });
export const rerun = (id: string): Span => ({ as: 'code', lead: 'Rerun:', text: rerunCommand(id) });

/**
 * Something quoted as it is. Large JSON is cut to where it differs from `other`. Markdown quotes only what is at `paths`,
 * or else what differs from `other`, and with neither it quotes nothing.
 */
export type Exhibit =
  | { label: string; json: Json; other?: Json | undefined; paths?: Path[] | undefined }
  | { label: string; text: string; language: 'yaml' | 'sh' | 'diff' | 'text' };

export type Readings = Pick<Evidence, 'outcome' | 'expected' | 'wanted' | 'actual' | 'message'>;

export interface Card {
  tone: Tone;
  /** Its anchor in the HTML page. */
  id?: string;
  /** For the terminal, which lines up labelled cards as a checklist. */
  label?: string;
  title: string;
  lines?: Span[];
  /** Shown side by side, where there is width for it. The terminal shows the last, and of readings the wrong calls. */
  payloads?: Exhibit[];
  readings?: Readings | undefined;
  /** What the terminal shows in place of the payloads. */
  brief?: Exhibit[];
  exhibits?: Exhibit[];
  /** Where to go from here. */
  footer?: Span[];
}

/** An entry is one line or several. `numeric` has the columns that hold numbers. */
export type Table = { kind: 'table'; head: string[]; items: (Span | Span[])[][]; numeric?: number[] };

/** In a gate, a cell also has what the other sources made of it. `on` names their payloads. */
export type GridCell = CellResult & {
  elsewhere?: { on: string; waived: number; findings: (Finding & { tone: Tone })[] }[];
};

/** As `checks`, each cell opens to its fixtures. */
export type CellGrid = { kind: 'grid' | 'checks'; versions: readonly { name: string }[]; items: GridCell[] };

/** Records by build and day. `days` are those that have any record, oldest first. Only a gate has a quiet window. */
export type Series = {
  kind: 'chart';
  days: string[];
  window?: { quietFrom: string; asOf: string } | undefined;
  items: { name: string; standing: Status | undefined; counts: Map<string, number>; untimed: number }[];
};

/** What blocks and sections have in common. */
interface Titled {
  title?: string;
  /** The terminal leaves out a title that goes without saying. */
  evident?: boolean;
}

/** A block with no items is left out, and so is a section with no other blocks. */
export type Block = Titled & {
  /** If given, the block starts out closed under this label. The terminal shows the label alone. */
  folded?: string;
  /** If it holds findings: its title in a gate's report, which gathers those of every source in one section. */
  causes?: string;
  /** What one item is called, and how many the terminal shows. */
  noun?: string;
  most?: number;
} & (
    | Table
    | CellGrid
    | Series
    | { kind: 'text'; items: Span[] }
    | { kind: 'list'; items: (Span | Span[])[]; lead?: string; numbered?: boolean }
    | { kind: 'cards'; items: Card[] }
    | { kind: 'exhibits'; items: Exhibit[] }
  );

export interface Section extends Titled {
  id?: string;
  /** The colour of the title in a terminal. */
  tone?: Tone;
  /** What the section is, for a reader of the HTML page who is new to Fourcell. */
  about?: string;
  blocks: Block[];
  /** What the terminal shows in place of blocks that are too detailed for it. */
  brief?: Block[] | undefined;
}

/** Something that a verdict rests on besides evidence. One with no items is said to be nothing, and never left out. */
export interface Reservation {
  title: string;
  about: string;
  items: Span[];
}

export interface VerdictOutline {
  tone: Tone;
  /** `Holds`, `Does not hold`, `Ready for v2` or `Blocked for v2`. */
  word?: string;
  /** The date that a gate was judged on. */
  asOf?: string;
  /** A gate's failed conditions, each linked to its evidence. */
  blockers?: Span[];
  /** What a page says ahead of the sentence, for a reader who does not know its words. */
  plainly?: string | undefined;
  sentence: string;
  /** What it took on trust, a sentence on what it skipped, and what follows from it. */
  trusted?: string[];
  skips?: string | undefined;
  notes?: Span[];
  /** What a page opens with, below the sentence. */
  reservations?: Reservation[];
}

export interface Outline {
  /** What a page is about, and the terminal's first line, if it has one. */
  name: string;
  title?: string | undefined;
  /** A page opens with the verdict, and the terminal ends on it. */
  verdict?: VerdictOutline;
  /** For the head of the HTML page: what the migration is, and how many risks are open. */
  about?: string | undefined;
  risks?: number;
  /** Who may ship first, in a sentence. */
  order?: string | undefined;
  /** What fails, on a line each. The default is the titles of the failing cards. */
  failures?: Span[];
  sections: Section[];
  /** The files that the terminal says were written. */
  written?: string[] | undefined;
}

export const toneOf = (ok: boolean): Tone => (ok ? 'good' : 'bad');

export const text = (...lines: (Span | false | undefined)[]): Block => ({
  kind: 'text',
  items: lines.flatMap((line) => line || []),
});

export const listed = (title: string, items: Span[]): Block => ({ kind: 'list', title, items });

/** A block's first items, and the rest closed. */
export function opening(
  block: Block,
  open: number,
  label: (rest: number) => string = (rest) => `${digits(rest)} more`,
): Block[] {
  const [first, rest] = [block.items.slice(0, open), block.items.slice(open)];
  return filled([
    { ...block, items: first },
    { ...block, items: rest, folded: label(rest.length) },
  ] as Block[]);
}

export const filled = (blocks: readonly Block[]): Block[] => blocks.filter(({ items }) => items.length > 0);

/** Whether a line, a card, a cell, or a row of them is to be kept in preference, when not all fit. */
export function isUrgent(item: unknown): boolean {
  if (Array.isArray(item)) return item.some(isUrgent);
  const { as = '', tone, holds } = Object(item) as Partial<Status & Card & CellResult>;
  return as === 'bad' || isLead(as) || ['strong', 'jump'].includes(as) || tone === 'bad' || holds === false;
}

/** What fails, on a line each, for the top of a page. */
export function listFailures({ failures, sections }: Outline): Span[] {
  if (failures) return failures;
  const cards = sections
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) => (block.kind === 'cards' ? block.items : []))
    .filter(({ tone }) => tone === 'bad');
  // Where there are findings, which have ids, the other cards only add detail to them.
  const findings = cards.some(({ id }) => id) ? cards.filter(({ id }) => id) : cards;
  const distinct = findings.filter(({ title }, i) => findings.findIndex((other) => other.title === title) === i);
  return distinct.map(({ title, id }) => span('link', title, id));
}

/** The sections that have anything to say, less their empty blocks. A title with a tone is itself a result. */
export function filledSections(sections: readonly Section[]): Section[] {
  return sections
    .map((one) => ({ ...one, blocks: filled(one.blocks) }))
    .filter((one) => one.blocks.length > 0 || one.tone);
}
