// Turns an input's stored bytes into a stream of UTF-8: it unpacks gzip, converts UTF-16, and refuses other binary
// formats by name.

import { closeSync, openSync, readSync } from 'node:fs';
import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { detectEncoding, displayPath, withFileErrors } from '../base/files/read.js';
import { FourcellError } from '../base/problems/error.js';
import { formatNumber } from '../base/problems/words.js';
import { BLOCK_BYTES, type ByteRange } from './piece.js';

export type Chunks = AsyncGenerator<Buffer, void>;

export function makeFileShrankError(file: string): FourcellError {
  const message = `${displayPath(file)} became shorter while it was being read`;
  return new FourcellError('invalid-file', message, 'Replay a copy that nothing writes to.');
}

/** Reads bytes that a file is known to have. */
export function readFileRange(file: string, { start, end }: ByteRange): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  const descriptor = withFileErrors(file, () => openSync(file, 'r'));
  try {
    for (let filled = 0; filled < bytes.length; ) {
      const count = withFileErrors(file, () =>
        readSync(descriptor, bytes.subarray(filled), { position: start + filled }),
      );
      if (count === 0) throw makeFileShrankError(file);
      filled += count;
    }
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** It is read in exact amounts, so the pieces cut from it do not depend on the sizes in which its chunks arrived. */
export class PeekableStream {
  /** How many bytes have been consumed. */
  offset = 0;
  private buffered: Buffer = Buffer.alloc(0);

  constructor(private readonly chunks: AsyncIterator<Buffer, void>) {}

  /** The next `size` bytes, or all that there are, without consuming them. */
  async peek(size: number): Promise<Buffer> {
    const parts = [this.buffered];
    for (let length = this.buffered.length; length < size; ) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      parts.push(value);
      length += value.length;
    }
    if (parts.length > 1) this.buffered = Buffer.concat(parts);
    return this.buffered.subarray(0, size);
  }

  /** Consumes the next `size` bytes, or all that there are. */
  async take(size: number): Promise<Buffer> {
    const bytes = await this.peek(size);
    this.buffered = this.buffered.subarray(bytes.length);
    this.offset += bytes.length;
    return bytes;
  }

  /** Consumes the rest, in blocks of `size` bytes. */
  async *blocks(size: number): Chunks {
    for (let block = await this.take(size); block.length > 0; block = await this.take(size)) yield block;
  }
}

/** How much is given to zlib at once. It unpacks to at most a thousand times as much, which bounds memory. */
const STEP_BYTES = 16 * 1024;

/**
 * Unpacks gzip, and keeps what came before the fault if the data is cut off or corrupt. The data is written to zlib
 * step by step, because a piped stream drops its last output when it fails.
 */
async function* unpackGzip(stored: PeekableStream, onDamage: (how: string) => void): Chunks {
  const output: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: 256 * 1024 }).on('data', (bytes: Buffer) => output.push(bytes));
  // A write that fails never calls back, so the error event must end the wait for it.
  let endWait = (): void => {};
  const outcome = finished(gunzip.on('error', () => endWait())).catch((error: NodeJS.ErrnoException) => error);
  const write = (block: Buffer): Promise<void> =>
    new Promise((resolve) => {
      endWait = resolve;
      gunzip.write(block, () => resolve());
    });

  let bytesRead = 0;
  let hasTrailingData = false;
  for await (const block of stored.blocks(STEP_BYTES)) {
    const unpacked = output.splice(0);
    // zlib stops silently at a zero byte after a member. That is harmless padding only if nothing else follows.
    const hasStopped = gunzip.bytesWritten !== bytesRead;
    // zlib works on this block while the caller works on the one before.
    const writing = hasStopped ? undefined : write(block);
    yield* unpacked;
    await writing;
    hasTrailingData = block.subarray(Math.max(0, gunzip.bytesWritten - bytesRead)).some((byte) => byte !== 0);
    bytesRead += block.length;
    if (hasTrailingData || gunzip.errored) break;
  }
  gunzip.end();
  const failure = await outcome;
  yield* output;
  if (failure && failure.code === 'Z_BUF_ERROR') {
    onDamage(`is cut off: its gzip data ends early, at byte ${formatNumber(bytesRead)}`);
  } else if (failure || hasTrailingData) {
    const reason = failure ? failure.message : 'other data follows the archive';
    onDamage(`is corrupt: its gzip data goes wrong within its first ${formatNumber(bytesRead)} bytes (${reason})`);
  }
}

/** The first bytes of each format, in hex. */
const SIGNATURES = Object.entries({
  gzip: /^1f8b/,
  zstd: /^28b52ffd/,
  xz: /^fd377a585a00/,
  bzip2: /^425a683[1-9]3141/,
  lz4: /^04224d18/,
  zip: /^504b0304/,
  Parquet: /^50415231/,
});
const SIGNATURE_BYTES = 6;
/** A byte that UTF-8 never has. It replaces broken UTF-16, so that the record is unreadable and not misread. */
const INVALID_BYTE = Buffer.of(0xff);

/** Names the archive or binary format that an input's first bytes announce. */
function detectBinaryFormat(head: Buffer): string | undefined {
  const hex = head.toString('hex', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
}

/** Encodes text as UTF-8, with an invalid byte for each half of a character that lacks its other half. */
function encodeStrictly(text: string): Buffer {
  const parts = text.split(/\p{Surrogate}/u).flatMap((part) => [INVALID_BYTE, Buffer.from(part)]);
  return Buffer.concat(parts.slice(1));
}

async function* convertUtf16(input: PeekableStream, isBigEndian: boolean): Chunks {
  const decoder = new StringDecoder('utf16le');
  for await (const block of input.blocks(BLOCK_BYTES)) {
    // Only the last block can have an odd length.
    const units = block.subarray(0, block.length - (block.length % 2));
    yield encodeStrictly(decoder.write(isBigEndian ? units.swap16() : units));
  }
  if (decoder.end() !== '' || input.offset % 2 === 1) yield INVALID_BYTE;
}

/** Returns `stored` itself if it is plain UTF-8. If it is damaged, the result ends early and `onDamage` is told how. */
export async function decodeToUtf8(
  name: string,
  stored: PeekableStream,
  onDamage: (how: string) => void,
): Promise<PeekableStream> {
  let bytes = stored;
  if (detectBinaryFormat(await bytes.peek(SIGNATURE_BYTES)) === 'gzip')
    bytes = new PeekableStream(unpackGzip(bytes, onDamage));
  const head = await bytes.peek(SIGNATURE_BYTES);
  const binaryFormat = detectBinaryFormat(head);
  if (binaryFormat !== undefined) {
    const hint = 'Unpack it first, or give the source a command that prints it as JSON Lines.';
    throw new FourcellError('invalid-file', `${name} holds ${binaryFormat} data, not JSON`, hint);
  }
  const encoding = detectEncoding(head);
  return encoding === 'utf-8' ? bytes : new PeekableStream(convertUtf16(bytes, encoding === 'utf-16be'));
}
