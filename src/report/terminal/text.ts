import wrapAnsi from 'wrap-ansi';
import { shorten } from '../../problems/words.js';
import { isLead, LEADS, SIGNS, type Span, type Tone } from '../outline/blocks.js';
import { type Style, safe } from './style.js';

const LONGEST_TEXT = 1000;
const COLOURS = { good: 'green', bad: 'red', warn: 'yellow', none: 'dim' } as const;

/** Terminals disagree on how wide a warning sign is, which would bend the rules of a table. */
export const SIGN: Readonly<Record<Tone, string>> = { ...SIGNS, warn: '!', none: '-' };

export const paint = (style: Style, tone: Tone, text: string): string => style[COLOURS[tone]](text);

export const stacked = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

/**
 * Folds text that is already safe, and perhaps painted. The first line starts with `first`, the others with `indent`.
 * A word that is longer than a line stays whole: it may be a path or a payload, to be copied.
 */
export function fold(style: Style, text: string, indent: string = '', first: string = indent): string {
  return first + wrapAnsi(text, style.width - indent.length).replaceAll('\n', `\n${indent}`);
}

/** A span, safe and painted, on one line. */
export function inline(style: Style, given: Span): string {
  if (typeof given === 'string') return safe(shorten(given, LONGEST_TEXT));
  const { as } = given;
  if (as === 'code') return `${given.lead ? `${style.dim(given.lead)} ` : ''}${safe(given.text)}`;
  const text = inline(style, given.text);
  if (as === 'link' || as === 'jump') return as === 'link' ? text : '';
  if (isLead(as)) return `${LEADS[as]} ${text}`;
  if (as === 'strong' || as === 'detail') return style[as === 'strong' ? 'bold' : 'dim'](text);
  return paint(style, as, `${SIGN[as]} ${text}`);
}

/** A span, folded. What follows a sign hangs under its first word, and code stays on one line, to be pasted. */
export function line(style: Style, given: Span, indent: string = '', first: string = indent): string {
  const as = typeof given === 'string' ? '' : given.as;
  if (as === 'jump') return '';
  if (as === 'code') return first + inline(style, given);
  if (typeof given === 'string' || !(as in SIGN)) return fold(style, inline(style, given), indent, first);
  return paint(style, as as Tone, line(style, given.text, `${indent}  `, `${first}${SIGN[as as Tone]} `));
}
