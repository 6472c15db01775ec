import { Arbitrary, infiniteStream, oneof, type Random, Stream, sample, Value } from 'fast-check';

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

/** Takes a value from an arbitrary. */
type Draw = <U>(arbitrary: Arbitrary<U>) => U;

/** fast-check's `chain`, without the copies that it keeps for shrinking. Payloads shrink by `smaller`, which needs none. */
class Steps<T> extends Arbitrary<T> {
  private readonly take: (draw: Draw) => T;

  constructor(take: (draw: Draw) => T) {
    super();
    this.take = take;
  }

  generate(random: Random): Value<T> {
    return new Value(
      this.take((arbitrary) => arbitrary.generate(random, undefined).value_),
      undefined,
    );
  }

  canShrinkWithoutContext(_value: unknown): _value is T {
    return false;
  }

  shrink(): Stream<Value<T>> {
    return Stream.nil();
  }
}

/** A value made of several draws, each of which may depend on those before it. */
export const inSteps = <T>(take: (draw: Draw) => T): Arbitrary<T> => new Steps(take);

/** Made on the first draw, so that it may hold itself, and so that what is never drawn costs nothing. */
export function lazy<T>(make: () => Arbitrary<T>): Arbitrary<T> {
  let made: Arbitrary<T> | undefined;
  return inSteps((draw) => {
    made ??= make();
    return draw(made);
  });
}
