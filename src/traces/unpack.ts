import { decoderOf, encodingOf } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { gunzipped } from './gunzip.js';
import { type Chunks, Lookahead } from './lookahead.js';
import { BLOCK_BYTES } from './piece.js';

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
/** A byte that UTF-8 never has. It stands for broken UTF-16, so that its record is unreadable and not misread. */
const INVALID = Buffer.of(0xff);

/** The archive or binary format that an input's first bytes announce. */
export function packingOf(head: Buffer): string | undefined {
  const hex = head.toString('hex', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
}

async function* fromUtf16(wide: Lookahead, encoding: string): Chunks {
  const decoder = decoderOf(encoding, false);
  let rest = Buffer.alloc(0);
  for await (const block of wide.blocks(BLOCK_BYTES)) {
    const [text, bytes] = [decoder.decode(block, { stream: true }), Buffer.concat([rest, block])];
    rest = bytes.subarray(2 * text.length);
    // The decoder writes U+FFFD for half a character, but a log may also hold that one in its own right.
    const broken = [...text.matchAll(/\ufffd/g)].map(({ index }) => index).filter((at) => isHalf(bytes, at));
    const parts = [-1, ...broken].flatMap((at, i) => [INVALID, Buffer.from(text.slice(at + 1, broken[i]))]);
    yield Buffer.concat(parts.slice(1));
  }
  if (rest.length > 0) yield INVALID;
}

const isHalf = (bytes: Buffer, at: number): boolean => ![0xfffd, 0xfdff].includes(bytes.readUInt16LE(2 * at));

/** An input as UTF-8, however it is stored. It ends early if it is damaged, and `onDamage` hears how. */
export async function unpacked(name: string, stored: Chunks, onDamage: (how: string) => void): Promise<Lookahead> {
  let bytes = new Lookahead(stored);
  if (packingOf(await bytes.head(SIGNATURE_BYTES)) === 'gzip') bytes = new Lookahead(gunzipped(bytes, onDamage));
  const head = await bytes.head(SIGNATURE_BYTES);
  const [packing, encoding] = [packingOf(head), encodingOf(head)];
  if (packing === undefined) return encoding === 'utf-8' ? bytes : new Lookahead(fromUtf16(bytes, encoding));
  const cure = 'Unpack it first, or give the source a command that prints it as JSON Lines.';
  throw new FourcellError('invalid-file', `${name} holds ${packing} data, not JSON`, cure);
}
