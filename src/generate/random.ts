import type { Arbitrary } from 'fast-check';
import { childOf, descendants, withValue } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import { Arbitraries } from './arbitraries.js';
import { childGoal } from './rules/children.js';
import { appliedNodes } from './rules/fits.js';
import { linked } from './rules/link.js';
import type { Goal } from './rules/nodes.js';
import { drawsOf, inSteps, weighted } from './values/draws.js';

const ROOM = 128;
const MOST_MISSES = 200;

/** A seed with one part redrawn. These get past checks that random text never would. */
function variationsOf(seed: Json, root: Goal, arbitraries: Arbitraries): Arbitrary<Json>[] {
  const variations: Arbitrary<Json>[] = [];
  for (const [location] of descendants(seed)) {
    if (variations.length >= 200) break;
    if (location.length === 0 || location.some((key) => typeof key === 'number' && key > 2)) continue;
    let [value, goal] = [seed, root];
    for (const key of location)
      [value, goal] = [childOf(value, key) as Json, childGoal(appliedNodes(value, goal), key)];
    // Where the schema is silent, the seed knows better than chance does.
    const parts = goal.length > 0 && arbitraries.of(goal, ROOM / location.length);
    if (parts) variations.push(inSteps((draw) => withValue(seed, location, draw(parts))));
  }
  return variations;
}

/**
 * Valid payloads without end, the same for one seed. It does end if no more can be found. They may share parts with the
 * seeds and with each other.
 */
export function* randomPayloads(bundle: SchemaBundle, seeds: readonly Json[], seed: number): Generator<Json> {
  const [arbitraries, root, validator] = [new Arbitraries(), [linked(bundle)], validatorOf(bundle)];
  const variations = seeds.slice(0, 50).flatMap((payload) => variationsOf(payload, root, arbitraries));
  const payloads = weighted([
    [3, arbitraries.of(root, ROOM)],
    [2, weighted(variations.map((variation) => [1, variation]))],
  ]);
  let misses = 0;
  for (const payload of payloads ? drawsOf(payloads, seed) : []) {
    misses = validator.accepts(payload) ? 0 : misses + 1;
    if (misses === 0) yield payload;
    else if (misses >= MOST_MISSES) return;
  }
}
