import type { Key } from '../json/path.js';
import { MAX_RECORD_BYTES } from './piece.js';
import {
  BACKSLASH,
  IS_BARE,
  isBareValue,
  MAX_TOKEN_BYTES,
  NEWLINE,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  stringStop,
  tokenText,
} from './tokens.js';
import { Window } from './window.js';

// What may come next. Up to FIRST_ITEM, that includes a value.
const VALUE = 0;
const FIRST_ITEM = 1;
const KEY = 2;
const FIRST_KEY = 3;
const COLON = 4;
const COMMA = 5;

// The token that a chunk ended in.
const NONE = 0;
const STRING = 1;
const BARE = 2;
const TORN_LINE = 3;

/** `]` and `}` are each two past their opening bracket. */
const TO_CLOSING = 2;
const isMarkByte = (byte: number): boolean => byte === 0xef || byte === 0xbb || byte === 0xbf;

/**
 * Follows the structure of a stream of JSON values without building them. A subclass hears of each root, and of what
 * is inside the containers that it asks to look into. Offsets count from the start of the stream.
 */
export abstract class Scanner {
  /** The line that has been reached. */
  line = 1;
  /** Set once the stream stops being JSON, after which nothing more is read. */
  broken = false;
  /** The containers that are open. */
  depth = 0;
  deepest = 0;
  /** Whether each line stands alone: a value may not span lines, and a fault spoils only its own. */
  protected lineWise = false;
  protected lineStart = 0;
  /** Whether the container being skipped is parsed later, which finds a bad word or number and spoils only that record. */
  protected inRecord = false;
  protected readonly window = new Window();
  /** Its first `depth` keys lead to the value that is being entered or left. */
  protected readonly location: Key[] = [];
  private kinds = new Uint8Array(64);
  /** The depth of the deepest values that the subclass hears of. */
  private heard = 0;
  private expected = VALUE;
  private token = NONE;
  private tokenStart = 0;
  private offset = 0;

  /** A value starts with the byte `first`. For a container, the answer is whether to look inside. */
  protected abstract enter(first: number, start: number): boolean;
  protected abstract leave(end: number): void;
  /** The earliest offset whose bytes are still wanted, given that those before `floor` are too far back to be. */
  protected wantedFrom(_floor: number): number {
    return Number.POSITIVE_INFINITY;
  }
  /** A line ends outside any value. Only with `lineWise` can it be torn. */
  protected endLine(_end: number, _torn: boolean): void {}

  push(chunk: Buffer): void {
    if (this.broken) return;
    const filled = this.window.base + this.window.length;
    const floor = filled - MAX_RECORD_BYTES;
    const token = this.token !== NONE && filled - this.tokenStart <= MAX_TOKEN_BYTES ? this.tokenStart : filled;
    const line = this.lineWise && this.lineStart >= floor ? this.lineStart : filled;
    this.window.append(chunk, Math.min(this.offset, token, line, this.wantedFrom(floor)));
    this.scan();
  }

  /** Ends the stream, and says whether that is between values. `line` is then one past the last line. */
  end(): boolean {
    if (this.broken) return false;
    const unfinished = !this.lineWise && (this.depth > 0 || this.token === STRING);
    if (!unfinished && this.window.base + this.window.length > this.lineStart) this.push(Buffer.of(NEWLINE));
    return !unfinished && !this.broken;
  }

  /** The text of a token that has just ended, unless it is very long. */
  protected textAt(start: number, end: number): string | undefined {
    const { bytes, base } = this.window;
    return end - start > MAX_TOKEN_BYTES ? undefined : tokenText(bytes, start - base, end - base);
  }

  private scan(): void {
    const { bytes, base, length } = this.window;
    const words = new DataView(bytes.buffer, bytes.byteOffset, length);
    let i = this.offset - base;
    while (i < length && !this.broken) {
      if (this.token === NONE) {
        if (this.depth > this.heard) i = this.skim(bytes, words, i, length);
        if (i === length) break;
        const byte = bytes[i] as number;
        if (byte === 0x20) while (++i < length && bytes[i] === 0x20);
        else if (this.step(byte, base + i)) i++;
        else this.fail();
      } else if (this.token === STRING) {
        i = stringStop(words, i, length);
        // What a last backslash escapes is yet to come, so it is read again with the next chunk.
        if (i === length || bytes[i] === BACKSLASH) break;
        if (bytes[i] === QUOTE) this.endString(base + ++i);
        else this.fail();
      } else if (this.token === BARE) {
        while (i < length && IS_BARE[bytes[i] as number] === 1) i++;
        if (i === length) break;
        const start = this.tokenStart - base;
        const unchecked = this.depth > this.heard && this.inRecord;
        if (unchecked || (i - start <= MAX_TOKEN_BYTES && isBareValue(bytes, start, i))) this.endValue(base + i);
        else this.fail();
      } else {
        while (i < length && bytes[i] !== NEWLINE) i++;
        if (i === length) break;
        this.depth = this.heard = 0;
        this.expected = VALUE;
        this.token = NONE;
        this.newLine(base + i++, true);
      }
    }
    this.offset = base + i;
  }

