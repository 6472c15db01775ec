// The outline: what a report says, apart from any format. It is sections of blocks, and its text is neither escaped nor
// cut. To add a section, build one from these types.

import type { Path } from '../../../base/json/path.js';
import type { Json } from '../../../base/json/value.js';
import { formatCount } from '../../../base/problems/words.js';
import type { CellResult, RunAnswer } from '../../../commands/run/answer.js';

export type Tone = 'good' | 'bad' | 'warn' | 'none';

/** Every tone has a sign, so that colour is never the only signal. */
export const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', bad: '✗', warn: '⚠', none: '–' };

export const isTone = (style: string): style is Tone => style in SIGNS;

interface StyledText {
  text: string;
  as: Tone | 'plain' | 'code' | 'strong' | 'detail' | 'advice' | 'htmlOnly';
  /** A label that goes before the text, such as `Rerun:`. */
  lead?: string;
  /** The anchor that the HTML page links the text to. */
  to?: string | undefined;
  /** What a screen reader says for the link, if its text is not enough. */
  spoken?: string;
}

/** One line of text. Backticks mark code. */
export type Span = string | StyledText;
/** An item of a list, or a cell of a table: one line or several. */
export type Entry = Span | Span[];
/** A result in a few words, such as `holds`, with its tone. */
export type Status = StyledText & { as: Tone };

/** A labelled quotation of `text` or of `json`. It may also be only a `note`, such as "a refusal". */
export interface Exhibit {
  label: string;
  note?: string | undefined;
  text?: string;
  language?: 'yaml' | 'sh' | 'diff';
  json?: Json | undefined;
  /** What `json` is compared with. Large JSON is cut to where the two differ, and HTML marks the lines that do. */
  other?: Json | undefined;
  /** Markdown quotes only what `json` has at these paths, or else where it differs from `other`. */
  paths?: Path[];
}

/** One finding, check, break, blind spot or condition, with its evidence. */
export interface Card {
  tone: Tone;
  /** Its anchor in the HTML page. */
  id?: string;
  /** The terminal lines up cards that have a label as a checklist. */
  label?: string;
  title: string;
  blocks: Block[];
  /** Links and commands that lead to more. */
  footer?: Span[];
}

/** `items` are the rows. `numeric` lists the columns of numbers. In a grid, HTML gives each entry its first line's tone. */
export type Table = { kind: 'table'; head: string[]; items: Entry[][]; numeric?: number[]; isGrid?: boolean };

/** A cell of `run` with its result, and with what there is to say about it. */
export type DescribedCell = Status & { cell: CellResult; facts: Span[] };

/** Cells that open to show their checks. Only HTML draws them. */
export type CellList = { kind: 'cells'; versions: RunAnswer['versions']; items: DescribedCell[] };

/** How many records each build has on each day. Only HTML draws it. */
export type TrafficChart = {
  kind: 'chart';
  /** The days that have any record, oldest first. */
  days: string[];
  /** The days in which a gate needs old builds to be silent. */
  window?: { quietFrom: string; asOf: string } | undefined;
  items: { name: string; status: Status | undefined; counts: Map<string, number>; untimed: number }[];
};

/** What blocks and sections have in common. */
interface Part {
  title?: string | undefined;
  /** Where it is shown, if not everywhere. The pages are Markdown and HTML. */
  only?: 'pages' | 'terminal' | undefined;
}

interface BlockOptions extends Part {
  /** HTML shows the block closed, under this label. The terminal and Markdown show only the label. */
  foldLabel?: string;
  /** It is about what a build does on its own version, and so comes after the findings about the migration. */
  ownVersion?: boolean;
  /** What one item is called, as in "3 more findings". */
  noun?: string;
  /** How many items the terminal shows. */
  most?: number;
}

/** A block with no items is not drawn. HTML puts the exhibits of one block side by side. */
export type Block = BlockOptions &
  (
    | Table
    | CellList
    | TrafficChart
    | { kind: 'text'; items: Span[] }
    | { kind: 'list'; items: Entry[] }
    | { kind: 'cards'; items: Card[] }
    | { kind: 'exhibits'; items: Exhibit[] }
  );

