/** One thing for the old version and one for the new. */
export type Both<T> = readonly [T, T];
export type Age = 0 | 1;
export const VERSIONS: Both<string> = ['v1', 'v2'];

export const otherThan = (age: Age): Age => (age === 0 ? 1 : 0);

export function both<T>(make: (age: Age) => T): Both<T> {
  return [make(0), make(1)];
}
