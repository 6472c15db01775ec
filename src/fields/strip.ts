// Removes a set of paths from a payload in one pass, along with the objects and lists that this leaves empty.

import {
  contains,
  entersList,
  formatPath,
  isWildcard,
  type Key,
  matchKey,
  overlaps,
  type Path,
  type Step,
  type Wildcard,
} from '../json/path.js';
import { createObject, isObject, type Json, setOwn } from '../json/value.js';

/** What to do at one path. The paths to remove and to keep form a tree of these. */
interface PathNode {
  removed: boolean;
  /** Whether a list or an object here stays even if it ends up empty, because something will be written into it. */
  keepEmpty: { list: boolean; object: boolean };
  /** For a renamed key: its new name, which takes its position in the object. */
  newKey: string | undefined;
  named: Map<Key, PathNode>;
  every: { item?: PathNode; key?: PathNode };
  /** The children for wildcards that match only some keys, such as `[to_*]`. */
  patterns: Map<string, [Wildcard, PathNode]>;
}

export interface Removal {
  path: Path;
  /** Where its value is about to be written. */
  movesTo?: Path | undefined;
}

/** Whether `step` matches all that `other` matches. The two are known to overlap. */
function covers(step: Step, other: Step | undefined): boolean {
  if (!isWildcard(other)) return true;
  return isWildcard(step) && (!step.affixes || formatPath([step]) === formatPath([other]));
}

function findChildNode({ named, patterns, every }: PathNode, key: string): PathNode | undefined {
  const found = named.get(key);
  if (found || patterns.size === 0) return found ?? every.key;
  return [...patterns.values()].find(([step]) => matchKey(step, key) !== undefined)?.[1] ?? every.key;
}

function buildTree(at: Path, removals: readonly Removal[], kept: readonly Path[]): PathNode {
  const removalsHere = removals.filter(({ path }) => contains(path, at) && path.length === at.length);
  const passesThrough = (path: Path): boolean => path.length > at.length && overlaps(at, path);
  const movesTo = removalsHere[0]?.movesTo;
  const siblingKey = movesTo && formatPath(movesTo.slice(0, -1)) === formatPath(at.slice(0, -1)) && movesTo.at(-1);
  const keptAsList = kept.filter(passesThrough).map((path) => entersList(path[at.length] as Step));
  const node: PathNode = {
    removed: removalsHere.some(({ path }) => path.every((step, i) => covers(step, at[i]))),
    keepEmpty: { list: keptAsList.includes(true), object: keptAsList.includes(false) },
    newKey: typeof siblingKey === 'string' ? siblingKey : undefined,
    named: new Map(),
    every: {},
    patterns: new Map(),
  };
  for (const path of [...removals.map((removal) => removal.path), ...kept].filter(passesThrough)) {
    const step = path[at.length] as Step;
    if (isWildcard(step) && step.affixes) {
      const name = formatPath([step]);
      if (!node.patterns.has(name)) node.patterns.set(name, [step, buildTree([...at, step], removals, kept)]);
    } else if (isWildcard(step)) node.every[step.every] ??= buildTree([...at, step], removals, kept);
    else if (!node.named.has(step)) node.named.set(step, buildTree([...at, step], removals, kept));
  }
  return node;
}

function stripList(items: Json[], node: PathNode): Json | undefined {
  const results = items.map((item, i) => {
    const childNode = node.named.get(i) ?? node.every.item;
    const rest = childNode ? strip(item, childNode) : item;
    const last = i === items.length - 1 ? node.named.get(-1) : undefined;
    return last && rest !== undefined ? strip(rest, last) : rest;
  });
  const emptied = items.length > 0 ? results.every((item) => item === undefined) : node.every.item !== undefined;
  if (emptied && !node.keepEmpty.list) return undefined;
  // A removed item leaves a blank behind, so that the other items keep their indexes.
  return results.map((item, i) => (item !== undefined ? item : isObject(items[i]) ? {} : null));
}

function strip(value: Json, node: PathNode): Json | undefined {
  if (node.removed) return undefined;
  if (Array.isArray(value)) return stripList(value, node);
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  const result = createObject(keys.length);
  let keptCount = 0;
  let removed = node.every.key !== undefined || node.patterns.size > 0;
  for (const key of keys) {
    const childNode = findChildNode(node, key);
    const child = childNode ? strip(value[key] as Json, childNode) : value[key];
    if (child !== undefined) {
      setOwn(result, key, child);
      keptCount++;
    } else {
      removed = true;
      if (childNode?.newKey !== undefined && !Object.hasOwn(value, childNode.newKey))
        setOwn(result, childNode.newKey, null);
    }
  }
  return keptCount === 0 && removed && !node.keepEmpty.object ? undefined : result;
}

/**
 * Returns a function that removes the paths from a payload. Containers on the way to a `kept` path stay, as fresh
 * copies that the caller may write into. A renamed key leaves null under its new name, to keep the order of keys.
 */
export function createStripper(
  removals: readonly Removal[],
  kept: readonly Path[],
): (payload: Json) => Json | undefined {
  const root = buildTree([], removals, kept);
  return (payload) => strip(payload, root) ?? (isObject(payload) && !root.removed ? {} : undefined);
}
