import { isObject, type Json, type JsonObject, own, put } from '../json/value.js';
import type { SchemaType } from '../schema/schema.js';
import { childGoal, withRequired } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fits, fitsAll } from './rules/fits.js';
import { type Goal, intendedTypes, keyOf, type Nodes, sureNodes } from './rules/nodes.js';
import { type Draw, listSampler, objectSampler, type Parts } from './sample-containers.js';
import { type Choice, choicesOf } from './solve/choices.js';
import { Solver } from './solve/solver.js';
import { pick } from './values/dice.js';
import { numberEdges, numberSampler } from './values/numbers.js';
import { textSampler } from './values/text.js';

/** Conditions multiply. Past this many compiled goals, a new combination of them gets its one solved value. */
const MOST_GOALS = 5000;
const TRIES = 8;

/** Whether a value drawn from the plain keywords may still fail the nodes. */
const needsTest = (nodes: Nodes): boolean =>
  nodes.some((n) => (n.pattern ?? n.format ?? n.not ?? n.contains ?? n.minProperties ?? n.maxProperties) !== undefined);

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

/** Compiles linked schemas, each part on its first use, into functions that draw random values. */
export class Sampler implements Parts {
  private readonly solver = new Solver();
  private readonly draws = new Map<string, Draw | undefined>();

  /** Undefined if no value that satisfies the goal can be found. */
  drawOf(goal: Goal, settled: readonly Choice[] = []): Draw | undefined {
    const key = `${keyOf(goal)}/${keyOf(settled.map((choice) => choice.rule))}`;
    if (this.draws.has(key)) return this.draws.get(key);
    const plainest = this.solver.solve(goal);
    if (settled.length > 0 && this.draws.size > MOST_GOALS) return plainest === undefined ? undefined : () => plainest;
    let compiled: Draw | undefined;
    const draw: Draw = (dice, room) => {
      if (room < 0) return plainest as Json;
      compiled ??= this.compile(sureNodes(goal), settled, plainest as Json);
      return compiled(dice, room);
    };
    this.draws.set(key, plainest === undefined ? undefined : draw);
    return this.draws.get(key);
  }

  private compile(nodes: Nodes, settled: readonly Choice[], plainest: Json): Draw {
    const listed = nodes.find((node) => node.enum)?.enum?.filter((value) => fitsAll(value, nodes));
    if (listed) return (dice) => pick(dice, listed);
    const tested =
      (draw: Draw): Draw =>
      (dice, room) => {
        for (let tries = 0; tries < TRIES; tries++) {
          // Less room each time keeps the retries of nested parts from multiplying.
          const value = draw(dice, room / (1 + tries));
          if (fitsAll(value, nodes)) return value;
        }
        return plainest;
      };
    const anyOf = (draws: (Draw | undefined)[]): Draw => {
      const able = draws.filter((draw) => draw !== undefined);
      return able.length > 1 ? (dice, room) => pick(dice, able)(dice, room) : (able[0] ?? (() => plainest));
    };

    const open = choicesOf(nodes).filter((choice) => !settled.includes(choice));
    const union = open.find((choice) => choice.kind === 'union');
    if (union)
      return anyOf([...union.options(nodes)].map((way) => this.drawOf([...nodes, ...way], [...settled, union])));

    const types = intendedTypes(nodes).filter((type) => this.solver.solve([...nodes, { type: [type] }]) !== undefined);
    // Null says little, so it comes up less often than the type beside it.
    const plain = anyOf(types.flatMap((type) => Array(type === 'null' ? 1 : 4).fill(this.ofType(type, nodes))));
    const conditions = open.filter((choice) => choice.kind === 'condition');
    if (conditions.length > 0) return tested(this.conditional(plain, nodes, conditions, settled));
    return needsTest(nodes) ? tested(plain) : plain;
  }

  /** Draws with no regard to the conditions, sees which of them the value meets, and mends it to suit. */
  private conditional(plain: Draw, nodes: Nodes, conditions: Choice[], settled: readonly Choice[]): Draw {
    const ways = conditions.map((choice) => [...choice.options(nodes)] as [met: Goal, unmet: Goal]);
    const all = [...settled, ...conditions];
    return (dice, room) => {
      // Luck alone would never meet a condition on a constant.
      const forced = dice() < 0.3 ? this.drawOf([...nodes, ...pick(dice, ways)[0]], all) : undefined;
      const first = (forced ?? plain)(dice, room);
      const taken = ways.flatMap(([met, unmet]) => (fits(first, met[0] ?? true) ? met : unmet.slice(1)));
      const goal = [...nodes, ...taken.filter((schema) => schema !== true)];
      const second = goal.length > nodes.length ? this.drawOf(goal, all)?.(dice, room) : undefined;
      return second === undefined ? first : merged(first, second, sureNodes(goal));
    };
  }

  private ofType(type: SchemaType, nodes: Nodes): Draw | undefined {
    if (type === 'string') return textSampler(nodes);
    if (type === 'array') return listSampler(nodes, this);
    if (type === 'object') return objectSampler(nodes, this);
    if (type !== 'number') return type === 'null' ? () => null : (dice) => dice() < 0.5;
    const edges = [...distinct(numberEdges(nodes))].filter((value) => fitsAll(value, nodes));
    const onEdge: Draw | undefined = edges.length > 0 ? (dice) => pick(dice, edges) : undefined;
    const spread = numberSampler(nodes);
    return spread && onEdge ? (dice, room) => (dice() < 0.05 ? onEdge(dice, room) : spread(dice)) : (spread ?? onEdge);
  }
}
