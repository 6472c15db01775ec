// A streaming JSON tokenizer. It takes bytes in chunks of any size, so a document may be larger than memory, and in
// JSON Lines it recovers after a torn line.

import type { Key } from '../base/json/path.js';
import { tryParseJson } from '../base/json/text.js';
import { BLOCK_BYTES, MAX_RECORD_BYTES, NEWLINE } from './piece.js';

/** No key, name or id is longer, so a longer token is not decoded. */
const MAX_TOKEN_BYTES = 64 * 1024;
/** The three bytes of a byte order mark, each as a Latin-1 character. */
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** A string, or a word: a number, `true`, `false` or `null`. */
const STRING = '"';
const WORD = 'w';
/** What is left of a line after a fault. */
const TORN_LINE = '\n';

/** The tokens that are longer than one character, and so may go on in the next chunk. */
const REST_OF_TOKEN = { [STRING]: /[^"\\\n]*(?:\\[^\n][^"\\\n]*)*/y, [WORD]: /[\w.+-]*/y, [TORN_LINE]: /[^\n]*/y };
/** For each byte, the kind of token that it starts. */
const TOKEN_KINDS = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte).replace(/[\w.+-]/, WORD));
/** It admits Python's NaN and Infinity, and leading zeros, so that they spoil one record and not the whole document. */
const VALID_WORD = /^(?:true|false|null|NaN|\d+|-?(?:Infinity|(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?))$/;

/** For each place in JSON's grammar, the tokens that may come there. */
const EXPECT = {
  value: `{[${STRING}${WORD}`,
  firstItem: `{[${STRING}${WORD}]`,
  afterItem: ',]',
  key: STRING,
  firstKey: `${STRING}}`,
  colon: ':',
  afterMember: ',}',
};

/** A value that the scanner has come to. */
export interface ScannedValue {
  kind: '{' | '[' | typeof STRING | typeof WORD;
  /** The offset in the stream, and the line, at which it starts. */
  start: number;
  line: number;
  /** A top-level value has no parent and no key, and its depth is 0. */
  parent: ScannedValue | undefined;
  key: Key | undefined;
  depth: number;
  /** How many values in it have been reported. */
  childCount: number;
}

/**
 * What the scanner does inside an object or a list.
 * - `search`: it reports each value.
 * - `check`: it reports nothing.
 * - `skim`: it reports nothing and checks no word. This is for a record, which a bad number spoils only by itself.
 */
export type ScanMode = 'search' | 'check' | 'skim';

/** Follows the structure of a stream of JSON values without building them. */
export abstract class Scanner {
  /** The line that has been reached. */
  line = 1;
  /** Set once the stream stops being JSON, after which nothing more is read. */
  isBroken = false;
  /** The most containers that were open at once. */
  deepest = 0;
  /** Whether each line stands alone: a value may not span lines, and a fault spoils only its own. */
  protected linesStandAlone = false;
  protected lineStart = 0;
  /** For each open container, what may follow a value in it. */
  private openContainers: string[] = [];
  private expected = EXPECT.value;
  /** The innermost open value that is to be reported, and what is done inside it. */
  private current: ScannedValue | undefined;
  private mode: ScanMode = 'search';
  private lastKey = '';
  private token: keyof typeof REST_OF_TOKEN | undefined;
  private tokenStart = 0;
  /** The latest chunks: enough of them to hold any record that ends in the last. */
  private readonly recentChunks: { start: number; bytes: Buffer }[] = [];
  private bytesPushed = 0;
  private bytesScanned = 0;

  /** Called when an object or a list starts, at the top level or in a container that is searched. */
  protected abstract enter(value: ScannedValue): ScanMode;
  /** Called when any value ends there. */
  protected abstract leave(value: ScannedValue, end: number): void;
  /** Called when a line ends outside any value. Only with `linesStandAlone` can a line be torn. */
  protected endLine(_end: number, _isTorn: boolean): void {}

  /** How many containers are open. */
  get depth(): number {
    return this.openContainers.length;
  }

  push(chunk: Buffer): void {
    for (let from = 0; from < chunk.length && !this.isBroken; from += BLOCK_BYTES) {
      const bytes = chunk.subarray(from, from + BLOCK_BYTES);
      const oldestNeeded = Math.max(this.bytesPushed - MAX_RECORD_BYTES, this.linesStandAlone ? this.lineStart : 0);
      while ((this.recentChunks[1]?.start ?? Infinity) <= oldestNeeded) this.recentChunks.shift();
      this.recentChunks.push({ start: this.bytesPushed, bytes });
      this.bytesPushed += bytes.length;
      this.scan();
    }
  }

  /** Ends the stream. False if it ends inside a value or was not JSON. */
  end(): boolean {
    if (!this.linesStandAlone && (this.depth > 0 || this.token === STRING)) return false;
    this.push(Buffer.of(NEWLINE));
    return !this.isBroken;
  }

  /** The bytes of something that has just ended, and is no longer than a record may be. */
  protected slice(from: number, to: number): Buffer {
    const chunks = this.recentChunks.slice(this.recentChunks.findLastIndex(({ start }) => start <= from));
    const parts = chunks.map(({ start, bytes }) => bytes.subarray(Math.max(0, from - start), Math.max(0, to - start)));
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }

  /** The value of a string that has just ended, or the text of a word. Undefined if it is very long. */
  protected decodeToken(from: number, to: number): string | undefined {
    if (to - from > MAX_TOKEN_BYTES) return undefined;
    const last = this.recentChunks.at(-1) as (typeof this.recentChunks)[number];
    const isInLastChunk = from >= last.start;
    const text = isInLastChunk
      ? last.bytes.toString('utf8', from - last.start, to - last.start)
      : this.slice(from, to).toString();
    if (text[0] !== STRING) return text;
    const unescaped = text.includes('\\') ? (tryParseJson(text) as string | undefined) : undefined;
    return unescaped ?? text.slice(1, -1);
  }

  private scan(): void {
    const base = this.bytesScanned;
    // In Latin-1 each byte is one character, so offsets in the text are offsets in the bytes.
    const text = this.slice(base, this.bytesPushed).toString('latin1');
    let i = 0;
    while (i < text.length && !this.isBroken) {
      const { token } = this;
      if (token === undefined) {
        if (this.startToken(TOKEN_KINDS[text.charCodeAt(i)] as string, base + i)) i++;
        else this.fail();
        continue;
      }
      const rest = REST_OF_TOKEN[token];
      rest.lastIndex = i;
      rest.test(text);
      i = rest.lastIndex;
      // A backslash in the last byte is read again, with the byte that it escapes.
      if (i === text.length || (i === text.length - 1 && token === STRING && text[i] === '\\')) break;
      this.token = undefined;
      if (token === WORD) this.endWord(base + i);
      else if (token === TORN_LINE) this.dropTornLine(base + i++);
      else if (text[i] === STRING) this.endString(base + ++i);
      else this.fail();
    }
    this.bytesScanned = base + i;
  }

  /** Reads one character between tokens, or the first of a token. False if JSON does not allow it there. */
  private startToken(kind: string, at: number): boolean {
    if (kind === ' ' || kind === '\t' || kind === '\r') return true;
    if (kind === '\n') {
      if (this.linesStandAlone && this.depth > 0) return false;
      this.startNextLine(at, false);
      return true;
    }
    if (!this.expected.includes(kind)) return this.depth === 0 && BYTE_ORDER_MARK.includes(kind);
    if (kind === STRING || kind === WORD) {
      this.token = kind;
      this.tokenStart = at;
    } else if (kind === '{' || kind === '[') {
      if (this.depth === MAX_RECORD_BYTES) return false;
      this.startValue(kind, at);
      this.openContainers.push(kind === '{' ? EXPECT.afterMember : EXPECT.afterItem);
      this.expected = kind === '{' ? EXPECT.firstKey : EXPECT.firstItem;
      this.deepest = Math.max(this.deepest, this.depth);
    } else if (kind === '}' || kind === ']') {
      this.openContainers.pop();
      this.endValue(at + 1);
    } else this.expected = this.expected === EXPECT.afterMember ? EXPECT.key : EXPECT.value;
    return true;
  }

  private endWord(end: number): void {
    if (this.mode === 'skim' || VALID_WORD.test(this.decodeToken(this.tokenStart, end) ?? '')) {
      this.startValue(WORD, this.tokenStart);
      this.endValue(end);
    } else this.fail();
  }

  private endString(end: number): void {
    if (this.expected === EXPECT.key || this.expected === EXPECT.firstKey) {
      if (this.mode === 'search') this.lastKey = this.decodeToken(this.tokenStart, end) ?? '…';
      this.expected = EXPECT.colon;
    } else {
      this.startValue(STRING, this.tokenStart);
      this.endValue(end);
    }
  }

  private startValue(kind: ScannedValue['kind'], start: number): void {
    if (this.mode !== 'search') return;
    const { current: parent, line, depth } = this;
    const key = parent && (parent.kind === '[' ? parent.childCount : this.lastKey);
    if (parent) parent.childCount++;
    this.current = { kind, start, line, parent, key, depth, childCount: 0 };
    if (kind === '{' || kind === '[') this.mode = this.enter(this.current);
  }

  private endValue(end: number): void {
    this.expected = this.openContainers.at(-1) ?? EXPECT.value;
    const value = this.current;
    if (value?.depth !== this.depth) return;
    this.current = value.parent;
    this.mode = 'search';
    this.leave(value, end);
  }

  private fail(): void {
    if (this.linesStandAlone) this.token = TORN_LINE;
    else this.isBroken = true;
  }

  private dropTornLine(end: number): void {
    this.openContainers = [];
    this.expected = EXPECT.value;
    this.current = undefined;
    this.mode = 'search';
    this.startNextLine(end, true);
  }

  private startNextLine(end: number, isTorn: boolean): void {
    if (this.depth === 0) this.endLine(end, isTorn);
    this.line++;
    this.lineStart = end + 1;
  }
}

/** How many top-level values some bytes hold, how these are laid out, and how far the bytes are JSON. */
export class JsonOutline extends Scanner {
  valueCount = 0;
  /** Whether a value that spans several lines came to its end. */
  hasMultiLineValue = false;

  constructor(bytes: Buffer) {
    super();
    this.push(bytes);
  }

  protected enter(): ScanMode {
    return 'check';
  }

  protected leave(value: ScannedValue): void {
    this.valueCount++;
    this.hasMultiLineValue ||= this.line > value.line;
  }
}
