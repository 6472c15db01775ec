// Finds the tool results in a recording while its bytes are scanned, without parsing the rest of it.
import type { Key } from '../base/json/path.js';
import { MAX_DEPTH } from '../base/json/value.js';
import type { Recording, Sketch, StreamStage, Turn } from './formats/recording.js';
import { RECORDINGS } from './formats/recordings.js';
import type { TraceLayout } from './layout.js';
import { CallPairing } from './pairing.js';
import { makeUrlMatcher, type Picked, Picker } from './picker.js';
import { MAX_RECORD_BYTES, type Selection, type TraceFormat, UNREADABLE } from './piece.js';
import { OPEN_LIST, OPEN_OBJECT, QUOTE } from './scanner.js';

/** The JSON text of an object's members that say where the turns in it come from, such as `sessionId`. */
type Origins = Record<string, Buffer>;

interface PickedTurn extends Picked {
  turn?: Turn;
  location?: Key[];
  /** Whether it lies under `recordsPath`. */
  selected?: boolean;
  /** Those of the turn and of each object around it. They are filled in as the scan goes on. */
  origins?: Origins[];
  stage?: StreamStage;
}

const EMPTY_SKETCH: Sketch = {};

/** The test for the names of the tools or URLs that the user chose. Undefined if all are wanted. */
function makeNameFilter({ format, tool, url }: Selection): ((name: string) => boolean) | undefined {
  if (format === 'har') return url?.length ? makeUrlMatcher(url) : undefined;
  // A span's tool is known only once the span is parsed.
  return tool?.length && format !== 'otlp' ? (name) => tool.includes(name) : undefined;
}

/** Whether a call and its answer are two members of one object, as in `{ request, response }`. */
function areSiblings(call: PickedTurn, answer: PickedTurn): boolean {
  if (call.turn?.kind !== 'call' || !answer.turn || answer.turn.kind === 'call') return false;
  const callAt = call.location ?? [];
  const answerAt = answer.location ?? [];
  if (answer.turn.id !== call.turn.id || callAt.length !== answerAt.length) return false;
  const haveOneParent = callAt.slice(0, -1).every((key, i) => key === answerAt[i]);
  return haveOneParent && typeof callAt.at(-1) === 'string' && callAt.at(-1) !== answerAt.at(-1);
}

/** An object's keys come in any order, so its kind is known only at its end. Until then it has a sketch. */
export class FormatPicker extends Picker {
  private readonly recording: Recording;
  private readonly isWantedName: ((name: string) => boolean) | undefined;
  /** All that is kept of a call is whether its tool is wanted. */
  private readonly pairing: CallPairing<boolean>;
  // These three have an entry for each open value, by its depth.
  private readonly firstBytes: number[] = [];
  private readonly sketches: (Sketch | undefined)[] = [];
  private readonly origins: Origins[] = [];

  constructor(layout: TraceLayout, format: TraceFormat, selection: Selection) {
    super(layout, selection.recordsPath);
    this.recording = RECORDINGS[format];
    this.isWantedName = makeNameFilter(selection);
    this.pairing = new CallPairing(this.recording.idsRepeat);
  }

  protected override enter(first: number, start: number): boolean {
    this.follow(first, start);
    this.firstBytes[this.depth] = first;
    this.sketches[this.depth] = undefined;
    if (this.recording.originKeys && (first === OPEN_OBJECT || first === OPEN_LIST)) this.origins[this.depth] = {};
    return this.depth < MAX_DEPTH;
  }

