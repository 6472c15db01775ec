// The payload that a conversion is writing. It starts as the source with a set of paths removed, and records each value
// that a write destroys.

import { uniqueBy } from '../../base/collections.js';
import { findMatches, getChild, getValue, resolveIndex, withoutPath } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import {
  contains,
  EVERY_ITEM,
  fillWildcards,
  formatPath,
  isListStep,
  isWildcard,
  type Key,
  type Location,
  matchKey,
  overlaps,
  type Path,
  type Step,
  type Wildcard,
} from '../../base/json/path.js';
import { createObject, isObject, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import { type Place, Refusal } from './field.js';
import { isAbsent, splitIntoParts } from './stored.js';

/** What to do at one path. The paths to remove and to keep form a tree of these. */
interface PathNode {
  removed: boolean;
  /** Whether a list or an object here stays even if it ends up empty, because something will be written into it. */
  keepEmpty: { list: boolean; object: boolean };
  /** For a renamed key: its new name, which takes its position in the object. */
  newKey: string | undefined;
  named: Map<Key, PathNode>;
  everyItem: PathNode | undefined;
  /** The children for wildcards that match keys. Those that match only some, such as `[to_*]`, come before `*`. */
  keyPatterns: [Wildcard, PathNode][];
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

function findChildNode({ named, keyPatterns }: PathNode, key: string): PathNode | undefined {
  const found = named.get(key);
  if (found || keyPatterns.length === 0) return found;
  return keyPatterns.find(([step]) => matchKey(step, key) !== undefined)?.[1];
}

function buildTree(at: Path, removals: readonly Removal[], kept: readonly Path[]): PathNode {
  const removalsHere = removals.filter(({ path }) => contains(path, at) && path.length === at.length);
  const passesThrough = (path: Path): boolean => path.length > at.length && overlaps(at, path);
  const movesTo = removalsHere[0]?.movesTo;
  const siblingKey = movesTo && formatPath(movesTo.slice(0, -1)) === formatPath(at.slice(0, -1)) && movesTo.at(-1);
  const keptAsList = kept.filter(passesThrough).map((path) => isListStep(path[at.length] as Step));
  const nextSteps = [...removals.map(({ path }) => path), ...kept]
    .filter(passesThrough)
    .map((path) => path[at.length] as Step);
  const steps = uniqueBy(nextSteps, (step) => formatPath([step]));
  const wildcards = steps.filter(isWildcard).sort((a, b) => Number(!a.affixes) - Number(!b.affixes));
  const buildChild = (step: Step): PathNode => buildTree([...at, step], removals, kept);
  return {
    removed: removalsHere.some(({ path }) => path.every((step, i) => covers(step, at[i]))),
    keepEmpty: { list: keptAsList.includes(true), object: keptAsList.includes(false) },
    newKey: typeof siblingKey === 'string' ? siblingKey : undefined,
    named: new Map(steps.flatMap((step) => (isWildcard(step) ? [] : [[step, buildChild(step)] as const]))),
    everyItem: wildcards.some(isListStep) ? buildChild(EVERY_ITEM) : undefined,
    keyPatterns: wildcards.filter((step) => !isListStep(step)).map((step) => [step, buildChild(step)]),
  };
}

function stripList(items: Json[], node: PathNode): Json | undefined {
  const results = items.map((item, i) => {
    const childNode = node.named.get(i) ?? node.everyItem;
    const rest = childNode ? strip(item, childNode) : item;
    const last = i === items.length - 1 ? node.named.get(-1) : undefined;
    return last && rest !== undefined ? strip(rest, last) : rest;
  });
  const emptied = items.length > 0 ? results.every((item) => item === undefined) : node.everyItem !== undefined;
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
  let removed = node.keyPatterns.length > 0;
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

/** Whether the value is the right kind of container for a key: a list for an index, and an object for a name. */
export const canHoldKey = (container: Json | undefined, key: Key): boolean =>
  typeof key === 'number' ? Array.isArray(container) : isObject(container);

const wildcardIndexes = (path: Path): number[] => path.flatMap((step, i) => (isWildcard(step) ? [i] : []));

/** `payload` is changed in place. */
export class Draft {
  payload: Json | undefined;
  readonly losses: string[] = [];

  constructor(payload: Json | undefined) {
    this.payload = payload;
  }

  set(location: Location, value: Json): void {
    this.payload = this.write(this.payload, location, 0, value);
  }

  /** Writes one value of a place. With `clearMissing`, it removes whatever is at a path for which it has no value. */
  store(place: Place, keys: Location, value: Json | undefined, clearMissing: boolean = false): void {
    if (value !== undefined && !place.paths) {
      this.set(fillWildcards(place.path, keys), value);
      return;
    }
    for (const [location, part] of splitIntoParts(place, keys, value)) {
      if (part !== undefined) this.set(location, part);
      else if (clearMissing) this.clear(location);
    }
  }

  /** Removes an unrelated key that is at the path of an absent field, since it would be read as that field. */
  clear(location: Location): void {
    if (typeof location.at(-1) !== 'string' || getValue(this.payload, location) === undefined) return;
    this.payload = withoutPath(this.payload as Json, location);
    this.losses.push(`${formatPath(location)} is dropped: a field takes its place`);
  }

  /** Writes a currency code, unless the payload already names one. Another currency there is refused. */
  setCurrency({ currencyPath }: Place, keys: Location, code: string | undefined): Refusal | undefined {
    if (!currencyPath || code === undefined) return undefined;
    const location = fillWildcards(currencyPath, keys);
    const present = getValue(this.payload, location);
    if (typeof present !== 'string') this.set(location, code);
    else if (present.toUpperCase() !== code.toUpperCase()) {
      return new Refusal('currency', `is in ${code}, but ${formatPath(location)} says ${present}`);
    }
    return undefined;
  }

  /** Creates the lists and maps of path `to` wherever `source` has those of `from`, so that empty ones move too. */
  mirrorContainers(source: Json, from: Path, to: Path): void {
    const toIndexes = wildcardIndexes(to);
    for (const [wildcard, fromIndex] of wildcardIndexes(from).slice(0, toIndexes.length).entries()) {
      const toIndex = toIndexes[wildcard] as number;
      for (const { keys, value } of findMatches(source, from.slice(0, fromIndex))) {
        if (keys.length < wildcard || typeof value !== 'object') continue;
        const location = fillWildcards(to.slice(0, toIndex), keys);
        const present = getValue(this.payload, location);
        const isWrongType = value !== null && !canHoldKey(present, Array.isArray(value) ? 0 : '');
        if (present === undefined || isWrongType) this.set(location, Array.isArray(value) ? [] : value && {});
        // If the target's entries are objects, each entry of the source gets one, even if it lacks the field.
        if (value === null || typeof to[toIndex + 1] !== 'string') continue;
        for (const entry of findMatches(value, [from[fromIndex] as Step]).filter((found) => found.keys.length > 0)) {
          const [key] = fillWildcards([to[toIndex] as Step], entry.keys) as [Key];
          if (getChild(present, key) === undefined) this.set([...location, key], {});
        }
      }
    }
  }

  private write(current: Json | undefined, location: Location, depth: number, value: Json): Json {
    const key = location[depth];
    if (key === undefined || !canHoldKey(current, key)) {
      if (!isAbsent(current) && !equal(current, value)) {
        const at = location.slice(0, depth);
        const lost = isObject(current) ? Object.keys(current).map((name) => [...at, name]) : [at];
        for (const path of lost) this.losses.push(`${formatPath(path)} is dropped: a field takes its place`);
      }
      return key === undefined ? value : this.write(typeof key === 'number' ? [] : {}, location, depth, value);
    }
    const child = this.write(getChild(current, key), location, depth + 1, value);
    if (Array.isArray(current)) {
      while (current.length < (key as number)) current.push(null);
      current[resolveIndex(current, key as number)] = child;
    } else setOwn(current as JsonObject, key as string, child);
    return current as Json;
  }
}
