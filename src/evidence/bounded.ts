import { byText } from '../problems/words.js';

/** Entries by key, and the sum of those that did not fit. It is plain data. */
export interface Bounded<T> {
  entries: [string, T][];
  rest: T | null;
}

export function emptyBounded<T>(): Bounded<T> {
  return { entries: [], rest: null };
}

/**
 * Adds `more` to `into`, keeping the `most` keys that sort first. Unlike keeping the first or the commonest, that gives
 * the same result however the input was divided, so that jobs and shards agree with one pass.
 */
export function addBounded<T>(into: Bounded<T>, more: Bounded<T>, most: number, add: (into: T, more: T) => void): void {
  const spill = (value: T): void => {
    if (into.rest === null) into.rest = value;
    else add(into.rest, value);
  };
  const known = new Map(into.entries);
  const last = into.entries.length >= most ? into.entries.at(-1)?.[0] : undefined;
  for (const [key, value] of more.entries) {
    const held = known.get(key);
    if (held !== undefined) add(held, value);
    else if (last !== undefined && key > last) spill(value);
    else into.entries.push([key, value]);
  }
  if (more.rest !== null) spill(more.rest);
  into.entries.sort(([a], [b]) => byText(a, b));
  for (const [, value] of into.entries.splice(most)) spill(value);
}
