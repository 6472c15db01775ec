// Draws the outline of any answer for a terminal: spans first, then tables, then cards, blocks and sections.

import BorderedTable from 'cli-table3';
import wrapAnsi from 'wrap-ansi';
import { formatList, shorten } from '../../base/problems/words.js';
import type { Answer } from './answers.js';
import { escapeControls, escapeControlsInLines, joinLines, type Style } from './escape.js';
import { outlineAnswer } from './outline/answer.js';
import type { Block, Card, Entry, Exhibit, Section, Span, Table, Tone } from './outline/blocks.js';
import { isTone, SIGNS, selectBlocks, selectSections, span } from './outline/blocks.js';
import { cutBlock, formatExcerpt } from './outline/room.js';

const LONGEST_TEXT = 1000;
const LONGEST_JSON = 500;
/** For cards and lists, unless the block sets its own limit. */
const MOST_ITEMS = 30;
const LABEL_WIDTH = 13;
/** The entries of a table are wrapped at the first of these widths at which it fits. */
const COLUMN_WIDTHS = [Infinity, 40, 30, 20];

const COLOURS = { good: 'green', bad: 'red', warn: 'yellow', none: 'dim' } as const;
const DIFF_COLOURS: Readonly<Record<string, 'green' | 'red'>> = { '+': 'green', '-': 'red' };

/** Terminals disagree on how wide `⚠` is, which would put the borders of a table out of line. */
const TERMINAL_SIGNS: Readonly<Record<Tone, string>> = { ...SIGNS, warn: '!', none: '-' };

/** A word that is longer than a line stays whole: it may be a path to copy. */
const wrapText = ({ width }: Style, text: string): string => (width === Infinity ? text : wrapAnsi(text, width));

/** Draws something to the right of `start`, in the width that is left. Its later lines begin under its first. */
function drawBeside(style: Style, start: string, draw: (narrower: Style) => string): string {
  const text = draw({ ...style, width: style.width - start.length });
  return text && start + text.replaceAll('\n', `\n${' '.repeat(start.length)}`);
}

function spanToText(style: Style, line: Span): string {
  if (typeof line === 'string') return wrapText(style, escapeControls(shorten(line, LONGEST_TEXT)));
  const { as: kind, lead, text } = line;
  if (kind === 'htmlOnly') return '';
  // Code is neither cut nor wrapped, so that it can be pasted.
  if (kind === 'code') return `${lead ? `${style.paint('dim', lead)} ` : ''}${escapeControls(text)}`;
  if (isTone(kind)) {
    return style.paint(
      COLOURS[kind],
      drawBeside(style, `${TERMINAL_SIGNS[kind]} `, (inner) => spanToText(inner, text)),
    );
  }
  const wrapped = spanToText(style, lead ? `${lead} ${text}` : text);
  if (kind === 'strong') return style.paint('bold', wrapped);
  return kind === 'detail' ? style.paint('dim', wrapped) : wrapped;
}

const entryToText = (style: Style, entry: Entry): string =>
  joinLines(...[entry].flat().map((line) => spanToText(style, line)));

/** With borders if it fits. Otherwise each row is its first entry, with the others below it. */
function tableToText(style: Style, { head, items, isGrid }: Table): string {
  // Headings start in lower case here, unless they name a build.
  const names = head.map((name) => name.replace(/^[A-Z](?!.*@)/, (initial) => initial.toLowerCase()));
  for (const width of COLUMN_WIDTHS) {
    const drawRow = (row: Entry[]): string[] => row.map((entry) => entryToText({ ...style, width }, entry));
    const table = new BorderedTable({ head: drawRow(names), style: { head: [], border: [], compact: !isGrid } });
    table.push(...items.map(drawRow));
    if (table.width <= style.width) return table.toString();
  }
  const drawLabelled = (entry: Entry, column: number): string => {
    if (column === 0) return entryToText(style, entry);
    const lines = entryToText({ ...style, width: Infinity }, entry);
    return drawBeside(style, '  ', (inner) => wrapText(inner, `${escapeControls(names[column] ?? '')}: ${lines}`));
  };
  return items.flatMap((row) => row.map(drawLabelled)).join('\n');
}

