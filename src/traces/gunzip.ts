import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { digits } from '../problems/words.js';
import type { Chunks, Lookahead } from './lookahead.js';

/** Deflate packs up to a thousand to one, so this also bounds what one step can unpack. */
const STEP_BYTES = 16 * 1024;

/** All that a gzip stream still gives. It is written to step by step: piped, it drops its last output when it fails. */
export async function* gunzipped(stored: Lookahead, onDamage: (how: string) => void): Chunks {
  const output: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: 256 * 1024 }).on('data', (bytes: Buffer) => output.push(bytes));
  // A write that fails never calls back.
  let wake = (_: unknown): void => {};
  const outcome = finished(gunzip.on('error', (error) => wake(error))).catch((error: NodeJS.ErrnoException) => error);
  let [offered, stray] = [0, false];
  for await (const block of stored.blocks(STEP_BYTES)) {
    const ready = output.splice(0);
    // zlib stops without a word at a zero byte after a member. That is padding only if nothing else follows.
    const wanted = gunzip.bytesWritten === offered;
    const written =
      wanted &&
      new Promise((resolve) => {
        wake = resolve;
        gunzip.write(block, resolve);
      });
    yield* ready;
    await written;
    stray = block.subarray(Math.max(0, gunzip.bytesWritten - offered)).some((byte) => byte !== 0);
    offered += block.length;
    if (stray || gunzip.errored) break;
  }
  gunzip.end();
  const failure = await outcome;
  yield* output;
  const reason = failure ? failure.message : 'other data follows the archive';
  if (failure && failure.code === 'Z_BUF_ERROR')
    onDamage(`is cut off: its gzip data ends early, at byte ${digits(offered)}`);
  else if (failure || stray)
    onDamage(`is corrupt: its gzip data goes wrong within its first ${digits(offered)} bytes (${reason})`);
}
