import { JsonSyntaxError, parseJson, tryParseJson } from '../json/parse.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';

/** A JSON value with its text and the line on which that starts, or why the text is not JSON. */
type Document = { line: number; text: string; value: Json } | { line: number; unreadable: string };

function* linesOf(text: string): Generator<[number, string]> {
  for (let start = 0, number = 1; start < text.length; number++) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    // Files that were joined with cat bring their byte order marks along.
    const line = text.slice(text[start] === '\ufeff' ? start + 1 : start, end);
    if (line.trim() !== '') yield [number, line];
    start = end + 1;
  }
}

function documentOf(text: string, line: number, name: string): Document {
  try {
    return { line, text, value: parseJson(text) };
  } catch (thrown) {
    if (!(thrown instanceof JsonSyntaxError)) throw thrown;
    const before = text.slice(0, thrown.offset).split('\n');
    const at = line + before.length - 1;
    if (!thrown.message.includes('levels deep')) return { line: at, unreadable: thrown.message };
    const place = `${name}:${at}:${(before.at(-1) as string).length + 1}`;
    throw new FourcellError('invalid-file', `${place}: ${thrown.message}`, 'Flatten it.');
  }
}

/** Indented values one after another, as jq prints them: each starts at the margin. Undefined unless all are whole. */
function indentedDocuments(text: string): Document[] | undefined {
  if (!/^[}\]]/m.test(text)) return undefined;
  const documents: Document[] = [];
  let line = 1;
  for (const piece of text.split(/\n(?=\ufeff?[{[])/)) {
    const own = piece.replace(/^\ufeff/, '');
    const value = tryParseJson(own);
    if (value !== undefined) documents.push({ line, text: own, value });
    else if (own.trim() !== '') return undefined;
    line += piece.split('\n').length;
  }
  return documents;
}

/** Asked only of text that is not one value. A broken document that was indented has no whole value at the margin. */
function isJsonLines(text: string): boolean {
  let first = true;
  for (const [, line] of linesOf(text)) {
    if ((first || /^[{[]/.test(line)) && tryParseJson(line) !== undefined) return true;
    first = false;
  }
  return false;
}

/** The one JSON value of a text, or each of several that start on lines of their own. A blank text has none. */
export function* documentsIn(saved: string, name: string): Generator<Document> {
  const text = saved.includes('\n') ? saved : saved.replaceAll('\r', '\n');
  if (text.trim() === '') return;
  const value = tryParseJson(text);
  const whole = value === undefined ? indentedDocuments(text) : [{ line: 1, text, value }];
  if (whole) yield* whole;
  else if (!isJsonLines(text)) yield documentOf(text, 1, name);
  else for (const [number, line] of linesOf(text)) yield documentOf(line, number, name);
}
