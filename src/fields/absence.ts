import type { Json } from '../json/value.js';

/** The one test for "no value here", in a payload or in a reading. */
export function isAbsent(value: Json | undefined): value is null | undefined {
  return value === undefined || value === null;
}
