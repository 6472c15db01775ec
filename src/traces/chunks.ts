import { createReadStream } from 'node:fs';
import { encodingOf, fileError } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { outputOf } from './command.js';
import { Damage } from './damage.js';
import { gunzipped } from './gunzip.js';
import type { TraceInput } from './piece.js';
import { fromUtf16 } from './utf16.js';

export type Chunks = AsyncGenerator<Buffer, void>;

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

/** The archive or binary format that an input's first bytes announce. */
export function packingOf(head: Buffer): string | undefined {
  const hex = head.toString('hex', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
}

/** Looks at the start of a stream without using it up. Damage that it meets is kept for its place in the stream. */
export class Lookahead {
  private readonly rest: Chunks;
  private seen: Buffer[] = [];
  private size = 0;
  private ended = false;
  private damage: Damage | undefined;

  constructor(rest: Chunks) {
    this.rest = rest;
  }

  /** The first `size` bytes, or all that there are. */
  async head(size: number): Promise<Buffer> {
    try {
      while (this.size < size && !this.ended) {
        const next = await this.rest.next();
        if (next.done) this.ended = true;
        else {
          this.seen.push(next.value);
          this.size += next.value.length;
        }
      }
    } catch (thrown) {
      if (!(thrown instanceof Damage)) throw thrown;
      [this.damage, this.ended] = [thrown, true];
    }
    return Buffer.concat(this.seen, Math.min(size, this.size));
  }

  async *all(): Chunks {
    try {
      for (let chunk = this.seen.shift(); chunk; chunk = this.seen.shift()) yield chunk;
      if (this.damage) throw this.damage;
      yield* this.rest;
    } finally {
      await this.rest.return();
    }
  }
}

async function* storedBytes(input: TraceInput, onRead: (bytes: number) => void): Chunks {
  const source =
    'file' in input
      ? createReadStream(input.file, { highWaterMark: 256 * 1024 })
      : 'stream' in input
        ? input.stream
        : outputOf(input);
  try {
    for await (const chunk of source) {
      const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
      onRead(bytes.length);
      yield bytes;
    }
  } catch (thrown) {
    throw fileError(thrown, 'file' in input ? input.file : input.name);
  }
}

/** An input as UTF-8, however it is stored. `onRead` counts the stored bytes. */
export async function* chunksOf(input: TraceInput, onRead: (bytes: number) => void): Chunks {
  const stored = storedBytes(input, onRead);
  try {
    const outer = new Lookahead(stored);
    const zipped = packingOf(await outer.head(SIGNATURE_BYTES)) === 'gzip';
    const inner = zipped ? new Lookahead(gunzipped(outer.all())) : outer;
    const head = await inner.head(SIGNATURE_BYTES);
    const packing = packingOf(head);
    if (packing !== undefined) {
      throw new FourcellError(
        'invalid-file',
        `${input.name} holds ${packing} data, not JSON`,
        'Unpack it first, or give the source a command that prints it as JSON Lines.',
      );
    }
    const encoding = encodingOf(head);
    yield* encoding === 'utf-8' ? inner.all() : fromUtf16(inner.all(), encoding);
  } finally {
    await stored.return();
  }
}
