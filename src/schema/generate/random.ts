// Generates random valid payloads with fast-check: some are new, and some are samples with one value replaced. A
// `budget`, about how many values a list or object may hold, is shared among its children.

import { type Arbitrary, array, boolean, constant, constantFrom, nat, oneof, tuple } from 'fast-check';
import { sumBy } from '../../base/collections.js';
import { getChild, walkValues, withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { getOwn, isObject, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import type { SchemaBundle, SchemaNode, SchemaType } from '../schema.js';
import { getValidator } from '../validator.js';
import { type Branching, listBranchings } from './branchings.js';
import { drawForever, fromDraws, lazy, weighted } from './draws.js';
import { applicableNodes, fits, fitsAll } from './fits.js';
import { keyNameGoal, takesAnyKey } from './keys.js';
import {
  childGoal,
  containsRules,
  findEnum,
  flattenAllOf,
  type Goal,
  goalKey,
  intendedTypes,
  keyPatterns,
  linkSchemas,
  mayNest,
  type Nodes,
  namedKeys,
  requiredKeys,
  sizeLimits,
  tupleLength,
} from './nodes.js';
import { numberArbitrary, numberEdges } from './numbers.js';
import { addKeys, Solver } from './solver.js';
import { textArbitrary } from './strings.js';

/** The part of `Arbitraries` that this file needs. */
interface ChildArbitraries {
  solver: Solver;
  of(goal: Goal, budget: number): Arbitrary<Json> | undefined;
}

/** The chance that an optional key is present. Each object draws one, so both bare and full objects occur. */
const OPTIONAL_KEY_PERCENT = constantFrom(10, 50, 50, 90, 100);
const PERCENT = nat(99);
const EXTRA_KEY_COUNT = nat(3);

/** The budget of each of `count` children. It is less than the parent's, so that a recursive schema ends. */
const childBudget = (budget: number, count: number): number =>
  budget < 1 ? -1 : budget / Math.max(1.5, count ** 0.7, count / 3);

function listArbitrary(nodes: Nodes, budget: number, children: ChildArbitraries): Arbitrary<Json> | undefined {
  const [min, max] = sizeLimits(nodes, 'Items');
  const tupleSize = tupleLength(nodes);
  const restGoal = childGoal(nodes, tupleSize);
  const quotas = containsRules(nodes).map((rule) => ({ goal: [...restGoal, rule.schema], count: rule.min }));
  const quotaTotal = sumBy(quotas, ({ count }) => count);
  const unique = nodes.some((node) => node.uniqueItems);

  const listsOfLength = (length: number): Arbitrary<Json[]> => {
    const itemBudget = Math.max(childBudget(budget, length), unique && budget >= 1 ? 0 : -1);
    const segment = (goal: Goal, count: number): Arbitrary<Json[]> => {
      const item = count > 0 && children.of(goal, itemBudget);
      return item ? array(item, { minLength: count, maxLength: count }) : constant([]);
    };
    const head = Array.from({ length: Math.min(tupleSize, length) }, (_, index) => segment(childGoal(nodes, index), 1));
    // A unique list draws twice the items that it needs, since some will be repeats.
    const plain = segment(restGoal, (length - head.length - quotaTotal) * (unique ? 2 : 1));
    const matching = quotas.map(({ goal, count }) => segment(goal, count));
    // The items that match `contains` come first in some lists, and last in others.
    const segments = tuple(...head, ...(unique || length % 2 ? [...matching, plain] : [plain, ...matching]));
    const lists = segments.map((parts) => (unique ? [...distinct(parts.flat())] : parts.flat()).slice(0, length));
    if (unique || quotaTotal > 0 || length < tupleSize + 2) return lists;
    const withRepeat = lists.map((items) =>
      items.length > tupleSize + 1 ? items.with(-1, items.at(-2) as Json) : items,
    );
    return oneof({ weight: 9, arbitrary: lists }, withRepeat);
  };

  const shortest = Math.max(min, quotaTotal);
  const usual = Math.min(max, Math.max(shortest, tupleSize));
  // A tuple that does not describe further items is not meant to have any.
  const isClosedTuple = tupleSize > 0 && restGoal.length === 0;
  const longest = Math.min(max, usual + (isClosedTuple ? quotaTotal : Math.min(Math.ceil(budget), 40)));
  const lengths = Array.from({ length: Math.max(0, longest - shortest + 1) }, (_, i) => shortest + i);
  const weigh = (length: number): number => (length < usual ? 20 : length <= usual + 4 ? 200 : 1);
  return weighted<Json>(lengths.map((length) => [weigh(length), lazy(() => listsOfLength(length))]));
}

function objectArbitrary(nodes: Nodes, budget: number, children: ChildArbitraries): Arbitrary<Json> {
  const [min, max] = sizeLimits(nodes, 'Properties');
  const required = requiredKeys(nodes);
  const names = keyNameGoal(nodes);
  const keys = namedKeys(nodes).filter((key) => fitsAll(key, names) && (budget >= 1 || required.has(key)));
  const keyGoals: Goal[] = keyPatterns(nodes).map((pattern) => [{ pattern }]);
  if (takesAnyKey(nodes) || keys.length < min) keyGoals.push(names.length > 0 ? [] : [{ minLength: 1 }]);
  const nestedCount = keys.filter((key) => mayNest(childGoal(nodes, key))).length + keyGoals.length * 2;
  const valueBudget = childBudget(budget, nestedCount);
  const valuesForKey = (key: string): Arbitrary<Json> | undefined => children.of(childGoal(nodes, key), valueBudget);

  const fields = keys.map((key) => ({ key, values: valuesForKey(key), isRequired: required.has(key) }));
  const extraKeys = weighted(
    keyGoals.map((keyGoal) => [1, children.of([{ type: ['string'] }, ...names, ...keyGoal], 1)]),
  );
  // An object with very many optional keys gets fewer of them, or every payload would be large.
  const maxPercent = (300 * budget) / Math.max(1, fields.length - required.size);
  const hasDependentKeys = nodes.some((node) => node.dependentRequired);

  return fromDraws((draw) => {
    const object: JsonObject = {};
    const optionalPercent = fields.length > required.size ? Math.min(draw(OPTIONAL_KEY_PERCENT), maxPercent) : 0;
    let freeSlots = max - required.size;
    for (const { key, values, isRequired } of fields) {
      if (!values) continue;
      if (!isRequired && (draw(PERCENT) >= optionalPercent || freeSlots <= 0)) continue;
      if (!isRequired) freeSlots--;
      setOwn(object, key, draw(values));
    }
    if (extraKeys) {
      const size = (): number => Object.keys(object).length;
      const wanted = Math.min(max, Math.max(min, size() + (budget < 1 ? 0 : draw(EXTRA_KEY_COUNT))));
      for (let tries = 3 * wanted; tries > 0 && size() < wanted; tries--) {
        const key = draw(extraKeys) as string;
        const values = valuesForKey(key);
        if (values) setOwn(object, key, draw(values));
      }
    }
    if (!hasDependentKeys) return object;
    return addKeys(children.solver, nodes, object, Object.keys(object)) ?? object;
  });
}

/** Combinations of branches multiply. Once this many arbitraries are cached, a new combination gets one fixed value. */
const MAX_CACHED = 20_000;
const MAX_TRIES = 8;
const KEYWORDS_TO_RECHECK = ['pattern', 'format', 'not', 'contains', 'uniqueItems', 'minProperties', 'maxProperties'];

/** Whether a generated value may still fail the node, and so has to be checked. */
const needsRecheck = (node: SchemaNode): boolean => KEYWORDS_TO_RECHECK.some((keyword) => keyword in node);

/** `second` with each property of `first` that the nodes allow, so that both meet the same conditions. */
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
class Arbitraries {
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
