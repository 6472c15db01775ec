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
import { emptyFor, isObject, type Json, put } from '../json/value.js';

/** The paths that pass through one place, as a tree. */
interface Branch {
  removed: boolean;
  /** Something is to be written inside a list here, or an object, which then stays though it is left empty. */
  kept: { list: boolean; object: boolean };
  /** The key that takes its position in its object. */
  successor: string | undefined;
  named: Map<Key, Branch>;
  every: { item?: Branch; key?: Branch };
  /** For wildcards that match only some keys. */
  some: Map<string, [Wildcard, Branch]>;
}

export interface Removal {
  path: Path;
  /** Where its value is about to be written. */
  movesTo?: Path | undefined;
}

/** Whether a step matches everything that another, which it meets, does. */
function covers(step: Step, other: Step | undefined): boolean {
  if (!isWildcard(other)) return true;
  return isWildcard(step) && (!step.around || formatPath([step]) === formatPath([other]));
}

function branchFor({ named, some, every }: Branch, key: string): Branch | undefined {
  const found = named.get(key);
  if (found || some.size === 0) return found ?? every.key;
  return [...some.values()].find(([step]) => matchKey(step, key) !== undefined)?.[1] ?? every.key;
}

function grow(at: Path, removals: readonly Removal[], kept: readonly Path[]): Branch {
  const here = removals.filter(({ path }) => contains(path, at) && path.length === at.length);
  const through = (path: Path): boolean => path.length > at.length && overlaps(at, path);
  const movesTo = here[0]?.movesTo;
  const sibling = movesTo && formatPath(movesTo.slice(0, -1)) === formatPath(at.slice(0, -1)) && movesTo.at(-1);
  const entries = kept.filter(through).map((path) => entersList(path[at.length] as Step));
  const branch: Branch = {
    removed: here.some(({ path }) => path.every((step, i) => covers(step, at[i]))),
    kept: { list: entries.includes(true), object: entries.includes(false) },
    successor: typeof sibling === 'string' ? sibling : undefined,
    named: new Map(),
    every: {},
    some: new Map(),
  };
  for (const path of [...removals.map((removal) => removal.path), ...kept].filter(through)) {
    const step = path[at.length] as Step;
    if (isWildcard(step) && step.around) {
      const name = formatPath([step]);
      if (!branch.some.has(name)) branch.some.set(name, [step, grow([...at, step], removals, kept)]);
    } else if (isWildcard(step)) branch.every[step.every] ??= grow([...at, step], removals, kept);
    else if (!branch.named.has(step)) branch.named.set(step, grow([...at, step], removals, kept));
  }
  return branch;
}

function stripList(items: Json[], branch: Branch): Json | undefined {
  const results = items.map((item, i) => {
    const below = branch.named.get(i) ?? branch.every.item;
    const rest = below ? strip(item, below) : item;
    const last = i === items.length - 1 ? branch.named.get(-1) : undefined;
    return last && rest !== undefined ? strip(rest, last) : rest;
  });
  const emptied = items.length > 0 ? results.every((item) => item === undefined) : branch.every.item !== undefined;
  if (emptied && !branch.kept.list) return undefined;
  // What is left of a list keeps its positions.
  return results.map((item, i) => (item !== undefined ? item : isObject(items[i]) ? {} : null));
}

function strip(value: Json, branch: Branch): Json | undefined {
  if (branch.removed) return undefined;
  if (Array.isArray(value)) return stripList(value, branch);
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  const result = emptyFor(keys.length);
  let left = 0;
  let removed = branch.every.key !== undefined || branch.some.size > 0;
  for (const key of keys) {
    const below = branchFor(branch, key);
    const child = below ? strip(value[key] as Json, below) : value[key];
    if (child !== undefined) {
      put(result, key, child);
      left++;
    } else {
      removed = true;
      if (below?.successor !== undefined && !Object.hasOwn(value, below.successor)) put(result, below.successor, null);
    }
  }
  return left === 0 && removed && !branch.kept.object ? undefined : result;
}

/**
 * A function that removes paths from a payload, with the objects so left empty. The containers on the way to `kept`
 * stay, and are fresh copies that the caller may write into. A renamed key's successor holds its position, as null.
 */
export function stripper(removals: readonly Removal[], kept: readonly Path[]): (payload: Json) => Json | undefined {
  const root = grow([], removals, kept);
  return (payload) => strip(payload, root) ?? (isObject(payload) && !root.removed ? {} : undefined);
}
