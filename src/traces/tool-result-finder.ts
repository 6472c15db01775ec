// Finds the tool results in a recording while its bytes are scanned, without parsing the rest of it.

import type { Key } from '../base/json/path.js';
import { MAX_DEPTH } from '../base/json/value.js';
import { matchesPattern } from '../base/problems/words.js';
import type { TraceFormat } from '../project/project.js';
import type { RecordingFormat, Sketch, StreamStage, Turn } from './formats/format.js';
import { RECORDING_FORMATS } from './formats/format-table.js';
import type { TraceLayout } from './layout.js';
import { CallPairing } from './pairing.js';
import { MAX_RECORD_BYTES, type Selection, UNREADABLE } from './piece.js';
import { type LocatedRecord, RecordFinder } from './record-finder.js';
import type { ScanMode, ScannedValue } from './scanner.js';

/** An object's keys come in any order, so what it is becomes known only at its end. Until then it has a sketch. */
interface SketchedValue extends ScannedValue {
  parent: SketchedValue | undefined;
  sketch?: Sketch;
  /** The JSON text of its members that say where the turns in it come from, such as `sessionId`. */
  origins?: Record<string, Buffer>;
  turn?: Turn | undefined;
  stage?: StreamStage | undefined;
}

/** `value` is that of a turn, or one that is nested too deeply to search. */
type LocatedValue = LocatedRecord & { value?: SketchedValue };

/** A test of a URL or its path, with or without the query. Only `*` is special, since URLs are full of `?` and `[`. */
export function makeUrlMatcher(globs: readonly string[]): (url: string) => boolean {
  return (url) => {
    const path = url.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#]*\/?/i, '/');
    const forms = [url, path].flatMap((form) => [form, form.replace(/[?#].*/s, '')]);
    return globs.some((glob) => forms.some((form) => matchesPattern(glob, form)));
  };
}

/** The test for the names of the tools or URLs that the user chose. Undefined if all are wanted. */
function makeNameFilter({ format, tool, url }: Selection): ((name: string) => boolean) | undefined {
  if (format === 'har') return url?.length ? makeUrlMatcher(url) : undefined;
  // A span's tool is known only once the span is parsed.
  return tool?.length && format !== 'otlp' ? (name) => tool.includes(name) : undefined;
}

/** A value and the containers around it, from the inside out. */
function listOutwards(value: SketchedValue | undefined): SketchedValue[] {
  const values: SketchedValue[] = [];
  for (let outer = value; outer; outer = outer.parent) values.push(outer);
  return values;
}

/** Whether a call and its answer are two members of one object, as in `{ request, response }`. */
function areSiblings({ value: call }: LocatedValue, { value: answer }: LocatedValue): boolean {
  if (call?.turn?.kind !== 'call' || !answer?.turn || answer.turn.kind === 'call') return false;
  return answer.turn.id === call.turn.id && call.parent === answer.parent && call.parent?.kind === '{';
}

export class ToolResultFinder extends RecordFinder {
  private readonly recording: RecordingFormat;
  private readonly isWantedName: ((name: string) => boolean) | undefined;
  /** All that is kept of a call is whether its tool is wanted. */
  private readonly pairing: CallPairing<boolean>;

  constructor(layout: TraceLayout, format: TraceFormat, selection: Selection) {
    super(layout, selection.recordsPath);
    this.recording = RECORDING_FORMATS[format];
    this.isWantedName = makeNameFilter(selection);
    this.pairing = new CallPairing(this.recording.idsRepeat);
  }

  protected override enter({ depth }: ScannedValue): ScanMode {
    return depth < MAX_DEPTH ? 'search' : 'check';
  }

  protected override examine(value: SketchedValue, end: number): void {
    const { recording } = this;
    const { kind, start, key, parent, sketch } = value;
    const isContainer = kind === '{' || kind === '[';
    if (sketch) {
      value.turn = recording.readTurn(sketch, typeof key === 'number' ? parent?.key : undefined);
      value.stage = recording.readStreamStage?.(sketch);
    }
    const isTooDeep = isContainer && value.depth === MAX_DEPTH && this.isSelected(value);
    if (value.turn || isTooDeep) {
      this.hold(Object.assign(this.makeRecord(value, end, isTooDeep ? UNREADABLE.depth : undefined), { value }));
    }

    if (!parent || typeof key !== 'string') return;
    if (recording.sketchKeys.has(key)) {
      const member = isContainer ? (sketch ?? {}) : this.decodeToken(start, end);
      parent.sketch ??= {};
      parent.sketch[key] = member === 'null' && kind !== '"' ? undefined : member;
    }
    if (recording.originKeys?.includes(key) && end - start <= MAX_RECORD_BYTES) {
      parent.origins ??= {};
      parent.origins[key] = this.slice(start, end);
    }
  }

  protected override emit(held: LocatedValue[]): void {
    // What looks like a turn inside the data of another turn is only data.
    const isData = ({ parent, key }: SketchedValue): boolean =>
      parent?.turn !== undefined && this.recording.dataKeys.has(key as Key);
    const found = held.filter(({ value }) => !listOutwards(value).some(isData));
    for (let i = 0; i < found.length; i++) {
      const current = found[i] as LocatedValue;
      const next = found[i + 1];
      if (next && (areSiblings(current, next) || areSiblings(next, current))) {
        // Siblings get a connection of their own, so that no other open call with their id can come between them.
        const callFirst = areSiblings(current, next) ? [current, next] : [next, current];
        for (const sibling of callFirst) this.pairAndEmit(sibling, 'siblings');
        i++;
      } else this.pairAndEmit(current);
    }
  }

  private pairAndEmit({ value, ...record }: LocatedValue, ownConnection?: string): void {
    const { recording, pairing, isWantedName } = this;
    // A value that lacks the recordsPath, or is too deep to search, is reported whatever it holds.
    if (!value?.turn) {
      this.found.push(record);
      return;
    }
    const { turn } = value;
    const outwards = listOutwards(value);
    const isSelected = this.isSelected(value);
    const stage = outwards.findLast((outer) => outer.stage)?.stage;
    if (stage && isSelected && pairing.isRepeatInStream(stage, `${turn.kind} ${turn.itemId ?? turn.names}`)) return;
    const origin = recording.originKeys?.flatMap((key) => outwards.flatMap(({ origins }) => origins?.[key] ?? []))[0];
    const connection = ownConnection ?? recording.nameConnection?.(origin) ?? '';
    const namesWantedTool = turn.names ? !isWantedName || turn.names.some(isWantedName) : undefined;
    if (turn.kind === 'call') {
      pairing.addRequest(turn, connection, namesWantedTool);
      return;
    }

    const calls = pairing.addAnswer(turn, connection);
    if (!calls || !isSelected) return;
    if (isWantedName) {
      const wanted = namesWantedTool === undefined ? calls : [namesWantedTool];
      if (wanted.length !== 1) record.unreadable = UNREADABLE.tool;
      else if (!wanted[0]) return;
    }
    if (record.unreadable === undefined)
      record.bytes = recording.joinWithOrigin?.(record.bytes, origin) ?? record.bytes;
    this.found.push(record);
  }
}
