// The two ways to cut a stream into pieces: at line ends for JSON Lines, or by packing the records that a picker finds.

import { formatNumber } from '../problems/words.js';
import type { Lookahead } from './lookahead.js';
import type { Picker } from './picker.js';
import { BLOCK_BYTES, MAX_RECORD_BYTES, type PackedRecord, PIECE_BYTES, type Piece } from './piece.js';
import { dropOversizeLine } from './ranges.js';
import { NEWLINE } from './tokens.js';

type Cut = Pick<Piece, 'meta' | 'bytes'>;

const MAX_RECORDS_PER_PIECE = 8192;
/** A piece ends after this much input, however few records it had, so that progress shows. */
const MAX_SCANNED_BYTES_PER_PIECE = 4 * PIECE_BYTES;

/** Each piece is `PIECE_BYTES` and the rest of its last line. */
export async function* cutAtLineEnds(text: Lookahead): AsyncGenerator<Cut, void> {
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
export async function* packPickedRecords(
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