  /** A faster way over the commonest tokens where nobody listens. It stops before anything else, faults included. */
  private skim(bytes: Buffer, words: DataView, from: number, length: number): number {
    const afterComma = this.kinds[this.depth - 1] === OPEN_OBJECT ? KEY : VALUE;
    let { expected } = this;
    let i = from;
    for (; i < length; i++) {
      const byte = bytes[i];
      if (byte === QUOTE && expected <= FIRST_KEY) {
        const stop = stringStop(words, i + 1, length);
        if (stop === length || bytes[stop] !== QUOTE) break;
        expected = expected <= FIRST_ITEM ? COMMA : COLON;
        i = stop;
      } else if (byte === 0x3a && expected === COLON) expected = VALUE;
      else if (byte === 0x2c && expected === COMMA) expected = afterComma;
      else if (byte !== 0x20) break;
    }
    this.expected = expected;
    return i;
  }

  /** Takes one byte between tokens, and says whether it may stand there. */
  private step(byte: number, at: number): boolean {
    switch (byte) {
      case QUOTE:
        if (this.expected > FIRST_KEY) return false;
        if (this.expected <= FIRST_ITEM) this.startValue(byte, at);
        this.token = STRING;
        this.tokenStart = at;
        return true;
      case 0x3a:
        if (this.expected !== COLON) return false;
        this.expected = VALUE;
        return true;
      case 0x2c:
        if (this.expected !== COMMA) return false;
        this.expected = this.kinds[this.depth - 1] === OPEN_OBJECT ? KEY : VALUE;
        return true;
      case OPEN_OBJECT:
      case OPEN_LIST:
        return this.open(byte, at);
      case OPEN_OBJECT + TO_CLOSING:
      case OPEN_LIST + TO_CLOSING:
        return this.close(byte, at);
      case NEWLINE:
        if (this.lineWise && this.depth > 0) return false;
        this.newLine(at, false);
        return true;
      case 0x09:
      case 0x0d:
        return true;
      default:
        if (IS_BARE[byte] !== 1 || this.expected > FIRST_ITEM) return this.depth === 0 && isMarkByte(byte);
        this.startValue(byte, at);
        this.token = BARE;
        this.tokenStart = at;
        return true;
    }
  }

  private startValue(first: number, at: number): boolean {
    if (this.depth > this.heard) return false;
    if (this.depth > 0 && this.kinds[this.depth - 1] === OPEN_LIST) (this.location[this.depth - 1] as number)++;
    return this.enter(first, at);
  }

  private endValue(end: number): void {
    this.token = NONE;
    this.expected = this.depth === 0 ? VALUE : COMMA;
    if (this.depth <= this.heard) this.leave(end);
  }

  private endString(end: number): void {
    if (this.expected <= FIRST_ITEM) this.endValue(end);
    else {
      if (this.depth <= this.heard) this.location[this.depth - 1] = this.textAt(this.tokenStart, end) ?? '…';
      this.token = NONE;
      this.expected = COLON;
    }
  }

  private open(byte: number, at: number): boolean {
    if (this.expected > FIRST_ITEM || this.depth === MAX_RECORD_BYTES) return false;
    if (this.startValue(byte, at)) this.location[this.heard++] = -1;
    if (this.depth === this.kinds.length) {
      const wider = new Uint8Array(this.depth * 2);
      wider.set(this.kinds);
      this.kinds = wider;
    }
    this.kinds[this.depth++] = byte;
    if (this.depth > this.deepest) this.deepest = this.depth;
    this.expected = byte === OPEN_OBJECT ? FIRST_KEY : FIRST_ITEM;
    return true;
  }

  private close(byte: number, at: number): boolean {
    const mayClose = this.expected === COMMA || this.expected === FIRST_ITEM || this.expected === FIRST_KEY;
    if (!mayClose || this.kinds[this.depth - 1] !== byte - TO_CLOSING) return false;
    if (this.heard === this.depth--) this.heard--;
    this.endValue(at + 1);
    return true;
  }

  private newLine(at: number, torn: boolean): void {
    if (this.depth === 0) this.endLine(at, torn);
    this.line++;
    this.lineStart = at + 1;
  }

  private fail(): void {
    if (this.lineWise) this.token = TORN_LINE;
    else this.broken = true;
  }
}
