import { createReadStream, statSync } from 'node:fs';
import { encodingOf, fileError, onFile } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { outputOf } from './command.js';
import { cutLines, cutPicked } from './cutters.js';
import { FormatPicker } from './format-picker.js';
import { HEAD_SIZES, layoutOf, type TraceLayout } from './layout.js';
import type { Chunks } from './lookahead.js';
import { Picker } from './picker.js';
import { PIECE_BYTES, type Piece, type Selection, type TraceInput } from './piece.js';
import { withFile } from './ranges.js';
import { packingOf, unpacked } from './unpack.js';

export { linesBefore } from './ranges.js';

/** Whether any byte range of a file can be read by itself: it is plain JSON Lines, with no calls to join. */
export function isSplittable(file: string, selection: Selection): boolean {
  if (selection.format !== undefined || !onFile(file, () => statSync(file)).isFile()) return false;
  return withFile(file, (read) => {
    for (const size of HEAD_SIZES) {
      const head = read(0, size);
      if (packingOf(head) !== undefined || encodingOf(head) !== 'utf-8') return false;
      const layout = layoutOf(head, size, selection);
      if (layout !== undefined) return layout === 'lines';
    }
    return false;
  });
}

async function* storedBytes(input: TraceInput, onRead: (bytes: number) => void): Chunks {
  const open = (file: string): NodeJS.ReadableStream => createReadStream(file, { highWaterMark: 256 * 1024 });
  try {
    for await (const chunk of 'file' in input ? open(input.file) : 'stream' in input ? input.stream : outputOf(input)) {
      const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
      onRead(bytes.length);
      yield bytes;
    }
  } catch (thrown) {
    throw fileError(thrown, 'file' in input ? input.file : input.name);
  }
}

async function* streamed(input: TraceInput, selection: Selection): AsyncGenerator<Piece, void> {
  let [read, weighed] = [0, 0];
  let damage: string | undefined;
  // The first word counts: a document ends early because its archive does.
  const onDamage = (how: string): void => {
    damage ??= `${input.name} ${how}.`;
  };
  const stored = storedBytes(input, (bytes) => {
    read += bytes;
  });
  try {
    const text = await unpacked(input.name, stored, onDamage);
    let layout: TraceLayout | undefined;
    for (const size of HEAD_SIZES) layout ??= layoutOf(await text.head(size), size, selection);
    layout ??= 'lines';
    if (layout === 'csv') {
      const cure =
        'Export it as JSON Lines, or give the source a command that converts it: [mlr, --icsv, --ojsonl, cat, FILE]. payloadPath may name a column that holds JSON.';
      throw new FourcellError('invalid-file', `${input.name} holds CSV, not JSON`, cure);
    }
    const { format, recordsPath } = selection;
    const picker = format ? new FormatPicker(layout, format, selection) : new Picker(layout, recordsPath);
    for await (const cut of format || layout !== 'lines' ? cutPicked(text, picker, onDamage) : cutLines(text)) {
      const weight = read - weighed;
      weighed = read;
      yield { ...cut, weight };
    }
    if (damage !== undefined) yield { meta: { kind: 'picked', entries: [], lines: 0 }, weight: 0, damage };
  } finally {
    await stored.return();
  }
}

/**
 * An input's pieces, in order. A line belongs to the `range` in which it starts, and an input that cannot be split
 * to the one that holds its first byte. To end the iteration early closes the file or kills the command.
 */
export async function* cutInput(
  input: TraceInput,
  selection: Selection,
  range: { start: number; end: number } = { start: 0, end: Infinity },
): AsyncGenerator<Piece, void> {
  if ('file' in input && isSplittable(input.file, selection)) {
    const stop = Math.min(onFile(input.file, () => statSync(input.file)).size, range.end);
    for (let { start } = range; start < stop; start += PIECE_BYTES) {
      const end = Math.min(stop, start + PIECE_BYTES);
      yield { meta: { kind: 'range', file: input.file, start, end }, weight: end - start };
    }
  } else if (range.start === 0 && range.end > 0) yield* streamed(input, selection);
}
