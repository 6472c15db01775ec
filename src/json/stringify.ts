// Writes JSON values as text: whole, in chunks, or shortened for a message. Exact numbers keep every digit.

import { shorten } from '../problems/words.js';
import type { JsonObject } from './value.js';
import { Exact, hasExact, isObject } from './value.js';

function stringifyExact(value: unknown, oneIndent: string, indent: string): string {
  if (value instanceof Exact) return value.text;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  const inner = indent + oneIndent;
  const parts = Array.isArray(value)
    ? value.map((item) => stringifyExact(item, oneIndent, inner))
    : Object.entries(value)
        .filter(([, child]) => child !== undefined)
        .map(([key, child]) => `${JSON.stringify(key)}:${oneIndent && ' '}${stringifyExact(child, oneIndent, inner)}`);
  const body = oneIndent && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${indent}` : parts.join(',');
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

/** `JSON.stringify`, with every digit of an exact number. */
export function stringify(value: unknown, spaces: number = 0): string {
  return hasExact(value)
    ? stringifyExact(value, ' '.repeat(spaces), '')
    : (JSON.stringify(value, null, spaces) ?? 'null');
}

/** Formats a value for a message, cut to `maxLength` characters. */
export function show(value: unknown, maxLength: number = 80): string {
  if (value === undefined) return 'absent';
  return shorten(typeof value === 'number' ? String(value) : stringify(value), maxLength);
}

const CONTEXT_CHARACTERS = 12;

/** Formats two values for one message. Long texts that would look the same when cut start just before they differ. */
export function showBoth<T>(a: T, b: T, format: (value: T) => string = show): [string, string] {
  const shown: [string, string] = [format(a), format(b)];
  if (typeof a !== 'string' || typeof b !== 'string' || a === b || shown[0] !== shown[1]) return shown;
  const aCharacters = [...a];
  const bCharacters = [...b];
  let commonLength = 0;
  while (aCharacters[commonLength] === bCharacters[commonLength]) commonLength++;
  const start = Math.max(0, commonLength - CONTEXT_CHARACTERS);
  return [show(`…${aCharacters.slice(start).join('')}`), show(`…${bCharacters.slice(start).join('')}`)];
}

/**
 * Yields the text of `stringify` in chunks, so that it is never all in memory. List items and the values of `largeKeys`
 * are split further; any other value is one chunk.
 */
export function* stringifyInChunks(
  value: unknown,
  spaces: number,
  largeKeys: readonly string[],
  indent: string = '',
): Generator<string> {
  const isList = Array.isArray(value);
  const innerIndent = indent + ' '.repeat(spaces);
  const newline = spaces > 0 ? '\n' : '';
  let count = 0;
  yield isList ? '[' : '{';
  for (const key of Object.keys(value as object)) {
    const child = (value as JsonObject)[key];
    if (child === undefined) continue;
    const label = isList ? '' : `${JSON.stringify(key)}:${spaces > 0 ? ' ' : ''}`;
    const start = (count++ > 0 ? ',' : '') + newline + innerIndent + label;
    if ((isList || largeKeys.includes(key)) && (Array.isArray(child) || isObject(child))) {
      yield start;
      yield* stringifyInChunks(child, spaces, largeKeys, innerIndent);
    } else yield start + stringify(child, spaces).replaceAll('\n', `\n${innerIndent}`);
  }
  yield `${count > 0 ? newline + indent : ''}${isList ? ']' : '}'}`;
}
