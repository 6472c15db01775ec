import { digits } from '../problems/words.js';
import type { Picker } from './picker.js';
import { type Entry, MAX_RECORD_BYTES, PIECE_BYTES, type Piece } from './piece.js';
import { NEWLINE } from './tokens.js';

export type Cut = Pick<Piece, 'meta' | 'bytes'>;

/** Turns a stream into pieces, at places that depend on its bytes alone. */
export interface Cutter {
  push(chunk: Buffer): Iterable<Cut>;
  end(): Iterable<Cut>;
  /** Set once the stream cannot be read to its end. It completes a sentence that starts with the input's name. */
  readonly fault?: string | undefined;
}

const MOST_ENTRIES = 8192;
/** A piece ends after this much input however little was picked, so that progress shows. */
const MOST_SCANNED = 4 * PIECE_BYTES;

/** A piece ends with the line that fills it, so only its last line can be too long. */
export class LineCutter implements Cutter {
  private parts: Buffer[] = [];
  private size = 0;
  private lastLineStart = 0;

  *push(chunk: Buffer): Iterable<Cut> {
    for (let rest = chunk; rest.length > 0; ) {
      const room = PIECE_BYTES - 1 - this.size;
      const newline = room > 0 ? -1 : rest.indexOf(NEWLINE);
      const part = rest.subarray(0, room > 0 ? room : newline + 1 || rest.length);
      if (room > 0 && part.includes(NEWLINE)) this.lastLineStart = this.size + part.lastIndexOf(NEWLINE) + 1;
      if (this.size - this.lastLineStart <= MAX_RECORD_BYTES) this.parts.push(part);
      this.size += part.length;
      rest = rest.subarray(part.length);
      if (newline >= 0) yield this.cut(this.size - 1);
    }
  }

  *end(): Iterable<Cut> {
    yield this.cut(this.size);
  }

  private cut(lastLineEnd: number): Cut {
    const oversize = lastLineEnd - this.lastLineStart > MAX_RECORD_BYTES;
    const bytes = Buffer.concat(this.parts, oversize ? this.lastLineStart : this.size);
    this.parts = [];
    this.size = this.lastLineStart = 0;
    return { meta: { kind: 'lines', oversize }, bytes };
  }
}

/** Packs what a picker finds. A piece starts on the line of the record before it. */
export class PickedCutter implements Cutter {
  fault: string | undefined;
  private readonly picker: Picker;
  private entries: Entry[] = [];
  private parts: Buffer[] = [];
  private size = 0;
  private firstLine = 1;
  private firstOffset = 0;

  constructor(picker: Picker) {
    this.picker = picker;
  }

  *push(chunk: Buffer): Iterable<Cut> {
    this.picker.push(chunk);
    if (this.picker.broken) this.fault = `stops being JSON on line ${digits(this.picker.line)}`;
    yield* this.pack();
  }

  *end(): Iterable<Cut> {
    const { picker } = this;
    const finished = picker.end();
    if (!finished)
      this.fault = `${picker.broken ? 'stops being JSON' : 'ends inside a JSON value,'} on line ${digits(picker.line)}`;
    picker.release();
    yield* this.pack();
    yield this.cut(finished ? picker.line : picker.line + 1);
  }

  private *pack(): Iterable<Cut> {
    for (const { line, path, bytes, end, unreadable } of this.picker.picked.splice(0)) {
      const entry: Entry = [line - this.firstLine + 1, bytes?.length ?? 0, path];
      if (unreadable !== undefined) entry.push(unreadable);
      this.entries.push(entry);
      if (bytes) this.parts.push(bytes);
      this.size += entry[1];
      if (this.size < PIECE_BYTES && this.entries.length < MOST_ENTRIES && end - this.firstOffset < MOST_SCANNED)
        continue;
      this.firstOffset = end;
      yield this.cut(line);
    }
  }

  private cut(nextLine: number): Cut {
    const meta = { kind: 'picked', entries: this.entries, lines: nextLine - this.firstLine } as const;
    const bytes = Buffer.concat(this.parts, this.size);
    [this.entries, this.parts, this.size, this.firstLine] = [[], [], 0, nextLine];
    return { meta, bytes };
  }
}
