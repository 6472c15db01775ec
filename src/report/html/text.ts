// The smallest pieces of the HTML page: text, links, lines and figures. Users' text reaches the page only through
// `textToHtml`, `proseToHtml` and `escapeMarkup`.
import { escapeMarkup } from '../entities.js';
import { ADVICE_PREFIXES, type Exhibit, isAdvice, SIGNS, type Span, type Tone } from '../outline/blocks.js';
import type { Room } from '../outline/room.js';

export const joinHtml = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

export const textToHtml = (room: Room, text: string): string => escapeMarkup(room.fitLine(text));

/** As `textToHtml`, but what is in backticks becomes code. */
export const proseToHtml = (room: Room, text: string): string =>
  textToHtml(room, text).replace(/`([^`]+)`/g, '<code>$1</code>');

/** Screen readers skip a sign, because the words beside it say the same. U+FE0E keeps it from becoming an emoji. */
export const renderSign = (tone: Tone): string => `<span class="sign" aria-hidden="true">${SIGNS[tone]}\ufe0e</span>`;

export const renderRestNote = (rest: string, tag: string = 'p'): string =>
  rest && `<${tag} class="cut">${rest} left out.</${tag}>`;

const renderLink = (anchor: string, html: string): string => `<a href="#${escapeMarkup(anchor)}">${html}</a>`;

export function spanToHtml(room: Room, span: Span): string {
  if (typeof span === 'string') return proseToHtml(room, span);
  const { text, as: style, to, lead } = span;
  if (to) return renderLink(to, spanToHtml(room, { text, as: style }));
  if (style === 'code') {
    return `${lead ? `<span class="detail">${lead}</span> ` : ''}<code>${textToHtml(room, text)}</code>`;
  }
  const prose = proseToHtml(room, text);
  if (style === 'link' || style === 'jump') return prose;
  if (style === 'strong') return `<strong>${prose}</strong>`;
  if (style === 'detail') return `<span class="detail">${prose}</span>`;
  if (isAdvice(style)) return `<b>${ADVICE_PREFIXES[style]}</b> ${prose}`;
  return `<span class="status ${style}">${renderSign(style)}${prose}</span>`;
}

/** Each entry in an element of its own. An entry is one line or several. */
export function linesToHtml(room: Room, entries: readonly (Span | Span[])[], tag: 'p' | 'li'): string {
  const { shown, rest } = room.fitItems(entries, 'line');
  const elements = shown.map((entry) => {
    const lines = [entry].flat().map((line) => spanToHtml(room, line));
    return `<${tag}>${lines.join('<br>')}</${tag}>`;
  });
  return elements.join('') + renderRestNote(rest, tag);
}

/** The commands and links that end a card or a check, and the link to its own anchor. */
export function renderFooter(room: Room, anchor: string | undefined, spans: readonly Span[]): string {
  const parts = spans.map((span) => `<span>${spanToHtml(room, span)}</span>`);
  if (anchor) parts.push(renderLink(anchor, 'Link to this'));
  return parts.length > 0 ? `<p class="footer">${parts.join(' ')}</p>` : '';
}

/** One line in place of a failure that there is no room for, so that a link to it still works. */
export const renderStub = (anchor: string, html: string): string =>
  `<p class="stub" id="${escapeMarkup(anchor)}">${renderLink(anchor, '#')} ${html}</p>`;

/** Browsers drop a line break right after `<pre>`, so one is added, in case the body starts with its own. */
export function renderFigure(labelHtml: string, bodyHtml: string): string {
  return `<figure><figcaption>${labelHtml}</figcaption><pre>\n${bodyHtml}</pre></figure>`;
}

export function exhibitToHtml(room: Room, exhibit: Exhibit): string {
  const text = escapeMarkup(room.fitExhibit(exhibit));
  const isDiff = 'language' in exhibit && exhibit.language === 'diff';
  const body = isDiff ? text.replace(/^\+.*/gm, '<ins>$&</ins>').replace(/^-.*/gm, '<del>$&</del>') : text;
  return renderFigure(textToHtml(room, exhibit.label), body);
}
