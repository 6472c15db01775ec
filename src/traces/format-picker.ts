import type { Key } from '../json/path.js';
import { MAX_DEPTH } from '../json/value.js';
import type { Recording, Sketch, Turn } from './formats/recording.js';
import { RECORDINGS } from './formats/recordings.js';
import type { TraceLayout } from './layout.js';
import { Pairing } from './pairing.js';
import { type Picked, Picker } from './picker.js';
import { MAX_RECORD_BYTES, type Selection, type TraceFormat, UNREADABLE } from './piece.js';
import { OPEN_LIST, OPEN_OBJECT, QUOTE } from './tokens.js';
import { urlGlobs } from './url-globs.js';

/** The text of those members of an object that say where the turns inside it come from. */
type Origins = Record<string, Buffer>;

interface Found extends Picked {
  turn?: Turn;
  location?: Key[];
  selected?: boolean;
  /** Its own and those of the objects around it. They fill up as the scan goes on. */
  scopes?: Origins[];
}

const UNSKETCHED: Sketch = {};

function choiceOf({ format, tool, url }: Selection): ((name: string) => boolean) | undefined {
  if (format === 'har') return url?.length ? urlGlobs(url) : undefined;
  // A span's tool is told once it is parsed.
  return tool?.length && format !== 'otlp' ? (name) => tool.includes(name) : undefined;
}

/** Whether a call and its answer are two members of one object. */
function arePair({ turn: call, location: a = [] }: Found, { turn: answer, location: b = [] }: Found): boolean {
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
  private readonly recording: Recording;
  private readonly pairing: Pairing;
  /** For each open value, by its depth. */
  private readonly firstBytes: number[] = [];
  private readonly sketches: (Sketch | undefined)[] = [];
  private readonly scopes: Origins[] = [];

  constructor(layout: TraceLayout, format: TraceFormat, selection: Selection) {
    super(layout, selection.recordsPath);
    this.recording = RECORDINGS[format];
    this.pairing = new Pairing(choiceOf(selection), this.recording.idsRepeat);
  }

  protected override enter(first: number, start: number): boolean {
    this.follow(first, start);
    this.firstBytes[this.depth] = first;
    this.sketches[this.depth] = undefined;
    if (this.recording.origins && (first === OPEN_OBJECT || first === OPEN_LIST)) this.scopes[this.depth] = {};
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
    if (typeof key === 'string' && this.recording.origins?.includes(key)) {
      const start = this.starts[depth] as number;
      if (end - start <= MAX_RECORD_BYTES) (this.scopes[depth - 1] as Origins)[key] = this.slice(start, end);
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
    const found: Found =
      turn?.is === 'call' ? { line: 0, path: '', parts: [], end } : this.pick(end, turn ? undefined : UNREADABLE.depth);
    const scopes = this.scopes.slice(0, depth + 1);
    this.hold(Object.assign(found, { turn, location: this.location.slice(0, depth), selected, scopes }));
  }

  protected override settle(found: Found[]): void {
    for (let i = 0; i < found.length; i++) {
      const [one, next] = [found[i] as Found, found[i + 1]];
      const pair = next && (arePair(one, next) ? [one, next] : arePair(next, one) && [next, one]);
      // A call and its answer in one object are a connection to themselves, whatever else is pending.
      if (pair) i++;
      for (const each of pair || [one]) this.join(each, pair ? 'pair' : undefined);
    }
  }

  private join(found: Found, connection: string | undefined): void {
    const { turn, scopes } = found;
    // What lacks the recordsPath, or is too deep to search, is reported whatever it holds.
    if (!turn || !scopes) {
      this.picked.push(found);
      return;
    }
    const origin = this.recording.origins?.flatMap((key) => scopes.findLast((scope) => scope[key])?.[key] ?? [])[0];
    const wanted = this.pairing.hear(turn, connection ?? this.recording.connectionOf?.(origin) ?? '');
    if (wanted === false || !found.selected) return;
    if (wanted === undefined) found.unreadable = UNREADABLE.tool;
    if (found.unreadable === undefined) found.parts = this.recording.withOrigin?.(found.parts, origin) ?? found.parts;
    this.picked.push(found);
  }
}
