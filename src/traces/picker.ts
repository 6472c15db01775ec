import { formatPath, isWildcard, type Key, type Path, type Step } from '../json/path.js';
import type { TraceLayout } from './layout.js';
import { MAX_RECORD_BYTES, UNREADABLE } from './piece.js';
import { Scanner } from './scanner.js';
import { OPEN_LIST, OPEN_OBJECT } from './tokens.js';

/** A record that is not parsed yet. */
export interface Picked {
  line: number;
  /** Empty for a whole line or document. */
  path: string;
  /** Its text, in parts. There are none if it is too long to keep. */
  parts: Buffer[];
  /** The offset in the input at which it ends. */
  end: number;
  unreadable?: string | undefined;
}

const MOST_HELD = 8192;

function admits(step: Step | undefined, key: Key | undefined): boolean {
  return isWildcard(step) ? (step.every === 'item') === (typeof key === 'number') : step === key;
}

/**
 * Finds the values at `recordsPath`. Without one, they are a root list's items, or any other root itself. What it finds
 * in a line is held until that ends, since a tear may still undo it; past 16 MiB it is let go regardless.
 */
export class Picker extends Scanner {
  /** The records so far. The caller empties it. */
  readonly picked: Picked[] = [];
  protected held: Picked[] = [];
  protected readonly recordsPath: Path | undefined;
  private readonly layout: TraceLayout;
  /** Where each open value starts, by its depth. */
  protected readonly starts: number[] = [];
  protected readonly startLines: number[] = [];
  private recordDepth = 0;
  /** Whether the open root has shown neither a match nor an empty container of matches. */
  private lacking = false;
  /** How many steps of `recordsPath` lead to the open value. It is -1 between roots. */
  private matched = -1;
  private emptyWildcard = false;

  constructor(layout: TraceLayout, recordsPath: Path | undefined) {
    super();
    this.layout = layout;
    this.lineWise = layout === 'lines';
    this.recordsPath = recordsPath;
  }

  protected enter(first: number, start: number): boolean {
    const onTheWay = this.follow(first, start);
    if (this.depth === 0) this.recordDepth = this.recordsPath?.length ?? (first === OPEN_LIST ? 1 : 0);
    this.inRecord = this.depth === this.recordDepth && this.selected;
    return this.depth < this.recordDepth && onTheWay;
  }

  protected leave(end: number): void {
    if (this.inRecord && this.lineWise) this.hold(this.pick(end));
    else if (this.inRecord) this.picked.push(this.pick(end));
    this.inRecord = false;
    this.unfollow(end);
  }

  /** Decides what becomes of something found, once it is certain. */
  protected settle(found: Picked[]): void {
    this.picked.push(...found);
  }

  /** Lets go of all that is held. */
  release(): void {
    if (this.held.length > 0) this.settle(this.held.splice(0));
  }

  protected hold(found: Picked): void {
    this.held.push(found);
    const crowded = this.held.length > MOST_HELD || found.end - (this.held[0] as Picked).end > MAX_RECORD_BYTES;
    if (crowded) this.settle(this.held.splice(0, this.held.length >> 1));
  }

  /** Whether the value being entered or left is at `recordsPath` or inside what is. */
  protected get selected(): boolean {
    return this.matched === (this.recordsPath?.length ?? 0);
  }

  /** To be called on entering a value. It answers whether the value is at `recordsPath` or on the way there. */
  protected follow(first: number, start: number): boolean {
    const { depth, recordsPath: path = [] } = this;
    this.starts[depth] = start;
    this.startLines[depth] = this.line;
    if (depth === 0) this.lacking = true;
    else if (this.matched !== depth - 1 || !admits(path[depth - 1], this.location[depth - 1])) return false;
    this.matched = depth;
    const next = path[depth];
    if (next === undefined) this.lacking = false;
    this.emptyWildcard = isWildcard(next) && first === (next.every === 'item' ? OPEN_LIST : OPEN_OBJECT);
    return true;
  }

  /** To be called on leaving a value, after anything found in it is held. */
  protected unfollow(end: number): void {
    if (this.matched === this.depth) this.matched--;
    if (this.emptyWildcard) this.lacking = false;
    this.emptyWildcard = false;
    if (this.depth > 0) return;
    if (this.lacking) this.hold(this.pick(end, UNREADABLE.path));
    this.lacking = false;
    if (!this.lineWise) this.release();
  }

  /** The value being left, as a record. */
  protected pick(end: number, unreadable?: string): Picked {
    const [start, line] = [this.starts[this.depth] as number, this.startLines[this.depth] as number];
    const parts = end - start > MAX_RECORD_BYTES ? [] : [this.slice(start, end)];
    const path = this.depth === 0 ? '' : formatPath(this.location.slice(0, this.depth));
    return { line, path, parts, end, unreadable: unreadable ?? (parts.length > 0 ? undefined : UNREADABLE.size) };
  }

  protected override endLine(end: number, torn: boolean): void {
    if (torn) {
      this.held = [];
      this.lacking = this.inRecord = false;
      [this.starts[0], this.startLines[0]] = [this.lineStart, this.line];
      this.picked.push(this.pick(end, UNREADABLE.syntax));
    } else this.release();
    if (this.layout === 'long-line' && end - this.lineStart > MAX_RECORD_BYTES) this.lineWise = true;
  }
}
