import { closeSync, openSync, readSync } from 'node:fs';
import { fileError, nameOf } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { MAX_RECORD_BYTES, PIECE_BYTES } from './piece.js';
import { countNewlines, NEWLINE } from './tokens.js';

/** Reads `length` bytes at an offset, or as many as there are. */
type Read = (offset: number, length: number) => Buffer;

/** Read with a range in the hope that its last line ends there. */
const OVERRUN = 16 * 1024;

export function withFile<T>(file: string, use: (read: Read) => T): T {
  let descriptor: number | undefined;
  try {
    const opened = openSync(file, 'r');
    descriptor = opened;
    return use((offset, length) => {
      const bytes = Buffer.allocUnsafe(length);
      let filled = 0;
      for (let got = 1; got > 0 && filled < length; filled += got) {
        got = readSync(opened, bytes, filled, length - filled, offset + filled);
      }
      return bytes.subarray(0, filled);
    });
  } catch (thrown) {
    throw fileError(thrown, file);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Where the line that reaches `offset` ends, or some place past `limit` if it goes on so far. */
function lineEnd(read: Read, offset: number, limit: number): number {
  let at = offset;
  while (at <= limit) {
    const block = read(at, 256 * 1024);
    const newline = block.indexOf(NEWLINE);
    if (newline >= 0 || block.length === 0) return at + Math.max(0, newline);
    at += block.length;
  }
  return at;
}

/** The lines that start in a range. With `oversize`, the last of them is too long and is left out. */
export function readRange(file: string, start: number, end: number): { bytes: Buffer; oversize: boolean } {
  return withFile(file, (read) => {
    const base = Math.max(0, start - 1);
    const bytes = read(base, end - base + OVERRUN);
    const last = end - 1 - base;
    if (bytes.length <= last) {
      const message = `${nameOf(file)} became shorter while it was being read`;
      throw new FourcellError('invalid-file', message, 'Replay a copy that nothing writes to.');
    }
    const first = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || Infinity;
    if (first > last) return { bytes: bytes.subarray(0, 0), oversize: false };
    const newline = bytes.indexOf(NEWLINE, last);
    if (newline >= 0) return { bytes: bytes.subarray(first, newline + 1), oversize: false };
    const lastLineStart = bytes.lastIndexOf(NEWLINE) + 1;
    const limit = base + lastLineStart + MAX_RECORD_BYTES;
    const stop = lineEnd(read, base + bytes.length, limit);
    if (stop > limit) return { bytes: bytes.subarray(first, lastLineStart), oversize: true };
    return { bytes: read(base + first, stop - base - first), oversize: false };
  });
}

/** How many lines start before `offset`. The first line of a range that starts there is the next. */
export function linesBefore(file: string, offset: number): number {
  return withFile(file, (read) => {
    let lines = 0;
    let atLineStart = true;
    for (let at = 0; at < offset; at += PIECE_BYTES) {
      const block = read(at, Math.min(PIECE_BYTES, offset - at));
      if (block.length === 0) break;
      lines += Number(atLineStart) + countNewlines(block.subarray(0, -1));
      atLineStart = block.at(-1) === NEWLINE;
    }
    return lines;
  });
}
