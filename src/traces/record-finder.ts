// Finds the records in a stream of JSON as the scanner passes over it, and keeps their bytes to be parsed later.

import { formatPath, isWildcard, type Key, type Path, type Step } from '../base/json/path.js';
import type { TraceLayout } from './layout.js';
import { type FoundRecord, MAX_RECORD_BYTES, NO_BYTES, UNREADABLE } from './piece.js';
import { type ScanMode, type ScannedValue, Scanner } from './scanner.js';

export interface LocatedRecord extends FoundRecord {
  /** The offset in the input at which it ends. */
  end: number;
}

const MAX_HELD_RECORDS = 8192;

function matchesStep(step: Step | undefined, key: Key | undefined): boolean {
  return isWildcard(step) ? (step.every === 'item') === (typeof key === 'number') : step === key;
}

/** The keys that lead to a value from the top level. */
function listKeys({ parent, key }: ScannedValue): Key[] {
  return parent ? [...listKeys(parent), key as Key] : [];
}

/**
 * The records are the values at `recordsPath`. Without one, they are the items of a top-level list, or else the
 * top-level value. Records are held back until their line or top-level value ends, since a line may turn out to be torn.
 */
export class RecordFinder extends Scanner {
  /** The records found so far. The caller empties it. */
  readonly found: LocatedRecord[] = [];
  private held: LocatedRecord[] = [];
  /** Whether the open top-level value has shown a record, or an empty collection where the records would be. */
  private rootHasPath = false;

  constructor(
    private readonly layout: TraceLayout,
    private readonly recordsPath: Path | undefined,
  ) {
    super();
    this.linesStandAlone = layout === 'lines';
  }

  /** Ends the stream, and passes on all that is held back. False if the stream breaks off. */
  override end(): boolean {
    const endedCleanly = super.end();
    this.emitHeld();
    return endedCleanly;
  }

  protected enter(value: ScannedValue): ScanMode {
    if (this.isRecord(value)) return 'skim';
    return this.isOnPath(value) ? 'search' : 'check';
  }

  /** Holds a value that has ended, if it is a record. */
  protected examine(value: ScannedValue, end: number): void {
    if (this.isRecord(value)) this.hold(this.makeRecord(value, end));
  }

  protected leave(value: ScannedValue, end: number): void {
    this.examine(value, end);
    this.rootHasPath ||= this.completesPath(value);
    if (value.parent) return;
    if (!this.rootHasPath) this.hold(this.makeRecord(value, end, UNREADABLE.path));
    this.rootHasPath = false;
    if (!this.linesStandAlone) this.emitHeld();
  }

  protected override endLine(end: number, isTorn: boolean): void {
    if (isTorn) {
      this.held = [];
      this.rootHasPath = false;
      this.found.push(this.sliceRecord(this.line, this.lineStart, end, UNREADABLE.syntax));
    } else this.emitHeld();
    if (this.layout === 'long-line' && end - this.lineStart > MAX_RECORD_BYTES) this.linesStandAlone = true;
  }

  /** Whether a value is at `recordsPath`, or inside what is. */
  protected isSelected(value: ScannedValue): boolean {
    return value.depth >= (this.recordsPath?.length ?? 0) && this.isOnPath(value);
  }

  protected makeRecord(value: ScannedValue, end: number, unreadable?: string): LocatedRecord {
    const record = this.sliceRecord(value.line, value.start, end, unreadable);
    if (value.parent) record.path = formatPath(listKeys(value));
    return record;
  }

  /** Holds a record back. To bound memory, the older half is passed on when there are too many. */
  protected hold(found: LocatedRecord): void {
    const { held } = this;
    held.push(found);
    const holdsTooMuch =
      held.length > MAX_HELD_RECORDS || found.end - (held[0] as LocatedRecord).end > MAX_RECORD_BYTES;
    if (holdsTooMuch) this.emit(held.splice(0, held.length >> 1));
  }

  /** Passes on records that were held back. */
  protected emit(found: LocatedRecord[]): void {
    this.found.push(...found);
  }

  private emitHeld(): void {
    if (this.held.length > 0) this.emit(this.held.splice(0));
  }

  private sliceRecord(line: number, start: number, end: number, unreadable: string | undefined): LocatedRecord {
    if (end - start <= MAX_RECORD_BYTES) return { line, end, bytes: this.slice(start, end), unreadable };
    return { line, end, bytes: NO_BYTES, unreadable: unreadable ?? UNREADABLE.size };
  }

  /** Whether a value is on the way to `recordsPath`, at it, or inside what is. */
  private isOnPath({ parent, key, depth }: ScannedValue): boolean {
    if (!parent || !this.recordsPath) return true;
    const step = this.recordsPath[depth - 1];
    return (step === undefined || matchesStep(step, key)) && this.isOnPath(parent);
  }

  private isRecord(value: ScannedValue): boolean {
    if (this.recordsPath) return value.depth === this.recordsPath.length && this.isOnPath(value);
    return value.parent !== undefined || value.kind !== '[';
  }

  /** Whether a value is at `recordsPath`, or is an empty list or map that one of the path's wildcards stands for. */
  private completesPath(value: ScannedValue): boolean {
    const next = this.recordsPath?.[value.depth];
    const isEmptyCollection =
      isWildcard(next) && value.kind === (next.every === 'item' ? '[' : '{') && value.childCount === 0;
    return (next === undefined || isEmptyCollection) && this.isOnPath(value);
  }
}
