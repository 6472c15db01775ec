import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { decode, fileError, nameOf, readBytes } from '../files/read.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { byText } from '../problems/words.js';
import { MAX_INPUT_BYTES } from '../process/capture.js';

/** A file's text, or stdin's. A folder that holds no JSON is an input with no text. */
export interface Input {
  name: string;
  text: string;
}

const tooLarge = (name: string): FourcellError =>
  new FourcellError('invalid-file', `${name} is larger than 128 MiB`, 'Split it, or use "fourcell replay".');

function inputOf(name: string, bytes: Buffer): Input {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return { name, text: decode(bytes, name) };
  let plain: Buffer;
  try {
    plain = gunzipSync(bytes, { maxOutputLength: MAX_INPUT_BYTES });
  } catch (thrown) {
    if (thrown instanceof RangeError) throw tooLarge(name);
    throw new FourcellError('invalid-file', `${name} cannot be unzipped: ${messageOf(thrown)}`, 'Fetch it again.');
  }
  return { name, text: decode(plain, name) };
}

async function drain(stdin: NodeJS.ReadableStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stdin) {
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) throw tooLarge('stdin');
    chunks.push(Buffer.from(chunk));
  }
  return Buffer.concat(chunks);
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

/** Reads each file once, in order. `-` is stdin. `except` lists the files that a folder does not stand for. */
export async function* readInputs(
  paths: readonly string[],
  stdin: NodeJS.ReadableStream,
  except: readonly string[],
): AsyncGenerator<Input> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === '-') {
      yield inputOf('stdin', await drain(stdin));
      continue;
    }
    const files = filesAt(resolve(path), except);
    if (files.length === 0) yield { name: nameOf(resolve(path)), text: '' };
    for (const file of files.filter((candidate) => !seen.has(candidate))) {
      seen.add(file);
      yield inputOf(nameOf(file), readBytes(file));
    }
  }
}
