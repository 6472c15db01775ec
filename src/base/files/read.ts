// Reads files as text or JSON, hashes their content, and turns failures into errors that name the file. It also has a few
// helpers for paths.

import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { TextDecoder } from 'node:util';
import { JsonSyntaxError, parseJson } from '../json/text.js';
import type { Json } from '../json/value.js';
import { FourcellError, getErrorMessage } from '../problems/error.js';

const MARKDOWN_HINT = 'Remove the ``` lines around it, which are Markdown.';
const SPECIAL_SPACE = /[\u00a0\u2000-\u200b\u202f\u3000]/;
const SPECIAL_SPACE_HINT = 'There is a no-break or other special space here. Type a plain one.';

/** The hint for a JSON syntax error at `offset`. */
function suggestJsonFix(text: string, offset: number): string {
  const before = text.slice(0, offset).trimEnd();
  const rest = text.slice(offset);
  if (rest.startsWith('```')) return MARKDOWN_HINT;
  if (before === '' && rest.startsWith('<')) return 'This is HTML or XML, perhaps an error page. Fetch the JSON again.';
  if (/^\/[/*]|^#/.test(rest)) return 'Remove the comment. JSON has none.';
  if (before.endsWith(',') && /^[}\]]/.test(rest)) return 'Remove the comma before this bracket.';
  if (/^-?(NaN|Infinity)/.test(rest)) return 'JSON has no NaN or Infinity. Write a number, or null.';
  if (/^(True|False|None)\b/.test(rest)) return 'That is Python. Write true, false or null.';
  if (/^['‘’“”]/.test(rest)) return 'Use straight double quotes.';
  if (SPECIAL_SPACE.test(rest[0] ?? '')) return SPECIAL_SPACE_HINT;
  return 'Correct it there. The file must hold one JSON value, with no comments or trailing commas.';
}

/** The hint for a YAML syntax error at `offset`. The mistake is often a line or two below the reported place. */
export function suggestYamlFix(text: string, offset: number): string {
  const nearbyLines = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 3);
  if (/^```/m.test(text)) return MARKDOWN_HINT;
  if (nearbyLines.some((line) => SPECIAL_SPACE.test(line))) return SPECIAL_SPACE_HINT;
  if (nearbyLines.some((line) => /^ *\t/.test(line))) return 'Indent with spaces, not tabs.';
  return 'Correct the YAML there. Text that holds [ ] { } * # or ": " needs quotes.';
}

/** The largest file that is read whole. Traces are streamed and have no such limit. */
const MAX_FILE_BYTES = 128 * 1024 * 1024;

/** A file's name for messages and reports: relative, with forward slashes. */
export function displayPath(file: string, base: string = process.cwd()): string {
  return relative(base, file).replaceAll(sep, '/') || '.';
}

/** Whether a path is the folder itself, or anything under it. */
export function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return !/^\.\.($|[\\/])/.test(rest) && !isAbsolute(rest);
}

/** A folder, and each that is around it, up to the root. */
export function listAncestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...listAncestors(dirname(folder))];
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Turns an error from `node:fs` into one that names the file and the fix. */
export function fileError(thrown: unknown, file: string): FourcellError {
  if (thrown instanceof FourcellError) return thrown;
  const name = displayPath(file);
  const { code } = thrown as NodeJS.ErrnoException;
  if (code === 'ENOENT') return new FourcellError('not-found', `${name} does not exist`, 'Check the path.');
  if (code === 'EISDIR') return new FourcellError('invalid-file', `${name} is a folder`, 'Name a file.');
  if (code === 'ENOTDIR' || code === 'EEXIST') {
    return new FourcellError('invalid-file', `${name}: a file stands where a folder is needed`, 'Check the path.');
  }
  const reason = getErrorMessage(thrown).replace(/,.*/s, '');
  return new FourcellError('no-permission', `${name}: ${reason}`, 'Check its permissions and the free disk space.');
}

/** Runs `action`, and turns any error that it throws into a `fileError` about `file`. */
export function withFileErrors<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    throw fileError(thrown, file);
  }
}

/** The encoding that a file's byte order mark names, or UTF-8 if it has none. */
export function detectEncoding(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

/** Creates a decoder that keeps a byte order mark. If `fatal`, it throws on invalid bytes. */
const createDecoder = (encoding: string, fatal: boolean): TextDecoder =>
  new TextDecoder(encoding, { fatal, ignoreBOM: true });

const strictUtf8 = createDecoder('utf-8', true);

/** Decodes bytes. Undefined if they are not valid in the decoder's encoding. */
export function tryDecode(bytes: Uint8Array, decoder: TextDecoder = strictUtf8): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** `name:line:column` for an offset in a text. */
function formatPosition(name: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${name}:${lines.length}:${(lines.at(-1) as string).length + 1}`;
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark. Any other encoding is an error. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = detectEncoding(bytes);
  const strictText = tryDecode(bytes, createDecoder(encoding, true));
  const text = (strictText ?? createDecoder(encoding, false).decode(bytes)).replace(/^\ufeff/, '');
  const badOffset = text.indexOf(strictText === undefined ? '\ufffd' : '\0');
  if (strictText !== undefined && badOffset < 0) return text;
  throw new FourcellError(
    'invalid-file',
    `${formatPosition(name, text, Math.max(0, badOffset))}: this is not UTF-8 text`,
    'Save the file as UTF-8, or as UTF-16 with a byte order mark.',
  );
}

export function readBytes(file: string): Buffer {
  if (withFileErrors(file, () => statSync(file)).size <= MAX_FILE_BYTES)
    return withFileErrors(file, () => readFileSync(file));
  throw new FourcellError('invalid-file', `${displayPath(file)} is larger than 128 MiB`, 'Use a smaller file.');
}

export function readText(file: string): string {
  return decodeText(readBytes(file), displayPath(file));
}

/** Parses a file's text. An error names its line and column. */
export function parseJsonFile(text: string, name: string, keepNumberText: boolean = false): Json {
  try {
    return parseJson(text, keepNumberText);
  } catch (thrown) {
    if (!(thrown instanceof JsonSyntaxError)) throw thrown;
    const reason = text.trim() === '' ? 'the file is empty' : thrown.message;
    throw new FourcellError(
      'invalid-file',
      `${formatPosition(name, text, thrown.offset)}: cannot be read as JSON: ${reason}`,
      suggestJsonFix(text, thrown.offset),
    );
  }
}

export function readJson(file: string, keepNumberText: boolean = false): Json {
  return parseJsonFile(readText(file), displayPath(file), keepNumberText);
}

/** All the bytes of a stream. Undefined as soon as there are more than `maxBytes`. */
export async function readStream(
  stream: AsyncIterable<string | Uint8Array>,
  maxBytes: number,
): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(Buffer.from(chunk));
  }
  return Buffer.concat(chunks);
}

/** The hash that identifies a file or a value. */
export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}
