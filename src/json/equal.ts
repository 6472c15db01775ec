// Deep equality of JSON values.

import { decimal } from './decimal.js';
import { getOwn, isNumeric, isObject, type Json } from './value.js';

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
