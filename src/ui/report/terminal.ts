// Draws the outline of any answer for a terminal: spans first, then tables, then cards, blocks and sections.

import BorderedTable from 'cli-table3';
import wrapAnsi from 'wrap-ansi';
import { formatList, shorten } from '../../base/problems/words.js';
import type { CellResult, Structure } from '../../commands/run/answer.js';
import type { Answer } from './answers.js';
import { escapeControls, escapeControlsInLines, type Style } from './escape.js';
import { outlineAnswer } from './outline/answer.js';
import {
  ADVICE_PREFIXES,
  type Block,
  type Card,
  type CellGrid,
  dropEmptyBlocks,
  type Exhibit,
  formatCellName,
  isAdvice,
  makeListBlock,
  type Section,
  SIGNS,
  type Span,
  span,
  type Table,
  type Tone,
} from './outline/blocks.js';
import { selectCallPairs } from './outline/call-pairs.js';
import { describeCellResult, groupCellsByBuild } from './outline/grid.js';
import { formatExcerpt, selectItems } from './outline/size-budget.js';

const MAX_TEXT_LENGTH = 1000;
const COLOURS = { good: 'green', bad: 'red', warn: 'yellow', none: 'dim' } as const;

/** Terminals disagree on how wide `⚠` is, which would put the borders of a table out of line. */
const TERMINAL_SIGNS: Readonly<Record<Tone, string>> = { ...SIGNS, warn: '!', none: '-' };

const paintTone = (style: Style, tone: Tone, text: string): string => style[COLOURS[tone]](text);

const joinLines = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

/** Wraps text that is already escaped. A word that is longer than a line stays whole: it may be a path to copy. */
function wrapText(style: Style, text: string, indent: string = '', firstIndent: string = indent): string {
  return firstIndent + wrapAnsi(text, style.width - indent.length).replaceAll('\n', `\n${indent}`);
}

/** A span on one line, however long. */
function spanToOneLine(style: Style, span: Span): string {
  if (typeof span === 'string') return escapeControls(shorten(span, MAX_TEXT_LENGTH));
  const { as: kind, lead } = span;
  if (kind === 'jump') return '';
  if (kind === 'code') return `${lead ? `${style.dim(lead)} ` : ''}${escapeControls(span.text)}`;
  const text = spanToOneLine(style, span.text);
  if (kind === 'link') return text;
  if (kind === 'strong') return style.bold(text);
  if (kind === 'detail') return style.dim(text);
  if (isAdvice(kind)) return `${ADVICE_PREFIXES[kind]} ${text}`;
  return paintTone(style, kind, `${TERMINAL_SIGNS[kind]} ${text}`);
}

/** A span, wrapped. Code stays on one line, to be pasted. After a sign, later lines start under the first word. */
function spanToLines(style: Style, span: Span, indent: string = '', firstIndent: string = indent): string {
  if (typeof span !== 'string') {
    if (span.as === 'jump') return '';
    if (span.as === 'code') return firstIndent + spanToOneLine(style, span);
    if (span.as in TERMINAL_SIGNS) {
      const tone = span.as as Tone;
      return paintTone(
        style,
        tone,
        spanToLines(style, span.text, `${indent}  `, `${firstIndent}${TERMINAL_SIGNS[tone]} `),
      );
    }
  }
  return wrapText(style, spanToOneLine(style, span), indent, firstIndent);
}

const SCHEMA_WORDS: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'break on undeclared keys',
  breaks: 'break',
};

/** The text must already be escaped. Undefined if the table is wider than the terminal. */
function drawWithBorders(style: Style, head: string[], rows: string[][], compact: boolean): string | undefined {
  const table = new BorderedTable({ head, style: { head: [], border: [], compact } });
  table.push(...rows);
  return table.width <= style.width ? table.toString() : undefined;
}

/** Each row as its first entry, with the others below it. */
function drawAsList(style: Style, rows: string[][]): string {
  return rows.flatMap((row) => row.map((text, i) => wrapText(style, text, '    ', i === 0 ? '' : '  '))).join('\n');
}

