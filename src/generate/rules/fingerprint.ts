// Removes repeats from a sequence of JSON values.

import { decimal } from '../../json/decimal.js';
import { Exact, isObject, type Json } from '../../json/value.js';

/** A string that two values share only if they are equal as JSON. */
export function fingerprint(value: Json): string {
  if (value instanceof Exact) return decimal(value).toString();
  if (Array.isArray(value)) return `[${value.map(fingerprint)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${fingerprint(value[key] as Json)}`)}}`;
}

/** Yields each value once. It skips those whose fingerprint is in `seen`, and adds the others to it. */
export function* distinct<T extends Json>(values: Iterable<T>, seen: Set<string> = new Set()): Generator<T> {
  for (const value of values) {
    const key = fingerprint(value);
    if (seen.has(key)) continue;
    seen.add(key);
    yield value;
  }
}
