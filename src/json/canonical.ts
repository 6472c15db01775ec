// Sorts the keys of a JSON value, for hashing and for stable output.

import { compareText } from '../problems/words.js';
import { isObject, type Json } from './value.js';

/** A copy with every object's keys sorted, so that equal values are written as the same text. */
export function sortKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort(compareText);
  return Object.fromEntries(keys.map((key) => [key, sortKeys(value[key] as Json)]));
}
