import { isUtf8 } from 'node:buffer';
import { tryParseJson } from '../json/parse.js';
import { contains, type Key, type Path } from '../json/path.js';

interface Edit {
  start: number;
  end: number;
  text: string;
}

export const REDACTED = '[redacted]';
const QUOTED = `"${REDACTED}"`;
const GAP = /[\s,:]*/y;
const BARE = /[^\s,\]}]+/y;
const STARTS_CONTAINER = /^\s*[[{]/;
const BASE64 = /^[A-Za-z\d+/\s]+={0,2}\s*$/;

function after(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  pattern.test(text);
  return pattern.lastIndex;
}

function afterString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

function edited(text: string, edits: Edit[]): string {
  const parts = edits.map((edit, i) => text.slice(edits[i - 1]?.end ?? 0, edit.start) + edit.text);
  return parts.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

/** Edits to the text that a string holds, as edits to the string as it is written at `start`. */
function throughEscapes(text: string, start: number, edits: Edit[]): Edit[] {
  let [written, held] = [start + 1, 0];
  const place = (offset: number): number => {
    for (; held < offset; held++) written += text[written] !== '\\' ? 1 : text[written + 1] === 'u' ? 6 : 2;
    return written;
  };
  return edits.map((edit) => ({
    start: place(edit.start),
    end: place(edit.end),
    text: JSON.stringify(edit.text).slice(1, -1),
  }));
}

/** The edits for paths that go on inside the string between `start` and `end`. */
function editsInString(text: string, start: number, end: number, paths: readonly Path[]): Edit[] {
  const held: string = JSON.parse(text.slice(start, end));
  const inner = editsOf(held, paths);
  if (inner) return throughEscapes(text, start, inner);
  if (STARTS_CONTAINER.test(held)) {
    // In JSON that is cut short the value cannot be found, and may well be there.
    return [{ start, end, text: QUOTED }];
  }
  const bytes = BASE64.test(held) ? Buffer.from(held, 'base64') : undefined;
  const body = bytes && isUtf8(bytes) ? bytes.toString() : '';
  const edits = STARTS_CONTAINER.test(body) ? editsOf(body, paths) : [];
  if (edits?.length === 0) return [];
  return [{ start, end, text: edits ? `"${Buffer.from(edited(body, edits)).toString('base64')}"` : QUOTED }];
}

function editsOf(text: string, paths: readonly Path[]): Edit[] | undefined {
  if (tryParseJson(text.replace(/^\ufeff/, '')) === undefined) return undefined;
  const edits: Edit[] = [];
  /** Walks the value at `start` with what is left of the paths, and returns its end. */
  const visit = (start: number, left: readonly Path[]): number => {
    const hit = left.some((path) => path.length === 0);
    const onward = hit ? [] : left;
    const first = text[start];
    let end: number;
    if (first === '{' || first === '[') {
      let at = after(GAP, text, start + 1);
      for (let index = 0; text[at] !== '}' && text[at] !== ']'; index++) {
        const keyEnd = first === '{' ? afterString(text, at) : at;
        const key: Key = first === '{' ? JSON.parse(text.slice(at, keyEnd)) : index;
        const inner = onward.filter((path) => contains(path.slice(0, 1), [key])).map((path) => path.slice(1));
        at = after(GAP, text, visit(after(GAP, text, keyEnd), inner));
      }
      end = at + 1;
    } else {
      end = first === '"' ? afterString(text, start) : after(BARE, text, start);
      if (first === '"' && onward.length > 0) {
        for (const edit of editsInString(text, start, end, onward)) edits.push(edit);
      }
    }
    if (hit) edits.push({ start, end, text: QUOTED });
    return end;
  };
  visit(after(GAP, text, 0), paths);
  return edits;
}

/**
 * A record's text with the values at `paths` replaced and every other byte kept. A path may go on into JSON that a
 * string holds, plainly or in base64.  Undefined if the text is not JSON.
 */
export function redact(text: string, paths: readonly Path[]): string | undefined {
  const edits = editsOf(text, paths);
  return edits && edited(text, edits);
}
