// The outline: what a report says, apart from any format, and the phrases that all formats share. It is sections of
// blocks, and its text is neither escaped nor cut. To add a section, build one from these types.

import { uniqueBy } from '../../../base/collections.js';
import type { Path } from '../../../base/json/path.js';
import type { Json } from '../../../base/json/value.js';
import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import type { CellResult, Check } from '../../../commands/run/answer.js';
import type { Evidence } from '../../../engine/evidence/explain.js';
import type { Finding, RecordPlace } from '../../../engine/evidence/finding.js';

/** What a check expects when no reading would be right. */
export const EXPECTED_REFUSALS: Readonly<Record<NonNullable<Evidence['wanted']>, string>> = {
  refusal: 'a refusal',
  'refusal-or-nulls': 'a refusal, or null for what it cannot know',
};

export const formatRerunCommand = (id: string): string => `fourcell run --check ${id}`;

export const formatCellName = ({ build, version }: { build: string; version: string }): string =>
  `${build} on ${version}`;

/** A base fixture is called old or new where there are two versions, and otherwise by its version. */
export function formatFixtureName(
  { fixture }: Check,
  { version }: CellResult,
  versions: readonly { name: string }[],
): string {
  if (fixture !== 'base') return fixture;
  if (versions.length !== 2) return version;
  return versions[0]?.name === version ? 'old' : 'new';
}

/** `hundred: missing price (lines[0].price)`. */
export function formatCheckName(check: Check, cell: CellResult, versions: readonly { name: string }[]): string {
  const { scenario, field, variant } = check;
  const parts = [formatFixtureName(check, cell, versions), field, variant && `(${variant})`];
  return `${scenario}: ${parts.filter(Boolean).join(' ')}`;
}

const describeRecordPlace = ({ file, line, path }: RecordPlace): string =>
  `${file}:${line}${path ? ` at ${path}` : ''}`;

/** Where a finding is, as in `['3 checks in sizer@v1 on v2 (matrix file, line 24).', 'First at a.jsonl:4.']`. */
export function describeFindingPlace(
  { message, count, cells, line, code, locations = [] }: Finding,
  noun: string,
): string[] {
  const amount = formatCount(count, code === 'producer' ? 'problem' : noun);
  const showsAmount = count > 0 && !message.startsWith(amount);
  const scope = [showsAmount && amount, formatList(cells.map(formatCellName), 'and', 4)].filter(Boolean).join(' in ');
  const sentences: string[] = [];
  if (scope) sentences.push(line === null ? `${scope}.` : `${scope} (matrix file, line ${line}).`);
  else if (line !== null) sentences.push(`Matrix file, line ${line}.`);
  if (locations.length > 0) {
    const places = formatList(locations.map(describeRecordPlace), 'and', 5);
    sentences.push(`${count > locations.length ? 'First at' : 'At'} ${places}.`);
  }
  return sentences;
}

export type Tone = 'good' | 'bad' | 'warn' | 'none';

/** Every tone has a sign, so that colour is never the only signal. */
export const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', bad: '✗', warn: '⚠', none: '–' };

/** The words that go before a line of advice. */
export const ADVICE_PREFIXES = { advice: 'What to do:', next: 'Next:' } as const;
export const isAdvice = (style: string): style is keyof typeof ADVICE_PREFIXES => style in ADVICE_PREFIXES;

/** A result in a few words, such as `holds`, with its tone. */
export type Status = { text: string; as: Tone };

/** A `link` is text that HTML also makes a link. A `jump`, such as "See the finding", is shown only in HTML. */
type SpanStyle = Tone | 'code' | 'strong' | 'detail' | 'link' | 'jump' | keyof typeof ADVICE_PREFIXES;

/** One line of text. Backticks mark code. `to` is an anchor in the HTML page, and `lead` is a label before code. */
export type Span = string | { text: string; as: SpanStyle; to?: string | undefined; lead?: string };

export const span = (as: SpanStyle, text: string, to?: string): Span => ({ text, as, to });
export const code = (text: string): Span => ({ text, as: 'code' });

