// Random lists and objects for a schema. A `budget`, about how many values one may hold, is shared among the children.

import { type Arbitrary, array, constant, constantFrom, nat, oneof, tuple } from 'fast-check';
import { type Json, type JsonObject, setOwn } from '../json/value.js';
import { childGoal, containsRules, keyPatterns, namedKeys, requiredKeys, tupleLength } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fitsAll } from './rules/fits.js';
import { type Goal, mayNest, type Nodes, sizeLimits } from './rules/nodes.js';
import { addKeys, type ChildSolver } from './solve/containers.js';
import { keyNameGoal, takesAnyKey } from './solve/keys.js';
import { fromDraws, lazy, weighted } from './values/draws.js';

/** The part of `Arbitraries` that this file needs. */
interface ChildArbitraries {
  solver: ChildSolver;
  of(goal: Goal, budget: number): Arbitrary<Json> | undefined;
}

/**
 * The chance that an optional key is present. It is drawn once for each object, so both bare and full objects occur.
 */
const OPTIONAL_KEY_PERCENT = constantFrom(10, 50, 50, 90, 100);
const PERCENT = nat(99);
const EXTRA_KEY_COUNT = nat(3);

/**
 * The budget of each of `count` children. It is always less than the parent's, so a recursive schema comes to an end.
 */
const childBudget = (budget: number, count: number): number =>
  budget < 1 ? -1 : budget / Math.max(1.5, count ** 0.7, count / 3);

export function listArbitrary(nodes: Nodes, budget: number, children: ChildArbitraries): Arbitrary<Json> | undefined {
  const [min, max] = sizeLimits(nodes, 'Items');
  const tupleSize = tupleLength(nodes);
  const restGoal = childGoal(nodes, tupleSize);
  const quotas = containsRules(nodes).map((rule) => ({ goal: [...restGoal, rule.schema], count: rule.min }));
  const quotaTotal = quotas.reduce((sum, { count }) => sum + count, 0);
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

export function objectArbitrary(nodes: Nodes, budget: number, children: ChildArbitraries): Arbitrary<Json> {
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
