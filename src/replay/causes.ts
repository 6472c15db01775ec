import { addBounded, type Bounded } from '../evidence/bounded.js';
import type { TraceRecord } from '../traces/piece.js';
import { addCause, type Cause, MOST_CAUSES, MOST_LOCATIONS } from './ledger.js';

export type Wording = Pick<Cause, 'code' | 'message' | 'hint'>;

/** Gathers one piece's failing records by cause. Only a cause's first record is put into words. */
export class Causes {
  private readonly found = new Map<string, Cause>();
  private readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  add(key: string, { line, path }: TraceRecord, word: () => Wording): void {
    let cause = this.found.get(key);
    if (!cause) {
      cause = { ...word(), count: 0, locations: [] };
      this.found.set(key, cause);
    }
    if (cause.count++ < MOST_LOCATIONS) cause.locations.push({ file: this.file, line, path });
  }

  addTo(into: Bounded<Cause>): void {
    addBounded(into, { entries: [...this.found], rest: null }, MOST_CAUSES, addCause);
  }
}
