// Turns a piece, one chunk of a trace's bytes, into parsed records, and looks up paths in them. This runs in the child
// process, once for every record of a replay.

import { tryDecode } from '../base/files/read.js';
import { getChild } from '../base/json/access.js';
import type { Key, Path } from '../base/json/path.js';
import { tryParseJson } from '../base/json/text.js';
import { type Json, MAX_DEPTH } from '../base/json/value.js';
import { RECORDINGS, rewriteSpanRecord } from './formats/recordings.js';
import { Picker } from './picker.js';
import { BLOCK_BYTES, type PackedRecord, type Piece, type Selection, type TraceRecord, UNREADABLE } from './piece.js';
import { readLinesInRange, type WholeLines } from './ranges.js';
import { JsonOutline, NEWLINE } from './scanner.js';

/** A number with fewer characters than this, counting its decimal point, always survives as a double. */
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

function makeUnreadableRecord(line: number, text: string, unreadable: string): TraceRecord {
  return { line, text, value: undefined, unreadable };
}

/**
 * Parses the records in a block of text. Most need only `JSON.parse`; one with a number that a double would change,
 * such as a 64-bit id, needs the slower exact parser. Records must be parsed from first to last. The block is searched
 * once for long numbers, and not record by record.
 */
class RecordParser {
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

/** Yields records in order, and then returns the number of lines that they took. */
type Records = Generator<TraceRecord, number>;

const BYTE_ORDER_MARK = 0xfeff;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;

/** With `unreadable`, a reason that was found earlier, the record is not parsed. */
function parseOneRecord(bytes: Buffer, line: number, unreadable?: string, keepSpelling?: boolean): TraceRecord {
  const text = tryDecode(bytes);
  if (text !== undefined && !unreadable) return new RecordParser(text, keepSpelling).parse(line, 0, text.length);
  const reason = (text !== undefined && unreadable) || UNREADABLE.encoding;
  return makeUnreadableRecord(line, (text ?? bytes.toString()).replace(/^\ufeff+|\r?\n?$/g, ''), reason);
}

/** Each line is a record. Lines are decoded a block at a time, and one by one only in a block that is not all UTF-8. */
function* readLines({ bytes, oversize }: WholeLines, { keepSpelling }: Selection): Records {
  let line = 0;
  let endOfBadBlock = 0;
  for (let from = 0; from < bytes.length; ) {
    const isOneLine = from < endOfBadBlock;
    const to = bytes.indexOf(NEWLINE, isOneLine ? from : from + BLOCK_BYTES) + 1 || bytes.length;
    const block = bytes.subarray(from, to);
    const text = tryDecode(block);
    if (text === undefined && !isOneLine) {
      endOfBadBlock = to;
      continue;
    }
    from = to;
    if (text === undefined) {
      yield parseOneRecord(block, ++line);
      continue;
    }
    const parser = new RecordParser(text, keepSpelling);
    for (let start = 0, next = 0; start < text.length; start = next) {
      next = text.indexOf('\n', start) + 1 || text.length + 1;
      const end = text.charCodeAt(next - 2) === CARRIAGE_RETURN ? next - 2 : next - 1;
      line++;
      while (start < end && text.charCodeAt(start) === BYTE_ORDER_MARK) start++;
      const isBlank = start === end || (text.charCodeAt(start) <= SPACE && text.slice(start, end).trim() === '');
      if (!isBlank) yield parser.parse(line, start, end);
    }
  }
  if (oversize) yield makeUnreadableRecord(++line, '', UNREADABLE.size);
  return line;
}

/** The parent process has already found the records, and packed their texts end to end. */
function* readPackedRecords(bytes: Buffer, entries: PackedRecord[], lines: number, selection: Selection): Records {
  const { format, tool, keepSpelling } = selection;
  const text = tryDecode(bytes);
  // Only in ASCII are offsets in the bytes also offsets in the text.
  const asciiParser = text?.length === bytes.length ? new RecordParser(text, keepSpelling) : undefined;
  let end = 0;
  for (const [line, length, path, unreadable] of entries) {
    const start = end;
    end += length;
    const record =
      asciiParser && !unreadable
        ? asciiParser.parse(line, start, end)
        : parseOneRecord(bytes.subarray(start, end), line, unreadable, keepSpelling);
    if (path !== '') record.path = path;
    if (format === 'otlp' && !rewriteSpanRecord(record, tool)) continue;
    if (format !== undefined && record.value !== undefined) {
      const carried = RECORDINGS[format].readPayload(record.value);
      Object.assign(record, carried, 'unreadable' in carried && { value: undefined, envelope: record.value });
    }
    yield record;
  }
  return lines;
}

/** Each line holds records at `recordsPath`. */
function* readRecordsInsideLines({ bytes, oversize }: WholeLines, { recordsPath, keepSpelling }: Selection): Records {
  const picker = new Picker('lines', recordsPath);
  for (let offset = 0; offset < bytes.length; offset += BLOCK_BYTES) {
    picker.push(bytes.subarray(offset, offset + BLOCK_BYTES));
    if (offset + BLOCK_BYTES >= bytes.length) picker.end();
    for (const { parts, line, path, unreadable } of picker.picked.splice(0)) {
      const record = parseOneRecord(parts[0] ?? Buffer.alloc(0), line, unreadable, keepSpelling);
      if (path !== '') record.path = path;
      yield record;
    }
  }
  if (oversize) yield makeUnreadableRecord(picker.line, '', UNREADABLE.size);
  return oversize ? picker.line : picker.line - 1;
}

/**
 * Yields a piece's records, and parses each only when it is asked for. A record's `text` may be a slice, which keeps
 * its whole block in memory for as long as it is held.
 */
export function readPiece({ meta, bytes: given }: Piece, selection: Selection): Records {
  // Between processes, a Buffer may turn into a plain array of bytes.
  const bytes = given ? Buffer.from(given.buffer, given.byteOffset, given.length) : Buffer.alloc(0);
  if (meta.kind === 'picked') return readPackedRecords(bytes, meta.entries, meta.lines, selection);
  const lines =
    meta.kind === 'range' ? readLinesInRange(meta.file, meta.start, meta.end) : { bytes, oversize: meta.oversize };
  return selection.recordsPath?.length ? readRecordsInsideLines(lines, selection) : readLines(lines, selection);
}

/** The value at a path with no wildcards. The path may lead into JSON that is held inside a string. */
export function findValueAtPath(record: Json | undefined, path: Path, keepSpelling?: boolean): Json | undefined {
  let value = record;
  for (let i = 0; i < path.length; i++) {
    value = getChild(typeof value === 'string' ? tryParseJson(value, keepSpelling) : value, path[i] as Key);
  }
  return value;
}
