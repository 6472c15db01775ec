import type { Key } from '../json/path.js';
import { MAX_RECORD_BYTES } from './piece.js';
import {
  BACKSLASH,
  BARE_VALUE,
  IS_BARE,
  MAX_TOKEN_BYTES,
  NEWLINE,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  stringStop,
  tokenText,
} from './tokens.js';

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
  /** Its first `depth` keys lead to the value that is being entered or left. */
  protected readonly location: Key[] = [];
  private kinds: Buffer = Buffer.alloc(64);
  /** The depth of the deepest values that the subclass hears of. */
  private heard = 0;
  private expected = VALUE;
  private token = NONE;
  private tokenStart = 0;
  /** The latest chunks: enough of them to hold any record that ends in the last. */
  private readonly recent: { base: number; bytes: Buffer }[] = [];
  private size = 0;
  /** How far the scan has come. It stays before a last backslash, which is read again with what it escapes. */
  private offset = 0;

  /** A value starts with the byte `first`. For a container, the answer is whether to look inside. */
  protected abstract enter(first: number, start: number): boolean;
  protected abstract leave(end: number): void;
  /** A line ends outside any value. Only with `lineWise` can it be torn. */
  protected endLine(_end: number, _torn: boolean): void {}

  push(chunk: Buffer): void {
    if (this.broken) return;
    const floor = Math.max(this.size - MAX_RECORD_BYTES, this.lineWise ? this.lineStart : 0);
    while ((this.recent[1]?.base ?? Infinity) <= floor) this.recent.shift();
    this.recent.push({ base: this.size, bytes: chunk });
    this.size += chunk.length;
    this.scan(this.slice(this.offset, this.size), this.offset);
  }

  /** Ends the stream, and says whether that is between values. `line` is then one past the last line. */
  end(): boolean {
    if (this.broken) return false;
    const unfinished = !this.lineWise && (this.depth > 0 || this.token === STRING);
    if (!unfinished && this.size > this.lineStart) this.push(Buffer.of(NEWLINE));
    return !unfinished && !this.broken;
  }

  /** The bytes of something that has just ended, and is no longer than a record may be. */
  protected slice(from: number, to: number): Buffer {
    const first = this.recent.findLastIndex(({ base }) => base <= from);
    const parts = this.recent
      .slice(first)
      .map(({ base, bytes }) => bytes.subarray(Math.max(0, from - base), Math.max(0, to - base)));
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }

  /** The text of a token that has just ended, unless it is very long. */
  protected textAt(from: number, to: number): string | undefined {
    if (to - from > MAX_TOKEN_BYTES) return undefined;
    const { base, bytes } = this.recent.at(-1) as (typeof this.recent)[number];
    return from >= base ? tokenText(bytes, from - base, to - base) : tokenText(this.slice(from, to), 0, to - from);
  }

  private scan(bytes: Buffer, base: number): void {
    const { length } = bytes;
    const words = new DataView(bytes.buffer, bytes.byteOffset, length);
    let i = 0;
    while (i < length && !this.broken) {
      if (this.token === NONE) {
        const byte = bytes[i] as number;
        if (byte === 0x20) while (++i < length && bytes[i] === 0x20);
        else if (this.step(byte, base + i)) i++;
        else this.fail();
      } else if (this.token === STRING) {
        i = stringStop(words, i, length);
        if (i === length || bytes[i] === BACKSLASH) break;
        if (bytes[i] === QUOTE) this.endString(base + ++i);
        else this.fail();
      } else if (this.token === BARE) {
        while (i < length && IS_BARE[bytes[i] as number] === 1) i++;
        if (i === length) break;
        const unchecked = this.depth > this.heard && this.inRecord;
        if (unchecked || BARE_VALUE.test(this.textAt(this.tokenStart, base + i) ?? '')) this.endValue(base + i);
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

  /** Takes one byte between tokens, and says whether it may stand there. */
  private step(byte: number, at: number): boolean {
    switch (byte) {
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
        if (byte === QUOTE && this.expected <= FIRST_KEY) this.token = STRING;
        else if (IS_BARE[byte] === 1 && this.expected <= FIRST_ITEM) this.token = BARE;
        else return this.depth === 0 && isMarkByte(byte);
        if (this.expected <= FIRST_ITEM) this.startValue(byte, at);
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
    if (this.depth === this.kinds.length) this.kinds = Buffer.concat([this.kinds], 2 * this.depth);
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