function tableToText(style: Style, { head, items }: Table): string {
  // Headings start in lower case here, unless they name a build.
  const names = head.map((name) => escapeControls(name).replace(/^[A-Z](?!.*@)/, (initial) => initial.toLowerCase()));
  const drawEntry = (entry: Span | Span[]): string =>
    [entry]
      .flat()
      .map((line) => spanToOneLine(style, line))
      .join('\n');
  const rows = items.map((row) => row.map(drawEntry));
  const labelled = rows.map((row) => row.map((text, i) => (i === 0 ? text : `${names[i]}: ${text}`)));
  // A table that is a little too wide may fit with one count to a line.
  const taller = rows.map((row) => row.map((text) => text.replaceAll(', ', ',\n')));
  return (
    drawWithBorders(style, names, rows, true) ??
    drawWithBorders(style, names, taller, true) ??
    drawAsList(style, labelled)
  );
}

/** A cell in the matrix file's own terms, which are shorter than the words that a page uses. */
function listCellLines(style: Style, cell: CellResult): string[] {
  const bare = `bare: ${cell.bare === 'wrong' ? 'silently wrong' : (cell.bare ?? 'untested')}`;
  return [
    cell.reads === cell.version ? 'own version' : `claim: ${cell.claim}`,
    spanToOneLine(style, describeCellResult(cell)),
    cell.bare === 'wrong' || cell.bare === 'error' ? style.yellow(bare) : bare,
    ...(cell.structure ? [`schemas: ${SCHEMA_WORDS[cell.structure.verdict]}`] : []),
  ];
}

/** Builds down, versions across. */
function gridToText(style: Style, grid: CellGrid): string {
  const head = ['build', ...grid.versions.map(({ name }) => `${escapeControls(name)} payload`)];
  const drawCell = (cell: CellResult | undefined): string => (cell ? listCellLines(style, cell).join('\n') : '');
  const rows = groupCellsByBuild(grid).map(([build, cells]) => [escapeControls(build), ...cells.map(drawCell)]);
  const named = grid.items.map((cell) => [escapeControls(formatCellName(cell)), ...listCellLines(style, cell)]);
  return drawWithBorders(style, head, rows, false) ?? drawAsList(style, named);
}

/** For cards and lists, unless the block sets its own limit. */
const MAX_ITEMS = 30;
const MAX_JSON_LENGTH = 400;
const LABEL_WIDTH = 13;
const INDENT = '  ';

const hasStyle = (line: Span, name: string): boolean => typeof line !== 'string' && line.as === name;

function paintDiffLine(style: Style, line: string): string {
  if (line[0] === '+') return style.green(escapeControls(line));
  return line[0] === '-' ? style.red(escapeControls(line)) : style.dim(escapeControls(line));
}

/** Payloads, commands and waivers are not wrapped, so that they can be pasted. */
function exhibitToText(style: Style, exhibit: Exhibit, indent: string): string {
  if ('json' in exhibit) {
    return `${indent}${escapeControls(exhibit.label)}: ${escapeControls(formatExcerpt(exhibit.json, MAX_JSON_LENGTH, exhibit.other))}`;
  }
  const { label, text, language } = exhibit;
  const addIndent = (line: string): string => indent + INDENT + line;
  if (language === 'diff') return joinLines(...text.split('\n').map((line) => addIndent(paintDiffLine(style, line))));
  const lines = language === 'text' ? escapeControlsInLines(text).split('\n') : [escapeControls(text)];
  return joinLines(spanToLines(style, `${label}:`, indent), ...lines.map(addIndent));
}

/** A card with a label, as a row of a checklist: the sign and the label, with all else in a column to their right. */
function checklistCardToText(style: Style, { tone, label, title, lines = [], footer = [] }: Card): string {
  const indent = ' '.repeat(LABEL_WIDTH);
  const start = paintTone(style, tone, `${TERMINAL_SIGNS[tone]} ${label}`.padEnd(LABEL_WIDTH));
  const below = [...lines, ...footer].map((line) =>
    hasStyle(line, 'detail')
      ? spanToLines(style, line, indent + INDENT, `${indent}- `)
      : spanToLines(style, line, indent),
  );
  return joinLines(spanToLines(style, title, indent, start), ...below);
}

