import { type Stats, statSync } from 'node:fs';
import { encodingOf, fileError } from '../files/read.js';
import { chunksOf, Lookahead, packingOf } from './chunks.js';
import { type Cut, type Cutter, LineCutter, PickedCutter } from './cutters.js';
import { Damage } from './damage.js';
import { FormatPicker } from './format-picker.js';
import { HEAD_SIZES, type Layout, layoutOf } from './layout.js';
import { PathPicker } from './path-picker.js';
import { PIECE_BYTES, type Piece, type Selection, type TraceInput } from './piece.js';
import { withFile } from './ranges.js';

export { linesBefore } from './ranges.js';

interface Range {
  start: number;
  end: number;
}

const NOTHING: Cut = { meta: { kind: 'picked', entries: [], lines: 0 } };

function statOf(file: string): Stats {
  try {
    return statSync(file);
  } catch (thrown) {
    throw fileError(thrown, file);
  }
}

/** Whether any byte range of a file can be read by itself: it is plain JSON Lines, with no calls to join. */
export function isSplittable(file: string, selection: Selection): boolean {
  if (selection.format !== undefined || !statOf(file).isFile()) return false;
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

function* rangesOf(file: string, range: Range | undefined): Iterable<Piece> {
  const stop = Math.min(statOf(file).size, range?.end ?? Infinity);
  for (let start = range?.start ?? 0; start < stop; start += PIECE_BYTES) {
    const end = Math.min(stop, start + PIECE_BYTES);
    yield { meta: { kind: 'range', file, start, end }, weight: end - start };
  }
}

async function cutterFor(text: Lookahead, selection: Selection): Promise<Cutter> {
  let layout: Layout | undefined;
  for (const size of HEAD_SIZES) layout ??= layoutOf(await text.head(size), size, selection);
  const { format, recordsPath } = selection;
  layout ??= 'lines';
  if (format !== undefined) return new PickedCutter(new FormatPicker(layout, format, selection));
  return layout === 'lines' ? new LineCutter() : new PickedCutter(new PathPicker(layout, recordsPath));
}

async function* streamed(input: TraceInput, selection: Selection): AsyncGenerator<Piece, void> {
  let unweighed = 0;
  const weighed = (cut: Cut): Piece => {
    const piece = { ...cut, weight: unweighed };
    unweighed = 0;
    return piece;
  };
  const chunks = chunksOf(input, (bytes) => {
    unweighed += bytes;
  });
  try {
    const text = new Lookahead(chunks);
    const cutter = await cutterFor(text, selection);
    let damage: string | undefined;
    try {
      for await (const chunk of text.all()) {
        for (const cut of cutter.push(chunk)) yield weighed(cut);
        if (cutter.fault !== undefined) break;
      }
    } catch (thrown) {
      if (!(thrown instanceof Damage)) throw thrown;
      damage = thrown.message;
    }
    for (const cut of cutter.end()) yield weighed(cut);
    damage ??= cutter.fault;
    if (damage !== undefined) yield { ...weighed(NOTHING), damage: `${input.name} ${damage}.` };
  } finally {
    await chunks.return();
  }
}

/**
 * An input's pieces, in order. A line belongs to the `range` in which it starts, and an input that cannot be split
 * to the one that holds its first byte. To end the iteration early closes the file or kills the command.
 */
export async function* cutInput(input: TraceInput, selection: Selection, range?: Range): AsyncGenerator<Piece, void> {
  if ('file' in input && isSplittable(input.file, selection)) yield* rangesOf(input.file, range);
  else if (range === undefined || (range.start === 0 && range.end > 0)) yield* streamed(input, selection);
}
