import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { decode, fileError, nameOf, readBytes } from '../files/read.js';
import { readStream } from '../files/stream.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { byText } from '../problems/words.js';
import { MAX_INPUT_BYTES } from '../process/capture.js';

const tooLarge = (name: string): FourcellError =>
  new FourcellError('invalid-file', `${name} is larger than 128 MiB`, 'Split it, or use "fourcell replay".');

function textOf(name: string, bytes: Buffer | undefined): string {
  if (!bytes) throw tooLarge(name);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return decode(bytes, name);
  try {
    return decode(gunzipSync(bytes, { maxOutputLength: MAX_INPUT_BYTES }), name);
  } catch (thrown) {
    if (thrown instanceof FourcellError) throw thrown;
    if (thrown instanceof RangeError) throw tooLarge(name);
    throw new FourcellError('invalid-file', `${name} cannot be unzipped: ${messageOf(thrown)}`, 'Fetch it again.');
  }
}

function filesAt(path: string, except: readonly string[]): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const options = { cwd: path, ignore: '**/node_modules', caseSensitiveMatch: false };
  const found = globSync('**/*.{json,jsonl,ndjson}{,.gz}', options).sort(byText);
  return found.map((file) => resolve(path, file)).filter((file) => !except.includes(file));
}

/** Reads each file once, in order. `-` is stdin. A folder stands for its JSON files but `except`, or else for no text. */
export async function* readInputs(
  paths: readonly string[],
  stdin: NodeJS.ReadableStream,
  except: readonly string[],
): AsyncGenerator<{ name: string; text: string }> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === '-') {
      yield { name: 'stdin', text: textOf('stdin', await readStream(stdin, MAX_INPUT_BYTES)) };
      continue;
    }
    const files = filesAt(resolve(path), except);
    if (files.length === 0) yield { name: nameOf(resolve(path)), text: '' };
    for (const file of files.filter((candidate) => !seen.has(candidate))) {
      seen.add(file);
      yield { name: nameOf(file), text: textOf(nameOf(file), readBytes(file)) };
    }
  }
}
