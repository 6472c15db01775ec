// Turns a piece of a trace into parsed records, and looks up paths in them. This runs in the child process, once for
// every record of a replay.

import { isUtf8 } from 'node:buffer';
import { getChild } from '../base/json/access.js';
import type { Key, Path } from '../base/json/path.js';
import { tryParseJson } from '../base/json/text.js';
import { type Json, MAX_DEPTH } from '../base/json/value.js';
import { RECORDING_FORMATS, rewriteSpanRecord } from './formats/format-table.js';
import {
  BLOCK_BYTES,
  type FoundRecord,
  NEWLINE,
  type PackedRecord,
  type Piece,
  type Selection,
  type TraceRecord,
  UNREADABLE,
} from './piece.js';
import { RecordFinder } from './record-finder.js';
import { JsonOutline } from './scanner.js';
import { readFileRange } from './unpack.js';

/** Each line is a record. */
function* splitLines(bytes: Buffer, firstLine: number): Generator<FoundRecord> {
  for (let start = 0, line = firstLine; start < bytes.length; line++) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline;
    yield { line, bytes: bytes.subarray(start, end) };
    start = end + 1;
  }
}

/** Each line holds records at `recordsPath`. */
function* searchLines(bytes: Buffer, firstLine: number, recordsPath: Path): Generator<FoundRecord> {
  const finder = new RecordFinder('lines', recordsPath);
  finder.line = firstLine;
  for (let offset = 0; offset < bytes.length; offset += BLOCK_BYTES) {
    finder.push(bytes.subarray(offset, offset + BLOCK_BYTES));
    if (offset + BLOCK_BYTES >= bytes.length) finder.end();
    yield* finder.found.splice(0);
  }
}

function* unpackRecords(bytes: Buffer, records: PackedRecord[]): Generator<FoundRecord> {
  let start = 0;
  for (const { line, path, unreadable, length } of records) {
    yield { line, path, unreadable, bytes: bytes.subarray(start, start + length) };
    start += length;
  }
}

function findRecords({ bytes, contents }: Piece, { recordsPath }: Selection): Iterable<FoundRecord> {
  if ('records' in contents) return unpackRecords(bytes, contents.records);
  const { firstLine, inFile } = contents;
  const lines = inFile ? readFileRange(inFile.file, inFile) : bytes;
  return recordsPath?.length ? searchLines(lines, firstLine, recordsPath) : splitLines(lines, firstLine);
}

/** Undefined for a blank line. */
function parseRecord(
  { line, path, bytes, unreadable }: FoundRecord,
  keepNumberText?: boolean,
): TraceRecord | undefined {
  let text = bytes.toString();
  // Decoding puts U+FFFD in the place of a bad byte, but a log may also really hold it.
  const knownFault = text.includes('\ufffd') && !isUtf8(bytes) ? UNREADABLE.encoding : unreadable;
  while (text[0] === '\ufeff') text = text.slice(1);
  if (text.endsWith('\r')) text = text.slice(0, -1);
  if (text.trim() === '' && !unreadable) return undefined;
  const value = knownFault ? undefined : tryParseJson(text, keepNumberText);
  if (knownFault || value !== undefined) return { line, path, text, value, unreadable: knownFault };
  const isTooDeep = text.length > MAX_DEPTH && new JsonOutline(bytes).deepest > MAX_DEPTH;
  return { line, path, text, value, unreadable: isTooDeep ? UNREADABLE.depth : UNREADABLE.syntax };
}

/** Yields a piece's records, and parses each only when it is asked for. */
export function* readPiece(piece: Piece, selection: Selection): Generator<TraceRecord> {
  const { format, tool, keepNumberText } = selection;
  for (const found of findRecords(piece, selection)) {
    const record = parseRecord(found, keepNumberText);
    if (!record) continue;
    if (format === 'otlp' && !rewriteSpanRecord(record, tool)) continue;
    if (format !== undefined && record.value !== undefined) {
      const carried = RECORDING_FORMATS[format].readPayload(record.value);
      Object.assign(record, carried, 'unreadable' in carried && { value: undefined, envelope: record.value });
    }
    yield record;
  }
}

/** The value at a path with no wildcards. The path may lead into JSON that is held inside a string. */
export function findValueAtPath(record: Json | undefined, path: Path, keepNumberText?: boolean): Json | undefined {
  let value = record;
  for (const key of path) {
    value = getChild(typeof value === 'string' ? tryParseJson(value, keepNumberText) : value, key as Key);
  }
  return value;
}
