// Reads the lines in a byte range of a file, so that processes and shards can share a JSON Lines file.

import { closeSync, openSync, readSync } from 'node:fs';
import { displayPath, withFileErrors } from '../base/files/read.js';
import { FourcellError } from '../base/problems/error.js';
import { MAX_RECORD_BYTES, PIECE_BYTES } from './piece.js';
import { NEWLINE } from './scanner.js';

/** Reads `length` bytes at an offset, or as many as there are. */
type ReadAt = (offset: number, length: number) => Buffer;

/** How far past a range to read at first, to find the end of its last line. */
const FIRST_OVERRUN_BYTES = 16 * 1024;

export interface WholeLines {
  bytes: Buffer;
  /** Whether one more line follows that is too long to keep. */
  oversize: boolean;
}

/** A piece ends with the line that fills it, so only its last line can be too long. */
export function dropOversizeLine(bytes: Buffer): WholeLines {
  const body = bytes.at(-1) === NEWLINE ? bytes.subarray(0, -1) : bytes;
  const lastLineStart = body.lastIndexOf(NEWLINE) + 1;
  const oversize = body.length - lastLineStart > MAX_RECORD_BYTES;
  return { bytes: oversize ? bytes.subarray(0, lastLineStart) : bytes, oversize };
}

/** Opens a file for reading at any offset, and closes it afterwards. */
export function withFile<T>(file: string, use: (read: ReadAt) => T): T {
  const descriptor = withFileErrors(file, () => openSync(file, 'r'));
  try {
    return use((offset, length) => {
      const bytes = Buffer.allocUnsafe(length);
      let filled = 0;
      for (let count = 1; count > 0 && filled < length; filled += count) {
        count = withFileErrors(file, () => readSync(descriptor, bytes, filled, length - filled, offset + filled));
      }
      return bytes.subarray(0, filled);
    });
  } finally {
    closeSync(descriptor);
  }
}

/** Reads the whole of each line that starts in a range. */
export function readLinesInRange(
  file: string,
  start: number,
  end: number,
  overrun: number = FIRST_OVERRUN_BYTES,
): WholeLines {
  // The byte before the range tells whether a line starts at its first byte.
  const offset = Math.max(0, start - 1);
  const bytes = withFile(file, (read) => read(offset, end - offset + overrun));
  const lastInRange = end - 1 - offset;
  if (bytes.length <= lastInRange) {
    const message = `${displayPath(file)} became shorter while it was being read`;
    throw new FourcellError('invalid-file', message, 'Replay a copy that nothing writes to.');
  }
  const firstLineStart = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || Infinity;
  if (firstLineStart > lastInRange) return { bytes: Buffer.alloc(0), oversize: false };
  const lastLineEnd = bytes.indexOf(NEWLINE, lastInRange) + 1;
  const mustReadMore = lastLineEnd === 0 && bytes.length > lastInRange + overrun && overrun <= MAX_RECORD_BYTES;
  if (mustReadMore) return readLinesInRange(file, start, end, 6 * overrun);
  return dropOversizeLine(bytes.subarray(firstLineStart, lastLineEnd || bytes.length));
}

/** Counts the lines that start before `offset`. */
export function countLinesBefore(file: string, offset: number): number {
  return withFile(file, (read) => {
    let lines = 0;
    // A line starts at each byte that follows a newline, and at the first.
    for (let at = 0, previousByte: number | undefined = NEWLINE; at < offset; at += PIECE_BYTES) {
      const block = read(at, Math.min(PIECE_BYTES, offset - at));
      if (block.length === 0) break;
      if (previousByte === NEWLINE) lines++;
      for (let i = block.indexOf(NEWLINE); i >= 0 && i < block.length - 1; i = block.indexOf(NEWLINE, i + 1)) lines++;
      previousByte = block.at(-1);
    }
    return lines;
  });
}
