// Turns a piece into parsed records. This runs in the child process, once for every record of a replay.

import { tryDecode } from '../files/read.js';
import { rewriteSpanRecord } from './formats/otlp.js';
import { RECORDINGS } from './formats/recordings.js';
import { Picker } from './picker.js';
import { BLOCK_BYTES, type PackedRecord, type Piece, type Selection, type TraceRecord, UNREADABLE } from './piece.js';
import { readLinesInRange, type WholeLines } from './ranges.js';
import { makeUnreadableRecord, RecordParser } from './record-text.js';
import { NEWLINE } from './tokens.js';

/** Yields records in order, and then returns the number of lines that they took. */
type Records = Generator<TraceRecord, number>;

const BYTE_ORDER_MARK = 0xfeff;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;

/** `unreadable` is a reason, found earlier, not to parse it. */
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
