import { Scanner } from './scanner.js';

/** The outline of some bytes: how many values they hold, how these are laid out, and how far they are JSON. */
export class Survey extends Scanner {
  values = 0;
  /** Whether a value that spans several lines came to its end. */
  multiLine = false;
  private firstLine = 1;

  constructor(bytes: Buffer) {
    super();
    this.push(bytes);
  }

  protected enter(): boolean {
    this.firstLine = this.line;
    return false;
  }

  protected leave(): void {
    this.values++;
    this.multiLine ||= this.line > this.firstLine;
  }
}
