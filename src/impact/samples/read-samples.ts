import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { nameOf } from '../../files/read.js';
import { readData } from '../../files/yaml.js';
import type { Json } from '../../json/value.js';
import { FourcellError } from '../../problems/error.js';
import { byText } from '../../problems/words.js';
import { Samples } from '../../replay/samples.js';
import { cutInput } from '../../traces/cut.js';
import { readPiece } from '../../traces/records.js';

const MOST_SAMPLES = 1000;
const LINES = /\.(jsonl|ndjson)(\.gz)?$/i;

async function addFile(samples: Samples, file: string): Promise<void> {
  if (!LINES.test(file)) return samples.add(readData(file, true));
  const name = nameOf(file);
  let before = 0;
  for await (const piece of cutInput({ name, file }, {})) {
    if (piece.damage) throw new FourcellError('invalid-file', piece.damage, 'Fetch it again.');
    const records = readPiece(piece, {});
    let next = records.next();
    for (; !next.done; next = records.next()) {
      const { value, line, unreadable } = next.value;
      if (value === undefined)
        throw new FourcellError(
          'invalid-file',
          `${name}:${before + line}: this line is ${unreadable}`,
          'Each line must be one JSON value. Correct or remove it.',
        );
      samples.add(value);
    }
    before += next.value;
  }
}

/** The payloads of a sample, of a JSON Lines file, or of a folder of either. Many are thinned out as they are read. */
export async function readSamples(path: string): Promise<Json[]> {
  const samples = new Samples(MOST_SAMPLES);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const files = isFolder
    ? globSync(['**/*.{json,yaml,yml}', '**/*.{jsonl,ndjson}{,.gz}'], {
        cwd: path,
        ignore: '**/node_modules',
        caseSensitiveMatch: false,
      })
    : [''];
  for (const file of files.sort(byText)) await addFile(samples, resolve(path, file));
  if (samples.all().length > 0) return samples.all();
  throw new FourcellError(
    'invalid-file',
    `${nameOf(resolve(path))} holds no sample`,
    'Name a JSON file, a JSON Lines file, or a folder of them.',
  );
}
