import { namedKeys, ownChildren } from '../generate/rules/children.js';
import { keyOf, possibleNodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import { mayOverlap } from '../generate/rules/tags.js';
import { formatPath, generalise, type Key, type Location } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';

const keysOf = ({ properties = {}, items }: SchemaNode): Key[] => [...Object.keys(properties), ...(items ? [0] : [])];

/** The new version of a node: of those that can describe the same value, the one with the most of its keys. */
function successorOf(node: SchemaNode, candidates: SchemaNode[]): SchemaNode | undefined {
  const keys = new Set(keysOf(node));
  const shared = (other: SchemaNode): number => keysOf(other).filter((key) => keys.has(key)).length;
  return candidates.filter((other) => mayOverlap(node, other)).sort((a, b) => shared(b) - shared(a))[0];
}

/**
 * The keys that the old schema names and the new one does not. An open object still accepts them, so no witness can
 * show that they are no longer read. `seen` holds the definitions that have been gone through, for any part.
 */
export function droppedKeys(old: Schema, next: Schema, seen: Set<string>): string[] {
  const dropped: string[] = [];
  const queue: [Location, Schema, Schema][] = [[[], old, next]];
  for (const [location, before, after] of queue) {
    if (same(before, after)) continue;
    const candidates = possibleNodes([after]);
    const kept = new Set(namedKeys(candidates));
    for (const node of possibleNodes([before]).filter((one) => keysOf(one).length > 0)) {
      // An alternative that is gone is a break, and has its witness.
      const successor = successorOf(node, candidates);
      if (!successor || (seen.size === seen.add(keyOf([node, successor])).size && location.length > 0)) continue;
      for (const key of keysOf(node)) {
        const [here, [was = false], [is]] = [[...location, key], ownChildren(node, key), ownChildren(successor, key)];
        if (was !== false && typeof key === 'string' && !kept.has(key)) dropped.push(formatPath(generalise(here)));
        else if (is !== undefined) queue.push([here, was, is]);
      }
    }
  }
  return dropped;
}
