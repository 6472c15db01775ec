import { isObject, type Json, type JsonObject } from '../../json/value.js';
import type { Schema } from '../../schema/schema.js';
import { childGoal, namedKeys, tupleLength, withRequired } from '../rules/children.js';
import { fingerprint } from '../rules/fingerprint.js';
import { fits, fitsAll } from '../rules/fits.js';
import { type Goal, keyOf, type Nodes, not, possibleNodes, sizeLimits } from '../rules/nodes.js';
import { nameGoal, unnamedKeys } from './keys.js';

/** What building a container needs of the solver. */
export interface ChildSolver {
  solve(goal: Goal): Json | undefined;
  values(goal: Goal, count: number): Iterator<Json>;
  giveUp(): undefined;
}

/** The most values that a built payload holds. */
const LARGEST = 200_000;
const weights = new WeakMap<object, number>();

/** Children are shared, so a container can be cheap to build and still too large to check or print. */
export function weightOf(value: Json): number {
  if (typeof value === 'string') return 1 + value.length / 100;
  if (!Array.isArray(value) && !isObject(value)) return 1;
  const weight = weights.get(value) ?? Object.values(value).reduce((sum: number, child) => sum + weightOf(child), 1);
  weights.set(value, weight);
  return weight;
}

/** `object` with `keys`, and with whatever they and the nodes require. Undefined if one of them can have no value. */
export function withKeys(
  solver: ChildSolver,
  nodes: Nodes,
  object: JsonObject,
  keys: string[],
): JsonObject | undefined {
  const entries = Object.entries(object);
  const added = [...withRequired(nodes, keys)].filter((key) => !Object.hasOwn(object, key));
  const goals = added.map((key) => childGoal(nodes, key));
  if (goals.some((goal) => goal.includes(false)) || !added.every((key) => fitsAll(key, nameGoal(nodes)))) return;
  for (const [i, key] of added.entries()) {
    const child = solver.solve(goals[i] as Goal);
    if (child === undefined) return undefined;
    entries.push([key, child]);
  }
  const grown = Object.fromEntries(entries);
  return weightOf(grown) > LARGEST ? solver.giveUp() : grown;
}

/** Keys to add to an object, those that its schema names first. */
export function* spareKeys(nodes: Nodes, count: number): Generator<string> {
  yield* namedKeys(nodes);
  yield* namedKeys(possibleNodes(nodes));
  yield* unnamedKeys(nodes, count);
}

/** The smallest object that the nodes' own keywords allow. */
export function smallestObject(solver: ChildSolver, nodes: Nodes): JsonObject | undefined {
  const [least, most] = sizeLimits(nodes, 'Properties');
  if (least > most) return undefined;
  if (least > 2000) return solver.giveUp();
  let object = withKeys(solver, nodes, {}, []);
  if (!object || Object.keys(object).length >= least) return object;
  for (const key of spareKeys(nodes, least)) {
    const grown: JsonObject | undefined = withKeys(solver, nodes, object, [key]);
    if (grown && Object.keys(grown).length <= most) object = grown;
    if (Object.keys(object).length >= least) return object;
  }
  return undefined;
}

function listOfLength(solver: ChildSolver, nodes: Nodes, length: number): Json[] | undefined {
  const tuple = tupleLength(nodes);
  const rest = childGoal(nodes, tuple);
  const quotas = nodes.flatMap(({ contains, minContains = 1, maxContains = Infinity }) =>
    contains === undefined ? [] : [{ contains, wanted: minContains, room: maxContains }],
  );
  const unique = nodes.some((node) => node.uniqueItems);
  const seen = new Set<string>();
  const sources = new Map<string, Iterator<Json>>();
  const next = (goal: Goal): Json | undefined => {
    if (!unique) return solver.solve(goal);
    const source = sources.get(keyOf(goal)) ?? solver.values(goal, length);
    sources.set(keyOf(goal), source);
    for (let step = source.next(); !step.done; step = source.next()) {
      if (seen.size < seen.add(fingerprint(step.value)).size) return step.value;
    }
    return undefined;
  };

  const items: Json[] = [];
  for (let [index, weight] = [0, 0]; index < length; index++) {
    const full: Schema[] = quotas.filter((quota) => quota.room <= 0).map((quota) => not(quota.contains));
    const wanted = quotas.filter((quota) => quota.wanted > 0).map((quota) => quota.contains);
    let item: Json | undefined;
    for (const more of wanted.length > 0 ? [wanted, ...wanted.map((one) => [one]), []] : [[]]) {
      if (item === undefined) item = next([...(index < tuple ? childGoal(nodes, index) : rest), ...full, ...more]);
    }
    if (item === undefined) return undefined;
    weight += weightOf(item);
    if (weight > LARGEST) return solver.giveUp();
    for (const quota of quotas)
      if (fits(item, quota.contains)) [quota.wanted, quota.room] = [quota.wanted - 1, quota.room - 1];
    items.push(item);
  }
  return items;
}

/** The shortest lists that the nodes' own keywords may allow. */
export function* shortestLists(solver: ChildSolver, nodes: Nodes): Generator<Json[]> {
  const [least, most] = sizeLimits(nodes, 'Items');
  const quotas = nodes.map((node) => (node.contains === undefined ? 0 : (node.minContains ?? 1)));
  const repeating = nodes.some((node) => typeof node.not === 'object' && node.not.uniqueItems);
  const from = Math.max(least, ...quotas);
  const to = Math.min(most, Math.max(from, tupleLength(nodes) + quotas.reduce((a, b) => a + b, repeating ? 2 : 0)));
  if (from <= to && from > LARGEST) return solver.giveUp();
  for (let length = from; length <= to; length++) {
    const items = listOfLength(solver, nodes, length);
    if (!items) return;
    yield items;
    for (let j = 1; repeating && j < Math.min(length, 12); j++) {
      for (let i = 0; i < j; i++) {
        const twin = solver.solve([...childGoal(nodes, i), ...childGoal(nodes, j)]);
        if (twin !== undefined) yield items.with(i, twin).with(j, twin);
      }
    }
  }
}
