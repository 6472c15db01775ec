// Splits a text into JSON documents (one value, JSON Lines, or indented values in a row), and finds keys that are
// written twice in one object.

import { formatPath, type Key } from '../json/path.js';
import { JsonSyntaxError, parseJson, tryParseJson, walkText } from '../json/text.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { formatCount, shorten } from '../problems/words.js';

/** A JSON value with its text and the line on which that starts, or why the text is not JSON. */
type Document = { line: number; text: string; value: Json } | { line: number; unreadable: string };

function* splitNonBlankLines(text: string): Generator<[number, string]> {
  for (let start = 0, number = 1; start < text.length; number++) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    // Files that were joined with cat bring their byte order marks along.
    const line = text.slice(text[start] === '\ufeff' ? start + 1 : start, end);
    if (line.trim() !== '') yield [number, line];
    start = end + 1;
  }
}

function parseDocument(text: string, line: number, name: string): Document {
  try {
    return { line, text, value: parseJson(text) };
  } catch (thrown) {
    if (!(thrown instanceof JsonSyntaxError)) throw thrown;
    const linesBefore = text.slice(0, thrown.offset).split('\n');
    const errorLine = line + linesBefore.length - 1;
    if (!thrown.message.includes('levels deep')) return { line: errorLine, unreadable: thrown.message };
    const place = `${name}:${errorLine}:${(linesBefore.at(-1) as string).length + 1}`;
    throw new FourcellError('invalid-file', `${place}: ${thrown.message}`, 'Flatten it.');
  }
}

/** Parses indented values that each start in the first column. Undefined unless all of them are valid. */
function parseIndentedDocuments(text: string): Document[] | undefined {
  if (!/^[}\]]/m.test(text)) return undefined;
  const documents: Document[] = [];
  let line = 1;
  for (const piece of text.split(/\n(?=\ufeff?[{[])/)) {
    const pieceText = piece.replace(/^\ufeff/, '');
    const value = tryParseJson(pieceText);
    if (value !== undefined) documents.push({ line, text: pieceText, value });
    else if (pieceText.trim() !== '') return undefined;
    line += piece.split('\n').length;
  }
  return documents;
}

/** Tells JSON Lines from one broken document: the first line, or an unindented one, is valid JSON by itself. */
function isJsonLines(text: string): boolean {
  let isFirstLine = true;
  for (const [, line] of splitNonBlankLines(text)) {
    if ((isFirstLine || /^[{[]/.test(line)) && tryParseJson(line) !== undefined) return true;
    isFirstLine = false;
  }
  return false;
}

/** Yields each document of a text. A blank text has none. */
export function* splitDocuments(rawText: string, name: string): Generator<Document> {
  const text = rawText.includes('\n') ? rawText : rawText.replaceAll('\r', '\n');
  if (text.trim() === '') return;
  const value = tryParseJson(text);
  const documents = value === undefined ? parseIndentedDocuments(text) : [{ line: 1, text, value }];
  if (documents) yield* documents;
  else if (!isJsonLines(text)) yield parseDocument(text, 1, name);
  else for (const [number, line] of splitNonBlankLines(text)) yield parseDocument(line, number, name);
}

const MAX_WARNINGS = 5;

/** A warning for each repeated key in a valid JSON text. After the first few, the others are only counted. */
export function findRepeatedKeys(text: string, name: string, firstLine: number = 1): string[] {
  const warnings: string[] = [];
  let count = 0;
  walkText<{ keys?: Set<Key> }>(text.replace(/\r(?!\n)/g, '\n'), {}, (parent, key, line) => {
    if (typeof key === 'number') return {};
    parent.keys ??= new Set();
    if (parent.keys.has(key) && ++count <= MAX_WARNINGS) {
      const shown = shorten(formatPath([key]), 100);
      warnings.push(`${name}:${firstLine + line - 1}: the key ${shown} is repeated, and only its last value counts`);
    }
    parent.keys.add(key);
    return {};
  });
  if (count > MAX_WARNINGS) warnings.push(`${name} has ${formatCount(count - MAX_WARNINGS, 'more repeated key')}`);
  return warnings;
}
