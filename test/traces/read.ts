import { Readable } from 'node:stream';
import { parsePath } from '../../src/base/json/path.js';
import { cutInput } from '../../src/traces/cut.js';
import { readPiece } from '../../src/traces/records.js';

export const MIB = 1024 * 1024;

/** Reads an input as replay does, with each piece's description passed through JSON. */
export async function readInput(input, { recordsPath, ...rest } = {}, range = undefined) {
  const selection = { ...rest, recordsPath: recordsPath && parsePath(recordsPath) };
  const read = { records: [], pieces: [], weight: 0, damage: undefined };
  for await (const piece of cutInput({ name: 'log', ...input }, selection, range)) {
    read.records.push(...readPiece({ ...piece, contents: JSON.parse(JSON.stringify(piece.contents)) }, selection));
    read.pieces.push(piece.bytes.length);
    read.weight += piece.storedBytes;
    read.damage = piece.damage;
  }
  return read;
}

/** A stream that delivers `content` in chunks of the given sizes, over and over. */
function streamOf(content, sizes = [65536]) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return Readable.from(chunks);
}

export const read = (content, selection, sizes) => readInput({ stream: streamOf(content, sizes) }, selection);

/** Each record as `line path: what`, where that is its problem, payload or text. Any damage comes last. */
export function outline({ records, damage }) {
  const what = (r) => (r.unreadable ? `! ${r.unreadable}` : 'payload' in r ? JSON.stringify(r.payload) : r.text);
  return [...records.map((r) => `${r.line}${r.path ? ` ${r.path}` : ''}: ${what(r)}`), ...(damage ? [damage] : [])];
}

export const outlineOf = async (content, selection) => outline(await read(content, selection));
