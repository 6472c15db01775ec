// A stream of bytes that can be looked into before it is consumed.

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
