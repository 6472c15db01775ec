// A pair is one record in both versions, and each of its two payloads is a "half". This file lists the edits that turn
// the old half into the new half, undoes some of them, and repeats an edit of the old half in the new one.

import { getOrCreate } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import type { Key } from '../base/json/path.js';
import { createObject, isNumeric, type Json, type JsonObject, setOwn } from '../base/json/value.js';
import type { Conversion } from '../project/fields/convert.js';
import type { Field } from '../project/fields/field.js';
import { createDraftConverter } from './embedded.js';
import { countValues, isRecordOrMap, type Profile } from './profile.js';

/** One record in both versions. The new half is called `next`, since `new` is a reserved word. */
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
function listKeysOfEither(a: Json | undefined, b: Json | undefined): Key[] | undefined {
  if (Array.isArray(a) && Array.isArray(b)) return [...(a.length > b.length ? a : b).keys()];
  if (isRecordOrMap(a) && isRecordOrMap(b)) return [...new Set([...Object.keys(a), ...Object.keys(b)])];
  return undefined;
}

/** A list or an object, as `like` is, with a value for each key. A key whose value is undefined is left out. */
function buildContainer(like: Json | undefined, keys: readonly Key[], valueFor: (key: Key) => Json | undefined): Json {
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
      getOrCreate(edits, node, () => []).push({ old, next });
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

/** Whether a value is so unusual that it must mean the same wherever it stands in a payload. */
function isUnique(value: Json | undefined): value is string | number {
  if (typeof value === 'string') return value.length >= 3;
  const digits = String(value).replace(/\D/g, '');
  return typeof value === 'number' && digits.replace(/^0+|0+$/g, '').length >= 4;
}

/** A copy of a payload with some values replaced wherever they stand, also as the key of a map. `found` gets those met. */
function replaceEverywhere(node: Profile, value: Json, replacements: ReadonlyMap<Json, Json>, found: Set<Json>): Json {
  const replace = (one: Json): Json => {
    if (replacements.has(one)) found.add(one);
    return replacements.get(one) ?? one;
  };
  if (Array.isArray(value))
    return value.map((item, i) => replaceEverywhere(node.childFor(i), item, replacements, found));
  if (!isRecordOrMap(value)) return replace(value);
  const isKeyData = (key: string): boolean => node.isMap || !node.tree.sourceWords.has(key);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      isKeyData(key) ? String(replace(key)) : key,
      replaceEverywhere(node.childFor(key), child, replacements, found),
    ]),
  );
}

/** Marks a place that the target does not have at all, so that nothing is put there. */
const MISSING: Json = '\u0000missing';

/**
 * Makes in `target` the changes that lead from `before` to `after`. A value is changed only where `target` has the same
 * as `before`. Any other that should have been changed is added to `missed`.
 */
function copyChanges(
  before: Json | undefined,
  after: Json | undefined,
  target: Json | undefined,
  missed: (Json | undefined)[],
): Json | undefined {
  if (before === after || equal(before, after)) return target;
  if (equal(before, target)) return after;
  const keys = listKeysOfEither(before, after);
  if (!keys) {
    missed.push(before);
    return target;
  }
  const fits = listKeysOfEither(before, target) !== undefined;
  const changed = new Map(
    keys.map((key) => [
      key,
      copyChanges(getChild(before, key), getChild(after, key), fits ? getChild(target, key) : MISSING, missed),
    ]),
  );
  if (!fits) return target;
  const allKeys = [...new Set([...(listKeysOfEither(target, target) ?? []), ...keys])];
  return buildContainer(target, allKeys, (key) => (changed.has(key) ? changed.get(key) : getChild(target, key)));
}

/** Repeats an edit of a pair's old half in its new half, converting the values by the fields. */
export class PairMirror {
  private readonly convert: (payload: Json) => Conversion;

  /** `fields` are between `v1`, the old half, and `v2`. A value that none of them covers stays where it is. */
  constructor(
    private readonly root: Profile,
    fields: Field[],
  ) {
    this.convert = createDraftConverter(fields);
  }

  /** The pair with `editedOld` as its old half. Undefined if some edited value has no known counterpart in the new half. */
  mirror(pair: PayloadPair, editedOld: Json): PayloadPair | undefined {
    const replacements = new Map<Json, Json>();
    // A value that is edited in two ways, at two paths, does not tell which of them another place repeats.
    const ambiguous = new Set<Json>();
    for (const edits of listEdits(this.root, [{ old: pair.old, next: editedOld }]).values()) {
      for (const { old, next } of edits) {
        if (!isUnique(old) || !(typeof next === 'string' || isNumeric(next))) continue;
        if (!equal(replacements.get(old) ?? next, next)) ambiguous.add(old);
        replacements.set(old, next);
      }
    }
    for (const value of ambiguous) replacements.delete(value);
    const replaceIn = (payload: Json, found = new Set<Json>()): Json =>
      replacements.size > 0 ? replaceEverywhere(this.root, payload, replacements, found) : payload;
    const old = replaceIn(editedOld);
    const before = this.convert(pair.old);
    const after = this.convert(old);
    // The count drops if two keys of a map were replaced by the same text.
    if (after.refusals.length > before.refusals.length || countValues(old) !== countValues(editedOld)) return undefined;

    const missed: (Json | undefined)[] = [];
    const found = new Set<Json>();
    const partlyEdited = copyChanges(before.payload, after.payload, pair.next, missed) as Json;
    const next = replaceIn(partlyEdited, found);
    const isComplete = missed.every((value) => value !== undefined && found.has(value));
    return isComplete && countValues(next) === countValues(partlyEdited) ? { old, next } : undefined;
  }
}
