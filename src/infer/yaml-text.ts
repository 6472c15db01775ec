// Writes values as single lines of YAML, for the matrix file that `init` drafts and the fields that `impact` suggests.

import { stringify } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';

/** Characters that are invisible, or that end a line in YAML, in TypeScript or in an editor. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** Replaces each unprintable character with its `\u` escape, so that the text stays on one line. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Only a plain word or path, or a quantity such as `1.5 s`, is written without quotes. */
const SAFE_WITHOUT_QUOTES = /^([A-Za-z][\w./-]*|\d+(\.\d+)? [A-Za-z]+)$/;
const KEYWORD = /^(null|true|false|yes|no|on|off|y|n)$/i;

/** A value as one line of YAML, such as `{ path: total, unit: USD }`. */
export function toInlineYaml(value: Json): string {
  if (typeof value === 'string' && SAFE_WITHOUT_QUOTES.test(value) && !KEYWORD.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map(toInlineYaml).join(', ')}]`;
  if (!isObject(value)) return escapeUnprintable(stringify(value));
  const entries = Object.entries(value).map(([key, child]) => `${toInlineYaml(key)}: ${toInlineYaml(child)}`);
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}
