import { shorten } from '../problems/words.js';
import type { JsonObject } from './value.js';
import { Exact, hasExact, isObject } from './value.js';

function write(value: unknown, step: string, indent: string): string {
  if (value instanceof Exact) return value.text;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  const inner = indent + step;
  const parts = Array.isArray(value)
    ? value.map((item) => write(item, step, inner))
    : Object.entries(value)
        .filter(([, child]) => child !== undefined)
        .map(([key, child]) => `${JSON.stringify(key)}:${step && ' '}${write(child, step, inner)}`);
  const body = step && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${indent}` : parts.join(',');
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

/** `JSON.stringify`, with every digit of an exact number. */
export function stringify(value: unknown, spaces: number = 0): string {
  return hasExact(value) ? write(value, ' '.repeat(spaces), '') : (JSON.stringify(value, null, spaces) ?? 'null');
}

/** A value for use inside a sentence. */
export function show(value: unknown, most: number = 80): string {
  if (value === undefined) return 'absent';
  return shorten(typeof value === 'number' ? String(value) : stringify(value), most);
}

const LEAD_IN = 12;

/** Two values for one sentence. Long texts start just before they part, or both would be cut to the same words. */
export function showApart<T>(a: T, b: T, say: (value: T) => string = show): [string, string] {
  const shown: [string, string] = [say(a), say(b)];
  if (typeof a !== 'string' || typeof b !== 'string' || a === b || shown[0] !== shown[1]) return shown;
  const [first, second] = [[...a], [...b]];
  let same = 0;
  while (first[same] === second[same]) same++;
  const rest = (characters: string[]): string => show(`…${characters.slice(Math.max(0, same - LEAD_IN)).join('')}`);
  return [rest(first), rest(second)];
}

/** The text of `stringify` in pieces, so that it need never be whole. It goes into lists and the keys in `large`. */
export function* piecesOf(
  value: unknown,
  spaces: number,
  large: readonly string[],
  indent: string = '',
): Generator<string> {
  const isList = Array.isArray(value);
  const [inner, line] = [indent + ' '.repeat(spaces), spaces > 0 ? '\n' : ''];
  let count = 0;
  yield isList ? '[' : '{';
  for (const key of Object.keys(value as object)) {
    const child = (value as JsonObject)[key];
    if (child === undefined) continue;
    const start = `${count++ > 0 ? ',' : ''}${line}${inner}${isList ? '' : `${JSON.stringify(key)}:${line && ' '}`}`;
    if ((isList || large.includes(key)) && (Array.isArray(child) || isObject(child))) {
      yield start;
      yield* piecesOf(child, spaces, large, inner);
    } else yield start + stringify(child, spaces).replaceAll('\n', `\n${inner}`);
  }
  yield `${count > 0 ? line + indent : ''}${isList ? ']' : '}'}`;
}
