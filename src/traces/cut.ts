// Cuts a file, a stream or a command's output into pieces of about 1 MiB, which child processes then read. A plain JSON
// Lines file is cut into byte ranges without being read.

import { createReadStream, statSync } from 'node:fs';
import { detectEncoding, fileError, withFileErrors } from '../base/files/read.js';
import { FourcellError } from '../base/problems/error.js';
import { formatNumber } from '../base/problems/words.js';
import { startProgram } from '../base/process/program.js';
import { FormatPicker } from './format-picker.js';
import { detectLayout, HEAD_SIZES, type TraceLayout } from './layout.js';
import { Picker } from './picker.js';
import {
  BLOCK_BYTES,
  MAX_RECORD_BYTES,
  type PackedRecord,
  PIECE_BYTES,
  type Piece,
  type Selection,
  type TraceInput,
} from './piece.js';
import { dropOversizeLine, withFile } from './ranges.js';
import { NEWLINE } from './scanner.js';
import { type Chunks, decodeToUtf8, detectPacking, type Lookahead } from './unpack.js';

type CommandInput = Extract<TraceInput, { command: string[] }>;

/** Yields a command's stdout. However the iteration ends, nothing that the command started is left running. */
async function* readCommandOutput({ name, command, cwd, signal }: CommandInput): AsyncGenerator<Buffer, void> {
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
  const { code, signal: killedBy, how } = await program.ended;
  if (code === 0) return;
  const endOfStderr = program.stderr().slice(-2000).trim();
  const hint = killedBy
    ? 'Its output may be cut off. Look for what killed it, such as a limit on memory or time.'
    : 'Run the command by hand. It must print JSON Lines and exit with 0.';
  throw new FourcellError('upstream', [name, `${command[0]} ${how}`, endOfStderr].filter(Boolean).join(': '), hint);
}

type Cut = Pick<Piece, 'meta' | 'bytes'>;

const MAX_RECORDS_PER_PIECE = 8192;
/** A piece ends after this much input, however few records it had, so that progress shows. */
const MAX_SCANNED_BYTES_PER_PIECE = 4 * PIECE_BYTES;

/** Each piece is `PIECE_BYTES` and the rest of its last line. */
async function* cutAtLineEnds(text: Lookahead): AsyncGenerator<Cut, void> {
  let hasEnded = false;
  while (!hasEnded) {
    const parts = [await text.take(PIECE_BYTES - 1)];
    for (let overrun = 0, lineEnd = 0; lineEnd === 0 && !hasEnded; overrun += BLOCK_BYTES) {
      lineEnd = (await text.peek(BLOCK_BYTES)).indexOf(NEWLINE) + 1;
      const part = await text.take(lineEnd || BLOCK_BYTES);
      if (overrun <= MAX_RECORD_BYTES) parts.push(part);
      hasEnded = part.length === 0;
    }
    const { bytes, oversize } = dropOversizeLine(Buffer.concat(parts));
    yield { meta: { kind: 'lines', oversize }, bytes };
  }
}

/** Packs the records that a picker finds into pieces. A piece's lines count from the line of the record before it. */
async function* packPickedRecords(
  text: Lookahead,
  picker: Picker,
  onDamage: (how: string) => void,
): AsyncGenerator<Cut, void> {
  const entries: PackedRecord[] = [];
  const parts: Buffer[] = [];
  let packedBytes = 0;
  let firstLine = 1;
  let firstOffset = 0;

  const finishPiece = (nextLine: number): Cut => {
    const meta = { kind: 'picked', entries: entries.splice(0), lines: nextLine - firstLine } as const;
    packedBytes = 0;
    firstLine = nextLine;
    return { meta, bytes: Buffer.concat(parts.splice(0)) };
  };

  function* packFoundRecords(): Iterable<Cut> {
    for (const record of picker.picked.splice(0)) {
      const length = record.parts.reduce((sum, part) => sum + part.length, 0);
      const entry: PackedRecord = [record.line - firstLine + 1, length, record.path];
      if (record.unreadable !== undefined) entry.push(record.unreadable);
      entries.push(entry);
      parts.push(...record.parts);
      packedBytes += length;
      const isFull =
        packedBytes >= PIECE_BYTES ||
        entries.length >= MAX_RECORDS_PER_PIECE ||
        record.end - firstOffset >= MAX_SCANNED_BYTES_PER_PIECE;
      if (!isFull) continue;
      firstOffset = record.end;
      yield finishPiece(record.line);
    }
  }

  for await (const block of text.blocks(BLOCK_BYTES)) {
    picker.push(block);
    if (picker.broken) break;
    yield* packFoundRecords();
  }
  const endedCleanly = picker.end();
  if (!endedCleanly) {
    onDamage(
      `${picker.broken ? 'stops being JSON' : 'ends inside a JSON value,'} on line ${formatNumber(picker.line)}`,
    );
  }
  picker.release();
  yield* packFoundRecords();
  yield finishPiece(endedCleanly ? picker.line : picker.line + 1);
}

