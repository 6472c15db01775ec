import { tryParseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import type { Embedded } from './field.js';

/** One way of keeping JSON in a string. */
export interface TextForm {
  /** For a sentence. */
  noun: string;
  /** Undefined if the text is not of this form. */
  read(text: string, keepSpelling: boolean): Json | undefined;
  /** Where there is a choice, it writes as the samples do. */
  write(value: Json, samples: readonly string[]): string;
}

const BASE64 = /^[\w+/\r\n-]*={0,2}\s*$/;
const UTF_8 = new TextDecoder('utf-8', { fatal: true });

function fromBase64(text: string): string | undefined {
  try {
    // Node reads either alphabet, but also skips whatever belongs to neither.
    return BASE64.test(text) ? UTF_8.decode(Buffer.from(text, 'base64')) : undefined;
  } catch {
    return undefined;
  }
}

function toBase64(text: string, samples: readonly string[]): string {
  const shows = (pattern: RegExp): boolean => samples.some((sample) => pattern.test(sample));
  const isUnpadded = samples.some((sample) => sample.replace(/\s/g, '').length % 4 !== 0);
  const isForUrls = shows(/[-_]/) || (isUnpadded && !shows(/[+/]/));
  const standard = Buffer.from(text).toString('base64');
  const spelt = isForUrls ? standard.replaceAll('+', '-').replaceAll('/', '_') : standard;
  return isUnpadded || (isForUrls && !shows(/=/)) ? spelt.replaceAll('=', '') : spelt;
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
      const lines = [value]
        .flat()
        .map((item) => `${stringify(item)}\n`)
        .join('');
      return samples.some((sample) => /[^\n]$/.test(sample)) ? lines.slice(0, -1) : lines;
    },
  },
};

export const FORMS = Object.keys(TEXT_FORMS) as Embedded['as'][];

/** The objects that a value holds, alone or in a list, if it is a text of some form. */
export function objectsIn(as: Embedded['as'], value: Json): JsonObject[] {
  return typeof value === 'string' ? [TEXT_FORMS[as].read(value, false) ?? null].flat().filter(isObject) : [];
}
