// Stores a JSON value as its difference from another one, to save memory, and restores it.

import { getChild } from './access.js';
import type { Key } from './path.js';
import type { Json, JsonObject } from './value.js';
import { Exact, getOwn, isObject, setOwn, shallowCopy } from './value.js';

export type Patch =
  /** No change. */
  | null
  /** The whole value is replaced. */
  | { is: Json }
  /** Some children change. `drop` lists removed keys. `order` lists all keys, if their order changed. */
  | { at: [Key, Patch][]; drop?: string[]; order?: string[] };

function createObjectPatch(base: JsonObject, value: JsonObject): Patch {
  const baseKeys = Object.keys(base);
  const keys = Object.keys(value);
  const keptKeys = baseKeys.filter((key, i) => key === keys[i] || Object.hasOwn(value, key));
  if (keptKeys.length * 2 < baseKeys.length) return { is: value };
  const at: [Key, Patch][] = [];
  for (const key of keys) {
    const patch = base[key] === value[key] ? null : createPatch(getOwn(base, key), value[key] as Json);
    if (patch) at.push([key, patch]);
  }
  if (keptKeys.some((key, i) => key !== keys[i])) return { at, order: keys };
  if (keptKeys.length < baseKeys.length) return { at, drop: baseKeys.filter((key) => !Object.hasOwn(value, key)) };
  return at.length > 0 ? { at } : null;
}

/** Creates the patch that turns `base` into `value`. */
export function createPatch(base: Json | undefined, value: Json): Patch {
  if (base === value || (base instanceof Exact && value instanceof Exact && base.text === value.text)) return null;
  if (isObject(base) && isObject(value)) return createObjectPatch(base, value);
  if (!Array.isArray(base) || !Array.isArray(value) || base.length !== value.length) return { is: value };
  const at: [Key, Patch][] = [];
  value.forEach((item, i) => {
    const patch = createPatch(base[i], item);
    if (patch) at.push([i, patch]);
  });
  return at.length > 0 ? { at } : null;
}

/** Applies a patch, and restores the order of keys too. The result shares unchanged parts with `base`. */
export function applyPatch(base: Json | undefined, patch: Patch): Json {
  if (patch === null) return base as Json;
  if ('is' in patch) return patch.is;
  const result = (Array.isArray(base) ? [...base] : shallowCopy(base as JsonObject)) as JsonObject;
  for (const [key, inner] of patch.at) setOwn(result, String(key), applyPatch(getChild(base, key), inner));
  for (const key of patch.drop ?? []) delete result[key];
  return patch.order ? Object.fromEntries(patch.order.map((key) => [key, result[key] as Json])) : result;
}
