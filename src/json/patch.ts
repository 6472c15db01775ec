import { childOf } from './access.js';
import type { Key } from './path.js';
import type { Json, JsonObject } from './value.js';
import { Exact, isObject, own, put, shallowCopy } from './value.js';

/** How one value differs from another. Null if it does not. It is plain data, and as small as the change. */
export type Patch = null | { is: Json } | { at: [Key, Patch][]; drop?: string[]; order?: string[] };

function patchOfObject(base: JsonObject, value: JsonObject): Patch {
  const [before, keys] = [Object.keys(base), Object.keys(value)];
  const kept = before.every((key, i) => key === keys[i]) ? before : before.filter((key) => Object.hasOwn(value, key));
  if (kept.length * 2 < before.length) return { is: value };
  const at: [Key, Patch][] = [];
  for (const key of keys) {
    const patch = base[key] === value[key] ? null : patchOf(own(base, key), value[key] as Json);
    if (patch) at.push([key, patch]);
  }
  if (kept.some((key, i) => key !== keys[i])) return { at, order: keys };
  if (kept.length < before.length) return { at, drop: before.filter((key) => !Object.hasOwn(value, key)) };
  return at.length > 0 ? { at } : null;
}

export function patchOf(base: Json | undefined, value: Json): Patch {
  if (base === value || (base instanceof Exact && value instanceof Exact && base.text === value.text)) return null;
  if (isObject(base) && isObject(value)) return patchOfObject(base, value);
  if (!Array.isArray(base) || !Array.isArray(value) || base.length !== value.length) return { is: value };
  const at: [Key, Patch][] = [];
  value.forEach((item, i) => {
    const patch = patchOf(base[i], item);
    if (patch) at.push([i, patch]);
  });
  return at.length > 0 ? { at } : null;
}

/** The value that a patch was made from, in its own order of keys. It shares all that is unchanged with `base`. */
export function patched(base: Json | undefined, patch: Patch): Json {
  if (patch === null) return base as Json;
  if ('is' in patch) return patch.is;
  const result = (Array.isArray(base) ? [...base] : shallowCopy(base as JsonObject)) as JsonObject;
  for (const [key, inner] of patch.at) put(result, String(key), patched(childOf(base, key), inner));
  for (const key of patch.drop ?? []) delete result[key];
  return patch.order ? Object.fromEntries(patch.order.map((key) => [key, result[key] as Json])) : result;
}
