import { isAscii } from 'node:buffer';
import { RECORDINGS } from './formats.js';
import { PathPicker } from './path-picker.js';
import { type Entry, type Piece, type Selection, type TraceRecord, UNREADABLE } from './piece.js';
import { readRange } from './ranges.js';
import { decoded, RecordText, unreadableRecord } from './record-text.js';
import { NEWLINE } from './tokens.js';

/** Records in order. It returns the number of lines that they took. */
type Records = Generator<TraceRecord, number>;

const BYTE_ORDER_MARK = 0xfeff;
const RETURN = 0x0d;
/** The window of a picker is filled in steps, so that few of its records exist at once. */
const STEP_BYTES = 64 * 1024;

const trimmed = (line: string): string => line.replace(/^\ufeff+/, '').replace(/\r$/, '');

function* readText(text: string, linesBefore: number, selection: Selection): Records {
  const records = new RecordText(text, selection.keepSpelling === true);
  let line = linesBefore;
  for (let start = 0, next = 0; start < text.length; start = next) {
    let end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    next = end + 1;
    line++;
    while (start < end && text.charCodeAt(start) === BYTE_ORDER_MARK) start++;
    if (end > start && text.charCodeAt(end - 1) === RETURN) end--;
    if (start === end || (text.charCodeAt(start) <= 0x20 && text.slice(start, end).trim() === '')) continue;
    yield records.record(line, start, end);
  }
  return line;
}

function* readLines(bytes: Buffer, selection: Selection): Records {
  const text = decoded(bytes);
  if (text !== undefined) return yield* readText(text, 0, selection);
  let line = 0;
  for (let start = 0; start < bytes.length; line++) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    const one = bytes.subarray(start, end);
    const sound = decoded(one);
    if (sound !== undefined) yield* readText(sound, line, selection);
    else yield unreadableRecord(line + 1, trimmed(one.toString().replace(/\n$/, '')), UNREADABLE.encoding);
    start = end;
  }
  return line;
}

function pickedRecord(bytes: Buffer, line: number, unreadable: string | undefined, selection: Selection): TraceRecord {
  const text = decoded(bytes);
  if (text === undefined) return unreadableRecord(line, trimmed(bytes.toString()), UNREADABLE.encoding);
  if (unreadable !== undefined) return unreadableRecord(line, trimmed(text), unreadable);
  return new RecordText(text, selection.keepSpelling === true).record(line, 0, text.length);
}

function finished(record: TraceRecord, path: string, { format }: Selection): TraceRecord {
  if (path !== '') record.path = path;
  if (format === undefined || record.value === undefined) return record;
  const carried = RECORDINGS[format].carriedBy(record.value);
  return Object.assign(record, carried, 'unreadable' in carried && { value: undefined, envelope: record.value });
}

function* readInsideLines(bytes: Buffer, selection: Selection): Records {
  const picker = new PathPicker('lines', selection.recordsPath);
  function* deliver(): Generator<TraceRecord> {
    for (const { bytes: picked = Buffer.alloc(0), line, path, unreadable } of picker.picked.splice(0)) {
      yield finished(pickedRecord(picked, line, unreadable, selection), path, selection);
    }
  }
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    picker.push(bytes.subarray(at, at + STEP_BYTES));
    yield* deliver();
  }
  picker.end();
  yield* deliver();
  return picker.line - 1;
}

function* readEntries(entries: Entry[], bytes: Buffer, selection: Selection): Generator<TraceRecord> {
  // Only in ASCII are offsets in the bytes also offsets in the text.
  const all = isAscii(bytes) ? new RecordText(bytes.toString('latin1'), selection.keepSpelling === true) : undefined;
  let start = 0;
  for (const [line, length, path, unreadable] of entries) {
    const record =
      all && unreadable === undefined
        ? all.record(line, start, start + length)
        : pickedRecord(bytes.subarray(start, start + length), line, unreadable, selection);
    yield finished(record, path, selection);
    start += length;
  }
}

/**
 * A piece's records, each parsed when it is asked for. It returns by how many lines the next piece starts later.
 * A record's `text` may be a slice that keeps the whole piece in memory for as long as it is held.
 */
export function* readPiece({ meta, bytes: given }: Piece, selection: Selection): Records {
  // Between processes, a Buffer may turn into a plain array of bytes.
  const shipped = given ? Buffer.from(given.buffer, given.byteOffset, given.length) : Buffer.alloc(0);
  if (meta.kind === 'picked') {
    yield* readEntries(meta.entries, shipped, selection);
    return meta.lines;
  }
  const { bytes, oversize } =
    meta.kind === 'range' ? readRange(meta.file, meta.start, meta.end) : { bytes: shipped, oversize: meta.oversize };
  const lines = yield* (selection.recordsPath?.length ? readInsideLines : readLines)(bytes, selection);
  if (oversize) yield unreadableRecord(lines + 1, '', UNREADABLE.size);
  return oversize ? lines + 1 : lines;
}
