// Turns a schema into a fast-check arbitrary, which generates random values that satisfy it.

import { type Arbitrary, boolean, constant, constantFrom } from 'fast-check';
import { getOwn, isObject, type Json, type JsonObject, setOwn } from '../json/value.js';
import type { SchemaNode, SchemaType } from '../schema/schema.js';
import { listArbitrary, objectArbitrary } from './container-arbitraries.js';
import { childGoal, requiredKeys } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fits, fitsAll } from './rules/fits.js';
import { findEnum, flattenAllOf, type Goal, goalKey, intendedTypes, mayNest, type Nodes } from './rules/nodes.js';
import { type Branching, listBranchings } from './solve/branchings.js';
import { Solver } from './solve/solver.js';
import { fromDraws, lazy, weighted } from './values/draws.js';
import { numberArbitrary, numberEdges } from './values/numbers.js';
import { textArbitrary } from './values/text.js';

/** Combinations of branches multiply. Once this many arbitraries are cached, a new combination gets one fixed value. */
const MAX_CACHED = 20_000;
const MAX_TRIES = 8;
const KEYWORDS_TO_RECHECK = ['pattern', 'format', 'not', 'contains', 'uniqueItems', 'minProperties', 'maxProperties'];

/** Whether a generated value may still fail the node, and so has to be checked. */
const needsRecheck = (node: SchemaNode): boolean => KEYWORDS_TO_RECHECK.some((keyword) => keyword in node);

/**
 * `second`, but with each property of `first` that the nodes allow, so that it meets the same conditions as `first`.
 */
function mergeKeepingValid(first: Json, second: Json, nodes: Nodes): Json {
  if (!isObject(first) || !isObject(second)) return second;
  const object: JsonObject = {};
  for (const key of new Set([...Object.keys(first), ...requiredKeys(nodes), ...Object.keys(second)])) {
    const kept = getOwn(first, key);
    const value = kept !== undefined && fitsAll(kept, childGoal(nodes, key)) ? kept : getOwn(second, key);
    if (value !== undefined) setOwn(object, key, value);
  }
  return object;
}

/** Draws until a value fits, and falls back to `simplest`. fast-check's `filter` would hang if no value fits. */
function retryUntilValid(nodes: Nodes, attempt: (tries: number) => Arbitrary<Json>, simplest: Json): Arbitrary<Json> {
  const attempts: Arbitrary<Json>[] = [];
  return fromDraws((draw) => {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      attempts[tries] ??= attempt(tries);
      const value = draw(attempts[tries] as Arbitrary<Json>);
      if (fitsAll(value, nodes)) return value;
    }
    return simplest;
  });
}

/** Creates arbitraries and caches them. Each part of a schema is compiled on its first use. */
export class Arbitraries {
  readonly solver: Solver = new Solver();
  private readonly cache = new Map<string, Arbitrary<Json>>();

  /**
   * Random values of a goal, or undefined if the solver finds none. `size` is about how many values one draw may hold.
   * If it is negative, every draw is the solver's small value. `decided` lists the branchings that the goal has chosen.
   */
  of(goal: Goal, size: number, decided: readonly Branching[] = []): Arbitrary<Json> | undefined {
    const simplest = this.solver.solve(goal);
    if (simplest === undefined) return undefined;
    if (size < 0) return constant(simplest);
    const nests = mayNest(goal);
    // The size is rounded down to a power of two, so that one goal needs few arbitraries.
    const budget = size >= 1 && nests ? 2 ** Math.floor(Math.log2(size)) : 0;
    const key = `${goalKey(goal)}/${budget}/${goalKey(decided.map(({ rule }) => rule))}`;
    if (!this.cache.has(key)) {
      if (decided.length > 0 && this.cache.size > MAX_CACHED) return constant(simplest);
      const compile = (): Arbitrary<Json> => this.compile(flattenAllOf(goal), budget, decided, simplest);
      this.cache.set(key, nests ? lazy(compile) : compile());
    }
    return this.cache.get(key);
  }

  private compile(nodes: Nodes, budget: number, decided: readonly Branching[], simplest: Json): Arbitrary<Json> {
    const enumValues = findEnum(nodes)?.filter((value) => fitsAll(value, nodes));
    if (enumValues) return constantFrom(...enumValues);
    const undecided = listBranchings(nodes, decided);
    const union = undecided.find(({ kind }) => kind === 'union');
    if (union) {
      const options = [...union.options(nodes)];
      const branches = options.map((option) => this.of([...nodes, ...option], budget, [...decided, union]));
      return weighted(branches.map((branch) => [1, branch])) ?? constant(simplest);
    }

    const types = intendedTypes(nodes).filter((type) => this.solver.solve([...nodes, { type: [type] }]) !== undefined);
    const conditions = undecided.filter(({ kind }) => kind === 'condition');
    const attempt = (tries: number): Arbitrary<Json> => {
      // Each retry has a smaller budget, so that the retries of nested values do not multiply.
      const reduced = budget / (1 + tries);
      // Null tests little, so it is drawn less often than the other types.
      const typed = weighted(
        types.map((type) => [type === 'null' ? 1 : 4, this.arbitraryOfType(type, nodes, reduced)]),
      );
      const plain = typed ?? constant(simplest);
      return conditions.length > 0 ? this.applyConditions(plain, nodes, reduced, conditions, decided) : plain;
    };
    return conditions.length > 0 || nodes.some(needsRecheck) ? retryUntilValid(nodes, attempt, simplest) : attempt(0);
  }

  /** Draws a value that ignores the conditions, sees which of them it meets, and repairs it to fit `then` or `else`. */
  private applyConditions(
    plain: Arbitrary<Json>,
    nodes: Nodes,
    budget: number,
    conditions: Branching[],
    decided: readonly Branching[],
  ): Arbitrary<Json> {
    // `met` is [if, then], and `unmet` is [not(if), else].
    const options = conditions.map((condition) => [...condition.options(nodes)] as [met: Goal, unmet: Goal]);
    const withSchemas = (extra: Goal): Arbitrary<Json> | undefined =>
      this.of([...nodes, ...extra], budget, [...decided, ...conditions]);
    // Some draws are forced to meet a condition, since chance would never meet one such as `country` being "US".
    const forced = options.map(([met]): [number, Arbitrary<Json> | undefined] => [3, withSchemas(met)]);
    return (weighted([[7 * options.length, plain], ...forced]) ?? plain).chain((first) => {
      const applying = options.flatMap(([met, unmet]) => (fits(first, met[0] ?? true) ? met : unmet.slice(1)));
      const extra = applying.filter((schema) => schema !== true);
      const repairs = extra.length > 0 ? withSchemas(extra) : undefined;
      if (!repairs) return constant(first);
      return repairs.map((second) => mergeKeepingValid(first, second, flattenAllOf([...nodes, ...extra])));
    });
  }

  private arbitraryOfType(type: SchemaType, nodes: Nodes, budget: number): Arbitrary<Json> | undefined {
    if (type === 'string') return textArbitrary(nodes);
    if (type === 'array') return listArbitrary(nodes, budget, this);
    if (type === 'object') return objectArbitrary(nodes, budget, this);
    if (type !== 'number') return type === 'null' ? constant(null) : boolean();
    const random = numberArbitrary(nodes);
    const edgeCase = lazy<Json>(() => {
      const edges = [...distinct(numberEdges(nodes))].filter((value) => fitsAll(value, nodes));
      return constantFrom(...edges, this.solver.solve([...nodes, { type: [type] }]) as Json);
    });
    return weighted([
      [19, random],
      [1, edgeCase],
    ]);
  }
}
