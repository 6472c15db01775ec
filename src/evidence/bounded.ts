// A map of limited size that gives the same result in whatever parts its input is added up.

import { compareText } from '../problems/words.js';

/** Entries by key, and in `rest` the sum of those that did not fit. It is plain data, so it can be stored. */
export interface Bounded<T> {
  entries: [string, T][];
  rest: T | null;
}

export function emptyBounded<T>(): Bounded<T> {
  return { entries: [], rest: null };
}

/**
 * Adds `more` to `into`, and keeps the `most` keys that sort first. Keeping the earliest or the commonest keys would
 * depend on how the input was divided, and then jobs and shards would not agree with one pass.
 */
export function addBounded<T>(into: Bounded<T>, more: Bounded<T>, most: number, add: (into: T, more: T) => void): void {
  const addToRest = (value: T): void => {
    if (into.rest === null) into.rest = value;
    else add(into.rest, value);
  };
  const known = new Map(into.entries);
  const last = into.entries.length >= most ? into.entries.at(-1)?.[0] : undefined;
  for (const [key, value] of more.entries) {
    const existing = known.get(key);
    if (existing !== undefined) add(existing, value);
    else if (last !== undefined && key > last) addToRest(value);
    else into.entries.push([key, value]);
  }
  if (more.rest !== null) addToRest(more.rest);
  into.entries.sort(([a], [b]) => compareText(a, b));
  for (const [, value] of into.entries.splice(most)) addToRest(value);
}
