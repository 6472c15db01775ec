import { MAX_RECORD_BYTES, type Selection } from './piece.js';
import { Survey } from './survey.js';
import { NEWLINE, OPEN_LIST, OPEN_OBJECT } from './tokens.js';

/** `long-line` is a document on one line, or JSON Lines whose first line is too long to see past. */
export type TraceLayout = 'lines' | 'document' | 'long-line' | 'csv';

/** How much of an input is looked at. Each size is tried only if the one before showed too few lines. */
export const HEAD_SIZES = [64 * 1024, 1024 * 1024, 4 * 1024 * 1024, MAX_RECORD_BYTES + 64 * 1024];
const ENOUGH_LINES = 4;
const MOST_LINES = 200;
const PADDING = new Set([0x20, 0x09, 0x0d, 0xef, 0xbb, 0xbf]);
const COLUMN_NAMES = /^"?[\p{L}_@][^,;\t|:{}[\]]*([,;\t|])[^:{}[\]]*$/u;
const JSON_CELL = /(?:^|[,;\t|])"\[?\{""/;

interface Line {
  number: number;
  /** The line without its indentation. */
  bytes: Buffer;
  /** Whether it is a whole object or list with something in it, as a line of JSON Lines is. */
  whole: boolean;
  /** Whether it starts a container and leaves it open, as the first line of a document does. */
  opens: boolean;
}

const isContainer = (bytes: Buffer): boolean => bytes[0] === OPEN_OBJECT || bytes[0] === OPEN_LIST;

/** The first lines that are not blank. Two whole ones at the start settle the matter. */
function linesOf(head: Buffer): Line[] {
  const lines: Line[] = [];
  for (let start = 0, number = 1; start < head.length && lines.length < MOST_LINES; number++) {
    const end = head.indexOf(NEWLINE, start) + 1 || head.length;
    while (PADDING.has(head[start] as number)) start++;
    const bytes = head.subarray(start, end);
    start = end;
    if (bytes.length === 0 || bytes[0] === NEWLINE) continue;
    const survey = isContainer(bytes) ? new Survey(bytes) : undefined;
    const sound = survey !== undefined && !survey.broken;
    const whole = sound && survey.end() && !/^[[{]\s*[\]}]/.test(bytes.toString('latin1', 0, 8));
    lines.push({ number, bytes, whole, opens: sound && survey.depth > 0 });
    if (lines.length === 2 && lines.every((line) => line.whole)) break;
  }
  return lines;
}

/** Column names over a row, or JSON in a quoted cell, and no line of JSON in sight. A title may come first. */
function isCsv(lines: Line[]): boolean {
  if (lines.some(({ bytes }) => isContainer(bytes))) return false;
  const texts = lines.slice(0, 8).map(({ bytes }) => bytes.toString('utf8', 0, 2000).trim());
  return texts.some((text, i) => {
    const separator = COLUMN_NAMES.exec(text)?.[1];
    return JSON_CELL.test(text) || (separator !== undefined && texts[i + 1]?.includes(separator));
  });
}

function ofOneLine({ bytes }: Line, complete: boolean, selection: Selection): TraceLayout {
  if (!isContainer(bytes)) return 'lines';
  const looksInside = bytes[0] === OPEN_LIST || selection.recordsPath !== undefined || selection.format !== undefined;
  if (!looksInside && new Survey(bytes).values < 2) return 'lines';
  return complete ? 'document' : 'long-line';
}

function ofSeveralLines(lines: Line[], head: Buffer): TraceLayout {
  const opening = lines.findIndex((line) => line.opens);
  if (opening < 0) return 'lines';
  const survey = new Survey(head);
  if (!survey.broken && survey.multiLine) return 'document';
  // Inside a document, a comma would stand between two values.
  if (lines.some((line, i) => line.whole && lines[i + 1]?.whole)) return 'lines';
  // A torn line can pass for the start of a document, and the next line for a value in it, but no third can.
  const sound = lines.slice(opening).filter((line) => !survey.broken || line.number < survey.line).length;
  return sound >= (lines.some((line) => line.whole) ? 3 : 1) ? 'document' : 'lines';
}

/** Tells JSON Lines from documents by an input's first `size` bytes. Undefined if it takes the next of `HEAD_SIZES`. */
export function layoutOf(head: Buffer, size: number, selection: Selection): TraceLayout | undefined {
  const complete = head.length < size;
  const lines = linesOf(head);
  const [first, second] = lines;
  if (first?.whole && second?.whole) return 'lines';
  if (!complete && lines.length < ENOUGH_LINES && size !== HEAD_SIZES.at(-1)) return undefined;
  if (first === undefined) return 'lines';
  if (isCsv(lines)) return 'csv';
  if (second === undefined) return ofOneLine(first, complete, selection);
  // With so few lines in sight, the last is unfinished only because the head ends.
  if (!complete && lines.length < ENOUGH_LINES) return first.opens ? 'document' : 'lines';
  return ofSeveralLines(lines, head);
}
