import { MAX_RECORD_BYTES, PIECE_BYTES } from './piece.js';

/** The recent bytes of a stream, by their offset in it. Bytes are never overwritten, so a slice stays valid. */
export class Window {
  bytes: Buffer = Buffer.alloc(0);
  /** The offset in the stream of `bytes[0]`. */
  base = 0;
  /** How much of `bytes` is filled. */
  length = 0;

  /** Adds a chunk, and may forget what lies before `keepFrom`. */
  append(chunk: Buffer, keepFrom: number): void {
    if (this.length + chunk.length <= this.bytes.length) {
      this.length += chunk.copy(this.bytes, this.length);
      return;
    }
    const kept = this.bytes.subarray(keepFrom - this.base, this.length);
    this.base = keepFrom;
    this.length = kept.length + chunk.length;
    if (kept.length === 0) this.bytes = chunk;
    else {
      // Room costs no memory until it is written to, whereas growing in steps leaves a copy behind each time.
      const room = kept.length < PIECE_BYTES ? PIECE_BYTES : MAX_RECORD_BYTES;
      this.bytes = Buffer.allocUnsafe(this.length + room);
      chunk.copy(this.bytes, kept.copy(this.bytes));
    }
  }

  slice(start: number, end: number): Buffer {
    return this.bytes.subarray(start - this.base, end - this.base);
  }
}