/** Its `title` and `about` are not escaped, so they must hold no text of the user's. */
export interface Section extends Part {
  /** Its anchor in the HTML page. */
  id?: string;
  /** The title is obvious from the content, so the terminal leaves it out. */
  hideTitleInTerminal?: boolean;
  /** Explains the section to a reader of the HTML page who is new to Fourcell. */
  about?: string;
  blocks: Block[];
}

/** Something that a verdict rests on besides evidence, such as waivers. With no items, a page says "nothing". */
export interface Reservation {
  title: string;
  about: string;
  items: Span[];
}

export interface VerdictOutline {
  tone: Tone;
  /** The heading of a page, such as `Holds` or `Blocked for v2`. */
  heading?: string;
  /** The date that a gate was judged on. */
  asOf?: string;
  sentence: string;
  /** A gate's failed conditions, each linked to its evidence. */
  blockers?: Span[];
  /** A sentence on what the user asked to leave untested. */
  skipNote?: string | undefined;
  notes?: Span[];
  reservations?: Reservation[];
}

/** One test, for JUnit or vitest. With neither `failure` nor `skip`, it passed. */
export interface TestCase {
  name: string;
  /** The line of the matrix file that it is about. */
  line?: number | null;
  /** `type` is the code of the failure. */
  failure?: (Card & { type: string }) | undefined;
  /** Why it neither passes nor fails. It may start with the kind of reason, as in `waived: …`. */
  skip?: string | undefined;
}

export interface TestSuite {
  name: string;
  cases: TestCase[];
}

export interface Outline {
  /** What the report is about, such as the project's name. */
  name: string;
  /** The terminal's first line. */
  title?: string;
  /** A page starts with the verdict, and the terminal ends with it. */
  verdict?: VerdictOutline | undefined;
  /** What the migration is, for the header of the HTML page. */
  about?: string | undefined;
  /** How many risks are open. */
  riskCount?: number;
  /** Who may ship first, in a sentence. */
  order?: string | undefined;
  /** What fails, on a line each, for the top of a page. */
  failures?: Span[];
  sections: Section[];
  /** The answer as test cases. It is a function because they can be costly to make. */
  suites?(): TestSuite[];
  /** The files that the command wrote. */
  written?: string[] | undefined;
}

export const toneForResult = (ok: boolean): Tone => (ok ? 'good' : 'bad');

export const span = (as: StyledText['as'], text: string, to?: string): Span => ({ text, as, to });
export const code = (text: string): Span => ({ text, as: 'code' });

/** A block of lines. Those that are false, undefined or empty are dropped. */
export function text(...lines: (Span | false | undefined)[]): Block {
  return { kind: 'text', items: lines.flatMap((line) => line || []) };
}

export const list = (items: Entry[], options?: BlockOptions): Block => ({ kind: 'list', items, ...options });
export const quote = (...items: Exhibit[]): Block => ({ kind: 'exhibits', items });

/** Splits a block in two: its first `count` items, and the rest folded under a label such as "3 more changes". */
export function foldAfter(block: Block, count: number): Block[] {
  const rest = block.items.slice(count);
  return [
    { ...block, items: block.items.slice(0, count) },
    { ...block, items: rest, foldLabel: formatCount(rest.length, `more ${block.noun ?? 'line'}`) },
  ] as Block[];
}

/** The blocks that have something to show on pages, or in a terminal. */
export function selectBlocks(blocks: readonly Block[], place: Part['only']): Block[] {
  return blocks.filter(({ items, only = place }) => items.length > 0 && only === place);
}

/** As `selectBlocks`, for sections. */
export function selectSections(sections: readonly Section[], place: Part['only']): Section[] {
  return sections.filter(({ blocks, only = place }) => only === place && selectBlocks(blocks, place).length > 0);
}
