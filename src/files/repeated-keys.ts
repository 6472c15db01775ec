import { formatPath, type Key } from '../json/path.js';
import { walkText } from '../json/walk-text.js';
import { counted, shorten } from '../problems/words.js';

const MOST_NAMED = 5;

/** A warning for each key that an object of a valid JSON text has twice. Parsers differ in which of the two they keep. */
export function repeatedKeys(text: string, name: string, firstLine: number = 1): string[] {
  const warnings: string[] = [];
  let count = 0;
  walkText<{ keys?: Set<Key> }>(text.replace(/\r(?!\n)/g, '\n'), {}, (parent, key, line) => {
    if (typeof key === 'number') return {};
    parent.keys ??= new Set();
    if (parent.keys.has(key) && ++count <= MOST_NAMED) {
      const shown = shorten(formatPath([key]), 100);
      warnings.push(`${name}:${firstLine + line - 1}: the key ${shown} is repeated, and only its last value counts`);
    }
    parent.keys.add(key);
    return {};
  });
  return count > MOST_NAMED
    ? [...warnings, `${name} has ${counted(count - MOST_NAMED, 'more repeated key')}`]
    : warnings;
}
