// Finds the keys that an old input schema names and the new one does not. An open object still accepts such a key, so
// no witness can show that it is no longer read.
import { namedKeys, ownChildSchemas } from '../generate/rules/children.js';
import { goalKey, possibleNodes } from '../generate/rules/nodes.js';
import { isSameSchema } from '../generate/rules/same.js';
import { formatPath, indexesToWildcards, type Key, type Location } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';
import { findCounterpart } from './counterpart.js';

/** The index 0 stands for the items of a list. */
function listChildKeys({ properties = {}, items }: SchemaNode): Key[] {
  return [...Object.keys(properties), ...(items ? [0] : [])];
}

/**
 * `visited` holds the pairs of definitions that earlier parts went through. Below the root they are not listed again.
 */
export function findDroppedKeys(oldRoot: Schema, newRoot: Schema, visited: Set<string>): string[] {
  const dropped: string[] = [];
  const queue: [Location, Schema, Schema][] = [[[], oldRoot, newRoot]];
  for (const [location, oldSchema, newSchema] of queue) {
    if (isSameSchema(oldSchema, newSchema)) continue;
    const newNodes = possibleNodes([newSchema]);
    const keptKeys = new Set(namedKeys(newNodes));
    const describesChildren = (node: SchemaNode): boolean => listChildKeys(node).length > 0;
    for (const oldNode of possibleNodes([oldSchema]).filter(describesChildren)) {
      // A node that only wraps others has no children to go into, so those that have some are tried first.
      const newNode =
        findCounterpart([oldNode], newNodes.filter(describesChildren), () => false) ??
        findCounterpart([oldNode], newNodes, () => false);
      // A branch that is gone is a break, and has a witness.
      if (!newNode) continue;
      const pairKey = goalKey([oldNode, newNode]);
      if (visited.has(pairKey) && location.length > 0) continue;
      visited.add(pairKey);
      for (const key of listChildKeys(oldNode)) {
        const [oldChild = false] = ownChildSchemas(oldNode, key);
        const [newChild] = ownChildSchemas(newNode, key);
        const isDropped = oldChild !== false && typeof key === 'string' && !keptKeys.has(key);
        if (isDropped) dropped.push(formatPath(indexesToWildcards([...location, key])));
        else if (newChild !== undefined) queue.push([[...location, key], oldChild, newChild]);
      }
    }
  }
  return dropped;
}
