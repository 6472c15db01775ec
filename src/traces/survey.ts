// Scans some bytes only to learn their shape, without keeping any value.

import { Scanner } from './scanner.js';

/** How many top-level values some bytes hold, how these are laid out, and how far the bytes are JSON. */
export class JsonOutline extends Scanner {
  valueCount = 0;
  /** Whether a value that spans several lines came to its end. */
  hasMultiLineValue = false;
  private valueStartLine = 1;

  constructor(bytes: Buffer) {
    super();
    this.push(bytes);
  }

  protected enter(): boolean {
    this.valueStartLine = this.line;
    return false;
  }

  protected leave(): void {
    this.valueCount++;
    this.hasMultiLineValue ||= this.line > this.valueStartLine;
  }
}
