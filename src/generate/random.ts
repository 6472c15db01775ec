import { Random } from 'fast-check';
import type { Json } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';
import { arbitraryOf, NoValidPayload } from './arbitrary.js';
import { diceOf } from './values/dice.js';

/** A source for fast-check that is only ever read onwards, so a copy of it may be itself. */
function sourceOf(seed: number): Random {
  const dice = diceOf(seed);
  const source = { next: () => (dice() * 2 ** 32) | 0, clone: () => source, jump() {}, getState: () => [seed] };
  return new Random(source);
}

/** Valid payloads without end, the same for one seed. It does end if no more can be found. */
export function* randomPayloads(bundle: SchemaBundle, seeds: readonly Json[], seed: number): Generator<Json> {
  const [arbitrary, random] = [arbitraryOf(bundle, seeds), sourceOf(seed)];
  try {
    for (;;) yield arbitrary.generate(random, undefined).value_;
  } catch (thrown) {
    if (!(thrown instanceof NoValidPayload)) throw thrown;
  }
}