  protected override leave(end: number): void {
    const { depth, location, sketches, recording } = this;
    const first = this.firstBytes[depth];
    const sketch = sketches[depth];
    const start = this.starts[depth] as number;
    const key = depth > 0 ? location[depth - 1] : undefined;
    const isContainer = first === OPEN_OBJECT || first === OPEN_LIST;

    const turn = sketch && recording.readTurn(sketch, typeof key === 'number' ? location[depth - 2] : undefined);
    if (turn || (isContainer && depth === MAX_DEPTH && this.selected)) this.holdTurn(turn, end);
    const stage = sketch && recording.readStreamStage?.(sketch);
    if (stage) {
      for (const inner of this.takeHeldSince(start)) this.held.push(Object.assign(inner, { stage }));
    }
    if (typeof key === 'string' && recording.sketchKeys.has(key)) {
      const member = isContainer ? (sketch ?? EMPTY_SKETCH) : this.textAt(start, end);
      const parent = sketches[depth - 1] ?? {};
      parent[key] = member === 'null' && first !== QUOTE ? undefined : member;
      sketches[depth - 1] = parent;
    }
    if (typeof key === 'string' && recording.originKeys?.includes(key) && end - start <= MAX_RECORD_BYTES) {
      (this.origins[depth - 1] as Origins)[key] = this.slice(start, end);
    }
    this.unfollow(end);
  }

  /** Removes and returns the turns that were found after an offset in the input. */
  private takeHeldSince(start: number): PickedTurn[] {
    return this.held.splice(this.held.findLastIndex(({ end }) => end <= start) + 1);
  }

  /** Holds the value that is being left. Without a turn, it is a value that is nested too deeply to search. */
  private holdTurn(turn: Turn | undefined, end: number): void {
    const { depth, selected } = this;
    for (const inner of this.takeHeldSince(this.starts[depth] as number)) {
      // What looked like a turn inside this turn's data is only data.
      if (!this.recording.dataKeys.has(inner.location?.[depth] as Key)) this.held.push(inner);
    }
    const unreadable = turn ? undefined : UNREADABLE.depth;
    // A call is needed only for pairing, so its text is not kept.
    const picked = turn?.kind === 'call' ? { line: 0, path: '', parts: [], end } : this.pick(end, unreadable);
    const origins = this.origins.slice(0, depth + 1);
    this.hold(Object.assign(picked, { turn, location: this.location.slice(0, depth), selected, origins }));
  }

  protected override settle(found: PickedTurn[]): void {
    for (let i = 0; i < found.length; i++) {
      const current = found[i] as PickedTurn;
      const next = found[i + 1];
      if (next && (areSiblings(current, next) || areSiblings(next, current))) {
        // Siblings get a connection of their own, so that no other open call with their id can come between them.
        const callFirst = current.turn?.kind === 'call' ? [current, next] : [next, current];
        for (const sibling of callFirst) this.pairAndPick(sibling, 'siblings');
        i++;
      } else this.pairAndPick(current);
    }
  }

  private pairAndPick(found: PickedTurn, ownConnection?: string): void {
    const { recording, pairing, isWantedName } = this;
    const { turn, origins, stage } = found;
    // A value that lacks the recordsPath, or is too deep to search, is reported whatever it holds.
    if (!turn || !origins) {
      this.picked.push(found);
      return;
    }
    const itemKey = stage && found.selected && `${turn.kind} ${turn.itemId ?? turn.names}`;
    if (itemKey && pairing.isRepeatInStream(stage, itemKey)) return;
    const origin = recording.originKeys?.flatMap((key) => origins.findLast((outer) => outer[key])?.[key] ?? [])[0];
    const connection = ownConnection ?? recording.nameConnection?.(origin) ?? '';
    const namesWantedTool = turn.names ? !isWantedName || turn.names.some(isWantedName) : undefined;
    if (turn.kind === 'call') {
      pairing.addRequest(turn, connection, namesWantedTool);
      return;
    }

    const calls = pairing.addAnswer(turn, connection);
    if (!calls || !found.selected) return;
    if (isWantedName) {
      const wanted = namesWantedTool === undefined ? calls : [namesWantedTool];
      if (wanted.length !== 1) found.unreadable = UNREADABLE.tool;
      else if (!wanted[0]) return;
    }
    if (found.unreadable === undefined) found.parts = recording.joinWithOrigin?.(found.parts, origin) ?? found.parts;
    this.picked.push(found);
  }
}
