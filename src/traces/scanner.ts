// A streaming JSON tokenizer. It works on bytes, in chunks of any size, so a document may be larger than memory, and in
// JSON Lines it recovers after a torn line.

import type { Key } from '../base/json/path.js';
import { MAX_RECORD_BYTES } from './piece.js';

export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
const BACKSLASH = 0x5c;
export const OPEN_LIST = 0x5b;
export const OPEN_OBJECT = 0x7b;

/** No key, name or id is longer, so a longer token is not kept. */
const MAX_TOKEN_BYTES = 64 * 1024;

export const isByteOrderMarkByte = (byte: number): boolean => byte === 0xef || byte === 0xbb || byte === 0xbf;

/** 1 for the bytes of numbers, `true`, `false` and `null`. */
const IS_UNQUOTED_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w.+-]/.test(String.fromCharCode(byte))),
);

/** It admits Python's NaN and Infinity, and leading zeros, so that they spoil one record and not the whole document. */
const UNQUOTED_VALUE = /^(?:true|false|null|NaN|\d+|-?(?:Infinity|(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?))$/;

const MAX_CACHED_BYTES = 32;
const cache: string[] = new Array(4096).fill('');

/** Decodes UTF-8. The same keys come again and again, and comparing a short one is much cheaper than decoding it. */
function decodeCached(bytes: Buffer, start: number, end: number): string {
  if (end - start > MAX_CACHED_BYTES) return bytes.toString('utf8', start, end);
  let hash = 0;
  for (let i = start; i < end; i++) hash = (hash * 31 + (bytes[i] as number)) & 4095;
  const cached = cache[hash] as string;
  let isSame = cached.length === end - start;
  for (let i = start; isSame && i < end; i++) isSame = cached.charCodeAt(i - start) === bytes[i];
  if (isSame) return cached;
  const text = bytes.toString('utf8', start, end);
  if (text.length === end - start) cache[hash] = text;
  return text;
}

/** The offset of a string's closing quote. Failing that: of a newline, of a backslash in the last byte, or `length`. */
function findStringEnd(words: DataView, from: number, length: number): number {
  for (let i = from; i < length; i++) {
    // Tests four bytes at once. The subtractions set the top bit of the first quote, backslash or control character.
    for (; i + 4 <= length; i += 4) {
      const word = words.getInt32(i, true);
      const stops = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
      if (stops === 0) continue;
      i += (31 - Math.clz32(stops & -stops)) >> 3;
      break;
    }
    if (i === length) break;
    const byte = words.getUint8(i);
    if (byte === QUOTE || byte === NEWLINE) return i;
    if (byte !== BACKSLASH) continue;
    if (i + 1 === length) return i;
    if (words.getUint8(i + 1) !== NEWLINE) i++;
  }
  return length;
}

/** The value of a string token, or the text of any other token. */
function decodeToken(bytes: Buffer, start: number, end: number): string {
  if (bytes[start] !== QUOTE) return decodeCached(bytes, start, end);
  const text = decodeCached(bytes, start + 1, end - 1);
  try {
    return text.includes('\\') ? JSON.parse(`"${text}"`) : text;
  } catch {
    return text;
  }
}

// What the scanner expects next. The order matters: up to FIRST_ITEM a value may come, and up to FIRST_KEY a string.
const VALUE = 0;
const FIRST_ITEM = 1;
const KEY = 2;
const FIRST_KEY = 3;
const COLON = 4;
const COMMA = 5;

// The token that the scanner is inside of. It may go on in the next chunk.
const NONE = 0;
const STRING = 1;
const UNQUOTED = 2;
const TORN_LINE = 3;

/** In ASCII, `]` and `}` each come two after their opening bracket. */
const CLOSING_DISTANCE = 2;

/**
 * Follows the structure of a stream of JSON values without building them. `enter` and `leave` are called for each
 * top-level value, and for the values in each container that `enter` asks to look into. Offsets count from the start of
 * the stream.
 */
export abstract class Scanner {
  /** The line that has been reached. */
  line = 1;
  /** Set once the stream stops being JSON, after which nothing more is read. */
  broken = false;
  /** How many containers are open. */
  depth = 0;
  deepest = 0;
  /** Whether each line stands alone: a value may not span lines, and a fault spoils only its own. */
  protected linesStandAlone = false;
  protected lineStart = 0;
  /** Set inside a record. It is parsed later, so a bad number in it need not be found here, nor end the scan. */
  protected inRecord = false;
  /** Its first `depth` keys lead to the value that is being entered or left. */
  protected readonly location: Key[] = [];
  private openBrackets: Buffer = Buffer.alloc(64);
  /** `enter` and `leave` are not called for values deeper than this. */
  private reportedDepth = 0;
  private expected = VALUE;
  private token = NONE;
  private tokenStart = 0;
  /** The latest chunks: enough of them to hold any record that ends in the last. */
  private readonly recentChunks: { base: number; bytes: Buffer }[] = [];
  private bytesPushed = 0;
  /** How far the scan has come. If a chunk ends in a backslash, that is read again with the byte that it escapes. */
  private offset = 0;

  /** A value starts with the byte `first`. For a container, the answer is whether to look inside. */
  protected abstract enter(first: number, start: number): boolean;
  protected abstract leave(end: number): void;
  /** Called when a line ends outside any value. Only with `linesStandAlone` can a line be torn. */
  protected endLine(_end: number, _isTorn: boolean): void {}

  push(chunk: Buffer): void {
    if (this.broken) return;
    const oldestNeeded = Math.max(this.bytesPushed - MAX_RECORD_BYTES, this.linesStandAlone ? this.lineStart : 0);
    while ((this.recentChunks[1]?.base ?? Infinity) <= oldestNeeded) this.recentChunks.shift();
    this.recentChunks.push({ base: this.bytesPushed, bytes: chunk });
    this.bytesPushed += chunk.length;
    this.scan(this.slice(this.offset, this.bytesPushed), this.offset);
  }

  /** Ends the stream. False if it ends inside a value or was not JSON. `line` is then one past the last line. */
  end(): boolean {
    if (this.broken) return false;
    const isInsideValue = !this.linesStandAlone && (this.depth > 0 || this.token === STRING);
    if (!isInsideValue && this.bytesPushed > this.lineStart) this.push(Buffer.of(NEWLINE));
    return !isInsideValue && !this.broken;
  }

  /** The bytes of something that has just ended, and is no longer than a record may be. */
  protected slice(from: number, to: number): Buffer {
    const first = this.recentChunks.findLastIndex(({ base }) => base <= from);
    const parts = this.recentChunks
      .slice(first)
      .map(({ base, bytes }) => bytes.subarray(Math.max(0, from - base), Math.max(0, to - base)));
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }

  /** The text of a token that has just ended, unless it is very long. */
  protected textAt(from: number, to: number): string | undefined {
    if (to - from > MAX_TOKEN_BYTES) return undefined;
    const { base, bytes } = this.recentChunks.at(-1) as (typeof this.recentChunks)[number];
    return from >= base ? decodeToken(bytes, from - base, to - base) : decodeToken(this.slice(from, to), 0, to - from);
  }

  private scan(bytes: Buffer, base: number): void {
    const { length } = bytes;
    const words = new DataView(bytes.buffer, bytes.byteOffset, length);
    let i = 0;
    while (i < length && !this.broken) {
      if (this.token === NONE) {
        const byte = bytes[i] as number;
        if (byte === 0x20) while (++i < length && bytes[i] === 0x20);
        else if (this.readPunctuation(byte, base + i)) i++;
        else this.fail();
      } else if (this.token === STRING) {
        i = findStringEnd(words, i, length);
        if (i === length || bytes[i] === BACKSLASH) break;
        if (bytes[i] === QUOTE) this.endString(base + ++i);
        else this.fail();
      } else if (this.token === UNQUOTED) {
        while (i < length && IS_UNQUOTED_BYTE[bytes[i] as number] === 1) i++;
        if (i === length) break;
        const isCheckedLater = this.depth > this.reportedDepth && this.inRecord;
        if (isCheckedLater || UNQUOTED_VALUE.test(this.textAt(this.tokenStart, base + i) ?? ''))
          this.endValue(base + i);
        else this.fail();
      } else {
        // The rest of a torn line is skipped.
        while (i < length && bytes[i] !== NEWLINE) i++;
        if (i === length) break;
        this.depth = this.reportedDepth = 0;
        this.expected = VALUE;
        this.token = NONE;
        this.newLine(base + i++, true);
      }
    }
    this.offset = base + i;
  }

  /** Reads one byte between tokens, or the first of a token. False if JSON does not allow it there. */
  private readPunctuation(byte: number, at: number): boolean {
    switch (byte) {
      case 0x3a: // colon
        if (this.expected !== COLON) return false;
        this.expected = VALUE;
        return true;
      case 0x2c: // comma
        if (this.expected !== COMMA) return false;
        this.expected = this.openBrackets[this.depth - 1] === OPEN_OBJECT ? KEY : VALUE;
        return true;
      case OPEN_OBJECT:
      case OPEN_LIST:
        return this.open(byte, at);
      case OPEN_OBJECT + CLOSING_DISTANCE:
      case OPEN_LIST + CLOSING_DISTANCE:
        return this.close(byte, at);
      case NEWLINE:
        if (this.linesStandAlone && this.depth > 0) return false;
        this.newLine(at, false);
        return true;
      case 0x09: // tab
      case 0x0d: // carriage return
        return true;
      default:
        if (byte === QUOTE && this.expected <= FIRST_KEY) this.token = STRING;
        else if (IS_UNQUOTED_BYTE[byte] === 1 && this.expected <= FIRST_ITEM) this.token = UNQUOTED;
        else return this.depth === 0 && isByteOrderMarkByte(byte);
        if (this.expected <= FIRST_ITEM) this.startValue(byte, at);
        this.tokenStart = at;
        return true;
    }
  }

  private startValue(first: number, at: number): boolean {
    if (this.depth > this.reportedDepth) return false;
    if (this.depth > 0 && this.openBrackets[this.depth - 1] === OPEN_LIST) (this.location[this.depth - 1] as number)++;
    return this.enter(first, at);
  }

  private endValue(end: number): void {
    this.token = NONE;
    this.expected = this.depth === 0 ? VALUE : COMMA;
    if (this.depth <= this.reportedDepth) this.leave(end);
  }

  private endString(end: number): void {
    if (this.expected <= FIRST_ITEM) this.endValue(end);
    else {
      if (this.depth <= this.reportedDepth) this.location[this.depth - 1] = this.textAt(this.tokenStart, end) ?? '…';
      this.token = NONE;
      this.expected = COLON;
    }
  }

  private open(byte: number, at: number): boolean {
    if (this.expected > FIRST_ITEM || this.depth === MAX_RECORD_BYTES) return false;
    // In a list, the index goes up as each item starts.
    if (this.startValue(byte, at)) this.location[this.reportedDepth++] = -1;
    if (this.depth === this.openBrackets.length) this.openBrackets = Buffer.concat([this.openBrackets], 2 * this.depth);
    this.openBrackets[this.depth++] = byte;
    if (this.depth > this.deepest) this.deepest = this.depth;
    this.expected = byte === OPEN_OBJECT ? FIRST_KEY : FIRST_ITEM;
    return true;
  }

  private close(byte: number, at: number): boolean {
    const mayClose = this.expected === COMMA || this.expected === FIRST_ITEM || this.expected === FIRST_KEY;
    if (!mayClose || this.openBrackets[this.depth - 1] !== byte - CLOSING_DISTANCE) return false;
    if (this.reportedDepth === this.depth) this.reportedDepth--;
    this.depth--;
    this.endValue(at + 1);
    return true;
  }

  private newLine(at: number, isTorn: boolean): void {
    if (this.depth === 0) this.endLine(at, isTorn);
    this.line++;
    this.lineStart = at + 1;
  }

  private fail(): void {
    if (this.linesStandAlone) this.token = TORN_LINE;
    else this.broken = true;
  }
}

/** How many top-level values some bytes hold, how these are laid out, and how far the bytes are JSON. */
export class JsonOutline extends Scanner {
  valueCount = 0;
  /** Whether a value that spans several lines came to its end. */
  hasMultiLineValue = false;
  private valueStartLine = 1;

  constructor(bytes: Buffer) {
    super();
    this.push(bytes);
  }

  protected enter(): boolean {
    this.valueStartLine = this.line;
    return false;
  }

  protected leave(): void {
    this.valueCount++;
    this.hasMultiLineValue ||= this.line > this.valueStartLine;
  }
}
