// Parses JSON without rounding any number. Most texts need only `JSON.parse`; the others are parsed twice.

import { parse as parseWithPositions } from 'lossless-json';
import { numberFromText } from './decimal.js';
import { Exact, isObject, type Json, MAX_DEPTH, type Numeric } from './value.js';
import { findClosingQuote } from './walk-text.js';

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
