// The types and limits that the readers of traces share. An input is cut into pieces, and a piece is read into records.

import type { Path } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';

/** `name` is for messages. `signal` ends a command, even while a read of it waits. */
export type TraceInput = { name: string } & (
  | { file: string }
  | { stream: NodeJS.ReadableStream }
  | { command: string[]; cwd: string; signal?: AbortSignal }
);

export type TraceFormat = 'openai' | 'anthropic' | 'mcp' | 'har' | 'otlp';

/** Which values of an input are its records. */
export interface Selection {
  recordsPath?: Path;
  format?: TraceFormat;
  tool?: string[];
  /** Globs whose `*` also crosses slashes, for the whole URL or its path, with or without the query. */
  url?: string[];
  /** Keeps each number as it was written, so that `1.50` does not become `1.5`. */
  keepSpelling?: boolean;
}

/** A record whose text is the next `length` bytes of its piece. */
export type PackedRecord = [line: number, length: number, path: string, unreadable?: string];

export type PieceMeta =
  /** The lines of a file that start within these bytes. */
  | { kind: 'range'; file: string; start: number; end: number }
  /** Whole lines. With `oversize`, one more follows that was too long to keep. */
  | { kind: 'lines'; oversize: boolean }
  /** Records that were found in a document or a format, packed end to end. `lines` is how many lines they span. */
  | { kind: 'picked'; entries: PackedRecord[]; lines: number };

/** A part of an input that any process can turn into records, any number of times. */
export interface Piece {
  meta: PieceMeta;
  bytes?: Buffer;
  /** How many of the input's bytes, as stored, this piece stands for. */
  weight: number;
  /** On a last, empty piece: a sentence that says where and how the input breaks off. */
  damage?: string;
}

export interface TraceRecord {
  /** The line on which it starts, where the piece's first line is 1. */
  line: number;
  /** Its place inside the line or document, unless it is the whole of it. */
  path?: string;
  /** Its exact text, without a line ending or byte order mark. Empty if it is too long to keep. A span's is rebuilt. */
  text: string;
  /** Undefined if it is unreadable. */
  value: Json | undefined;
  unreadable?: string;
  /** With a format: a record that is unreadable only for carrying no payload. It still says who called, and when. */
  envelope?: Json;
  /** With a format: the tool's result or the response's body. */
  payload?: Json;
}

export const PIECE_BYTES = 1024 * 1024;
/** A piece is decoded in blocks of this size, so that little of its text is in memory at once. */
export const BLOCK_BYTES = 64 * 1024;
export const MAX_RECORD_BYTES = 16 * 1024 * 1024;

/** Every reason for which a record cannot be read. None quotes the input, so they group well. */
export const UNREADABLE = {
  syntax: 'not JSON',
  encoding: 'not UTF-8',
  size: 'longer than 16 MiB',
  depth: 'nested too deeply',
  path: 'nothing at recordsPath',
  tool: 'a result whose tool cannot be told',
  failed: 'an error result',
  incomplete: 'a result that was cut off',
  empty: 'a result with no text',
  status: 'an HTTP status outside 2xx',
  body: 'a response with no body',
} as const;
