import { type Picked, Picker } from './picker.js';
import { OPEN_LIST } from './tokens.js';

/** Finds the values at `recordsPath`. Without one, they are a root list's items, or any other root itself. */
export class PathPicker extends Picker {
  private recordDepth = 0;
  private recordStart = 0;
  private recordLine = 1;

  protected enter(first: number, start: number): boolean {
    const onTheWay = this.follow(first, start);
    if (this.depth === 0) this.recordDepth = this.recordsPath?.length ?? (first === OPEN_LIST ? 1 : 0);
    if (this.depth < this.recordDepth) return onTheWay;
    this.inRecord = this.selected;
    this.recordStart = start;
    this.recordLine = this.line;
    return false;
  }

  protected leave(end: number): void {
    if (this.inRecord) {
      const record = this.pick(this.recordStart, end, this.recordLine);
      if (this.lineWise) this.hold(record);
      else this.picked.push(record);
    }
    this.inRecord = false;
    this.unfollow(end);
  }

  protected settle(found: Picked[]): void {
    this.picked.push(...found);
  }

  protected override wantedFrom(floor: number): number {
    return Math.min(super.wantedFrom(floor), this.inRecord && this.recordStart >= floor ? this.recordStart : Infinity);
  }
}
