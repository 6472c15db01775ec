// Makes an edit of a pair's old half in its new half too, so that the two still tell one situation.

import { converter } from '../fields/convert.js';
import type { Field } from '../fields/field.js';
import { childOf } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import { VERSIONS } from './both.js';
import { migrationOf } from './embedded-in.js';
import { buildContainer, listEdits, listKeysOfEither, type PayloadPair } from './pair-edits.js';
import { isRecordOrMap, type Profile } from './profile.js';

/** Whether a value is so unusual that it must mean the same wherever it stands in a payload. */
function isUnique(value: Json | undefined): value is string | number {
  if (typeof value === 'string') return value.length >= 3;
  return (
    typeof value === 'number' &&
    String(value)
      .replace(/\D/g, '')
      .replace(/^0+|0+$/g, '').length >= 4
  );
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
      copyChanges(childOf(before, key), childOf(after, key), fits ? childOf(target, key) : MISSING, missed),
    ]),
  );
  if (!fits) return target;
  const allKeys = [...new Set([...(listKeysOfEither(target, target) ?? []), ...keys])];
  return buildContainer(target, allKeys, (key) => (changed.has(key) ? changed.get(key) : childOf(target, key)));
}

/** Stands for a place that the target does not have at all, so that nothing is put there. */
const MISSING: Json = '\u0000missing';

export class PairMirror {
  private readonly convert: ReturnType<typeof converter>;

  /** `fields` are between `v1`, the old half, and `v2`. A value that none of them covers stays where it is. */
  constructor(
    private readonly root: Profile,
    fields: Field[],
  ) {
    this.convert = converter({ ...migrationOf([[], []]), fields }, ...VERSIONS);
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
    if (after.refusals.length > before.refusals.length || countEntries(old) !== countEntries(editedOld))
      return undefined;

    const missed: (Json | undefined)[] = [];
    const found = new Set<Json>();
    const partlyEdited = copyChanges(before.payload, after.payload, pair.next, missed) as Json;
    const next = replaceIn(partlyEdited, found);
    const isComplete = missed.every((value) => value !== undefined && found.has(value));
    return isComplete && countEntries(next) === countEntries(partlyEdited) ? { old, next } : undefined;
  }
}

/** Two keys of a map that are replaced by the same text become one entry, which this count shows. */
function countEntries(value: Json): number {
  const children = Array.isArray(value) ? value : isRecordOrMap(value) ? Object.values(value) : [];
  return children.reduce<number>((sum, child) => sum + countEntries(child), 1);
}
