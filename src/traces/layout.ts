// Decides from an input's first lines whether it is JSON Lines, a document or CSV. A log may start with a torn line,
// which must not make it look like a document.

import { FourcellError } from '../base/problems/error.js';
import { MAX_RECORD_BYTES, NEWLINE, type Selection } from './piece.js';
import { JsonOutline } from './scanner.js';
import type { PeekableStream } from './unpack.js';

/** `long-line` is a document on one line, or JSON Lines whose first line is too long to see past. */
export type TraceLayout = 'lines' | 'document' | 'long-line';

/** How many bytes of an input are looked at. Each size is tried only if the one before showed too few lines. */
const HEAD_SIZES = [64 * 1024, 1024 * 1024, 4 * 1024 * 1024, MAX_RECORD_BYTES + 64 * 1024];
const ENOUGH_LINES = 4;
const MAX_LINES = 200;
const CSV_COLUMN_NAMES = /^"?[\p{L}_@][^,;\t|:{}[\]]*([,;\t|])[^:{}[\]]*$/u;
const CSV_CELL_WITH_JSON = /(?:^|[,;\t|])"\[?\{""/;
/** Spaces, tabs, carriage returns and the bytes of a byte order mark. */
const INDENTATION = new Set<unknown>(Buffer.from(' \t\r\ufeff'));
const OPEN_OBJECT = 0x7b;
const OPEN_LIST = 0x5b;
const EMPTY_CONTAINER = /^[[{]\s*[\]}]/;

interface Line {
  number: number;
  /** The line without its indentation. */
  bytes: Buffer;
  /** It is a whole object or list with something in it, as a line of JSON Lines is. */
  isWholeValue: boolean;
  /** It starts an object or a list and leaves it open, as the first line of a document does. */
  leavesOpen: boolean;
}

const startsContainer = (bytes: Buffer): boolean => bytes[0] === OPEN_OBJECT || bytes[0] === OPEN_LIST;

function describeLine(number: number, bytes: Buffer): Line {
  const outline = startsContainer(bytes) ? new JsonOutline(bytes) : undefined;
  if (!outline || outline.isBroken) return { number, bytes, isWholeValue: false, leavesOpen: false };
  const isWholeValue = outline.end() && !EMPTY_CONTAINER.test(bytes.toString('latin1', 0, 8));
  return { number, bytes, isWholeValue, leavesOpen: outline.depth > 0 };
}

/** The first lines that are not blank. It stops early if the first two are whole values, which is proof enough. */
function readFirstLines(head: Buffer): Line[] {
  const lines: Line[] = [];
  for (let start = 0, number = 1; start < head.length && lines.length < MAX_LINES; number++) {
    const end = head.indexOf(NEWLINE, start) + 1 || head.length;
    while (INDENTATION.has(head[start])) start++;
    const bytes = head.subarray(start, end);
    start = end;
    if (bytes.length === 0 || bytes[0] === NEWLINE) continue;
    lines.push(describeLine(number, bytes));
    if (lines.length === 2 && lines.every((line) => line.isWholeValue)) break;
  }
  return lines;
}

/** CSV has no line of JSON, and has column names above a row or JSON in a quoted cell. A title may come first. */
function isCsv(lines: Line[]): boolean {
  if (lines.some(({ bytes }) => startsContainer(bytes))) return false;
  const texts = lines.slice(0, 8).map(({ bytes }) => bytes.toString('utf8', 0, 2000).trim());
  return texts.some((text, i) => {
    const separator = CSV_COLUMN_NAMES.exec(text)?.[1];
    return CSV_CELL_WITH_JSON.test(text) || (separator !== undefined && texts[i + 1]?.includes(separator));
  });
}

function detectLayoutOfOneLine({ bytes }: Line, isWholeInput: boolean, selection: Selection): TraceLayout {
  if (!startsContainer(bytes)) return 'lines';
  const hasRecordsInside =
    bytes[0] === OPEN_LIST || selection.recordsPath !== undefined || selection.format !== undefined;
  if (!hasRecordsInside && new JsonOutline(bytes).valueCount < 2) return 'lines';
  return isWholeInput ? 'document' : 'long-line';
}

function detectLayoutOfLines(lines: Line[], head: Buffer): TraceLayout {
  const firstOpen = lines.findIndex((line) => line.leavesOpen);
  if (firstOpen < 0) return 'lines';
  const outline = new JsonOutline(head);
  if (!outline.isBroken && outline.hasMultiLineValue) return 'document';
  // Inside a document, a comma would stand between two values.
  if (lines.some((line, i) => line.isWholeValue && lines[i + 1]?.isWholeValue)) return 'lines';
  // A torn line can look like the start of a document, and the next line like a value in it. A third line cannot fit.
  const linesThatFit = lines.slice(firstOpen).filter((line) => !outline.isBroken || line.number < outline.line).length;
  const linesNeeded = lines.some((line) => line.isWholeValue) ? 3 : 1;
  return linesThatFit >= linesNeeded ? 'document' : 'lines';
}

export async function detectLayout(name: string, text: PeekableStream, selection: Selection): Promise<TraceLayout> {
  for (const size of HEAD_SIZES) {
    const head = await text.peek(size);
    const isWholeInput = head.length < size;
    const lines = readFirstLines(head);
    const [first, second] = lines;
    if (first?.isWholeValue && second?.isWholeValue) break;
    const seesTooLittle = !isWholeInput && lines.length < ENOUGH_LINES;
    if (first === undefined || (seesTooLittle && size !== HEAD_SIZES.at(-1))) continue;
    if (isCsv(lines)) {
      const hint =
        'Export it as JSON Lines, or give the source a command that converts it: [mlr, --icsv, --ojsonl, cat, FILE]. payloadPath may name a column that holds JSON.';
      throw new FourcellError('invalid-file', `${name} holds CSV, not JSON`, hint);
    }
    if (second === undefined) return detectLayoutOfOneLine(first, isWholeInput, selection);
    // The last line in sight is unfinished only because the head ends there, so only the first can tell.
    if (seesTooLittle) return first.leavesOpen ? 'document' : 'lines';
    return detectLayoutOfLines(lines, head);
  }
  return 'lines';
}
