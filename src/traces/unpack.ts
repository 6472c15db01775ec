// Turns an input's stored bytes into a stream of UTF-8: it unpacks gzip, converts UTF-16, and refuses other binary
// formats by name.

import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { createDecoder, detectEncoding } from '../base/files/read.js';
import { FourcellError } from '../base/problems/error.js';
import { formatNumber } from '../base/problems/words.js';
import { BLOCK_BYTES } from './piece.js';

export type Chunks = AsyncGenerator<Buffer, void>;

/** It is read in exact amounts, so the pieces cut from it do not depend on the sizes in which its chunks arrived. */
export class Lookahead {
  private readonly chunks: Chunks;
  private buffered: Buffer = Buffer.alloc(0);

  constructor(chunks: Chunks) {
    this.chunks = chunks;
  }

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
async function* unpackGzip(stored: Lookahead, onDamage: (how: string) => void): Chunks {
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
export function detectPacking(head: Buffer): string | undefined {
  const hex = head.toString('hex', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
}

/** The decoder writes U+FFFD for half a character, but a log may also really hold U+FFFD, in either byte order. */
function findBrokenCharacters(text: string, utf16: Buffer): number[] {
  const indexes = [...text.matchAll(/\ufffd/g)].map(({ index }) => index);
  return indexes.filter((index) => ![0xfffd, 0xfdff].includes(utf16.readUInt16LE(2 * index)));
}

async function* convertUtf16(input: Lookahead, encoding: string): Chunks {
  const decoder = createDecoder(encoding, false);
  let undecoded = Buffer.alloc(0);
  for await (const block of input.blocks(BLOCK_BYTES)) {
    const text = decoder.decode(block, { stream: true });
    const bytes = Buffer.concat([undecoded, block]);
    undecoded = bytes.subarray(2 * text.length);
    const parts: Buffer[] = [];
    let start = 0;
    for (const broken of findBrokenCharacters(text, bytes)) {
      parts.push(Buffer.from(text.slice(start, broken)), INVALID_BYTE);
      start = broken + 1;
    }
    yield Buffer.concat([...parts, Buffer.from(text.slice(start))]);
  }
  if (undecoded.length > 0) yield INVALID_BYTE;
}

/** If the input is damaged, the result ends early and `onDamage` is told how. */
export async function decodeToUtf8(name: string, stored: Chunks, onDamage: (how: string) => void): Promise<Lookahead> {
  let bytes = new Lookahead(stored);
  if (detectPacking(await bytes.peek(SIGNATURE_BYTES)) === 'gzip') bytes = new Lookahead(unpackGzip(bytes, onDamage));
  const head = await bytes.peek(SIGNATURE_BYTES);
  const packing = detectPacking(head);
  if (packing !== undefined) {
    const hint = 'Unpack it first, or give the source a command that prints it as JSON Lines.';
    throw new FourcellError('invalid-file', `${name} holds ${packing} data, not JSON`, hint);
  }
  const encoding = detectEncoding(head);
  return encoding === 'utf-8' ? bytes : new Lookahead(convertUtf16(bytes, encoding));
}
