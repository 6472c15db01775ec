// Finds keys that are written twice in one JSON object. Parsers differ in which of the two values they keep.

import { formatPath, type Key } from '../json/path.js';
import { walkText } from '../json/walk-text.js';
import { formatCount, shorten } from '../problems/words.js';

const MAX_WARNINGS = 5;

/** A warning for each repeated key in a valid JSON text. After the first few, the others are only counted. */
export function findRepeatedKeys(text: string, name: string, firstLine: number = 1): string[] {
  const warnings: string[] = [];
  let count = 0;
  walkText<{ keys?: Set<Key> }>(text.replace(/\r(?!\n)/g, '\n'), {}, (parent, key, line) => {
    if (typeof key === 'number') return {};
    parent.keys ??= new Set();
    if (parent.keys.has(key) && ++count <= MAX_WARNINGS) {
      const shown = shorten(formatPath([key]), 100);
      warnings.push(`${name}:${firstLine + line - 1}: the key ${shown} is repeated, and only its last value counts`);
    }
    parent.keys.add(key);
    return {};
  });
  if (count > MAX_WARNINGS) warnings.push(`${name} has ${formatCount(count - MAX_WARNINGS, 'more repeated key')}`);
  return warnings;
}
