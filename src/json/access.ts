import { isWildcard, type Key, type Location, type Path } from './path.js';
import { emptyFor, isObject, type Json, type JsonObject, own, put, shallowCopy } from './value.js';

export function childOf(value: Json | undefined, key: Key): Json | undefined {
  if (typeof key === 'number') return Array.isArray(value) ? value[key] : undefined;
  return isObject(value) ? own(value, key) : undefined;
}

export function getAt(root: Json | undefined, location: Location): Json | undefined {
  let value = root;
  for (let i = 0; i < location.length && value !== undefined; i++) value = childOf(value, location[i] as Key);
  return value;
}

/** `root` with `value` at `location`. Only the containers on the way are copied, and any that are absent are made. */
export function withValue(root: Json | undefined, location: Location, value: Json, depth: number = 0): Json {
  const key = location[depth];
  if (key === undefined) return value;
  const child = withValue(childOf(root, key), location, value, depth + 1);
  if (typeof key === 'string') {
    const object: JsonObject = isObject(root) ? shallowCopy(root) : {};
    put(object, key, child);
    return object;
  }
  const items = Array.isArray(root) ? [...root] : [];
  while (items.length < key) items.push(null);
  items[key] = child;
  return items;
}

/** `root` without whatever `path` matches. It is `root` itself if nothing does. */
export function without(root: Json, path: Path, depth: number = 0): Json {
  const step = path[depth];
  if (step === undefined) return root;
  const last = depth === path.length - 1;
  if (Array.isArray(root)) {
    if (isWildcard(step) ? step.every !== 'item' : typeof step !== 'number') return root;
    const hit = (i: number): boolean => isWildcard(step) || i === step;
    const items = last
      ? root.filter((_, i) => !hit(i))
      : root.map((item, i) => (hit(i) ? without(item, path, depth + 1) : item));
    return items.length === root.length && items.every((item, i) => item === root[i]) ? root : items;
  }
  if (!isObject(root) || (isWildcard(step) ? step.every !== 'key' : childOf(root, step) === undefined)) return root;
  const keys = Object.keys(root);
  const object = emptyFor(keys.length);
  let changed = false;
  for (const key of keys) {
    const hit = isWildcard(step) || key === step;
    const child = hit && !last ? without(root[key] as Json, path, depth + 1) : (root[key] as Json);
    if (!(hit && last)) put(object, key, child);
    changed ||= hit && (last || child !== root[key]);
  }
  return changed ? object : root;
}

export interface Match {
  /** What the path's wildcards matched, in order. */
  keys: Location;
  /** Undefined where the path's last steps lead nowhere. */
  value: Json | undefined;
}

/**
 * Everything that a path matches. Where a list or map on the way is itself absent, the match has fewer `keys` than
 * the path has wildcards, and its `value` is null if that container is null.
 */
export function matches(root: Json, path: Path): Match[] {
  const found: Match[] = [];
  const visit = (start: Json | undefined, from: number, keys: Location): void => {
    let value = start;
    for (let i = from; i < path.length; i++) {
      const step = path[i] as Path[number];
      if (!isWildcard(step)) {
        value = childOf(value, step);
        continue;
      }
      if (step.every === 'item' && Array.isArray(value)) {
        for (let n = 0; n < value.length; n++) visit(value[n], i + 1, [...keys, n]);
      } else if (step.every === 'key' && isObject(value)) {
        for (const key in value) visit(value[key], i + 1, [...keys, key]);
      } else found.push({ keys, value: value === null ? null : undefined });
      return;
    }
    found.push({ keys, value });
  };
  visit(root, 0, []);
  return found;
}

/** Every value in `root`, itself first, in document order. */
export function* descendants(root: Json, location: Location = []): Generator<[Location, Json]> {
  yield [location, root];
  if (Array.isArray(root)) for (const [i, item] of root.entries()) yield* descendants(item, [...location, i]);
  else if (isObject(root)) for (const key in root) yield* descendants(root[key] as Json, [...location, key]);
}

/** The location that a JSON pointer names in `root`. Only the value tells an index from a key. */
export function locationOfPointer(root: Json, pointer: string): Location {
  let value: Json | undefined = root;
  return pointer
    .split('/')
    .slice(1)
    .map((token) => {
      const key = Array.isArray(value) ? Number(token) : token.replaceAll('~1', '/').replaceAll('~0', '~');
      value = childOf(value, key);
      return key;
    });
}
