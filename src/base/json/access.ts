// Reads and changes values at a path, and stores a value as its changes from another. Nothing here alters its input.

import { isWildcard, type Key, type Location, matchKey, type Path, type Step } from './path.js';
import { createObject, Exact, getOwn, isObject, type Json, type JsonObject, setOwn, shallowCopy } from './value.js';

/** Turns a negative index into one from the start: -1 is the last item, or 0 if the list is empty. */
export function resolveIndex(items: readonly Json[], index: number): number {
  return index < 0 ? Math.max(0, items.length + index) : index;
}

export function getChild(value: Json | undefined, key: Key): Json | undefined {
  if (typeof key === 'number') return Array.isArray(value) ? value[resolveIndex(value, key)] : undefined;
  return isObject(value) ? getOwn(value, key) : undefined;
}

/** The keys of an object or the indexes of a list. Any other value has none. */
export function listKeys(value: Json | undefined): Key[] {
  if (Array.isArray(value)) return [...value.keys()];
  return isObject(value) ? Object.keys(value) : [];
}

export function getValue(root: Json | undefined, location: Location): Json | undefined {
  let value = root;
  for (let i = 0; i < location.length && value !== undefined; i++) value = getChild(value, location[i] as Key);
  return value;
}

/** A copy of `root` with `value` at `location`. Missing containers are created, and unchanged parts are shared. */
export function withValue(root: Json | undefined, location: Location, value: Json, depth: number = 0): Json {
  const key = location[depth];
  if (key === undefined) return value;
  const child = withValue(getChild(root, key), location, value, depth + 1);
  if (typeof key === 'string') {
    const object: JsonObject = isObject(root) ? shallowCopy(root) : {};
    setOwn(object, key, child);
    return object;
  }
  const items = Array.isArray(root) ? [...root] : [];
  while (items.length < key) items.push(null);
  items[resolveIndex(items, key)] = child;
  return items;
}

/** The keys or indexes of the children of `value` that a step matches. */
function listMatchingKeys(value: Json, step: Step): Key[] {
  if (!isWildcard(step)) return getChild(value, step) === undefined ? [] : [step];
  if (step.every === 'item') return Array.isArray(value) ? [...value.keys()] : [];
  return isObject(value) ? Object.keys(value).filter((key) => matchKey(step, key) !== undefined) : [];
}

/** A copy of `root` with `change` applied to each value that `path` matches. Unchanged parts are shared. */
export function mapMatches(
  root: Json,
  path: Path,
  change: (value: Json, at: Location) => Json,
  at: Location = [],
): Json {
  const step = path[at.length];
  if (step === undefined) return change(root, at);
  let result: Json[] | JsonObject | undefined;
  for (const key of listMatchingKeys(root, step)) {
    const value = getChild(root, key) as Json;
    const child = mapMatches(value, path, change, [...at, key]);
    if (child === value) continue;
    result ??= Array.isArray(root) ? [...root] : shallowCopy(root as JsonObject);
    if (Array.isArray(result)) result[resolveIndex(result, key as number)] = child;
    else setOwn(result, key as string, child);
  }
  return result ?? root;
}

function withoutChildren(parent: Json, step: Step): Json {
  if (listMatchingKeys(parent, step).length === 0) return parent;
  if (Array.isArray(parent)) return typeof step === 'number' ? parent.toSpliced(step, 1) : [];
  const keys = Object.keys(parent as JsonObject);
  const object = createObject(keys.length);
  for (const key of keys) {
    const isRemoved = isWildcard(step) ? matchKey(step, key) !== undefined : key === step;
    if (!isRemoved) setOwn(object, key, (parent as JsonObject)[key] as Json);
  }
  return object;
}

/** A copy of `root` with all that `path` matches removed. Returns `root` itself if nothing matches. */
export function withoutPath(root: Json, path: Path): Json {
  const last = path.at(-1);
  return last === undefined ? root : mapMatches(root, path.slice(0, -1), (parent) => withoutChildren(parent, last));
}

export interface Match {
  /** What the path's wildcards matched, in order. */
  keys: Location;
  /** Undefined if the path does not exist under these keys. */
  value: Json | undefined;
}

/**
 * Finds every value that a path matches. A missing list or map also gives one match, with fewer `keys` than the path
 * has wildcards: `items[*].price` in `{}` gives `{ keys: [], value: undefined }`. If `items` is null, so is `value`.
 */
export function findMatches(root: Json, path: Path): Match[] {
  const found: Match[] = [];
  const visit = (start: Json | undefined, from: number, keys: Location): void => {
    let value = start;
    for (let i = from; i < path.length; i++) {
      const step = path[i] as Path[number];
      if (!isWildcard(step)) {
        value = getChild(value, step);
        continue;
      }
      if (step.every === 'item' && Array.isArray(value)) {
        for (let n = 0; n < value.length; n++) visit(value[n], i + 1, [...keys, n]);
      } else if (step.every === 'key' && isObject(value)) {
        for (const key in value) {
          const matched = matchKey(step, key);
          if (matched !== undefined) visit(value[key], i + 1, [...keys, matched]);
        }
      } else found.push({ keys, value: value === null ? null : undefined });
      return;
    }
    found.push({ keys, value });
  };
  visit(root, 0, []);
  return found;
}

/** Every value in `root`, itself first, in document order. */
export function* walkValues(root: Json, location: Location = []): Generator<[Location, Json]> {
  yield [location, root];
  if (Array.isArray(root)) for (const [i, item] of root.entries()) yield* walkValues(item, [...location, i]);
  else if (isObject(root)) for (const key in root) yield* walkValues(root[key] as Json, [...location, key]);
}

/** Turns a JSON pointer such as `/items/0` into a location. `root` tells whether `0` is an index or a key. */
export function parsePointer(root: Json, pointer: string): Location {
  let value: Json | undefined = root;
  return pointer
    .split('/')
    .slice(1)
    .map((token) => {
      const key = Array.isArray(value) ? Number(token) : token.replaceAll('~1', '/').replaceAll('~0', '~');
      value = getChild(value, key);
      return key;
    });
}

/** A value as its difference from another one, which takes less memory. */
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
