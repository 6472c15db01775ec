import type { Key } from '../json/path.js';
import { MAX_DEPTH } from '../json/value.js';
import { type Part, RECORDINGS, type Sketch } from './formats.js';
import type { Layout } from './layout.js';
import { PendingCalls } from './pending-calls.js';
import { type Picked, Picker } from './picker.js';
import { type Format, type Selection, UNREADABLE } from './piece.js';
import { OPEN_LIST, OPEN_OBJECT, QUOTE } from './tokens.js';
import { urlGlobs } from './url-globs.js';

interface Frame {
  first: number;
  start: number;
  line: number;
  sketch: Sketch | undefined;
}

interface Found extends Picked {
  part?: Part;
  location?: Key[];
  selected?: boolean;
}

const UNSKETCHED: Sketch = {};

function choiceOf({ format, tool, url }: Selection): ((name: string) => boolean) | undefined {
  if (format === 'har') return url?.length ? urlGlobs(url) : undefined;
  return tool?.length ? (name) => tool.includes(name) : undefined;
}

/** Whether a result and the call after it are two members of one object, written in that order. */
function arePair({ part: answer, location: a = [] }: Found, { part: call, location: b = [] }: Found): boolean {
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
  private readonly recording: (typeof RECORDINGS)[Format];
  private readonly chosen: ((name: string) => boolean) | undefined;
  private readonly pending = new PendingCalls();
  private readonly frames: Frame[] = [];

  constructor(layout: Layout, format: Format, selection: Selection) {
    super(layout, selection.recordsPath);
    this.recording = RECORDINGS[format];
    this.chosen = choiceOf(selection);
  }

  protected enter(first: number, start: number): boolean {
    this.follow(first, start);
    this.frames[this.depth] = { first, start, line: this.line, sketch: undefined };
    return this.depth < MAX_DEPTH;
  }

  protected leave(end: number): void {
    const { depth, location } = this;
    const frame = this.frames[depth] as Frame;
    const isContainer = frame.first === OPEN_OBJECT || frame.first === OPEN_LIST;
    const part = frame.sketch && this.recording.partOf(frame.sketch, this.listKey());
    if (part) this.note(part, frame, end);
    else if (isContainer && depth === MAX_DEPTH && this.selected) this.note(undefined, frame, end);
    const key = depth === 0 ? undefined : location[depth - 1];
    if (typeof key === 'string' && this.recording.keys.has(key)) {
      const parent = this.frames[depth - 1] as Frame;
      const member = isContainer ? (frame.sketch ?? UNSKETCHED) : this.textAt(frame.start, end);
      parent.sketch ??= {};
      parent.sketch[key] = member === 'null' && frame.first !== QUOTE ? undefined : member;
    }
    this.unfollow(end);
  }

  private listKey(): Key | undefined {
    return this.depth > 1 && typeof this.location[this.depth - 1] === 'number'
      ? this.location[this.depth - 2]
      : undefined;
  }

  private note(part: Part | undefined, { start, line }: Frame, end: number): void {
    const { depth, selected } = this;
    const within: Found[] = [];
    while ((this.held.at(-1)?.end ?? 0) > start) within.push(this.held.pop() as Found);
    for (const inner of within.reverse()) {
      if (!this.recording.data.has(inner.location?.[depth] as Key)) this.held.push(inner);
    }
    const found: Found =
      part?.is === 'call'
        ? { line, path: '', bytes: undefined, end, unreadable: undefined }
        : this.pick(start, end, line, part ? undefined : UNREADABLE.depth);
    this.hold(Object.assign(found, { part, location: this.location.slice(0, depth), selected }));
  }

  protected settle(found: Found[]): void {
    for (let i = 0; i < found.length; i++) {
      const [current, next] = [found[i] as Found, found[i + 1]];
      if (next && arePair(current, next)) this.join(found[++i] as Found);
      this.join(current);
    }
  }

  private join(found: Found): void {
    const { part } = found;
    if (part === undefined) this.picked.push(found);
    else if (part.is === 'call') {
      if (part.id !== undefined) this.pending.add(part.id, part.name);
    } else {
      const call = part.id === undefined ? undefined : this.pending.take(part.id);
      const name = part.name || call?.name;
      if (!found.selected || name === null || (part.is === 'reply' && call === undefined)) return;
      if (this.chosen && name === undefined) this.picked.push({ ...found, unreadable: UNREADABLE.tool });
      else if (this.chosen?.(name as string) !== false) this.picked.push(found);
    }
  }

  protected override wantedFrom(floor: number): number {
    const outermost = this.frames.find(
      ({ first, start }, i) => i < this.depth && first === OPEN_OBJECT && start >= floor,
    );
    const tooDeep = this.depth > MAX_DEPTH ? (this.frames[MAX_DEPTH] as Frame).start : -Infinity;
    return Math.min(super.wantedFrom(floor), outermost?.start ?? Infinity, tooDeep >= floor ? tooDeep : Infinity);
  }
}
