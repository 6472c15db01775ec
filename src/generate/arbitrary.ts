import { Arbitrary, type Random, Stream, Value } from 'fast-check';
import { childOf, descendants, withValue } from '../json/access.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { SchemaBundle } from '../schema/schema.js';
import { type Validator, validatorOf } from '../schema/validator.js';
import { childGoal } from './rules/children.js';
import { appliedNodes } from './rules/fits.js';
import { linked } from './rules/link.js';
import type { Goal } from './rules/nodes.js';
import type { Draw } from './sample-containers.js';
import { Sampler } from './sampler.js';
import { smaller } from './shrink.js';
import { diceOf, pick } from './values/dice.js';

const ROOM = 120;
const MOST_MISSES = 200;
/** The share of payloads that are a seed with one part redrawn. These get past checks that random text never would. */
const SEEDED = 0.4;

/** No valid payload came of many draws in a row. */
export class NoValidPayload extends FourcellError {}

function variationsOf(seed: Json, root: Goal, sampler: Sampler): Draw[] {
  const draws: Draw[] = [];
  for (const [location] of descendants(seed)) {
    if (draws.length >= 200) break;
    if (location.length === 0 || location.some((key) => typeof key === 'number' && key > 2)) continue;
    let [value, goal] = [seed, root];
    for (const key of location)
      [value, goal] = [childOf(value, key) as Json, childGoal(appliedNodes(value, goal), key)];
    // Where the schema is silent, the seed knows better than chance does.
    const draw = goal.length > 0 && sampler.drawOf(goal);
    if (draw) draws.push((dice, room) => withValue(seed, location, draw(dice, room / location.length)));
  }
  return draws;
}

class Payloads extends Arbitrary<Json> {
  private readonly name: string;
  private readonly validator: Validator;
  private readonly fresh: Draw | undefined;
  private readonly varied: Draw[];

  constructor(bundle: SchemaBundle, seeds: readonly Json[]) {
    super();
    const [sampler, root] = [new Sampler(), [linked(bundle)]];
    this.name = bundle.name;
    this.validator = validatorOf(bundle);
    this.fresh = sampler.drawOf(root);
    this.varied = seeds.slice(0, 50).flatMap((seed) => variationsOf(seed, root, sampler));
  }

  generate(random: Random): Value<Json> {
    const dice = diceOf(random.nextInt());
    for (let misses = 0; misses < MOST_MISSES; misses++) {
      const seeded = this.varied.length > 0 && (!this.fresh || dice() < SEEDED);
      const payload = (seeded ? pick(dice, this.varied) : this.fresh)?.(dice, ROOM);
      if (payload !== undefined && this.validator.accepts(payload)) return new Value(payload, undefined);
    }
    const hint = 'Check that the schema can be satisfied, or give a scenario to start from.';
    throw new NoValidPayload('invalid-schema', `no valid payload could be generated for ${this.name}`, hint);
  }

  canShrinkWithoutContext(value: unknown): value is Json {
    return value !== undefined && this.validator.accepts(value as Json);
  }

  shrink(value: Json): Stream<Value<Json>> {
    const valid = new Stream(smaller(value)).filter((candidate) => this.validator.accepts(candidate));
    return valid.map((candidate) => new Value(candidate, undefined));
  }
}

/**
 * Payloads that the schema's validator accepts, also while they shrink. They may share parts with the seeds and with
 * each other. Generating throws `NoValidPayload` if none can be found.
 */
export function arbitraryOf(bundle: SchemaBundle, seeds: readonly Json[]): Arbitrary<Json> {
  return new Payloads(bundle, seeds);
}
