// Compares JSON values: deep equality, a form with sorted keys, and removing repeats from a sequence.

import { compareText } from '../problems/words.js';
import { decimal } from './decimal.js';
import { Exact, getOwn, isNumeric, isObject, type Json, type Numeric } from './value.js';

/** Whether two values are the same JSON, with keys in any order. `sameNumber` decides on two numbers that are not `===`. */
export function equalBy(
  a: Json | undefined,
  b: Json | undefined,
  sameNumber: (a: Numeric, b: Numeric) => boolean,
): boolean {
  if (a === b) return true;
  if (isNumeric(a)) return isNumeric(b) && sameNumber(a, b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => equalBy(item, b[i], sameNumber));
  if (!isObject(a) || !isObject(b)) return false;
  let keyBalance = 0;
  for (const key in a) {
    // `getOwn` keeps an inherited property, such as `constructor` or `__proto__`, from passing for data.
    if (a[key] !== b[key] && !equalBy(a[key], getOwn(b, key), sameNumber)) return false;
    keyBalance++;
  }
  for (const _ in b) keyBalance--;
  return keyBalance === 0;
}

const sameExactValue = (a: Numeric, b: Numeric): boolean =>
  (a instanceof Exact || b instanceof Exact) && decimal(a).eq(decimal(b));

/** Whether two values are the same JSON, with numbers compared by their exact value. */
export const equal = (a: Json | undefined, b: Json | undefined): boolean => equalBy(a, b, sameExactValue);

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
