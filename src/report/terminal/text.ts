// Draws one span for a terminal: escaped, coloured, and wrapped to the terminal's width.
import wrapAnsi from 'wrap-ansi';
import { shorten } from '../../problems/words.js';
import { ADVICE_PREFIXES, isAdvice, SIGNS, type Span, type Tone } from '../outline/blocks.js';
import { escapeControls, type Style } from './style.js';

const LONGEST_TEXT = 1000;
const COLOURS = { good: 'green', bad: 'red', warn: 'yellow', none: 'dim' } as const;

/** Terminals disagree on how wide `⚠` is, which would put the borders of a table out of line. */
export const TERMINAL_SIGNS: Readonly<Record<Tone, string>> = { ...SIGNS, warn: '!', none: '-' };

export const paintTone = (style: Style, tone: Tone, text: string): string => style[COLOURS[tone]](text);

export const joinLines = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

/** Wraps text that is already escaped. A word that is longer than a line stays whole: it may be a path to copy. */
export function wrapText(style: Style, text: string, indent: string = '', firstIndent: string = indent): string {
  return firstIndent + wrapAnsi(text, style.width - indent.length).replaceAll('\n', `\n${indent}`);
}

/** A span on one line, however long. */
export function spanToOneLine(style: Style, span: Span): string {
  if (typeof span === 'string') return escapeControls(shorten(span, LONGEST_TEXT));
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
export function spanToLines(style: Style, span: Span, indent: string = '', firstIndent: string = indent): string {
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
