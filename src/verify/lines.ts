// Finds the line on which a value stands in a JSON text, so that a problem can name it.
import type { Key, Location } from '../json/path.js';
import { walkText } from '../json/walk-text.js';

/** The locations that are looked for, as a tree of their keys. */
interface KeyTree {
  line?: number;
  children: Map<Key, KeyTree>;
}

/** Reads a valid JSON text once. A location that is absent gets the line of the container that should hold it. */
export function findLines(text: string, locations: readonly Location[]): number[] {
  if (locations.length === 0 || !text.includes('\n')) return locations.map(() => 1);
  const root: KeyTree = { children: new Map() };
  const routes = locations.map((location) => {
    let node = root;
    // `walkText` gives the whole value the key 0.
    return [0, ...location].map((key) => {
      const { children } = node;
      node = children.get(key) ?? { children: new Map() };
      children.set(key, node);
      return node;
    });
  });
  walkText<KeyTree | undefined>(text, root, (parent, key, line) => {
    const node = parent?.children.get(key);
    if (node) node.line ??= line;
    return node;
  });
  return routes.map((route) => route.findLast(({ line }) => line)?.line ?? 1);
}
