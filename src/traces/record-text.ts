import { tryParseJson } from '../json/parse.js';
import { type Json, MAX_DEPTH } from '../json/value.js';
import { type TraceRecord, UNREADABLE } from './piece.js';
import { Survey } from './survey.js';

/** The fewest digits, with any point, that a double may change. */
const LONG_NUMBER = 16;
const LONG_EXPONENT = /\d[eE][+-]?\d\d\d+[\s,\]}]/g;

const isDigitOrPoint = (code: number): boolean => code <= 0x39 && code >= 0x2e;

/** A run of sixteen digits covers one in every sixteen places, so only those need a look. */
function nextLongNumber(text: string, from: number): number {
  for (let at = from + LONG_NUMBER - 1; at < text.length; at += LONG_NUMBER) {
    if (!isDigitOrPoint(text.charCodeAt(at))) continue;
    let start = at;
    while (start > from && isDigitOrPoint(text.charCodeAt(start - 1))) start--;
    while (at < text.length && isDigitOrPoint(text.charCodeAt(at))) at++;
    if (at - start >= LONG_NUMBER) return start;
  }
  return text.length;
}

function nextLongExponent(text: string, from: number): number {
  LONG_EXPONENT.lastIndex = from;
  return LONG_EXPONENT.exec(text)?.index ?? text.length;
}

export function unreadableRecord(line: number, text: string, unreadable: string): TraceRecord {
  return { line, text, value: undefined, unreadable };
}

/**
 * Text that holds records, to be read from first to last. To search all of it once for numbers that need care is
 * much cheaper than to let `parseJson` search each record, and most records then need only the native parser.
 */
export class RecordText {
  private readonly text: string;
  private readonly keepSpelling: boolean;
  private longNumber = -1;
  private longExponent = -1;

  constructor(text: string, keepSpelling: boolean = false) {
    this.text = text;
    this.keepSpelling = keepSpelling;
  }

  record(line: number, start: number, end: number): TraceRecord {
    const text = this.text.slice(start, end);
    const value = this.isPlain(start, end) ? parsePlain(text) : tryParseJson(text, this.keepSpelling);
    if (value !== undefined) return { line, text, value };
    const tooDeep = text.length > MAX_DEPTH && new Survey(Buffer.from(text)).deepest > MAX_DEPTH;
    return unreadableRecord(line, text, tooDeep ? UNREADABLE.depth : UNREADABLE.syntax);
  }

  private isPlain(start: number, end: number): boolean {
    // Each level of nesting takes two brackets.
    if (this.keepSpelling || end - start > 2 * MAX_DEPTH) return false;
    if (this.longNumber < start) this.longNumber = nextLongNumber(this.text, start);
    if (this.longExponent < start) this.longExponent = nextLongExponent(this.text, start);
    return this.longNumber >= end && this.longExponent >= end;
  }
}

function parsePlain(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return typeof value === 'number' ? tryParseJson(text) : value;
  } catch {
    return undefined;
  }
}
