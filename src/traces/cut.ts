// Cuts a file, a stream or a command's output into pieces of about 1 MiB, which child processes then read.

import { createReadStream, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { fileError } from '../base/files/read.js';
import { FourcellError } from '../base/problems/error.js';
import { formatNumber } from '../base/problems/words.js';
import { startProgram } from '../base/process/program.js';
import { detectLayout } from './layout.js';
import {
  BLOCK_BYTES,
  type ByteRange,
  type FoundRecord,
  MAX_RECORD_BYTES,
  NEWLINE,
  NO_BYTES,
  type Piece,
  type Selection,
  type TraceInput,
  UNREADABLE,
} from './piece.js';
import { type LocatedRecord, RecordFinder } from './record-finder.js';
import { ToolResultFinder } from './tool-result-finder.js';
import { type Chunks, decodeToUtf8, makeFileShrankError, PeekableStream } from './unpack.js';

const PIECE_BYTES = 1024 * 1024;
const MAX_RECORDS_PER_PIECE = 8192;
/** A piece ends after this much input, however few records it had, so that progress shows. */
const MAX_SCANNED_BYTES_PER_PIECE = 4 * PIECE_BYTES;
const WHOLE_INPUT: ByteRange = { start: 0, end: Infinity };

/** Yields a command's stdout. However the iteration ends, nothing that the command started is left running. */
async function* readCommandOutput(name: string, command: string[], cwd: string, signal?: AbortSignal): Chunks {
  const program = await startProgram({ name, argv: command, dir: cwd, signal });
  program.process.stdin.end();
  try {
    yield* program.process.stdout;
    await program.ended;
  } finally {
    program.kill();
    program.process.stdout.destroy();
    await program.ended;
  }
  const { code, signal: killedBy, description } = await program.ended;
  if (code === 0) return;
  const endOfStderr = program.stderr().slice(-2000).trim();
  const hint = killedBy
    ? 'Its output may be cut off. Look for what killed it, such as a limit on memory or time.'
    : 'Run the command by hand. It must print JSON Lines and exit with 0.';
  throw new FourcellError(
    'upstream',
    [name, `${command[0]} ${description}`, endOfStderr].filter(Boolean).join(': '),
    hint,
  );
}

async function* readFile(file: string): Chunks {
  const { size } = statSync(file);
  const stream = createReadStream(file, { highWaterMark: PIECE_BYTES });
  yield* stream;
  if (stream.bytesRead < size) throw makeFileShrankError(file);
}

async function* readStream(stream: NodeJS.ReadableStream, signal: AbortSignal | undefined): Chunks {
  if (stream instanceof Readable) signal?.addEventListener('abort', () => stream.destroy());
  for await (const chunk of stream) yield Buffer.from(chunk);
}

/** Yields an input's bytes as they are stored, which may be compressed. */
async function* readStoredBytes(input: TraceInput, signal: AbortSignal | undefined): Chunks {
  try {
    if ('file' in input) yield* readFile(input.file);
    else if ('command' in input) yield* readCommandOutput(input.name, input.command, input.cwd, signal);
    else yield* readStream(input.stream, signal);
  } catch (thrown) {
    throw fileError(thrown, 'file' in input ? input.file : input.name);
  }
}

function packRecords(found: FoundRecord[]): Piece {
  const records = found.map(({ line, path, unreadable, bytes }) => ({ line, path, unreadable, length: bytes.length }));
  return { contents: { records }, bytes: Buffer.concat(found.map(({ bytes }) => bytes)) };
}

/** Consumes one line. Undefined if it is too long to keep. */
async function takeLine(text: PeekableStream): Promise<Buffer | undefined> {
  const start = text.offset;
  const parts: Buffer[] = [];
  for (;;) {
    const lineEnd = (await text.peek(BLOCK_BYTES)).indexOf(NEWLINE) + 1;
    const part = await text.take(lineEnd || BLOCK_BYTES);
    const isTooLong = text.offset - start - Math.sign(lineEnd) > MAX_RECORD_BYTES;
    if (!isTooLong) parts.push(part);
    if (lineEnd > 0 || part.length === 0) return isTooLong ? undefined : Buffer.concat(parts);
  }
}

function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** Yields the lines that start in a range of bytes. Those before it are only counted. `text` may be a plain `file`. */
async function* cutAtLineEnds(text: PeekableStream, range: ByteRange, file: string | undefined): AsyncGenerator<Piece> {
  for (let line = 1; text.offset < range.end; ) {
    const start = text.offset;
    const wanted = Math.min(PIECE_BYTES, (start < range.start ? range.start : range.end) - start);
    const ahead = await text.peek(wanted);
    if (ahead.length === 0) return;
    const wholeLinesEnd = ahead.length < wanted ? ahead.length : ahead.lastIndexOf(NEWLINE) + 1;
    const bytes = wholeLinesEnd > 0 ? await text.take(wholeLinesEnd) : await takeLine(text);
    const firstLine = line;
    line += bytes ? countNewlines(bytes) : 1;
    if (start < range.start) continue;
    if (!bytes) yield packRecords([{ line: firstLine, bytes: NO_BYTES, unreadable: UNREADABLE.size }]);
    else if (file) yield { contents: { firstLine, inFile: { file, start, end: text.offset } }, bytes: NO_BYTES };
    else yield { contents: { firstLine }, bytes };
  }
}

/** Yields the records that a finder finds, in pieces. */
async function* cutAtRecords(
  text: PeekableStream,
  finder: RecordFinder,
  onDamage: (how: string) => void,
): AsyncGenerator<Piece> {
  const records: LocatedRecord[] = [];
  let packedBytes = 0;
  let pieceStart = 0;

  function* packFullPieces(found: LocatedRecord[]): Iterable<Piece> {
    for (const record of found) {
      records.push(record);
      packedBytes += record.bytes.length;
      const isFull = packedBytes >= PIECE_BYTES || records.length >= MAX_RECORDS_PER_PIECE;
      if (!isFull && record.end - pieceStart < MAX_SCANNED_BYTES_PER_PIECE) continue;
      packedBytes = 0;
      pieceStart = record.end;
      yield packRecords(records.splice(0));
    }
  }

  for await (const block of text.blocks(BLOCK_BYTES)) {
    finder.push(block);
    if (finder.isBroken) break;
    yield* packFullPieces(finder.found.splice(0));
  }
  if (!finder.end()) {
    const how = finder.isBroken ? 'stops being JSON' : 'ends inside a JSON value,';
    onDamage(`${how} on line ${formatNumber(finder.line)}`);
  }
  yield* packFullPieces(finder.found);
  yield packRecords(records);
}

/** A piece, as the parent process sees it. */
export interface CutPiece extends Piece {
  /** How many of the input's bytes, as stored, this piece stands for. */
  storedBytes: number;
  /** On a last, empty piece: a sentence that says where and how the input breaks off. */
  damage?: string;
}

/**
 * Yields an input's pieces, in order. A file of plain JSON Lines can be divided: a line belongs to the `range` in which
 * it starts. Any other input belongs to the range that holds its first byte. Ending the iteration early closes the file
 * or kills the command. `signal` ends a command or a stream even while a read waits.
 */
export async function* cutInput(
  input: TraceInput,
  selection: Selection,
  range: ByteRange = WHOLE_INPUT,
  signal?: AbortSignal,
): AsyncGenerator<CutPiece, void> {
  let damage: string | undefined;
  // Only the first report is kept: when an archive is cut off, the document in it ends early too.
  const onDamage = (how: string): void => {
    damage ??= `${input.name} ${how}.`;
  };
  const chunks = readStoredBytes(input, signal);
  try {
    const stored = new PeekableStream(chunks);
    const text = await decodeToUtf8(input.name, stored, onDamage);
    const layout = await detectLayout(input.name, text, selection);
    const { format, recordsPath } = selection;
    const hasPlainLines = layout === 'lines' && format === undefined;
    const isPlainFile = hasPlainLines && text === stored && 'file' in input && statSync(input.file).isFile();
    if (!isPlainFile && (range.start > 0 || range.end === 0)) return;

    const ownBytes = isPlainFile ? range : WHOLE_INPUT;
    const finder = format ? new ToolResultFinder(layout, format, selection) : new RecordFinder(layout, recordsPath);
    const pieces = hasPlainLines
      ? cutAtLineEnds(text, ownBytes, isPlainFile ? input.file : undefined)
      : cutAtRecords(text, finder, onDamage);
    let countedUpTo = ownBytes.start;
    for await (const piece of pieces) {
      const storedBytes = Math.min(stored.offset, ownBytes.end) - countedUpTo;
      countedUpTo += storedBytes;
      yield { ...piece, storedBytes };
    }
    if (damage !== undefined) yield { ...packRecords([]), storedBytes: 0, damage };
  } finally {
    await chunks.return();
  }
}
