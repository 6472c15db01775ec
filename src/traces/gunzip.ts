// Unpacks gzip, and keeps what came before the fault if the data is cut off or corrupt.

import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { formatNumber } from '../problems/words.js';
import type { Chunks, Lookahead } from './lookahead.js';

/** How much is given to zlib at once. It unpacks to at most a thousand times as much, which bounds memory. */
const STEP_BYTES = 16 * 1024;

/** The data is written to zlib step by step, because a piped stream drops its last output when it fails. */
export async function* unpackGzip(stored: Lookahead, onDamage: (how: string) => void): Chunks {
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
