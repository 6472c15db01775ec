import { closeSync, openSync, readSync } from 'node:fs';
import { nameOf, onFile } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { MAX_RECORD_BYTES, PIECE_BYTES } from './piece.js';
import { NEWLINE } from './tokens.js';

/** Reads `length` bytes at an offset, or as many as there are. */
type ReadAt = (offset: number, length: number) => Buffer;

/** Read with a range in the hope that its last line ends there. */
const OVERRUN = 16 * 1024;

export interface WholeLines {
  bytes: Buffer;
  /** Whether one more line follows that is too long to keep. */
  oversize: boolean;
}

/** A piece ends with the line that fills it, so only its last line can be too long. */
export function wholeLines(bytes: Buffer): WholeLines {
  const body = bytes.at(-1) === NEWLINE ? bytes.subarray(0, -1) : bytes;
  const lastLineStart = body.lastIndexOf(NEWLINE) + 1;
  const oversize = body.length - lastLineStart > MAX_RECORD_BYTES;
  return { bytes: oversize ? bytes.subarray(0, lastLineStart) : bytes, oversize };
}

export function withFile<T>(file: string, use: (read: ReadAt) => T): T {
  const descriptor = onFile(file, () => openSync(file, 'r'));
  try {
    return use((offset, length) => {
      const bytes = Buffer.allocUnsafe(length);
      let filled = 0;
      for (let got = 1; got > 0 && filled < length; filled += got) {
        got = onFile(file, () => readSync(descriptor, bytes, filled, length - filled, offset + filled));
      }
      return bytes.subarray(0, filled);
    });
  } finally {
    closeSync(descriptor);
  }
}

/** The lines that start in a range. */
export function readRange(file: string, start: number, end: number, overrun: number = OVERRUN): WholeLines {
  const base = Math.max(0, start - 1);
  const bytes = withFile(file, (read) => read(base, end - base + overrun));
  const last = end - 1 - base;
  if (bytes.length <= last) {
    const message = `${nameOf(file)} became shorter while it was being read`;
    throw new FourcellError('invalid-file', message, 'Replay a copy that nothing writes to.');
  }
  const first = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || Infinity;
  if (first > last) return wholeLines(Buffer.alloc(0));
  const stop = bytes.indexOf(NEWLINE, last) + 1;
  const goesOn = stop === 0 && bytes.length > last + overrun && overrun <= MAX_RECORD_BYTES;
  return goesOn ? readRange(file, start, end, 6 * overrun) : wholeLines(bytes.subarray(first, stop || bytes.length));
}

/** How many lines start before `offset`. The first line of a range that starts there is the next. */
export function linesBefore(file: string, offset: number): number {
  return withFile(file, (read) => {
    let lines = 0;
    // A line starts at each byte that follows a newline, and at the first.
    for (let at = 0, before: number | undefined = NEWLINE; at < offset; at += PIECE_BYTES) {
      const block = read(at, Math.min(PIECE_BYTES, offset - at));
      if (block.length === 0) break;
      if (before === NEWLINE) lines++;
      for (let i = block.indexOf(NEWLINE); i >= 0 && i < block.length - 1; i = block.indexOf(NEWLINE, i + 1)) lines++;
      before = block.at(-1);
    }
    return lines;
  });
}
