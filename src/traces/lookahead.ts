export type Chunks = AsyncGenerator<Buffer, void>;

/** A stream that is read by amounts, so that nothing made of it depends on how its bytes arrived. */
export class Lookahead {
  private readonly chunks: Chunks;
  private held: Buffer = Buffer.alloc(0);

  constructor(chunks: Chunks) {
    this.chunks = chunks;
  }

  /** The next `size` bytes, or all that there are, without using them up. */
  async head(size: number): Promise<Buffer> {
    const parts = [this.held];
    for (let length = this.held.length; length < size; ) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      parts.push(value);
      length += value.length;
    }
    if (parts.length > 1) this.held = Buffer.concat(parts);
    return this.held.subarray(0, size);
  }

  async take(size: number): Promise<Buffer> {
    const head = await this.head(size);
    this.held = this.held.subarray(head.length);
    return head;
  }

  async *blocks(size: number): Chunks {
    for (let block = await this.take(size); block.length > 0; block = await this.take(size)) yield block;
  }
}
