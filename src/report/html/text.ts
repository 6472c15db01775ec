import { entities } from '../entities.js';
import { type Exhibit, isLead, LEADS, SIGNS, type Span, type Tone } from '../outline/blocks.js';
import type { Room } from '../outline/room.js';

// Users' text reaches the page only through `plain`, `prose` and `entities`.

export const joined = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

export const plain = (room: Room, text: string): string => entities(room.line(text));

/** A sentence, with what it has in backticks as code. */
export const prose = (room: Room, text: string): string => plain(room, text).replace(/`([^`]+)`/g, '<code>$1</code>');

/** The words beside a sign always say the same, so screen readers skip it. */
export const sign = (tone: Tone): string => `<span class="sign" aria-hidden="true">${SIGNS[tone]}\ufe0e</span>`;

export const leftOut = (rest: string, tag: string = 'p'): string =>
  rest && `<${tag} class="cut">${rest} left out.</${tag}>`;

/** The page drops any link whose target was cut for size. */
const link = (id: string, html: string): string => `<a href="#${entities(id)}">${html}</a>`;

export function spanHtml(room: Room, given: Span): string {
  if (typeof given === 'string') return prose(room, given);
  const { text, as, to, lead } = given;
  if (to) return link(to, spanHtml(room, { text, as }));
  if (as === 'link' || as === 'jump') return prose(room, text);
  if (as === 'code') return `${lead ? `<span class="detail">${lead}</span> ` : ''}<code>${plain(room, text)}</code>`;
  if (as === 'strong') return `<strong>${prose(room, text)}</strong>`;
  if (isLead(as)) return `<b>${LEADS[as]}</b> ${prose(room, text)}`;
  if (as === 'detail') return `<span class="detail">${prose(room, text)}</span>`;
  return `<span class="status ${as}">${sign(as)}${prose(room, text)}</span>`;
}

/** Each line in an element of its own. */
export function lines(room: Room, given: readonly (Span | Span[])[], tag: 'p' | 'li'): string {
  const { shown, rest } = room.take(given, 'line');
  const all = shown.map((line) => [line].flat().map((part) => spanHtml(room, part)));
  return all.map((parts) => `<${tag}>${parts.join('<br>')}</${tag}>`).join('') + leftOut(rest, tag);
}

/** The commands and links that end a card or a check, with the link to itself. */
export function footerHtml(room: Room, id: string | undefined, spans: readonly Span[]): string {
  const parts = [
    ...spans.map((one) => `<span>${spanHtml(room, one)}</span>`),
    ...(id ? [link(id, 'Link to this')] : []),
  ];
  return parts.length > 0 ? `<p class="footer">${parts.join(' ')}</p>` : '';
}

/** A failure that there is no room for in full keeps a line, so that a link to it still opens. */
export const stub = (id: string, html: string): string =>
  `<p class="stub" id="${entities(id)}">${link(id, '#')} ${html}</p>`;

/** `label` and `body` are HTML. A line break right after `<pre>` is dropped by browsers, so one is given to be dropped. */
export function figure(label: string, body: string): string {
  return `<figure><figcaption>${label}</figcaption><pre>\n${body}</pre></figure>`;
}

export function exhibitHtml(room: Room, exhibit: Exhibit): string {
  const text = entities(room.quote(exhibit));
  if ('json' in exhibit || exhibit.language !== 'diff') return figure(plain(room, exhibit.label), text);
  return figure(
    plain(room, exhibit.label),
    text.replace(/^\+.*/gm, '<ins>$&</ins>').replace(/^-.*/gm, '<del>$&</del>'),
  );
}
