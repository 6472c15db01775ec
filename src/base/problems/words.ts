// Small helpers for writing messages: lists, counts, suggestions and quoting.

import { distance } from 'fastest-levenshtein';
import { maskText } from './secrets.js';

/** The valid name that `typed` was most likely meant to be, if any is close. */
export function findNearestName(typed: string, names: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const name of names) {
    const steps = distance(typed.toLowerCase(), name.toLowerCase());
    if (steps >= bestDistance || steps >= Math.max(typed.length, name.length)) continue;
    best = name;
    bestDistance = steps;
  }
  return best;
}

/** The hint for a name that is not one of `names`. */
export function suggestName(typed: string, names: readonly string[]): string {
  const near = findNearestName(typed, names);
  if (near !== undefined) return `Did you mean ${near}?`;
  return names.length === 0 ? 'None is declared.' : `Use one of: ${formatList(names, 'or')}.`;
}

/** `a, b and c`, cut short when there are many. */
export function formatList(items: readonly string[], joint: 'and' | 'or' = 'and', max: number = 20): string {
  if (items.length > max) return `${items.slice(0, max).join(', ')} ${joint} ${items.length - max} more`;
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${joint} ${items.at(-1)}`;
}

/** A list of paths or names, each in backticks and only once. */
export function formatCodeList(items: readonly string[], max: number = 8): string {
  const quoted = [...new Set(items)].map((item) => `\`${item}\``);
  return formatList(quoted, 'and', max);
}

/** A count with thousands separators, the same in every locale. */
export function formatNumber(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 check`, `2,000 checks`. */
export function formatCount(count: number, one: string, many: string = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  // Half of a secret could not be recognised later.
  const masked = maskText(text);
  return masked.length <= max ? masked : `${masked.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Orders text by code unit, the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Quotes one argument of a command that is printed for the user to paste. */
export function quoteForShell(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Whether a text matches a pattern in which `*` stands for any characters, and nothing else is special. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** A name in lower case and without separators, so that `in_progress` equals `IN-PROGRESS` and `inProgress`. */
export function normaliseName(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}
