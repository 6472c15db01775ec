// Draws the outline of any answer for a terminal. Where a section or a card has a `brief` form, that is what is drawn.
import { formatList } from '../../problems/words.js';
import type { Answer } from '../answers.js';
import { formatExcerpt } from '../excerpt.js';
import { outlineAnswer } from '../outline/answer.js';
import {
  type Block,
  type Card,
  dropEmptyBlocks,
  type Exhibit,
  makeListBlock,
  type Section,
  type Span,
  span,
} from '../outline/blocks.js';
import { selectCallPairs } from '../outline/call-pairs.js';
import { selectItems } from '../outline/room.js';
import { escapeControls, escapeControlsInLines, type Style } from './style.js';
import { gridToText, tableToText } from './tables.js';
import { joinLines, paintTone, spanToLines, TERMINAL_SIGNS } from './text.js';

/** For cards and lists, unless the block sets its own limit. */
const MOST_ITEMS = 30;
const LONGEST_JSON = 400;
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
    return `${indent}${escapeControls(exhibit.label)}: ${escapeControls(formatExcerpt(exhibit.json, LONGEST_JSON, exhibit.other))}`;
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
  const most = block.most ?? (block.kind === 'cards' || block.kind === 'list' ? MOST_ITEMS : Infinity);
  const { shown, rest } = selectItems<unknown>(block.items, block.noun ?? 'line', most);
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

export function renderForTerminal(answer: Answer, style: Style, dryRun: boolean = false): string {
  const { title, sections, written, verdict } = outlineAnswer(answer, dryRun);
  const trusted: Block = { ...makeListBlock('Taken on trust', verdict?.trusted ?? []), most: Infinity };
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
