import { digits } from '../problems/words.js';
import type { Lookahead } from './lookahead.js';
import type { Picker } from './picker.js';
import { BLOCK_BYTES, MAX_RECORD_BYTES, type PackedRecord, PIECE_BYTES, type Piece } from './piece.js';
import { wholeLines } from './ranges.js';
import { NEWLINE } from './tokens.js';

type Cut = Pick<Piece, 'meta' | 'bytes'>;

const MOST_ENTRIES = 8192;
/** A piece ends after this much input however little was picked, so that progress shows. */
const MOST_SCANNED = 4 * PIECE_BYTES;

export async function* cutLines(text: Lookahead): AsyncGenerator<Cut, void> {
  for (let ended = false; !ended; ) {
    const parts = [await text.take(PIECE_BYTES - 1)];
    for (let overrun = 0, stop = 0; stop === 0 && !ended; overrun += BLOCK_BYTES) {
      stop = (await text.head(BLOCK_BYTES)).indexOf(NEWLINE) + 1;
      const part = await text.take(stop || BLOCK_BYTES);
      if (overrun <= MAX_RECORD_BYTES) parts.push(part);
      ended = part.length === 0;
    }
    const { bytes, oversize } = wholeLines(Buffer.concat(parts));
    yield { meta: { kind: 'lines', oversize }, bytes };
  }
}

/** Packs what a picker finds. A piece starts on the line of the record before it. */
export async function* cutPicked(
  text: Lookahead,
  picker: Picker,
  onDamage: (how: string) => void,
): AsyncGenerator<Cut, void> {
  const [entries, parts]: [PackedRecord[], Buffer[]] = [[], []];
  let [size, firstLine, firstOffset] = [0, 1, 0];
  const cut = (nextLine: number): Cut => {
    const meta = { kind: 'picked', entries: entries.splice(0), lines: nextLine - firstLine } as const;
    [size, firstLine] = [0, nextLine];
    return { meta, bytes: Buffer.concat(parts.splice(0)) };
  };
  function* pack(): Iterable<Cut> {
    for (const { line, path, parts: more, end, unreadable } of picker.picked.splice(0)) {
      const length = more.reduce((sum, part) => sum + part.length, 0);
      const entry: PackedRecord = [line - firstLine + 1, length, path];
      if (unreadable !== undefined) entry.push(unreadable);
      entries.push(entry);
      parts.push(...more);
      size += length;
      if (size < PIECE_BYTES && entries.length < MOST_ENTRIES && end - firstOffset < MOST_SCANNED) continue;
      firstOffset = end;
      yield cut(line);
    }
  }
  for await (const block of text.blocks(BLOCK_BYTES)) {
    picker.push(block);
    if (picker.broken) break;
    yield* pack();
  }
  const whole = picker.end();
  if (!whole)
    onDamage(`${picker.broken ? 'stops being JSON' : 'ends inside a JSON value,'} on line ${digits(picker.line)}`);
  picker.release();
  yield* pack();
  yield cut(whole ? picker.line : picker.line + 1);
}
