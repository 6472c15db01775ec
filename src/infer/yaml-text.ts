import { stringify } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';

/** What could end a line, or hide in one, in YAML, in TypeScript or in an editor. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** Text that stays on its line. */
export function oneLine(text: string): string {
  return text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A string literal, in YAML and in TypeScript alike. */
function quoted(text: string): string {
  return oneLine(JSON.stringify(text));
}

const WORD = /^[A-Za-z][\w./-]*$/;
const QUANTITY = /^\d+(\.\d+)? [A-Za-z]+$/;
const KEYWORD = /^(null|true|false|yes|no|on|off|y|n)$/i;

/** A value as one line of YAML. */
export function flow(value: Json): string {
  if (typeof value === 'string')
    return (WORD.test(value) && !KEYWORD.test(value)) || QUANTITY.test(value) ? value : quoted(value);
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (!isObject(value)) return stringify(value);
  const entries = Object.entries(value).map(([key, child]) => `${flow(key)}: ${flow(child)}`);
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}
