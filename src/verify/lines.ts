import type { Key, Location } from '../json/path.js';
import { walkText } from '../json/walk-text.js';

/** The locations that are looked for, as a tree of their keys. */
interface Sought {
  line?: number;
  below: Map<Key, Sought>;
}

/** The line of each location in a valid JSON text, in one pass. One that is absent gets the line of what should hold it. */
export function linesAt(text: string, locations: readonly Location[]): number[] {
  if (locations.length === 0 || !text.includes('\n')) return locations.map(() => 1);
  const root: Sought = { below: new Map() };
  const trails = locations.map((location) => {
    let node = root;
    return [0, ...location].map((key) => {
      const { below } = node;
      node = below.get(key) ?? { below: new Map() };
      below.set(key, node);
      return node;
    });
  });
  walkText<Sought | undefined>(text, root, (parent, key, line) => {
    const node = parent?.below.get(key);
    if (node) node.line ??= line;
    return node;
  });
  return trails.map((trail) => trail.findLast(({ line }) => line)?.line ?? 1);
}