/** The command that explains a code. A report cannot link to the manual, because it does not know where that is. */
export const makeExplainSpan = (code: string): Span => ({
  as: 'code',
  lead: 'More:',
  text: `fourcell explain ${code}`,
});
export const makeRerunSpan = (checkId: string): Span => ({
  as: 'code',
  lead: 'Rerun:',
  text: formatRerunCommand(checkId),
});

/**
 * A labelled quotation. Large JSON is cut to where it differs from `other`. Markdown quotes only what is at `paths`, or
 * else what differs from `other`, and with neither it quotes nothing.
 */
export type Exhibit =
  | { label: string; json: Json; other?: Json | undefined; paths?: Path[] | undefined }
  | { label: string; text: string; language: 'yaml' | 'sh' | 'diff' | 'text' };

/** What a build should have read, and what it did read. */
export type Readings = Pick<Evidence, 'outcome' | 'expected' | 'wanted' | 'actual' | 'message'>;

/** One finding, blind spot or condition, with its evidence. */
export interface Card {
  tone: Tone;
  /** Its anchor in the HTML page. */
  id?: string;
  /** The terminal lines up cards that have a label as a checklist. */
  label?: string;
  title: string;
  lines?: Span[];
  /** HTML shows these side by side. The terminal shows only the last. */
  payloads?: Exhibit[];
  /** The terminal shows only the outgoing calls that differ. */
  readings?: Readings | undefined;
  /** What the terminal shows in place of the payloads. */
  terminalPayloads?: Exhibit[];
  exhibits?: Exhibit[];
  /** Links and commands that lead to more. */
  footer?: Span[];
}

/** `items` are the rows. Each entry is one line or several. `numeric` lists the columns that hold numbers. */
export type Table = { kind: 'table'; head: string[]; items: (Span | Span[])[][]; numeric?: number[] };

/** A cell of `run`. In a gate it also has its results on other kinds of payload, such as "generated payloads". */
export type GridCell = CellResult & {
  otherResults?: { payloadKind: string; waived: number; findings: (Finding & { tone: Tone })[] }[];
};

/** A `grid` is a table of builds and versions. `checks` is a list of cells, each of which opens to show its checks. */
export type CellGrid = { kind: 'grid' | 'checks'; versions: readonly { name: string }[]; items: GridCell[] };

/** How many records each build has on each day. */
export type TrafficChart = {
  kind: 'chart';
  /** The days that have any record, oldest first. */
  days: string[];
  /** The days in which a gate needs old builds to be silent. */
  window?: { quietFrom: string; asOf: string } | undefined;
  items: { name: string; status: Status | undefined; counts: Map<string, number>; untimed: number }[];
};

/** What blocks and sections have in common. */
interface Titled {
  title?: string;
  /** The title is obvious from the content, so the terminal leaves it out. */
  hideTitleInTerminal?: boolean;
}

/** What any kind of block may have. */
export interface BlockOptions extends Titled {
  /** HTML shows the block closed, under this label. The terminal and Markdown show only the label. */
  foldLabel?: string;
  /** Set on a block of findings. A gate moves all such blocks into one section, and gives each this title. */
  titleInGate?: string;
  /** It is about what a build does on its own version, and so comes after the findings about the migration. */
  ownVersion?: boolean;
  /** What one item is called, as in "3 more findings". */
  noun?: string;
  /** How many items the terminal shows. */
  max?: number;
}

/** A block with no items is not drawn. */
export type Block = BlockOptions &
  (
    | Table
    | CellGrid
    | TrafficChart
    | { kind: 'text'; items: Span[] }
    | { kind: 'list'; items: (Span | Span[])[]; lead?: string; numbered?: boolean }
    | { kind: 'cards'; items: Card[] }
    | { kind: 'exhibits'; items: Exhibit[] }
  );

