// Reads the inputs of `verify` as text: files, folders and stdin. The traces' reader unpacks them.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { decodeText, displayPath, fileError, readBytes } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { compareText } from '../problems/words.js';
import { MAX_INPUT_BYTES } from '../process/capture.js';
import type { Chunks } from '../traces/lookahead.js';
import { decodeToUtf8 } from '../traces/unpack.js';

/** Unlike a log, an input that breaks off is an error, since the rest of it would go unchecked. */
async function readText(name: string, stored: AsyncIterable<string | Buffer> | Buffer[]): Promise<string> {
  async function* readChunks(): Chunks {
    for await (const chunk of stored) yield Buffer.from(chunk);
  }
  let damage: string | undefined;
  const text = await decodeToUtf8(name, readChunks(), (how) => {
    damage ??= how;
  });
  const bytes = await text.peek(MAX_INPUT_BYTES + 1);
  if (bytes.length > MAX_INPUT_BYTES) {
    throw new FourcellError('invalid-file', `${name} is larger than 128 MiB`, 'Split it, or use "fourcell replay".');
  }
  if (damage !== undefined) throw new FourcellError('invalid-file', `${name} ${damage}`, 'Fetch it again.');
  return decodeText(bytes, name);
}

function listFiles(path: string, except: readonly string[]): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const options = { cwd: path, ignore: '**/node_modules', caseSensitiveMatch: false };
  const found = globSync('**/*.{json,jsonl,ndjson}{,.gz}', options).sort(compareText);
  return found.map((file) => resolve(path, file)).filter((file) => !except.includes(file));
}

/**
 * Reads each file once, in order. `-` is stdin. A folder gives its JSON files but those in `except`, or one empty text.
 */
export async function* readInputs(
  paths: readonly string[],
  stdin: NodeJS.ReadableStream,
  except: readonly string[],
): AsyncGenerator<{ name: string; text: string }> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === '-') {
      yield { name: 'stdin', text: await readText('stdin', stdin) };
      continue;
    }
    const files = listFiles(resolve(path), except);
    if (files.length === 0) yield { name: displayPath(resolve(path)), text: '' };
    for (const file of files.filter((candidate) => !seen.has(candidate))) {
      seen.add(file);
      yield { name: displayPath(file), text: await readText(displayPath(file), [readBytes(file)]) };
    }
  }
}