/** Payloads, commands and waivers are not wrapped, so that they can be pasted. */
function exhibitToText(style: Style, { label, note, text, language, json, other }: Exhibit): string {
  const caption = note ? `${label}: ${note}` : label;
  if (text === undefined && json === undefined) return spanToText(style, caption);
  if (text === undefined) return escapeControls(`${caption}: ${formatExcerpt(json ?? null, LONGEST_JSON, other)}`);
  const paintDiff = (line: string): string => style.paint(DIFF_COLOURS[line.charAt(0)] ?? 'dim', line);
  const lines = escapeControlsInLines(text).split('\n');
  return joinLines(
    spanToText(style, `${caption}:`),
    ...lines.map((line) => `  ${language === 'diff' ? paintDiff(line) : line}`),
  );
}

/** All of a card but its title. */
export function cardBodyToText(style: Style, { blocks, footer = [] }: Card): string {
  const texts = selectBlocks(blocks, 'terminal').map((block) => blockToText(style, block));
  return joinLines(...texts, entryToText(style, footer));
}

/** The sign and any label, with all else in a column to their right. */
function cardToText(style: Style, card: Card): string {
  const { tone, label, title } = card;
  const paint = (text: string): string => style.paint(COLOURS[tone], text);
  const start = label ? `${TERMINAL_SIGNS[tone]} ${label}`.padEnd(LABEL_WIDTH) : `${TERMINAL_SIGNS[tone]} `;
  const head = drawBeside(style, start, (inner) => spanToText(inner, title));
  const body = drawBeside(style, ' '.repeat(start.length), (inner) => cardBodyToText(inner, card));
  return joinLines(label ? paint(start) + head.slice(start.length) : paint(head), body);
}

/** Empty for the kinds of block that only HTML shows. */
function itemsToText(style: Style, block: Block): string {
  switch (block.kind) {
    case 'text':
      return entryToText(style, block.items);
    case 'list':
      return joinLines(...block.items.map((item) => drawBeside(style, '  - ', (inner) => entryToText(inner, item))));
    case 'cards':
      return block.items.map((card) => cardToText(style, card)).join(block.items[0]?.label ? '\n' : '\n\n');
    case 'exhibits':
      return joinLines(...block.items.map((exhibit) => exhibitToText(style, exhibit)));
    case 'table':
      return tableToText(style, block);
    default:
      return '';
  }
}

const titleToText = (style: Style, title?: string): string => (title ? spanToText(style, span('strong', title)) : '');

function blockToText(style: Style, block: Block): string {
  const { kind, title, foldLabel, most = kind === 'cards' || kind === 'list' ? MOST_ITEMS : Infinity } = block;
  if (foldLabel) return spanToText(style, `${foldLabel}: see --json.`);
  const { shown, rest } = cutBlock(block, most);
  const restNote = rest && spanToText(style, `${rest}: see --json.`);
  return joinLines(titleToText(style, title), itemsToText(style, shown), restNote);
}

function sectionToText(style: Style, { title, hideTitleInTerminal, blocks }: Section): string {
  const texts = selectBlocks(blocks, 'terminal').map((block) => blockToText(style, block));
  return joinLines(!hideTitleInTerminal && titleToText(style, title), texts.join('\n\n'));
}

export function renderForTerminal(answer: Answer, style: Style, dryRun: boolean = false): string {
  const { title, sections, written, verdict } = outlineAnswer(answer, dryRun);
  const ending = verdict ? [span(verdict.tone, verdict.sentence), ...(verdict.notes ?? [])] : [];
  const paragraphs = [
    titleToText(style, title),
    ...selectSections(sections, 'terminal').map((section) => sectionToText(style, section)),
    written?.length && spanToText(style, `${dryRun ? 'Would write' : 'Wrote'} ${formatList(written, 'and', 8)}.`),
    joinLines(
      verdict?.skipNote && style.paint('yellow', spanToText(style, verdict.skipNote)),
      entryToText(style, ending),
    ),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
