// The edits that turn the old half of a pair into the new half, grouped by path, and payloads that have only some of them.

import { getChild } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Key } from '../json/path.js';
import type { Json, JsonObject } from '../json/value.js';
import { createObject, setOwn } from '../json/value.js';
import { isRecordOrMap, type Profile } from './profile.js';

/** One situation in both versions. */
export interface PayloadPair {
  old: Json;
  next: Json;
}

/** One place at which the halves of a pair differ. Undefined means that the half has nothing there. */
export interface ValueEdit {
  old: Json | undefined;
  next: Json | undefined;
}

/** The keys or indexes that either value has, if both are objects or both are lists. */
export function listKeysOfEither(a: Json | undefined, b: Json | undefined): Key[] | undefined {
  if (Array.isArray(a) && Array.isArray(b)) return [...(a.length > b.length ? a : b).keys()];
  if (isRecordOrMap(a) && isRecordOrMap(b)) return [...new Set([...Object.keys(a), ...Object.keys(b)])];
  return undefined;
}

/** A list or an object, as `like` is, with a value for each key. A key whose value is undefined is left out. */
export function buildContainer(
  like: Json | undefined,
  keys: readonly Key[],
  valueFor: (key: Key) => Json | undefined,
): Json {
  if (Array.isArray(like)) return keys.map(valueFor).filter((item) => item !== undefined);
  const object: JsonObject = createObject(keys.length);
  for (const key of keys) {
    const value = valueFor(key);
    if (value !== undefined) setOwn(object, key as string, value);
  }
  return object;
}

/** Every place at which the halves of some pairs differ, by its path. */
export function listEdits(root: Profile, pairs: readonly PayloadPair[]): Map<Profile, ValueEdit[]> {
  const edits = new Map<Profile, ValueEdit[]>();
  const visit = (node: Profile, old: Json | undefined, next: Json | undefined): void => {
    if (old === next) return;
    const keys = listKeysOfEither(old, next);
    if (keys) {
      for (const key of keys) visit(node.childFor(key), getChild(old, key), getChild(next, key));
    } else if (!equal(old, next)) {
      if (!edits.has(node)) edits.set(node, []);
      edits.get(node)?.push({ old, next });
    }
  };
  for (const { old, next } of pairs) visit(root, old, next);
  return edits;
}

/** The new half of a pair, with the old half's values put back at the paths in `undone`. */
export function undoEdits(root: Profile, pair: PayloadPair, undone: readonly Profile[]): Json {
  const isUndone = new Set(undone);
  const onTheWay = new Set<Profile>();
  for (const target of undone) {
    for (let node: Profile | undefined = target; node; node = node.parent) onTheWay.add(node);
  }
  const visit = (node: Profile, old: Json | undefined, next: Json | undefined): Json | undefined => {
    if (old === next || !onTheWay.has(node)) return next;
    const keys = listKeysOfEither(old, next);
    if (!keys) return isUndone.has(node) ? old : next;
    return buildContainer(next, keys, (key) => visit(node.childFor(key), getChild(old, key), getChild(next, key)));
  };
  return visit(root, pair.old, pair.next) ?? null;
}
