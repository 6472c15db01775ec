// Turns an input's stored bytes into UTF-8: it unpacks gzip, converts UTF-16, and refuses other binary formats by name.

import { createDecoder, detectEncoding } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { unpackGzip } from './gunzip.js';
import { type Chunks, Lookahead } from './lookahead.js';
import { BLOCK_BYTES } from './piece.js';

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
