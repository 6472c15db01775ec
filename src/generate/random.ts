// Generates random valid payloads. Some are new, and some are samples with one value replaced.

import type { Arbitrary } from 'fast-check';
import { getChild, walkValues, withValue } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import { Arbitraries } from './arbitraries.js';
import { childGoal } from './rules/children.js';
import { applicableNodes } from './rules/fits.js';
import { linkSchemas } from './rules/link.js';
import type { Goal } from './rules/nodes.js';
import { drawForever, fromDraws, weighted } from './values/draws.js';

const SIZE_BUDGET = 128;
const MAX_INVALID_IN_A_ROW = 200;

/** One arbitrary for each value of a sample, which replaces only that value. The rest stays realistic. */
function varySample(sample: Json, root: Goal, arbitraries: Arbitraries): Arbitrary<Json>[] {
  const variations: Arbitrary<Json>[] = [];
  for (const [location] of walkValues(sample)) {
    if (variations.length >= 200) break;
    if (location.length === 0 || location.some((key) => typeof key === 'number' && key > 2)) continue;
    let value = sample;
    let goal = root;
    for (const key of location) {
      goal = childGoal(applicableNodes(value, goal), key);
      value = getChild(value, key) as Json;
    }
    // A value that the schema does not describe is left as the sample has it.
    const replacements = goal.length > 0 && arbitraries.of(goal, SIZE_BUDGET / location.length);
    if (replacements) variations.push(fromDraws((draw) => withValue(sample, location, draw(replacements))));
  }
  return variations;
}

/**
 * Yields valid payloads for as long as it finds any. The same seed gives the same payloads. They may share parts with
 * the samples and with each other.
 */
export function* randomPayloads(bundle: SchemaBundle, samples: readonly Json[], seed: number): Generator<Json> {
  const arbitraries = new Arbitraries();
  const root = [linkSchemas(bundle)];
  const validator = getValidator(bundle);
  const variations = samples.slice(0, 50).flatMap((sample) => varySample(sample, root, arbitraries));
  const payloads = weighted([
    [3, arbitraries.of(root, SIZE_BUDGET)],
    [2, weighted(variations.map((variation) => [1, variation]))],
  ]);
  if (!payloads) return;
  let invalidInARow = 0;
  for (const payload of drawForever(payloads, seed)) {
    invalidInARow = validator.accepts(payload) ? 0 : invalidInARow + 1;
    if (invalidInARow === 0) yield payload;
    else if (invalidInARow >= MAX_INVALID_IN_A_ROW) return;
  }
}
