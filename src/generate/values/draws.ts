import { type Arbitrary, constant, infiniteStream, oneof, sample } from 'fast-check';

/** Values without end, the same for one seed. */
export function drawsOf<T>(arbitrary: Arbitrary<T>, seed: number): IterableIterator<T> {
  // One stream costs less than many samples, for each of which fast-check moves its generator far ahead.
  const [draws] = sample(infiniteStream(arbitrary, { noHistory: true }), { seed, numRuns: 1, unbiased: true });
  return draws as IterableIterator<T>;
}

/** One of the options that are there, each as often as its weight says. Undefined if none is. */
export function weighted<T>(options: [weight: number, Arbitrary<T> | undefined][]): Arbitrary<T> | undefined {
  const able = options.flatMap(([weight, arbitrary]) => (arbitrary && weight > 0 ? [{ weight, arbitrary }] : []));
  return able.length > 1 ? oneof(...able) : able[0]?.arbitrary;
}

/** Made on the first draw, so that it may hold itself, and so that what is never drawn costs nothing. */
export function lazy<T>(make: () => Arbitrary<T>): Arbitrary<T> {
  let made: Arbitrary<T> | undefined;
  return constant(null).chain(() => (made ??= make()));
}
