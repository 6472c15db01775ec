import { childGoal, namedKeys } from '../generate/rules/children.js';
import { type Goal, keyOf, possibleNodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import { formatPath, generalise, type Location } from '../json/path.js';
import type { Schema } from '../schema/schema.js';

/**
 * The keys that the old schema names and the new one does not. An open object still accepts them, so no witness can
 * show that they are no longer read. `seen` holds the definitions that have been listed already, for another part.
 */
export function droppedKeys(old: Schema, next: Schema, seen: Set<string>): string[] {
  const dropped: string[] = [];
  const queue: [Location, Goal, Goal][] = [[[], [old], [next]]];
  for (const [location, before, after] of queue) {
    if (before.length === after.length && before.every((schema, i) => same(schema, after[i]))) continue;
    const [was, is] = [possibleNodes(before), possibleNodes(after)];
    const pair = `${keyOf(was)} ${keyOf(is)}`;
    if (seen.size === seen.add(pair).size && location.length > 0) continue;
    const kept = new Set(namedKeys(is));
    for (const key of [...namedKeys(was), 0]) {
      const [here, inner] = [[...location, key], childGoal(was, key)];
      if (typeof key === 'number' || kept.has(key)) {
        if (inner.length > 0) queue.push([here, inner, childGoal(is, key)]);
      } else if (!inner.includes(false)) dropped.push(formatPath(generalise(here)));
    }
  }
  return dropped;
}
