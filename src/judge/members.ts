// Helps to tell whether code has a branch for an enum member, by comparing its result with that for a made-up one.

import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import { differences } from './compare.js';
import { sameResult } from './judge.js';
import type { Result } from './result.js';

/** Makes up a value of the member's type that no code has a branch for. */
export function makeUpMember(member: Json): Json {
  return isNumeric(member) ? 739_182_645 : 'qzvxj';
}

/** Whether two results are the same, except that one repeats `ours` where the other repeats `theirs`. */
export function isSameApartFromEcho(a: Result, ours: Json, b: Result, theirs: Json): boolean {
  if (a.kind !== 'reading' || b.kind !== 'reading') return sameResult(a, b);
  const lower = (value: Json | undefined): string => String(value).toLowerCase();
  return [...differences(a.reading, b.reading)].every(({ expected, actual }) => {
    if (equal(expected, ours) && equal(actual, theirs)) return true;
    if (typeof expected !== 'string' || typeof actual !== 'string') return false;
    return lower(expected) === lower(actual).replaceAll(lower(theirs), () => lower(ours));
  });
}