function cardToText(style: Style, card: Card): string {
  if (card.label !== undefined) return checklistCardToText(style, card);
  const {
    tone,
    title,
    lines = [],
    payloads = [],
    terminalPayloads = payloads.slice(-1),
    exhibits = [],
    footer = [],
  } = card;
  const drawLine = (line: Span): string => spanToLines(style, line, INDENT);
  const drawExhibit = (exhibit: Exhibit): string => exhibitToText(style, exhibit, INDENT);
  const calls = selectCallPairs(card.readings);
  return joinLines(
    spanToLines(style, span(tone, title)),
    ...lines.filter((line) => !hasStyle(line, 'advice')).map(drawLine),
    ...calls.pairs.flatMap(({ expected, actual }) => [expected, actual]).map(drawExhibit),
    calls.rest && drawLine(calls.rest),
    ...terminalPayloads.map(drawExhibit),
    ...lines.filter((line) => hasStyle(line, 'advice')).map(drawLine),
    ...exhibits.map(drawExhibit),
    ...footer.map(drawLine),
  );
}

/** Empty for the kinds of block that only HTML shows. */
function itemsToText(style: Style, block: Block): string {
  switch (block.kind) {
    case 'text':
      return joinLines(...block.items.map((line) => spanToLines(style, line)));
    case 'list': {
      const lines = block.items.flatMap((item, index) => {
        const bullet = block.numbered ? `${INDENT}${index + 1}. ` : `${INDENT}- `;
        const indent = ' '.repeat(bullet.length);
        return [item].flat().map((line, i) => spanToLines(style, line, indent, i === 0 ? bullet : indent));
      });
      return joinLines(block.lead && spanToLines(style, block.lead, INDENT), ...lines);
    }
    case 'cards':
      return block.items.map((card) => cardToText(style, card)).join(block.items[0]?.label ? '\n' : '\n\n');
    case 'exhibits':
      return joinLines(...block.items.map((exhibit) => exhibitToText(style, exhibit, '')));
    case 'table':
      return tableToText(style, block);
    case 'grid':
      return gridToText(style, block);
    default:
      return '';
  }
}

function titleToText(style: Style, { title, hideTitleInTerminal, tone }: Omit<Section, 'blocks'>): string {
  const text = title && !hideTitleInTerminal ? spanToLines(style, span('strong', title)) : '';
  return tone ? paintTone(style, tone, text) : text;
}

function blockToText(style: Style, block: Block): string {
  const noteRest = (rest: string): string =>
    rest && spanToLines(style, `${rest}: see --json.`, block.kind === 'list' ? INDENT : '');
  if (block.foldLabel) return noteRest(block.foldLabel);
  const max = block.max ?? (block.kind === 'cards' || block.kind === 'list' ? MAX_ITEMS : Infinity);
  const { shown, rest } = selectItems<unknown>(block.items, block.noun ?? 'line', max);
  return joinLines(titleToText(style, block), itemsToText(style, { ...block, items: shown } as Block), noteRest(rest));
}

function sectionToText(style: Style, section: Section): string {
  const blocks = dropEmptyBlocks(section.terminalBlocks ?? section.blocks).map((block, i) => {
    // Text, and a list with a lead, continue what is above them. Any other block gets an empty line before it.
    const continues = i === 0 || block.kind === 'text' || 'lead' in block;
    return `${continues ? '' : '\n'}${blockToText(style, block)}`;
  });
  return blocks.length > 0 || section.tone ? joinLines(titleToText(style, section), ...blocks) : '';
}

/** Draws the outline of any answer. Where a section has `terminalBlocks`, those are drawn in place of its blocks. */
export function renderForTerminal(answer: Answer, style: Style, dryRun: boolean = false): string {
  const { title, sections, written, verdict } = outlineAnswer(answer, dryRun);
  const trusted: Block = { ...makeListBlock('Taken on trust', verdict?.trusted ?? []), max: Infinity };
  const ending = verdict ? [span(verdict.tone, verdict.sentence), ...(verdict.notes ?? [])] : [];
  const paragraphs = [
    title && spanToLines(style, span('strong', title)),
    ...sections.map((section) => sectionToText(style, section)),
    written?.length && spanToLines(style, `${dryRun ? 'Would write' : 'Wrote'} ${formatList(written, 'and', 8)}.`),
    sectionToText(style, { blocks: [trusted] }),
    joinLines(
      verdict?.skipNote && style.yellow(spanToLines(style, verdict.skipNote)),
      ...ending.map((line) => spanToLines(style, line)),
    ),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
