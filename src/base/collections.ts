// Helpers for Maps and iterators that Node 20 lacks. Groups are Maps, since a key may be a user's text such as `__proto__`.

/** The value of a key, which is made and stored first if there is none. */
export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** Groups items by a key. Groups and their items keep the order in which they came. */
export function groupBy<T, K>(items: Iterable<T>, getKey: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item that has each key. */
export function uniqueBy<T>(items: Iterable<T>, getKey: (item: T) => unknown): T[] {
  return [...groupBy(items, getKey).values()].map(([first]) => first);
}

export function sumBy<T>(items: Iterable<T>, getAmount: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += getAmount(item);
  return sum;
}

/** The next `count` items of an iterator, or fewer if it ends. The rest can still be taken later. */
export function take<T>(items: Iterator<T>, count: number): T[] {
  const taken: T[] = [];
  while (taken.length < count) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/**
 * Caches the results of a function of one argument. They are kept for as long as their argument lives. For arguments
 * that are not objects, pass a `Map` as `cache`.
 */
export function memoize<K, V>(
  compute: (key: K) => V,
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown } = new WeakMap<K & object, V>(),
): (key: K) => V {
  return (key) => {
    let value = cache.get(key);
    if (value === undefined) {
      value = compute(key);
      cache.set(key, value);
    }
    return value;
  };
}
