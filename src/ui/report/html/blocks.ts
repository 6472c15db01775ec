// Draws spans, exhibits, tables, cards and blocks as HTML. Users' text reaches the page only through `textToHtml`,
// `proseToHtml` and `escapeMarkup`.

import { diffArrays } from 'diff';
import { sortKeys } from '../../../base/json/compare.js';
import { stringify } from '../../../base/json/text.js';
import type { Json } from '../../../base/json/value.js';
import { shorten } from '../../../base/problems/words.js';
import { escapeControls, escapeMarkup, joinLines } from '../escape.js';
import type { Block, Card, Entry, Exhibit, Span, Table, Tone } from '../outline/blocks.js';
import { isTone, SIGNS, selectBlocks } from '../outline/blocks.js';
import type { Room } from '../outline/room.js';

export const textToHtml = (room: Room, text: string): string => escapeMarkup(room.fitLine(text));

/** As `textToHtml`, but what is in backticks becomes code. */
export const proseToHtml = (room: Room, text: string): string =>
  textToHtml(room, text).replace(/`([^`]+)`/g, '<code>$1</code>');

/** Screen readers skip a sign, because the words beside it say the same. U+FE0E keeps it from becoming an emoji. */
export const renderSign = (tone: Tone): string => `<span class="sign" aria-hidden="true">${SIGNS[tone]}\ufe0e</span>`;

export const renderRestNote = (rest: string): string => rest && `<p class="cut">${rest} left out.</p>`;

function renderLink(anchor: string, html: string, spokenHtml?: string): string {
  return `<a href="#${escapeMarkup(anchor)}"${spokenHtml ? ` aria-label="${spokenHtml}"` : ''}>${html}</a>`;
}

/** One line in place of a failure that there is no room for, so that a link to it still works. */
export const renderStub = (anchor: string, html: string): string =>
  `<p class="stub" id="${escapeMarkup(anchor)}">${renderLink(anchor, '#')} ${html}</p>`;

export function spanToHtml(room: Room, span: Span): string {
  if (typeof span === 'string') return proseToHtml(room, span);
  const { text, as: style, to, lead, spoken } = span;
  if (to) return renderLink(to, spanToHtml(room, { text, as: style }), spoken && textToHtml(room, spoken));
  if (style === 'code') {
    return `${lead ? `<span class="detail">${lead}</span> ` : ''}<code>${textToHtml(room, text)}</code>`;
  }
  const prose = proseToHtml(room, text);
  if (style === 'strong') return `<strong>${prose}</strong>`;
  if (style === 'detail') return `<span class="detail">${prose}</span>`;
  if (style === 'advice') return `<b>${lead}</b> ${prose}`;
  return isTone(style) ? `<span class="status ${style}">${renderSign(style)}${prose}</span>` : prose;
}

function entryToHtml(room: Room, entry: Entry): string {
  const lines = room.fitEntry(entry).map((line) => `<p>${spanToHtml(room, line)}</p>`);
  return lines.join('');
}

/** With more changed lines than this, lines are compared by position and not aligned. */
const MOST_EDITS = 100;

/** For each of `lines`, whether `otherLines` lacks it. A comma at the end is no difference. */
function findChangedLines(lines: readonly string[], otherLines: readonly string[]): boolean[] {
  const dropComma = (line: string): string => line.replace(/,$/, '');
  const own = lines.map(dropComma);
  const other = otherLines.map(dropComma);
  const parts = diffArrays(other, own, { maxEditLength: MOST_EDITS });
  if (!parts) return own.map((line, i) => line !== other[i]);
  return parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => added)));
}

/** Indented JSON. If it is compared with `other`, its keys are sorted and the lines that differ are marked. */
function jsonToHtml(room: Room, json: Json, other: Json | undefined): string {
  const listLines = (value: Json, compared: Json | undefined): string[] => {
    const part = room.fitJson(value, compared);
    return stringify(compared === undefined ? part : sortKeys(part), 2).split('\n');
  };
  const lines = listLines(json, other);
  const isChanged = other === undefined ? [] : findChangedLines(lines, listLines(other, json));
  const escaped = lines.map((line) => escapeMarkup(escapeControls(line)));
  return escaped.map((line, i) => (isChanged[i] ? `<mark>${line}</mark>` : line)).join('\n');
}

function exhibitToHtml(room: Room, { label, note, text = '', language, json, other }: Exhibit): string {
  let quoted = json === undefined ? escapeMarkup(room.fitText(text)) : jsonToHtml(room, json, other);
  if (language === 'diff') quoted = quoted.replace(/^\+.*/gm, '<ins>$&</ins>').replace(/^-.*/gm, '<del>$&</del>');
  const body = joinLines(note && `<i>${textToHtml(room, note)}</i>`, quoted);
  // Browsers drop a line break right after `<pre>`, so one is added, in case the body starts with its own.
  return `<figure><figcaption>${textToHtml(room, label)}</figcaption><pre>\n${body}</pre></figure>`;
}

/** A narrow screen stacks each row, and shows `data-label` in place of the column's head. */
function tableToHtml(room: Room, { head, items, numeric = [], isGrid }: Table): string {
  const labels = head.map((text) => textToHtml(room, text));
  const alignColumn = (column: number): string => (numeric.includes(column) ? ' class="number"' : '');
  const renderEntry = (entry: Entry, column: number): string => {
    if (column === 0) return `<th scope="row">${entryToHtml(room, entry)}</th>`;
    const [first] = [entry].flat();
    const classes = isGrid && typeof first === 'object' ? ` class="tile ${first.as}"` : alignColumn(column);
    return `<td${classes} data-label="${labels[column]}"><div>${entryToHtml(room, entry)}</div></td>`;
  };
  const heads = labels.map((label, i) => `<th scope="col"${alignColumn(i)}>${label}</th>`);
  const gridClasses = head.length > 4 ? 'grid dense' : 'grid';
  return joinLines(
    `<table class="${isGrid ? gridClasses : 'rows'}">\n<thead><tr>${heads.join('')}</tr></thead><tbody>`,
    ...items.map((row) => `<tr>${row.map(renderEntry).join('')}</tr>`),
    '</tbody></table>',
  );
}

/** All of a card but its title. It ends with its commands and links, and the link to its own anchor. */
export function cardBodyToHtml(room: Room, { id, blocks, footer = [] }: Card): string {
  const links = footer.map((span) => `<span>${spanToHtml(room, span)}</span>`);
  if (id) links.push(renderLink(id, 'Link to this'));
  return joinLines(blocksToHtml(room, blocks), links.length > 0 && `<p class="footer">${links.join(' ')}</p>`);
}

function cardToHtml(room: Room, card: Card): string {
  const { tone, id, title } = card;
  const heading = `<p class="title">${renderSign(tone)}${proseToHtml(room, title)}</p>`;
  return `<article class="card ${tone}"${id ? ` id="${escapeMarkup(id)}"` : ''}>${heading}\n${cardBodyToHtml(room, card)}</article>`;
}

/** For each card that is shown in full, this many more get a line each. */
const STUBS_PER_CARD = 10;

function renderCardStubs(room: Room, cards: readonly Card[], shown: readonly unknown[]): string[] {
  const cut = cards.filter((card) => !shown.includes(card)).slice(0, room.cards * STUBS_PER_CARD);
  return cut.flatMap(({ id, title }) => (id ? renderStub(id, proseToHtml(room, shorten(title, 200))) : []));
}

/** Empty for cells and charts, which have their own files. */
function itemsToHtml(room: Room, block: Block): string {
  switch (block.kind) {
    case 'text':
      return entryToHtml(room, block.items);
    case 'list':
      return `<ul>${block.items.map((item) => `<li>${entryToHtml(room, item)}</li>`).join('')}</ul>`;
    case 'cards':
      return joinLines(...block.items.map((card) => cardToHtml(room, card)));
    case 'exhibits':
      return `<div class="pair">${block.items.map((exhibit) => exhibitToHtml(room, exhibit)).join('')}</div>`;
    case 'table':
      return tableToHtml(room, block);
    default:
      return '';
  }
}

export function blocksToHtml(room: Room, blocks: readonly Block[]): string {
  const parts = selectBlocks(blocks, 'pages').map((block) => {
    const { shown, rest } = room.fitBlock(block);
    const title = block.title && `<h3>${proseToHtml(room, block.title)}</h3>`;
    const stubs = block.kind === 'cards' ? renderCardStubs(room, block.items, shown.items) : [];
    const body = joinLines(title, itemsToHtml(room, shown), renderRestNote(rest), ...stubs);
    return block.foldLabel ? `<details class="fold"><summary>${block.foldLabel}</summary>${body}</details>` : body;
  });
  return joinLines(...parts);
}
