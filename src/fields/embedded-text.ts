// The ways in which a string can hold JSON: as plain JSON, as base64, or as JSON Lines.

import { tryDecode } from '../files/read.js';
import { tryParseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import type { Embedded } from './field.js';

export interface TextForm {
  /** Its name in a message. */
  noun: string;
  /** Undefined if the text is not of this form. */
  read(text: string, keepSpelling: boolean): Json | undefined;
  /** Where the form has variants, such as padded and unpadded base64, it follows the samples. */
  write(value: Json, samples: readonly string[]): string;
}

const BASE64 = /^[\w+/\r\n-]*={0,2}\s*$/;
const UTF_8 = new TextDecoder('utf-8', { fatal: true });

function fromBase64(text: string): string | undefined {
  // Node decodes both base64 and base64url, but it silently skips invalid characters.
  return BASE64.test(text) ? tryDecode(Buffer.from(text, 'base64'), UTF_8) : undefined;
}

function toBase64(text: string, samples: readonly string[]): string {
  const anySampleHas = (pattern: RegExp): boolean => samples.some((sample) => pattern.test(sample));
  const isUnpadded = samples.some((sample) => sample.replace(/\s/g, '').length % 4 !== 0);
  const isForUrls = anySampleHas(/[-_]/) || (isUnpadded && !anySampleHas(/[+/]/));
  const standard = Buffer.from(text).toString('base64');
  const encoded = isForUrls ? standard.replaceAll('+', '-').replaceAll('/', '_') : standard;
  return isUnpadded || (isForUrls && !anySampleHas(/=/)) ? encoded.replaceAll('=', '') : encoded;
}

export const TEXT_FORMS: Readonly<Record<Embedded['as'], TextForm>> = {
  json: { noun: 'JSON', read: tryParseJson, write: (value) => stringify(value) },
  base64: {
    noun: 'base64 of JSON',
    read: (text, keepSpelling) => tryParseJson(fromBase64(text) ?? '', keepSpelling),
    write: (value, samples) => toBase64(stringify(value), samples),
  },
  lines: {
    noun: 'JSON Lines',
    read(text, keepSpelling) {
      const items = text.split('\n').flatMap((line) => (line.trim() ? [tryParseJson(line, keepSpelling)] : []));
      return items.includes(undefined) ? undefined : (items as Json[]);
    },
    write(value, samples) {
      const items = Array.isArray(value) ? value : [value];
      const lines = items.map((item) => `${stringify(item)}\n`).join('');
      return samples.some((sample) => /[^\n]$/.test(sample)) ? lines.slice(0, -1) : lines;
    },
  },
};

export const EMBEDDED_FORMS = Object.keys(TEXT_FORMS) as Embedded['as'][];

/** The objects that a string holds in this form, alone or in a list. None if the value is not such a string. */
export function readEmbeddedObjects(as: Embedded['as'], value: Json): JsonObject[] {
  return typeof value === 'string' ? [TEXT_FORMS[as].read(value, false) ?? null].flat().filter(isObject) : [];
}
