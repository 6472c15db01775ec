import type { Key } from '../json/path.js';
import { MAX_DEPTH } from '../json/value.js';
import { RECORDINGS, type Sketch, type Turn } from './formats.js';
import type { TraceLayout } from './layout.js';
import { PendingCalls } from './pending-calls.js';
import { type Picked, Picker } from './picker.js';
import { type Selection, type TraceFormat, UNREADABLE } from './piece.js';
import { OPEN_LIST, OPEN_OBJECT, QUOTE } from './tokens.js';
import { urlGlobs } from './url-globs.js';

interface Found extends Picked {
  turn?: Turn;
  location?: Key[];
  selected?: boolean;
}

const UNSKETCHED: Sketch = {};

function choiceOf({ format, tool, url }: Selection): ((name: string) => boolean) | undefined {
  if (format === 'har') return url?.length ? urlGlobs(url) : undefined;
  return tool?.length ? (name) => tool.includes(name) : undefined;
}

/** Whether a result and the call after it are two members of one object, written in that order. */
function arePair({ turn: answer, location: a = [] }: Found, { turn: call, location: b = [] }: Found): boolean {
  if (call?.is !== 'call' || answer === undefined || answer.is === 'call' || answer.id !== call.id) return false;
  return (
    a.length === b.length && typeof a.at(-1) === 'string' && a.every((key, i) => (key === b[i]) === i < a.length - 1)
  );
}

/**
 * Finds a recording's results at any depth. An object's keys come in any order, so what it is shows only at its end:
 * until then, each open object has a sketch.
 */
export class FormatPicker extends Picker {
  private readonly recording: (typeof RECORDINGS)[TraceFormat];
  private readonly chosen: ((name: string) => boolean) | undefined;
  private readonly pending = new PendingCalls();
  /** For each open value, by its depth. */
  private readonly firstBytes: number[] = [];
  private readonly sketches: (Sketch | undefined)[] = [];

  constructor(layout: TraceLayout, format: TraceFormat, selection: Selection) {
    super(layout, selection.recordsPath);
    this.recording = RECORDINGS[format];
    this.chosen = choiceOf(selection);
  }

  protected override enter(first: number, start: number): boolean {
    this.follow(first, start);
    this.firstBytes[this.depth] = first;
    this.sketches[this.depth] = undefined;
    return this.depth < MAX_DEPTH;
  }

  protected override leave(end: number): void {
    const { depth, location, sketches } = this;
    const [first, sketch] = [this.firstBytes[depth], sketches[depth]];
    const key = depth > 0 ? location[depth - 1] : undefined;
    const isContainer = first === OPEN_OBJECT || first === OPEN_LIST;
    const turn = sketch && this.recording.turnOf(sketch, typeof key === 'number' ? location[depth - 2] : undefined);
    if (turn || (isContainer && depth === MAX_DEPTH && this.selected)) this.note(turn, end);
    if (typeof key === 'string' && this.recording.keys.has(key)) {
      const member = isContainer ? (sketch ?? UNSKETCHED) : this.textAt(this.starts[depth] as number, end);
      const parent = sketches[depth - 1] ?? {};
      parent[key] = member === 'null' && first !== QUOTE ? undefined : member;
      sketches[depth - 1] = parent;
    }
    this.unfollow(end);
  }

  private note(turn: Turn | undefined, end: number): void {
    const { depth, selected } = this;
    const within: Found[] = [];
    while ((this.held.at(-1)?.end ?? 0) > (this.starts[depth] as number)) within.push(this.held.pop() as Found);
    for (const inner of within.reverse()) {
      if (!this.recording.data.has(inner.location?.[depth] as Key)) this.held.push(inner);
    }
    const found =
      turn?.is === 'call' ? { line: 0, path: '', end } : this.pick(end, turn ? undefined : UNREADABLE.depth);
    this.hold(Object.assign(found, { turn, location: this.location.slice(0, depth), selected }));
  }

  protected override settle(found: Found[]): void {
    for (let i = 0; i < found.length; i++) {
      const [current, next] = [found[i] as Found, found[i + 1]];
      if (next && arePair(current, next)) this.join(found[++i] as Found);
      this.join(current);
    }
  }

  private join(found: Found): void {
    const { turn } = found;
    if (turn === undefined) this.picked.push(found);
    else if (turn.is === 'call') {
      if (turn.id !== undefined) this.pending.add(turn.id, turn.name);
    } else {
      const call = turn.id === undefined ? undefined : this.pending.take(turn.id);
      const name = turn.name || call?.name;
      if (!found.selected || name === null || (turn.is === 'reply' && call === undefined)) return;
      if (this.chosen && name === undefined) this.picked.push({ ...found, unreadable: UNREADABLE.tool });
      else if (this.chosen?.(name as string) !== false) this.picked.push(found);
    }
  }
}
