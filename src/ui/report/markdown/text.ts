// Prepares users' text for Markdown. It is escaped, and of a sample only the part that a finding is about is kept,
// because Markdown goes to pull requests.

import { equal } from '../../../base/json/compare.js';
import { isWildcard, type Path } from '../../../base/json/path.js';
import { getOwn, isObject, type Json } from '../../../base/json/value.js';
import type { Exhibit } from '../outline/blocks.js';

/**
 * A word that GitHub or GitLab would turn into a mention, a link, an emoji or mathematics. That happens after Markdown is
 * parsed, so a backslash does not stop it, but a code span does.
 */
const AUTO_LINKED =
  /[@$]|\/\/|www\.|[#!%&~]\d|gh-\d|:[a-z_+-][\w+-]*:|:\d+:(?!\d)|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b/i;

/** Backticks count as code only between these or spaces, so that two code spans never touch. */
const PUNCTUATION = `["'().,:;!?]`;
const IN_BACKTICKS = new RegExp(`(?<=^|\\s|${PUNCTUATION})\`([^\`]+)\`(?=$|\\s|${PUNCTUATION})`);
/** Splits a word into the punctuation before it, its body, and the punctuation after it. */
const WORD_PARTS = new RegExp(`^(["'(.,;?)]*)(.*?)(${PUNCTUATION}*)$`);

/** More backticks than any run of them in the text. */
function makeFence(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

export function toCodeSpan(text: string): string {
  if (text.trim() === '') return text;
  const fence = makeFence(text, 1);
  const pad = /^[` ]|[` ]$/.test(text) ? ' ' : '';
  return fence + pad + text + pad + fence;
}

export function toCodeBlock(text: string, language: string): string {
  const fence = makeFence(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function escapeWord(text: string): string {
  if (!AUTO_LINKED.test(text)) {
    return text.replace(/[\\`*[\]~#&]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&').replaceAll('<', '&lt;');
  }
  const [, before = '', body = '', after = ''] = WORD_PARTS.exec(text) ?? [];
  // A leading : or ! is part of `:tada:` or `!12`, so it stays in the span. U+2060 keeps that span from touching another.
  return `${before || (/^[:!]/.test(body) ? '\u2060' : '')}${toCodeSpan(body)}${after}`;
}

/** Text in backticks stays code, and all other markup is escaped. Escape control characters before this. */
export function escapeProse(text: string): string {
  const parts = text.trim().split(IN_BACKTICKS);
  const escaped = parts.map((part, i) => (i % 2 === 1 ? toCodeSpan(part) : part.replace(/\S+/g, escapeWord))).join('');
  // At the start of a line these would begin a list, a quotation, a rule or a table.
  return escaped.replace(/^[-+=>|:]/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Markdown as an entry of a table. Parsers disagree on a pipe that follows a backslash, so that one is written as `\u007c`. */
export function escapeTableEntry(markdown: string): string {
  return markdown
    .replace(/(^|<br>)\\\|/g, '$1|')
    .replaceAll('\\|', '\\\\u007c')
    .replaceAll('|', '\\|');
}

const GAP = '…';

/** The children for which `keep` returns something. In a list, a gap stands for each run of items that is left out. */
function keepChildren(value: Json, keep: (child: Json, key: string | number) => Json | undefined): Json {
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, child]) => [key, keep(child, key)]);
    return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
  }
  if (!Array.isArray(value)) return value;
  const items: Json[] = [];
  for (const [index, child] of value.entries()) {
    const kept = keep(child, index);
    if (kept !== undefined) items.push(kept);
    else if (items.at(-1) !== GAP) items.push(GAP);
  }
  return items;
}

/** The parts of `value` that differ from `other`. Undefined if none does. */
function keepDifferences(value: Json, other: Json | undefined): Json | undefined {
  if (equal(value, other)) return undefined;
  if (isObject(value) && isObject(other)) {
    return keepChildren(value, (child, key) => keepDifferences(child, getOwn(other, key as string)));
  }
  if (Array.isArray(value) && Array.isArray(other)) {
    return keepChildren(value, (child, index) => keepDifferences(child, other[index as number]));
  }
  // An object in place of null, say. The finding is about its shape, and not about the values in it.
  return other === undefined ? value : keepChildren(value, () => GAP);
}

/** The parts of `value` at these paths. Undefined if no path leads into it. */
function keepPaths(value: Json, paths: readonly Path[]): Json | undefined {
  if (paths.some((path) => path.length === 0)) return value;
  if (paths.length === 0 || !(isObject(value) || Array.isArray(value))) return undefined;
  return keepChildren(value, (child, key) => {
    const below = paths.filter(([step]) => step === key || isWildcard(step)).map((path) => path.slice(1));
    return keepPaths(child, below);
  });
}

/** The exhibit cut down to what its finding is about. Undefined if that part is not known. */
export function keepRelevantPart(exhibit: Exhibit): Exhibit | undefined {
  // The diff of a prompt has the text around each change, and that text is made from a sample.
  if (!('json' in exhibit)) return exhibit.language === 'diff' ? undefined : exhibit;
  const { label, json, other, paths } = exhibit;
  if (!paths && other === undefined) return undefined;
  const part = paths ? keepPaths(json, paths) : keepDifferences(json, other);
  if (part === undefined) return undefined;
  return { label: equal(part, json) ? label : `${label} (in part)`, json: part };
}

/** The length of the JSON object at the start of `text`. One that was cut short ends at its `…`. */
function measureObject(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\…])*"|[{}…]/g)) {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth === 0 || token === GAP) return index + 1;
  }
  return text.length;
}

/** A message with `{…}` in place of each JSON object, such as a whole reading that repeats much of its sample. */
export function hideObjects(message: string): string {
  let shown = '';
  let rest = message;
  for (let start = rest.indexOf('{"'); start >= 0; start = rest.indexOf('{"')) {
    shown += `${rest.slice(0, start)}{${GAP}}`;
    rest = rest.slice(start + measureObject(rest.slice(start)));
  }
  return shown + rest;
}
