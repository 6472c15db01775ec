// Caches the results of a function of one argument.

/**
 * Results are kept for as long as their argument lives. For arguments that are not objects, pass a `Map` as `cache`.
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
