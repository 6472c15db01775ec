import { parse as parseWithPositions } from 'lossless-json';
import { numberFromText } from './decimal.js';
import { Exact, isObject, type Json, MAX_DEPTH, type Numeric } from './value.js';

/** Text that is not JSON, or is nested too deeply. `offset` is where it goes wrong. */
export class JsonSyntaxError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** A number with sixteen digits or a long exponent, which a double may change. It errs towards yes. */
const MAY_ROUND = /[:,[]\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d{3})/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** It differs in each process, so that no string in a payload can pass for a number. */
const MARK = `\u0000${Math.random().toString(36)}:`;

function checkDepth(text: string): void {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (inString) {
      if (code === 0x5c) i++;
      else if (code === 0x22) inString = false;
    } else if (code === 0x22) inString = true;
    else if (code === 0x5d || code === 0x7d) depth--;
    else if ((code === 0x5b || code === 0x7b) && ++depth > MAX_DEPTH) {
      throw new JsonSyntaxError('it is nested more than 1,000 levels deep', i);
    }
  }
}

/** Node's own message often has no position, so a second parser finds it. */
function locate(text: string, thrown: unknown): JsonSyntaxError {
  try {
    parseWithPositions(text, null, { onDuplicateKey: () => undefined });
  } catch (error) {
    const [, message, offset] = /^(.*) at position (\d+)/s.exec((error as Error).message) ?? [];
    if (message !== undefined) return new JsonSyntaxError(message, Number(offset));
  }
  return new JsonSyntaxError((thrown as Error).message, 0);
}

function unmark(value: Json): Json {
  if (typeof value === 'string') return value.startsWith(MARK) ? new Exact(value.slice(MARK.length)) : value;
  if (Array.isArray(value)) return value.map(unmark);
  if (isObject(value)) for (const key in value) value[key] = unmark(value[key] as Json);
  return value;
}

/** Numbers that need it go through the native parser as marked strings, which keeps its speed and its key rules. */
function withExactNumbers(text: string, parsed: Json, read: (text: string) => Numeric): Json {
  let [marked, end] = ['', 0];
  // `replace` would hold every match at once, which takes ten times the text.
  for (const { 0: token, index } of text.matchAll(STRING_OR_NUMBER)) {
    if (token[0] === '"' || typeof read(token) === 'number') continue;
    marked += text.slice(end, index) + JSON.stringify(MARK + token);
    end = index + token.length;
  }
  return end === 0 ? parsed : unmark(JSON.parse(marked + text.slice(end)));
}

const asSpelt = (text: string): Numeric => (String(Number(text)) === text ? Number(text) : new Exact(text));

function parseOrThrow(text: string, keepSpelling: boolean): Json {
  if (text.length > MAX_DEPTH) checkDepth(text);
  const parsed: Json = JSON.parse(text);
  if (keepSpelling) return withExactNumbers(text, parsed, asSpelt);
  return typeof parsed === 'number' || MAY_ROUND.test(text) ? withExactNumbers(text, parsed, numberFromText) : parsed;
}

/** Parses JSON and keeps every number's value. With `keepSpelling`, `1.50` also stays `1.50` when written again. */
export function parseJson(text: string, keepSpelling: boolean = false): Json {
  try {
    return parseOrThrow(text, keepSpelling);
  } catch (thrown) {
    throw thrown instanceof JsonSyntaxError ? thrown : locate(text, thrown);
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

/** Reads back what `stringify` wrote. It may wrap a payload that is itself as deep as input may be. */
export function parseMessage(text: string, readNumber: (text: string) => Numeric = asSpelt): Json {
  return withExactNumbers(text, JSON.parse(text), readNumber);
}
