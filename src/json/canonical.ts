// Sorts the keys of a JSON value, for hashing and for stable output.

import { byText } from '../problems/words.js';
import { isObject, type Json } from './value.js';

/** A copy with every object's keys sorted, so that equal values are written as the same text. */
export function canonical(value: Json): Json {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort(byText);
  return Object.fromEntries(keys.map((key) => [key, canonical(value[key] as Json)]));
}
