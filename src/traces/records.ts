import { tryDecode } from '../files/read.js';
import { readSpan } from './formats/otlp.js';
import { RECORDINGS } from './formats/recordings.js';
import { Picker } from './picker.js';
import { BLOCK_BYTES, type PackedRecord, type Piece, type Selection, type TraceRecord, UNREADABLE } from './piece.js';
import { readRange, type WholeLines } from './ranges.js';
import { RecordText, unreadableRecord } from './record-text.js';
import { NEWLINE } from './tokens.js';

/** Records in order. It returns the number of lines that they took. */
type Records = Generator<TraceRecord, number>;

const BYTE_ORDER_MARK = 0xfeff;
const RETURN = 0x0d;

function loneRecord(bytes: Buffer, line: number, unreadable?: string, keepSpelling?: boolean): TraceRecord {
  const text = tryDecode(bytes);
  if (text !== undefined && !unreadable) return new RecordText(text, keepSpelling).record(line, 0, text.length);
  const reason = (text !== undefined && unreadable) || UNREADABLE.encoding;
  return unreadableRecord(line, (text ?? bytes.toString()).replace(/^\ufeff+|\r?\n?$/g, ''), reason);
}

function* readLines({ bytes, oversize }: WholeLines, { keepSpelling }: Selection): Records {
  let line = 0;
  // A block that is not all UTF-8 is read again, one line at a time.
  for (let from = 0, to = 0, spoiltUntil = 0; from < bytes.length; from = to) {
    const singly = from < spoiltUntil;
    to = bytes.indexOf(NEWLINE, singly ? from : from + BLOCK_BYTES) + 1 || bytes.length;
    const text = tryDecode(bytes.subarray(from, to));
    if (text === undefined) {
      if (singly) yield loneRecord(bytes.subarray(from, to), ++line);
      else [spoiltUntil, to] = [to, from];
      continue;
    }
    const records = new RecordText(text, keepSpelling);
    for (let start = 0, next = 0; start < text.length; start = next) {
      next = text.indexOf('\n', start) + 1 || text.length + 1;
      const end = text.charCodeAt(next - 2) === RETURN ? next - 2 : next - 1;
      line++;
      while (start < end && text.charCodeAt(start) === BYTE_ORDER_MARK) start++;
      if (start === end || (text.charCodeAt(start) <= 0x20 && text.slice(start, end).trim() === '')) continue;
      yield records.record(line, start, end);
    }
  }
  if (oversize) yield unreadableRecord(++line, '', UNREADABLE.size);
  return line;
}

function* readPacked(bytes: Buffer, entries: PackedRecord[], lines: number, selection: Selection): Records {
  const { format, tool, keepSpelling } = selection;
  const whole = tryDecode(bytes);
  // Only in ASCII are offsets in the bytes also offsets in the text.
  const all = whole?.length === bytes.length ? new RecordText(whole, keepSpelling) : undefined;
  let end = 0;
  for (const [line, length, path, unreadable] of entries) {
    const start = end;
    end += length;
    const record =
      all && !unreadable
        ? all.record(line, start, end)
        : loneRecord(bytes.subarray(start, end), line, unreadable, keepSpelling);
    if (path !== '') record.path = path;
    const isRecord = format !== 'otlp' || readSpan(record, tool);
    if (format !== undefined && record.value !== undefined && isRecord) {
      const carried = RECORDINGS[format].carriedBy(record.value);
      Object.assign(record, carried, 'unreadable' in carried && { value: undefined, envelope: record.value });
    }
    if (isRecord) yield record;
  }
  return lines;
}

function* readInsideLines({ bytes, oversize }: WholeLines, { recordsPath, keepSpelling }: Selection): Records {
  const picker = new Picker('lines', recordsPath);
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
    picker.push(bytes.subarray(at, at + BLOCK_BYTES));
    if (at + BLOCK_BYTES >= bytes.length) picker.end();
    for (const { parts, line, path, unreadable } of picker.picked.splice(0)) {
      yield Object.assign(
        loneRecord(parts[0] ?? Buffer.alloc(0), line, unreadable, keepSpelling),
        path !== '' && { path },
      );
    }
  }
  if (oversize) yield unreadableRecord(picker.line, '', UNREADABLE.size);
  return oversize ? picker.line : picker.line - 1;
}

/**
 * A piece's records, each parsed when it is asked for. It returns by how many lines the next piece starts later.
 * A record's `text` may be a slice that keeps its whole block in memory for as long as it is held.
 */
export function readPiece({ meta, bytes: given }: Piece, selection: Selection): Records {
  // Between processes, a Buffer may turn into a plain array of bytes.
  const bytes = given ? Buffer.from(given.buffer, given.byteOffset, given.length) : Buffer.alloc(0);
  if (meta.kind === 'picked') return readPacked(bytes, meta.entries, meta.lines, selection);
  const lines = meta.kind === 'range' ? readRange(meta.file, meta.start, meta.end) : { bytes, oversize: meta.oversize };
  return (selection.recordsPath?.length ? readInsideLines : readLines)(lines, selection);
}
