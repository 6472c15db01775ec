// Parses, scans and writes JSON text without rounding any number.

import { parse as parseWithPositions } from 'lossless-json';
import { shorten } from '../problems/words.js';
import { numberFromText } from './decimal.js';
import type { Key } from './path.js';
import { Exact, hasExact, isObject, type Json, type JsonObject, MAX_DEPTH, type Numeric } from './value.js';

/** The offset of the quote that ends the string that starts at `start`. It is past the text if there is none. */
function findClosingQuote(text: string, start: number): number {
  let offset = start + 1;
  while (offset < text.length && text[offset] !== '"') offset += text[offset] === '\\' ? 2 : 1;
  return offset;
}

/**
 * Calls `enter` for each object member and list item of a valid JSON text, with the line on which it starts. What
 * `enter` returns is passed as `parent` for that value's children. The whole value is visited as item 0 of `top`. It is
 * for what a parsed value has lost: line numbers and repeated keys.
 */
export function walkText<T>(text: string, top: T, enter: (parent: T, key: Key, line: number) => T): void {
  const openContainers = [{ parent: top, isList: true, nextIndex: 0 }];
  let lastEntered = top;
  let expectsChild = true;
  for (let offset = 0, line = 1; offset < text.length; offset++) {
    const start = offset;
    const character = text[offset] as string;
    if (character === '\n') line++;
    if (character <= ' ') continue;
    if (character === '"') offset = findClosingQuote(text, offset);
    const container = openContainers.at(-1) as (typeof openContainers)[number];
    if (character === '}' || character === ']') openContainers.pop();
    else if (expectsChild) {
      const key = container.isList ? container.nextIndex++ : JSON.parse(text.slice(start, offset + 1));
      lastEntered = enter(container.parent, key, line);
    }
    const opens = character === '{' || character === '[';
    if (opens) openContainers.push({ parent: lastEntered, isList: character === '[', nextIndex: 0 });
    expectsChild = opens || character === ',';
  }
}

/** Text that is not JSON, or is nested too deeply. `offset` is where it goes wrong. */
export class JsonSyntaxError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** Finds a number with sixteen digits or a long exponent, which a double may round. A false match is harmless. */
const MAY_ROUND = /[:,[]\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d{3})/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Starts a string that carries an exact number. It is random, so that no string in a payload can have it. */
const NUMBER_MARK = `\u0000${Math.random().toString(36)}:`;

function checkDepth(text: string): void {
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (character === '"') i = findClosingQuote(text, i);
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{') depth++;
    if (depth > MAX_DEPTH) throw new JsonSyntaxError('it is nested more than 1,000 levels deep', i);
  }
}

/** Node's own message often has no position, so a second parser finds it. */
function locateSyntaxError(text: string, thrown: unknown): JsonSyntaxError {
  try {
    parseWithPositions(text, null, { onDuplicateKey: () => undefined });
  } catch (error) {
    const [, message, offset] = /^(.*) at position (\d+)/s.exec((error as Error).message) ?? [];
    if (message !== undefined) return new JsonSyntaxError(message, Number(offset));
  }
  return new JsonSyntaxError((thrown as Error).message, 0);
}

function restoreMarkedNumbers(value: Json): Json {
  if (typeof value === 'string')
    return value.startsWith(NUMBER_MARK) ? new Exact(value.slice(NUMBER_MARK.length)) : value;
  if (Array.isArray(value)) return value.map(restoreMarkedNumbers);
  if (isObject(value)) for (const key in value) value[key] = restoreMarkedNumbers(value[key] as Json);
  return value;
}

/** Parses `text` again with each exact number written as a marked string. Returns `parsed` if there is none. */
function withExactNumbers(text: string, parsed: Json, readNumber: (text: string) => Numeric): Json {
  let marked = '';
  let end = 0;
  // `replace` would keep all matches in memory at once, which takes ten times the size of the text.
  for (const { 0: token, index } of text.matchAll(STRING_OR_NUMBER)) {
    if (token[0] === '"' || typeof readNumber(token) === 'number') continue;
    marked += text.slice(end, index) + JSON.stringify(NUMBER_MARK + token);
    end = index + token.length;
  }
  return end === 0 ? parsed : restoreMarkedNumbers(JSON.parse(marked + text.slice(end)));
}

const readKeepingSpelling = (text: string): Numeric => (String(Number(text)) === text ? Number(text) : new Exact(text));

/** Parses JSON without rounding any number. Most texts need only `JSON.parse`; the others are parsed twice. */
function parseOrThrow(text: string, keepSpelling: boolean): Json {
  if (text.length > MAX_DEPTH) checkDepth(text);
  const parsed: Json = JSON.parse(text);
  if (keepSpelling) return withExactNumbers(text, parsed, readKeepingSpelling);
  return typeof parsed === 'number' || MAY_ROUND.test(text) ? withExactNumbers(text, parsed, numberFromText) : parsed;
}

/** Parses JSON and keeps every number's value. With `keepSpelling`, `1.50` also stays `1.50` when written again. */
export function parseJson(text: string, keepSpelling: boolean = false): Json {
  try {
    return parseOrThrow(text, keepSpelling);
  } catch (thrown) {
    throw thrown instanceof JsonSyntaxError ? thrown : locateSyntaxError(text, thrown);
  }
}

/** As `parseJson`, but undefined for text that is not JSON. */
export function tryParseJson(text: string, keepSpelling: boolean = false): Json | undefined {
  try {
    return parseOrThrow(text, keepSpelling);
  } catch {
    return undefined;
  }
}

/** Parses a message between Fourcell's processes. It has no depth limit, since it may wrap a payload at the limit. */
export function parseMessage(text: string, readNumber: (text: string) => Numeric = readKeepingSpelling): Json {
  return withExactNumbers(text, JSON.parse(text), readNumber);
}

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
