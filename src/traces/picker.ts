// Finds the records in a stream of JSON as the scanner passes over it, and keeps their bytes to be parsed later. It
// also has the test of a source's url globs.

import { formatPath, isWildcard, type Key, type Path, type Step } from '../base/json/path.js';
import { matchesPattern } from '../base/problems/words.js';
import type { TraceLayout } from './layout.js';
import { MAX_RECORD_BYTES, UNREADABLE } from './piece.js';
import { OPEN_LIST, OPEN_OBJECT, Scanner } from './scanner.js';

/** A record that has been found but not parsed. */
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

const MAX_HELD_RECORDS = 8192;

function matchesStep(step: Step | undefined, key: Key | undefined): boolean {
  return isWildcard(step) ? (step.every === 'item') === (typeof key === 'number') : step === key;
}

/**
 * The records are the values at `recordsPath`. Without one, they are the items of a top-level list, or else the
 * top-level value. Records in a line are held back until it ends, since the line may turn out to be torn.
 */
export class Picker extends Scanner {
  /** The records found so far. The caller empties it. */
  readonly picked: Picked[] = [];
  protected held: Picked[] = [];
  protected readonly recordsPath: Path | undefined;
  private readonly layout: TraceLayout;
  /** The offset and the line at which each open value starts, by its depth. */
  protected readonly starts: number[] = [];
  protected readonly startLines: number[] = [];
  private recordDepth = 0;
  /** True until the open top-level value shows a record, or an empty collection where the records would be. */
  private rootLacksPath = false;
  /** How many steps of `recordsPath` lead to the open value. It is -1 between top-level values. */
  private matchedSteps = -1;
  /** True from entering the list or map that a wildcard stands for, until something in it is entered. */
  private isEmptyCollection = false;

  constructor(layout: TraceLayout, recordsPath: Path | undefined) {
    super();
    this.layout = layout;
    this.linesStandAlone = layout === 'lines';
    this.recordsPath = recordsPath;
  }

  protected enter(first: number, start: number): boolean {
    const isOnPath = this.follow(first, start);
    if (this.depth === 0) this.recordDepth = this.recordsPath?.length ?? (first === OPEN_LIST ? 1 : 0);
    this.inRecord = this.depth === this.recordDepth && this.selected;
    return this.depth < this.recordDepth && isOnPath;
  }

  protected leave(end: number): void {
    if (this.inRecord && this.linesStandAlone) this.hold(this.pick(end));
    else if (this.inRecord) this.picked.push(this.pick(end));
    this.inRecord = false;
    this.unfollow(end);
  }

  /** Passes on records that were held back, now that no torn line can undo them. */
  protected settle(found: Picked[]): void {
    this.picked.push(...found);
  }

  /** Passes on all the records that are held back. */
  release(): void {
    if (this.held.length > 0) this.settle(this.held.splice(0));
  }

  /** Holds a record back. To bound memory, the older half is passed on when there are too many. */
  protected hold(found: Picked): void {
    this.held.push(found);
    const holdsTooMuch =
      this.held.length > MAX_HELD_RECORDS || found.end - (this.held[0] as Picked).end > MAX_RECORD_BYTES;
    if (holdsTooMuch) this.settle(this.held.splice(0, this.held.length >> 1));
  }

  /** Whether the value being entered or left is at `recordsPath` or inside what is. */
  protected get selected(): boolean {
    return this.matchedSteps === (this.recordsPath?.length ?? 0);
  }

  /** Call it on entering a value. It returns whether the value is at `recordsPath` or on the way there. */
  protected follow(first: number, start: number): boolean {
    const { depth, recordsPath: path = [] } = this;
    this.starts[depth] = start;
    this.startLines[depth] = this.line;
    if (depth === 0) this.rootLacksPath = true;
    else if (this.matchedSteps !== depth - 1 || !matchesStep(path[depth - 1], this.location[depth - 1])) return false;
    this.matchedSteps = depth;
    const next = path[depth];
    if (next === undefined) this.rootLacksPath = false;
    this.isEmptyCollection = isWildcard(next) && first === (next.every === 'item' ? OPEN_LIST : OPEN_OBJECT);
    return true;
  }

  /** Call it on leaving a value, after anything found in it is held. */
  protected unfollow(end: number): void {
    if (this.matchedSteps === this.depth) this.matchedSteps--;
    if (this.isEmptyCollection) this.rootLacksPath = false;
    this.isEmptyCollection = false;
    if (this.depth > 0) return;
    if (this.rootLacksPath) this.hold(this.pick(end, UNREADABLE.path));
    this.rootLacksPath = false;
    if (!this.linesStandAlone) this.release();
  }

  /** Makes a record of the value that is being left. */
  protected pick(end: number, unreadable?: string): Picked {
    const start = this.starts[this.depth] as number;
    const line = this.startLines[this.depth] as number;
    const parts = end - start > MAX_RECORD_BYTES ? [] : [this.slice(start, end)];
    const path = this.depth === 0 ? '' : formatPath(this.location.slice(0, this.depth));
    return { line, path, parts, end, unreadable: unreadable ?? (parts.length > 0 ? undefined : UNREADABLE.size) };
  }

  protected override endLine(end: number, isTorn: boolean): void {
    if (isTorn) {
      this.held = [];
      this.rootLacksPath = this.inRecord = false;
      this.starts[0] = this.lineStart;
      this.startLines[0] = this.line;
      this.picked.push(this.pick(end, UNREADABLE.syntax));
    } else this.release();
    if (this.layout === 'long-line' && end - this.lineStart > MAX_RECORD_BYTES) this.linesStandAlone = true;
  }
}

/** A test of a URL or its path, with or without the query. Only `*` is special, since URLs are full of `?` and `[`. */
export function makeUrlMatcher(globs: readonly string[]): (url: string) => boolean {
  return (url) => {
    const path = url.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#]*\/?/i, '/');
    const forms = [url, path].flatMap((form) => [form, form.replace(/[?#].*/s, '')]);
    return globs.some((glob) => forms.some((form) => matchesPattern(glob, form)));
  };
}
