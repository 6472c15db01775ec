import { decimal } from '../../json/decimal.js';
import { Exact, isObject, type Json } from '../../json/value.js';

/** Text that two values share exactly when they are the same JSON. */
export function fingerprint(value: Json): string {
  if (value instanceof Exact) return decimal(value).toString();
  if (Array.isArray(value)) return `[${value.map(fingerprint)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${fingerprint(value[key] as Json)}`)}}`;
}

/** The values without repeats, and without any that are in `seen`, to which they are added. */
export function* distinct<T extends Json>(values: Iterable<T>, seen: Set<string> = new Set()): Generator<T> {
  for (const value of values) {
    const before = seen.size;
    if (seen.add(fingerprint(value)).size > before) yield value;
  }
}
