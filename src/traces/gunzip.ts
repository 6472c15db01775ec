import { createGunzip } from 'node:zlib';
import { digits } from '../problems/words.js';
import { Damage } from './damage.js';

/** Deflate packs up to a thousand to one, so this also bounds what one step can unpack. */
const BLOCK_BYTES = 16 * 1024;

/** Blocks of one size, so that what a corrupt archive still gives does not depend on how its bytes arrived. */
async function* blocksOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    for (; rest.length >= BLOCK_BYTES; rest = rest.subarray(BLOCK_BYTES)) yield rest.subarray(0, BLOCK_BYTES);
  }
  if (rest.length > 0) yield rest;
}

/**
 * Unpacks every member of a gzip stream, and throws `Damage` after the last bytes that it could read.
 * Blocks are written one by one because a piped stream drops the output that it holds when it fails.
 */
export async function* gunzipped(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  const output: Buffer[] = [];
  let failure: NodeJS.ErrnoException | undefined;
  let wake = (): void => {};
  gunzip.on('data', (bytes: Buffer) => output.push(bytes));
  gunzip.on('error', (error) => {
    failure = error;
  });
  const closed = new Promise((resolve) => gunzip.once('close', resolve)).then(() => wake());
  const write = (block: Buffer): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
      gunzip.write(block, () => resolve());
    });
  let offered = 0;
  let stray = false;
  try {
    for await (const block of blocksOf(chunks)) {
      const ready = output.splice(0);
      // zlib stops without a word at a zero byte after a member. That is padding only if nothing else follows.
      const written = gunzip.bytesWritten === offered ? write(block) : undefined;
      yield* ready;
      await written;
      stray = block.subarray(Math.max(0, gunzip.bytesWritten - offered)).some((byte) => byte !== 0);
      offered += block.length;
      if (stray || failure) break;
    }
    if (!failure) gunzip.end();
    await closed;
    yield* output;
  } finally {
    gunzip.destroy();
  }
  if (failure?.code === 'Z_BUF_ERROR')
    throw new Damage(`is cut off: its gzip data ends early, at byte ${digits(offered)}`);
  if (failure || stray) {
    const reason = failure?.message ?? 'other data follows the archive';
    throw new Damage(`is corrupt: its gzip data goes wrong within its first ${digits(offered)} bytes (${reason})`);
  }
}
