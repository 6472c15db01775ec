// Helpers for fast-check arbitraries that only generate. Payloads are shrunk elsewhere, so these skip the records that
// fast-check keeps for shrinking.

import { Arbitrary, infiniteStream, nat, type Random, Stream, sample, Value } from 'fast-check';

/** An endless stream of values. The same seed gives the same stream. */
export function drawForever<T>(arbitrary: Arbitrary<T>, seed: number): IterableIterator<T> {
  // One stream is faster than many samples, since fast-check skips its generator far ahead for each sample.
  const [draws] = sample(infiniteStream(arbitrary, { noHistory: true }), { seed, numRuns: 1, unbiased: true });
  return draws as IterableIterator<T>;
}

/** Takes a value from an arbitrary. */
type Draw = <U>(arbitrary: Arbitrary<U>) => U;

class DrawSequence<T> extends Arbitrary<T> {
  readonly build: (draw: Draw) => T;

  constructor(build: (draw: Draw) => T) {
    super();
    this.build = build;
  }

  generate(random: Random): Value<T> {
    const draw: Draw = (part) =>
      part instanceof DrawSequence ? part.build(draw) : part.generate(random, undefined).value_;
    return new Value(this.build(draw), undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is T {
    return false;
  }

  shrink(): Stream<Value<T>> {
    return Stream.nil();
  }
}

/** An arbitrary whose value is built from several draws. Each draw may depend on those before it. */
export const fromDraws = <T>(build: (draw: Draw) => T): Arbitrary<T> => new DrawSequence(build);

/** An arbitrary that is created on its first draw, so that it can be recursive and is free if it is unused. */
export function lazy<T>(make: () => Arbitrary<T>): Arbitrary<T> {
  let made: Arbitrary<T> | undefined;
  return fromDraws((draw) => {
    made ??= make();
    return draw(made);
  });
}

/**
 * Picks among options in proportion to their whole-number weights. It skips undefined options, and is undefined if all
 * of them are. It uses a table, since fast-check's `oneof` scans the options on every draw.
 */
export function weighted<T>(options: [weight: number, Arbitrary<T> | undefined][]): Arbitrary<T> | undefined {
  const table = options.flatMap(([weight, option]) => (option ? Array<Arbitrary<T>>(weight).fill(option) : []));
  if (table.every((option) => option === table[0])) return table[0];
  const index = nat(table.length - 1);
  return fromDraws((draw) => draw(table[draw(index)] as Arbitrary<T>));
}
