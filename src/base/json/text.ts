// Parses, scans and writes JSON text without rounding any number. Also writes a value as one line of YAML.

import { parse as parseWithPositions } from 'lossless-json';
import { shorten } from '../problems/words.js';
import { numberFromText } from './decimal.js';
import type { Key } from './path.js';
import { Exact, hasExact, isObject, type Json, type JsonObject, MAX_DEPTH, mapStrings, type Numeric } from './value.js';

/** For each ASCII code, whether it can be part of a word such as `-1.5e+3` or `null`. */
const IS_IN_WORD = Array.from({ length: 128 }, (_, code) => /[\w.+-]/.test(String.fromCharCode(code)));
const isInWord = (text: string, offset: number): boolean => IS_IN_WORD[text.charCodeAt(offset)] === true;

/** The offset after the token at `start`: a string, a word, or any one other character. */
function findTokenEnd(text: string, start: number): number {
  let end = start + 1;
  if (text[start] === '"') {
    while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    return end + 1;
  }
  if (isInWord(text, start)) while (end < text.length && isInWord(text, end)) end++;
  return end;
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
  for (let start = 0, line = 1; start < text.length; start = findTokenEnd(text, start)) {
    const character = text[start] as string;
    if (character === '\n') line++;
    if (character <= ' ') continue;
    const container = openContainers.at(-1) as (typeof openContainers)[number];
    if (character === '}' || character === ']') openContainers.pop();
    else if (expectsChild) {
      const key = container.isList ? container.nextIndex++ : JSON.parse(text.slice(start, findTokenEnd(text, start)));
      lastEntered = enter(container.parent, key, line);
    }
    const opens = character === '{' || character === '[';
    if (opens) openContainers.push({ parent: lastEntered, isList: character === '[', nextIndex: 0 });
    expectsChild = opens || character === ',';
  }
}

/** Text that is not JSON, or is nested too deeply. `offset` is where it goes wrong. */
export class JsonSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Finds a number with sixteen digits or a long exponent, which a double may round. A false match is harmless. */
const MAY_ROUND = /[:,[]\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d{3})/;
/** Matches wherever `MAY_ROUND` does, and some more. With no repeat in it, V8 can skip ahead, and is three times as fast. */
const HAS_MANY_DIGITS = new RegExp(`${'[\\d.]'.repeat(16)}|[\\d.][eE][-+\\d]\\d\\d`);
/** Starts a string that carries an exact number. It is random, so that no string in a payload can have it. */
const NUMBER_MARK = `exact-${Math.random().toString(36).slice(2)}:`;
const MARKED_NUMBER = new RegExp(`"${NUMBER_MARK}([^"]*)"`, 'g');

function checkDepth(text: string): void {
  let depth = 0;
  for (let i = 0; i < text.length; i = findTokenEnd(text, i)) {
    const character = text[i];
    if (character === ']' || character === '}') depth--;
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

/** Turns some of the words outside a JSON text's strings into strings that start with `mark`. */
export function quoteWords(text: string, mark: string, isToQuote: (word: string) => boolean): string {
  let result = '';
  let copiedTo = 0;
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = findTokenEnd(text, start);
    if (!isInWord(text, start) || !isToQuote(text.slice(start, end))) continue;
    result += text.slice(copiedTo, start) + JSON.stringify(mark + text.slice(start, end));
    copiedTo = end;
  }
  return result + text.slice(copiedTo);
}

const unmarkNumber = (text: string): Json =>
  text.startsWith(NUMBER_MARK) ? new Exact(text.slice(NUMBER_MARK.length)) : text;

/** Parses `text` again with each exact number written as a marked string. Returns `parsed` if there is none. */
function withExactNumbers(text: string, parsed: Json, readNumber: (text: string) => Numeric): Json {
  const marked = quoteWords(text, NUMBER_MARK, (word) => /^[-\d]/.test(word) && readNumber(word) instanceof Exact);
  return marked.length === text.length ? parsed : mapStrings(JSON.parse(marked), unmarkNumber);
}

const readKeepingText = (text: string): Numeric => (String(Number(text)) === text ? Number(text) : new Exact(text));

/** Parses JSON without rounding any number. Most texts need only `JSON.parse`; the others are parsed twice. */
function parseOrThrow(text: string, keepNumberText: boolean): Json {
  if (text.length > MAX_DEPTH) checkDepth(text);
  const parsed: Json = JSON.parse(text);
  if (keepNumberText) return withExactNumbers(text, parsed, readKeepingText);
  const mayRound = typeof parsed === 'number' || (HAS_MANY_DIGITS.test(text) && MAY_ROUND.test(text));
  return mayRound ? withExactNumbers(text, parsed, numberFromText) : parsed;
}

/** Parses JSON and keeps every number's value. With `keepNumberText`, `1.50` also stays `1.50` when written again. */
export function parseJson(text: string, keepNumberText: boolean = false): Json {
  try {
    return parseOrThrow(text, keepNumberText);
  } catch (thrown) {
    throw thrown instanceof JsonSyntaxError ? thrown : locateSyntaxError(text, thrown);
  }
}

/** As `parseJson`, but undefined for text that is not JSON. */
export function tryParseJson(text: string, keepNumberText: boolean = false): Json | undefined {
  try {
    return parseOrThrow(text, keepNumberText);
  } catch {
    return undefined;
  }
}

/** Parses a message between Fourcell's processes. It has no depth limit, since it may wrap a payload at the limit. */
export function parseMessage(text: string): Json {
  return withExactNumbers(text, JSON.parse(text), readKeepingText);
}

/** A replacer for `JSON.stringify`. It looks in the owner, since `toJSON` has already made `value` a string. */
function markExactNumber(this: JsonObject, key: string, value: unknown): unknown {
  return this[key] instanceof Exact ? NUMBER_MARK + value : value;
}

/** `JSON.stringify`, with every digit of an exact number. */
export function stringify(value: unknown, spaces: number = 0): string {
  if (!hasExact(value)) return JSON.stringify(value, null, spaces) ?? 'null';
  return JSON.stringify(value, markExactNumber, spaces).replace(MARKED_NUMBER, '$1');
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

/** Characters that are invisible, or that end a line in YAML, in TypeScript or in an editor. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** Replaces each unprintable character with its `\u` escape, so that the text stays on one line. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Only a plain word or path, or a quantity such as `1.5 s`, is written without quotes. */
const SAFE_WITHOUT_QUOTES = /^([A-Za-z][\w@./-]*|\d+(\.\d+)? [A-Za-z]+)$/;
const KEYWORD = /^(null|true|false|yes|no|on|off|y|n)$/i;

/** A value as one line of YAML, such as `{ path: total, unit: USD }`. */
export function toInlineYaml(value: Json): string {
  if (typeof value === 'string' && SAFE_WITHOUT_QUOTES.test(value) && !KEYWORD.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map(toInlineYaml).join(', ')}]`;
  if (!isObject(value)) return escapeUnprintable(stringify(value));
  const entries = Object.entries(value).map(([key, child]) => `${toInlineYaml(key)}: ${toInlineYaml(child)}`);
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}
