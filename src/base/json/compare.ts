// Compares JSON values: deep equality, a form with sorted keys, and removing repeats from a sequence.

import { compareText } from '../problems/words.js';
import { decimal } from './decimal.js';
import { Exact, getOwn, isNumeric, isObject, type Json } from './value.js';

/** Whether two values are the same JSON: numbers by exact value, keys in any order. */
export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a) && isNumeric(b)) {
    return (typeof a !== 'number' || typeof b !== 'number') && decimal(a).eq(decimal(b));
  }
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => equal(a[key], getOwn(b, key)));
}

/** A copy with every object's keys sorted, so that equal values are written as the same text. */
export function sortKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort(compareText);
  return Object.fromEntries(keys.map((key) => [key, sortKeys(value[key] as Json)]));
}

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
