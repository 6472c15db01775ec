import type { Path } from '../json/path.js';
import { isNumeric, isObject, type Json } from '../json/value.js';
import { redact } from '../traces/redact.js';

const REDACTED = '[redacted]';
/** Shorter values turn up inside other text by chance, so they are hidden only where they stand alone. */
const LEAST_LENGTH = 4;
/** A message may cut a long value short, so its start is what is looked for. */
const START_LENGTH = 12;

/** One record's text less what `redact` names, and a way to keep those values out of whatever was made from it. */
export interface Secrets {
  /** Null if the record is not JSON, so that there is no telling where its secrets are. */
  original: string | null;
  hide<T extends Json | undefined>(value: T): T;
}

function hideIn(text: string, secret: string): string {
  const start = secret.slice(0, START_LENGTH);
  let [result, from] = ['', 0];
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, from)) {
    let length = start.length;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    [result, from] = [result + text.slice(from, at) + REDACTED, at + length];
  }
  return result + text.slice(from);
}

/** Hides a short value where it is a word or a number by itself, as in `expected string, got 123`. */
function hideAlone(text: string, secret: string): string {
  const literal = secret.replace(/[^\w\s]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return text.replace(new RegExp(`(?<!\\w|\\d\\.)${literal}(?!\\w|\\.\\d)`, 'g'), REDACTED);
}

const asIs = <T>(value: T): T => value;

export function secretsOf(text: string, paths: readonly Path[]): Secrets {
  if (paths.length === 0) return { original: text, hide: asIs };
  const { text: original = null, removed = [] } = redact(text, paths) ?? {};
  const long = removed
    .filter((secret) => secret.length >= LEAST_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const short = [...new Set(removed)].filter((secret) => secret.length < LEAST_LENGTH && secret.trim() !== '');
  const hide = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(hide);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [long.reduce(hideIn, key), hide(child)]));
    if ((typeof value === 'string' || isNumeric(value)) && removed.includes(String(value))) return REDACTED;
    return typeof value === 'string' ? short.reduce(hideAlone, long.reduce(hideIn, value)) : value;
  };
  return { original, hide: (value) => (value === undefined ? value : hide(value)) as typeof value };
}