/** Whether any byte range of a file can be read by itself: it is plain JSON Lines, with no calls to pair. */
export function isSplittable(file: string, selection: Selection): boolean {
  if (selection.format !== undefined || !withFileErrors(file, () => statSync(file)).isFile()) return false;
  return withFile(file, (read) => {
    for (const size of HEAD_SIZES) {
      const head = read(0, size);
      if (detectPacking(head) !== undefined || detectEncoding(head) !== 'utf-8') return false;
      const layout = detectLayout(head, size, selection);
      if (layout !== undefined) return layout === 'lines';
    }
    return false;
  });
}

function openInput(input: TraceInput): AsyncIterable<Buffer | string> {
  if ('file' in input) return createReadStream(input.file, { highWaterMark: 256 * 1024 });
  return 'stream' in input ? input.stream : readCommandOutput(input);
}

/** Yields an input's bytes as they are stored, which may be compressed. */
async function* readStoredBytes(input: TraceInput, onRead: (bytes: number) => void): Chunks {
  try {
    for await (const chunk of openInput(input)) {
      const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
      onRead(bytes.length);
      yield bytes;
    }
  } catch (thrown) {
    throw fileError(thrown, 'file' in input ? input.file : input.name);
  }
}

async function detectStreamLayout(name: string, text: Lookahead, selection: Selection): Promise<TraceLayout> {
  let layout: TraceLayout | undefined;
  for (const size of HEAD_SIZES) layout ??= detectLayout(await text.peek(size), size, selection);
  if (layout !== 'csv') return layout ?? 'lines';
  const hint =
    'Export it as JSON Lines, or give the source a command that converts it: [mlr, --icsv, --ojsonl, cat, FILE]. payloadPath may name a column that holds JSON.';
  throw new FourcellError('invalid-file', `${name} holds CSV, not JSON`, hint);
}

async function* cutStream(input: TraceInput, selection: Selection): AsyncGenerator<Piece, void> {
  let bytesSinceLastPiece = 0;
  let damage: string | undefined;
  // Only the first report is kept: when an archive is cut off, the document in it ends early too.
  const onDamage = (how: string): void => {
    damage ??= `${input.name} ${how}.`;
  };
  const stored = readStoredBytes(input, (bytes) => {
    bytesSinceLastPiece += bytes;
  });
  try {
    const text = await decodeToUtf8(input.name, stored, onDamage);
    const layout = await detectStreamLayout(input.name, text, selection);
    const { format, recordsPath } = selection;
    const picker = format ? new FormatPicker(layout, format, selection) : new Picker(layout, recordsPath);
    const cuts = format || layout !== 'lines' ? packPickedRecords(text, picker, onDamage) : cutAtLineEnds(text);
    for await (const cut of cuts) {
      const weight = bytesSinceLastPiece;
      bytesSinceLastPiece = 0;
      yield { ...cut, weight };
    }
    if (damage !== undefined) yield { meta: { kind: 'picked', entries: [], lines: 0 }, weight: 0, damage };
  } finally {
    await stored.return();
  }
}

/**
 * Yields an input's pieces, in order. A line belongs to the `range` in which it starts. An input that cannot be split
 * belongs to the range that holds its first byte. Ending the iteration early closes the file or kills the command.
 */
export async function* cutInput(
  input: TraceInput,
  selection: Selection,
  range: { start: number; end: number } = { start: 0, end: Infinity },
): AsyncGenerator<Piece, void> {
  if ('file' in input && isSplittable(input.file, selection)) {
    const stop = Math.min(withFileErrors(input.file, () => statSync(input.file)).size, range.end);
    for (let start = range.start; start < stop; start += PIECE_BYTES) {
      const end = Math.min(stop, start + PIECE_BYTES);
      yield { meta: { kind: 'range', file: input.file, start, end }, weight: end - start };
    }
  } else if (range.start === 0 && range.end > 0) yield* cutStream(input, selection);
}