/** Its `title` and `about` are not escaped, so they must hold no text of the user's. */
export interface Section extends Titled {
  /** Its anchor in the HTML page. */
  id?: string;
  /** Set if the title is itself a result. The section is then drawn even if it has no blocks. */
  tone?: Tone;
  /** Explains the section to a reader of the HTML page who is new to Fourcell. */
  about?: string;
  blocks: Block[];
  /** What the terminal shows in place of `blocks`. */
  terminalBlocks?: Block[] | undefined;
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
  /** A sentence without Fourcell's terms, which a page puts before `sentence`. */
  plainSentence?: string | undefined;
  sentence: string;
  /** A gate's failed conditions, each linked to its evidence. */
  blockers?: Span[];
  /** The statements that a gate took on trust. */
  trusted?: string[];
  /** A sentence on what the user asked to leave untested. */
  skipNote?: string | undefined;
  notes?: Span[];
  reservations?: Reservation[];
}

/** Why a test case did not pass. `type` is the code of a failure, or the kind of a skip, such as `waived`. */
export interface TestResult {
  status: 'failure' | 'skipped';
  type?: string | undefined;
  message: string;
  details?: string[];
}

/** One test, for JUnit or vitest. It passed if it has no result. */
export interface TestCase {
  name: string;
  result?: TestResult | undefined;
  /** The line of the matrix file that it is about. */
  line?: number | null | undefined;
}

export interface TestSuite {
  name: string;
  cases: TestCase[];
}

export interface Outline {
  /** What the report is about, such as the project's name. */
  name: string;
  /** The terminal's first line. */
  title?: string | undefined;
  /** A page starts with the verdict, and the terminal ends with it. */
  verdict?: VerdictOutline;
  /** What the migration is, for the header of the HTML page. */
  about?: string | undefined;
  /** How many risks are open. */
  riskCount?: number;
  /** Who may ship first, in a sentence. */
  order?: string | undefined;
  /** What fails, on a line each. The default is the titles of the failing cards. */
  failures?: Span[];
  sections: Section[];
  /** The answer as test cases. It is a function because they can be costly to make. */
  suites?(): TestSuite[];
  /** The files that the command wrote. */
  written?: string[] | undefined;
}

export const toneForResult = (ok: boolean): Tone => (ok ? 'good' : 'bad');

/** A block of lines. Those that are false, undefined or empty are dropped. */
export const text = (...lines: (Span | false | undefined)[]): Block => ({
  kind: 'text',
  items: lines.flatMap((line) => line || []),
});

export const makeListBlock = (title: string, items: Span[]): Block => ({ kind: 'list', title, items });

export const dropEmptyBlocks = (blocks: readonly Block[]): Block[] => blocks.filter(({ items }) => items.length > 0);

export function dropEmptySections(sections: readonly Section[]): Section[] {
  return sections
    .map((section) => ({ ...section, blocks: dropEmptyBlocks(section.blocks) }))
    .filter(({ blocks, tone }) => blocks.length > 0 || tone);
}

/** Splits a block in two: its first `count` items, and the rest folded under a label. */
export function foldAfter(
  block: Block,
  count: number,
  label: (rest: number) => string = (rest) => `${formatNumber(rest)} more`,
): Block[] {
  const rest = block.items.slice(count);
  return dropEmptyBlocks([
    { ...block, items: block.items.slice(0, count) },
    { ...block, items: rest, foldLabel: label(rest.length) },
  ] as Block[]);
}

/** What fails, on a line each, for the top of a page. All that one build does on its own version shares a line. */
export function listFailures({ failures, sections }: Outline): Span[] {
  if (failures) return failures;
  const cards = sections
    .flatMap(({ blocks }) => blocks)
    .flatMap((block): Card[] => {
      if (block.kind !== 'cards') return [];
      const [first, ...others] = block.items;
      if (!block.ownVersion || !first) return block.items;
      const more = others.length > 0 ? ` (and ${formatNumber(others.length)} more)` : '';
      return [{ ...first, title: `On its own version, ${first.title}${more}` }];
    })
    .filter(({ tone }) => tone === 'bad');
  // Where there are findings, which have ids, the other cards only add detail to them.
  const findings = cards.some(({ id }) => id) ? cards.filter(({ id }) => id) : cards;
  return uniqueBy(findings, ({ title }) => title).map(({ title, id }) => span('link', title, id));
}
