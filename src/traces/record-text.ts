// Parses the records in a block of text. Most need only `JSON.parse`; one with a number that a double would change, such
// as a 64-bit id, needs the slower exact parser.

import { tryParseJson } from '../json/parse.js';
import { type Json, MAX_DEPTH } from '../json/value.js';
import { type TraceRecord, UNREADABLE } from './piece.js';
import { JsonOutline } from './survey.js';

/** The fewest digits, with any point, that a double may change. */
const LONG_NUMBER_DIGITS = 16;
const LONG_EXPONENT = /\d[eE][+-]?\d\d\d+[\s,\]}]/g;

const isDigitOrPoint = (code: number): boolean => code <= 0x39 && code >= 0x2e;

/** The offset of the next run of sixteen digits, or the text's length. It is enough to test every sixteenth character. */
function findLongNumber(text: string, from: number): number {
  for (let at = from + LONG_NUMBER_DIGITS - 1; at < text.length; at += LONG_NUMBER_DIGITS) {
    if (!isDigitOrPoint(text.charCodeAt(at))) continue;
    let start = at;
    while (start > from && isDigitOrPoint(text.charCodeAt(start - 1))) start--;
    while (at < text.length && isDigitOrPoint(text.charCodeAt(at))) at++;
    if (at - start >= LONG_NUMBER_DIGITS) return start;
  }
  return text.length;
}

function findLongExponent(text: string, from: number): number {
  LONG_EXPONENT.lastIndex = from;
  return LONG_EXPONENT.exec(text)?.index ?? text.length;
}

export function makeUnreadableRecord(line: number, text: string, unreadable: string): TraceRecord {
  return { line, text, value: undefined, unreadable };
}

/** Records must be parsed from first to last. The block is searched once for long numbers, and not record by record. */
export class RecordParser {
  private readonly text: string;
  private readonly keepSpelling: boolean;
  private nextLongNumber = -1;
  private nextLongExponent = -1;

  constructor(text: string, keepSpelling: boolean = false) {
    this.text = text;
    this.keepSpelling = keepSpelling;
  }

  parse(line: number, start: number, end: number): TraceRecord {
    const text = this.text.slice(start, end);
    const value = this.canParseNatively(start, end) ? parseNatively(text) : tryParseJson(text, this.keepSpelling);
    if (value !== undefined) return { line, text, value };
    const isTooDeep = text.length > MAX_DEPTH && new JsonOutline(Buffer.from(text)).deepest > MAX_DEPTH;
    return makeUnreadableRecord(line, text, isTooDeep ? UNREADABLE.depth : UNREADABLE.syntax);
  }

  private canParseNatively(start: number, end: number): boolean {
    // A shorter record cannot be nested too deeply, since each level takes two brackets.
    if (this.keepSpelling || end - start > 2 * MAX_DEPTH) return false;
    if (this.nextLongNumber < start) this.nextLongNumber = findLongNumber(this.text, start);
    if (this.nextLongExponent < start) this.nextLongExponent = findLongExponent(this.text, start);
    return this.nextLongNumber >= end && this.nextLongExponent >= end;
  }
}

function parseNatively(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return typeof value === 'number' ? tryParseJson(text) : value;
  } catch {
    return undefined;
  }
}
