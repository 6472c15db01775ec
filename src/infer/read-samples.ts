// Reads the sample payloads that are named on the command line.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { documentsIn } from '../files/documents.js';
import { nameOf, parseJsonFile, readText } from '../files/read.js';
import { readData } from '../files/yaml.js';
import { tryParseJson } from '../json/parse.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { byText } from '../problems/words.js';
import { Samples } from '../replay/samples.js';
import { cutInput } from '../traces/cut.js';
import { UNREADABLE } from '../traces/piece.js';
import { readPiece } from '../traces/records.js';
import type { SampleRecord } from './pairing.js';

/** Up to so many records are all kept, so that they can be paired. Of more, a spread of `MOST_SAMPLES` is kept. */
const MOST_RECORDS = 50_000;
export const MOST_SAMPLES = 1000;

/** What `curl -i` prints ahead of a body: a status line and headers, once more for each redirect. */
const HTTP_HEADS = /^(?:HTTP\/[\d.]+ \d{3}.*\r?\n(?:[^\r\n]+\r?\n)*\r?\n)+/;

function refuseLine(name: string, line: number, reason: string): never {
  throw new FourcellError(
    'invalid-file',
    `${name}:${line}: ${reason}`,
    'Each line must be one JSON value. Correct or remove it.',
  );
}

/** The JSON values of a text: one, or several that each start on a line of their own. `name` is for errors. */
export function parsePayloads(text: string, name: string): Json[] {
  // The headers become empty lines, so that an error still names the right line.
  const body = text.replace(HTTP_HEADS, (heads) => heads.replace(/[^\n]/g, ''));
  const whole = tryParseJson(body, true);
  if (whole !== undefined) return [whole];
  const documents = [...documentsIn(body, name)];
  if (documents.length === 1) return [parseJsonFile(body, name, true)];
  return documents.map((document) =>
    'value' in document
      ? (tryParseJson(document.text, true) as Json)
      : refuseLine(name, document.line, `this line is not JSON: ${document.unreadable}`),
  );
}

async function* readPayloads(file: string): AsyncGenerator<Json> {
  const name = nameOf(file);
  if (/\.ya?ml$/i.test(file)) {
    // YAML reads an empty file as null.
    const payload = readData(file, true);
    if (payload !== null) yield payload;
    return;
  }
  if (!/\.(jsonl|ndjson|gz)$/i.test(file)) return yield* parsePayloads(readText(file), name);
  let linesBefore = 0;
  for await (const piece of cutInput({ name, file }, {})) {
    if (piece.damage) throw new FourcellError('invalid-file', piece.damage, 'Fetch it again.');
    const records = readPiece(piece, {});
    let record = records.next();
    for (; !record.done; record = records.next()) {
      const { value, line, text, unreadable } = record.value;
      // Parsing the line again throws an error with the column, the cause and the cure.
      if (unreadable === UNREADABLE.syntax) parseJsonFile('\n'.repeat(linesBefore + line - 1) + text, name);
      yield value === undefined ? refuseLine(name, linesBefore + line, `this line is ${unreadable}`) : value;
    }
    linesBefore += record.value;
  }
}

/** The records of a sample file, or of a folder of them. */
export async function readSamples(path: string): Promise<SampleRecord[]> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const patterns = ['**/*.{json,yaml,yml}', '**/*.{jsonl,ndjson}{,.gz}'];
  const files = isFolder
    ? globSync(patterns, { cwd: path, ignore: '**/node_modules', caseSensitiveMatch: false })
    : [''];
  let records: SampleRecord[] = [];
  let spread: Samples | undefined;
  for (const file of files.sort(byText)) {
    let position = 0;
    for await (const payload of readPayloads(resolve(path, file))) {
      records.push({ payload, name: isFolder ? `${file}:${position++}` : undefined });
      if (records.length <= MOST_RECORDS && !spread) continue;
      spread ??= new Samples(MOST_SAMPLES);
      for (const record of records) spread.add(record.payload);
      records = [];
    }
  }
  if (spread) return spread.all().map((payload) => ({ payload }));
  if (records.length > 0) return records;
  const hint = 'Name a JSON file, a JSON Lines file, or a folder of them.';
  throw new FourcellError('invalid-file', `${nameOf(resolve(path))} holds no sample`, hint);
}
