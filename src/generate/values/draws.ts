import { Arbitrary, infiniteStream, nat, type Random, Stream, sample, Value } from 'fast-check';

/** Values without end, the same for one seed. */
export function drawsOf<T>(arbitrary: Arbitrary<T>, seed: number): IterableIterator<T> {
  // One stream costs less than many samples, for each of which fast-check moves its generator far ahead.
  const [draws] = sample(infiniteStream(arbitrary, { noHistory: true }), { seed, numRuns: 1, unbiased: true });
  return draws as IterableIterator<T>;
}

/** Takes a value from an arbitrary. */
type Draw = <U>(arbitrary: Arbitrary<U>) => U;

/** fast-check's `chain`, without the copies that it keeps for shrinking. Payloads shrink by `smaller`, which needs none. */
class Steps<T> extends Arbitrary<T> {
  readonly take: (draw: Draw) => T;

  constructor(take: (draw: Draw) => T) {
    super();
    this.take = take;
  }

  generate(random: Random): Value<T> {
    const draw: Draw = (part) => (part instanceof Steps ? part.take(draw) : part.generate(random, undefined).value_);
    return new Value(this.take(draw), undefined);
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

/** Each option as often as its weight says, and undefined if none is there. `oneof` would scan them on every draw. */
export function weighted<T>(options: [weight: number, Arbitrary<T> | undefined][]): Arbitrary<T> | undefined {
  const table = options.flatMap(([weight, option]) => (option ? Array<Arbitrary<T>>(weight).fill(option) : []));
  if (table.every((option) => option === table[0])) return table[0];
  const index = nat(table.length - 1);
  return inSteps((draw) => draw(table[draw(index)] as Arbitrary<T>));
}
