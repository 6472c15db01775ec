import { type Arbitrary, boolean, constant, constantFrom } from 'fast-check';
import { isObject, type Json, type JsonObject, own, put } from '../json/value.js';
import type { SchemaNode, SchemaType } from '../schema/schema.js';
import { listArbitrary, objectArbitrary } from './container-arbitraries.js';
import { childGoal, withRequired } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fits, fitsAll } from './rules/fits.js';
import { type Goal, intendedTypes, keyOf, mayNest, type Nodes, sureNodes } from './rules/nodes.js';
import { type Branching, branchingsOf } from './solve/branchings.js';
import { Solver } from './solve/solver.js';
import { inSteps, lazy, weighted } from './values/draws.js';
import { numberArbitrary, numberEdges } from './values/numbers.js';
import { textArbitrary } from './values/text.js';

/** Conditions multiply. Past this many compiled goals, a new combination of them gets its one solved value. */
const MOST_GOALS = 20_000;
const TRIES = 8;
const UNSURE = ['pattern', 'format', 'not', 'contains', 'uniqueItems', 'minProperties', 'maxProperties'];

/** Whether a value drawn from the plain keywords may still fail the node. */
const needsTest = (node: SchemaNode): boolean => UNSURE.some((keyword) => keyword in node);

/** `second`, but with each value of `first` that is still allowed, so that the conditions stay as `first` met them. */
function merged(first: Json, second: Json, nodes: Nodes): Json {
  if (!isObject(first) || !isObject(second)) return second;
  const object: JsonObject = {};
  for (const key of new Set([...Object.keys(first), ...withRequired(nodes), ...Object.keys(second)])) {
    const kept = own(first, key);
    const value = kept !== undefined && fitsAll(kept, childGoal(nodes, key)) ? kept : own(second, key);
    if (value !== undefined) put(object, key, value);
  }
  return object;
}

/** Draws until a value fits, as fast-check's `filter` does. That never gives up, and would hang where none is found. */
function fitting(nodes: Nodes, attempt: (tries: number) => Arbitrary<Json>, plainest: Json): Arbitrary<Json> {
  const attempts: Arbitrary<Json>[] = [];
  return inSteps((draw) => {
    for (let tries = 0; tries < TRIES; tries++) {
      attempts[tries] ??= attempt(tries);
      const value = draw(attempts[tries] as Arbitrary<Json>);
      if (fitsAll(value, nodes)) return value;
    }
    return plainest;
  });
}

/** Compiles linked schemas, each part on its first use, into fast-check's arbitraries. */
export class Arbitraries {
  readonly solver: Solver = new Solver();
  private readonly known = new Map<string, Arbitrary<Json>>();

  /**
   * Undefined if no value that satisfies the goal can be found. `size` is about how many values a draw may hold; below
   * zero, it is the smallest that is known.
   */
  of(goal: Goal, size: number, settled: readonly Branching[] = []): Arbitrary<Json> | undefined {
    const plainest = this.solver.solve(goal);
    if (plainest === undefined) return undefined;
    const nests = mayNest(goal);
    // Powers of two keep the arbitraries of one goal few.
    const room = size < 0 ? -1 : size < 1 || !nests ? 0 : 2 ** Math.floor(Math.log2(size));
    const key = `${keyOf(goal)}/${room}/${keyOf(settled.map((choice) => choice.rule))}`;
    if (this.known.has(key)) return this.known.get(key);
    if (room < 0 || (settled.length > 0 && this.known.size > MOST_GOALS)) return constant(plainest);
    const compile = (): Arbitrary<Json> => this.compile(sureNodes(goal), room, settled, plainest);
    return this.known.set(key, nests ? lazy(compile) : compile()).get(key);
  }

  private compile(nodes: Nodes, room: number, settled: readonly Branching[], plainest: Json): Arbitrary<Json> {
    const listed = nodes.find((node) => node.enum)?.enum?.filter((value) => fitsAll(value, nodes));
    if (listed) return constantFrom(...listed);
    const open = branchingsOf(nodes).filter((choice) => !settled.includes(choice));
    const union = open.find((choice) => choice.kind === 'union');
    if (union) {
      const ways = [...union.options(nodes)].map((way) => this.of([...nodes, ...way], room, [...settled, union]));
      return weighted(ways.map((way) => [1, way])) ?? constant(plainest);
    }

    const types = intendedTypes(nodes).filter((type) => this.solver.solve([...nodes, { type: [type] }]) !== undefined);
    const conditions = open.filter((choice) => choice.kind === 'condition');
    const attempt = (tries: number): Arbitrary<Json> => {
      // Less room each time keeps the retries of nested parts from multiplying.
      const less = room / (1 + tries);
      // Null says little, so it comes up less often than the type beside it.
      const typed = weighted(types.map((type) => [type === 'null' ? 1 : 4, this.ofType(type, nodes, less)]));
      const plain = typed ?? constant(plainest);
      return conditions.length > 0 ? this.conditional(plain, nodes, less, conditions, settled) : plain;
    };
    return conditions.length > 0 || nodes.some(needsTest) ? fitting(nodes, attempt, plainest) : attempt(0);
  }

  /** Draws with no regard to the conditions, sees which of them the value meets, and mends it to suit. */
  private conditional(
    plain: Arbitrary<Json>,
    nodes: Nodes,
    room: number,
    conditions: Branching[],
    settled: readonly Branching[],
  ): Arbitrary<Json> {
    const ways = conditions.map((choice) => [...choice.options(nodes)] as [met: Goal, unmet: Goal]);
    const under = (more: Goal): Arbitrary<Json> | undefined =>
      this.of([...nodes, ...more], room, [...settled, ...conditions]);
    // Luck alone would never meet a condition on a constant.
    const forced = ways.map(([met]): [number, Arbitrary<Json> | undefined] => [3, under(met)]);
    return (weighted([[7 * ways.length, plain], ...forced]) ?? plain).chain((first) => {
      const taken = ways.flatMap(([met, unmet]) => (fits(first, met[0] ?? true) ? met : unmet.slice(1)));
      const more = taken.filter((schema) => schema !== true);
      const seconds = more.length > 0 ? under(more) : undefined;
      return seconds?.map((second) => merged(first, second, sureNodes([...nodes, ...more]))) ?? constant(first);
    });
  }

  private ofType(type: SchemaType, nodes: Nodes, room: number): Arbitrary<Json> | undefined {
    if (type === 'string') return textArbitrary(nodes);
    if (type === 'array') return listArbitrary(nodes, room, this);
    if (type === 'object') return objectArbitrary(nodes, room, this);
    if (type !== 'number') return type === 'null' ? constant(null) : boolean();
    const spread = numberArbitrary(nodes);
    const onEdge = lazy<Json>(() => {
      const edges = [...distinct(numberEdges(nodes))].filter((value) => fitsAll(value, nodes));
      return constantFrom(...edges, this.solver.solve([...nodes, { type: [type] }]) as Json);
    });
    return weighted([
      [19, spread],
      [1, onEdge],
    ]);
  }
}
