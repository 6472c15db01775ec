// Cuts an input into pieces of about 1 MiB, which child processes then read. A plain JSON Lines file is cut into byte
// ranges without being read. Any other input is streamed through this process.

import { createReadStream, statSync } from 'node:fs';
import { detectEncoding, fileError, withFileErrors } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { readCommandOutput } from './command.js';
import { cutAtLineEnds, packPickedRecords } from './cutters.js';
import { FormatPicker } from './format-picker.js';
import { detectLayout, HEAD_SIZES, type TraceLayout } from './layout.js';
import type { Chunks, Lookahead } from './lookahead.js';
import { Picker } from './picker.js';
import { PIECE_BYTES, type Piece, type Selection, type TraceInput } from './piece.js';
import { withFile } from './ranges.js';
import { decodeToUtf8, detectPacking } from './unpack.js';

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
