import { list } from '../../problems/words.js';
import type { Answer } from '../answers.js';
import { excerptLine } from '../excerpt.js';
import { outlineOf } from '../outline/answer.js';
import {
  type Block,
  type Card,
  type Exhibit,
  filled,
  listed,
  type Section,
  type Span,
  span,
} from '../outline/blocks.js';
import { firstCallPairs } from '../outline/call-pairs.js';
import { take } from '../outline/room.js';
import { type Style, safe, safeLines } from './style.js';
import { gridText, tableText } from './tables.js';
import { line, paint, SIGN, stacked } from './text.js';

const MOST_ITEMS = 30;
const LABEL_WIDTH = 13;

/** Payloads, commands and waivers are not folded, so that they can be pasted. */
function exhibitText(style: Style, exhibit: Exhibit, indent: string): string {
  if ('json' in exhibit)
    return `${indent}${safe(exhibit.label)}: ${safe(excerptLine(exhibit.json, 400, exhibit.other))}`;
  const { label, text, language } = exhibit;
  const colour = (one: string): string =>
    paint(style, one[0] === '+' ? 'good' : one[0] === '-' ? 'bad' : 'none', safe(one));
  const lines =
    language === 'diff'
      ? text.split('\n').map(colour)
      : language === 'text'
        ? safeLines(text).split('\n')
        : [safe(text)];
  return stacked(language !== 'diff' && line(style, `${label}:`, indent), ...lines.map((one) => `${indent}  ${one}`));
}

function cardText(
  style: Style,
  {
    tone,
    label,
    title,
    lines = [],
    payloads = [],
    brief = payloads.slice(-1),
    readings,
    exhibits = [],
    footer = [],
  }: Card,
): string {
  const is = (as: string, given: Span): boolean => typeof given !== 'string' && given.as === as;
  if (label !== undefined) {
    const indent = ' '.repeat(LABEL_WIDTH);
    const head = line(style, title, indent, paint(style, tone, `${SIGN[tone]} ${label}`.padEnd(LABEL_WIDTH)));
    const below = (one: Span): string =>
      is('detail', one) ? line(style, one, `${indent}  `, `${indent}- `) : line(style, one, indent);
    return stacked(head, ...[...lines, ...footer].map(below));
  }
  const said = (advice: boolean): string[] =>
    lines.filter((one) => is('advice', one) === advice).map((one) => line(style, one, '  '));
  const quoted = (all: Exhibit[]): string[] => all.map((one) => exhibitText(style, one, '  '));
  const { pairs, rest } = firstCallPairs(readings);
  const calls = [...quoted(pairs.flatMap((pair) => [pair.expected, pair.actual])), rest && line(style, rest, '  ')];
  const shown = [...said(false), ...calls, ...quoted(brief), ...said(true), ...quoted(exhibits)];
  return stacked(line(style, span(tone, title)), ...shown, ...footer.map((one) => line(style, one, '  ')));
}

function itemsText(style: Style, block: Block): string {
  switch (block.kind) {
    case 'text':
      return stacked(...block.items.map((one) => line(style, one)));
    case 'list': {
      const items = block.items.flatMap((item, at) => {
        const bullet = block.numbered ? `  ${at + 1}. ` : '  - ';
        return [item].flat().map((one, i) => line(style, one, ' '.repeat(bullet.length), i === 0 ? bullet : undefined));
      });
      return stacked(block.lead && line(style, block.lead, '  '), ...items);
    }
    case 'cards':
      return block.items.map((card) => cardText(style, card)).join(block.items[0]?.label ? '\n' : '\n\n');
    case 'exhibits':
      return stacked(...block.items.map((one) => exhibitText(style, one, '')));
    case 'table':
      return tableText(style, block);
    case 'grid':
      return gridText(style, block);
    default:
      return '';
  }
}

function titleText(style: Style, { title, evident, tone }: Omit<Section, 'blocks'>): string {
  const text = title && !evident ? line(style, span('strong', title)) : '';
  return tone ? paint(style, tone, text) : text;
}

function blockText(style: Style, block: Block): string {
  const more = (rest: string): string => rest && line(style, `${rest}: see --json.`, block.kind === 'list' ? '  ' : '');
  if (block.folded) return more(block.folded);
  const most = block.most ?? (block.kind === 'cards' || block.kind === 'list' ? MOST_ITEMS : Infinity);
  const { shown, rest } = take<unknown>(block.items, block.noun ?? 'line', most);
  return stacked(titleText(style, block), itemsText(style, { ...block, items: shown } as Block), more(rest));
}

/** An empty line parts the blocks, but for text or a lead, which go on from what is above them. */
function sectionText(style: Style, section: Section): string {
  const blocks = filled(section.brief ?? section.blocks).map((block, i) => {
    return `${i === 0 || block.kind === 'text' || 'lead' in block ? '' : '\n'}${blockText(style, block)}`;
  });
  return blocks.length > 0 || section.tone ? stacked(titleText(style, section), ...blocks) : '';
}

/** Any command's answer, for people. */
export function terminalText(answer: Answer, style: Style, dryRun: boolean = false): string {
  const { title, sections, written, verdict } = outlineOf(answer, dryRun);
  const ending = verdict ? [span(verdict.tone, verdict.sentence), ...(verdict.notes ?? [])] : [];
  const parts = [
    title && line(style, span('strong', title)),
    ...sections.map((section) => sectionText(style, section)),
    written?.length && line(style, `${dryRun ? 'Would write' : 'Wrote'} ${list(written, 'and', 8)}.`),
    sectionText(style, { blocks: [{ ...listed('Taken on trust', verdict?.trusted ?? []), most: Infinity }] }),
    stacked(verdict?.skips && style.yellow(line(style, verdict.skips)), ...ending.map((one) => line(style, one))),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
