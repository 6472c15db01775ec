// The types and limits that the readers of traces share. An input is cut into pieces, and a piece is read into records.

import type { Path } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';
import type { TraceFormat } from '../project/project.js';

/** `name` is for messages. */
export type TraceInput = { name: string } & (
  | { file: string }
  | { stream: NodeJS.ReadableStream }
  | { command: string[]; cwd: string }
);

/** Which values of an input are its records. */
export interface Selection {
  recordsPath?: Path;
  format?: TraceFormat;
  tool?: string[];
  /** Globs whose `*` also crosses slashes, for the whole URL or its path, with or without the query. */
  url?: string[];
  /** Keeps each number as it was written, so that `1.50` does not become `1.5`. */
  keepNumberText?: boolean;
}

/** From `start` up to, but not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

/** A part of an input that any process can turn into records, any number of times. */
export interface Piece {
  bytes: Buffer;
  contents: WholeLines | { records: PackedRecord[] };
}

interface WholeLines {
  firstLine: number;
  /** Lines of a plain file are not in `bytes`, since a child reads them sooner than they can be sent to it. */
  inFile?: ByteRange & { file: string };
}

/** A record that was found in the input. `bytes` holds such records end to end. */
export type PackedRecord = Omit<FoundRecord, 'bytes'> & { length: number };

/** A record that has been found, but not yet decoded. */
export interface FoundRecord extends Pick<TraceRecord, 'line' | 'path' | 'unreadable'> {
  bytes: Buffer;
}

export interface TraceRecord {
  /** The line of the input on which it starts. */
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

export const NO_BYTES: Buffer = Buffer.alloc(0);
export const NEWLINE = 0x0a;
/** How much of an input is scanned or converted at once. */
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
