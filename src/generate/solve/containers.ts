// Builds the smallest objects and lists that a schema allows. The solver supplies their children.

import { isObject, type Json, type JsonObject } from '../../json/value.js';
import { childGoal, containsRules, namedKeys, requiredKeys, tupleLength } from '../rules/children.js';
import { distinct } from '../rules/fingerprint.js';
import { fits, fitsAll } from '../rules/fits.js';
import { type Goal, goalKey, type Nodes, negate, possibleNodes, sizeLimits } from '../rules/nodes.js';
import { generateUnnamedKeys, keyNameGoal } from './keys.js';

/** The part of `Solver` that this file needs. */
export interface ChildSolver {
  solve(goal: Goal): Json | undefined;
  values(goal: Goal, count: number): Iterable<Json>;
  giveUp(): undefined;
}

/** The most values that a built payload holds. */
const MAX_SIZE = 200_000;
const sizes = new WeakMap<object, number>();

/**
 * About how many values this one holds. Children are shared, so a value can be cheap to build but too large to print.
 */
export function estimateSize(value: Json): number {
  if (typeof value === 'string') return 1 + value.length / 100;
  if (!Array.isArray(value) && !isObject(value)) return 1;
  const size = sizes.get(value) ?? Object.values(value).reduce((sum: number, child) => sum + estimateSize(child), 1);
  sizes.set(value, size);
  return size;
}

/** A copy of `object` with `keys` and all required keys added. Undefined if no value is found for one of them. */
export function addKeys(solver: ChildSolver, nodes: Nodes, object: JsonObject, keys: string[]): JsonObject | undefined {
  const entries = Object.entries(object);
  const added = [...requiredKeys(nodes, keys)].filter((key) => !Object.hasOwn(object, key));
  const goals = added.map((key) => childGoal(nodes, key));
  if (goals.some((goal) => goal.includes(false)) || !added.every((key) => fitsAll(key, keyNameGoal(nodes)))) return;
  for (const [i, key] of added.entries()) {
    const child = solver.solve(goals[i] as Goal);
    if (child === undefined) return undefined;
    entries.push([key, child]);
  }
  const grown = Object.fromEntries(entries);
  return estimateSize(grown) > MAX_SIZE ? solver.giveUp() : grown;
}

/** Keys that could be added to an object. Those that its schema names come first. */
export function* extraKeyCandidates(nodes: Nodes, count: number): Generator<string> {
  yield* namedKeys(nodes);
  yield* namedKeys(possibleNodes(nodes));
  yield* generateUnnamedKeys(nodes, count);
}

/** The smallest object that the nodes allow, ignoring unions and conditions. */
export function smallestObject(solver: ChildSolver, nodes: Nodes): JsonObject | undefined {
  const [min, max] = sizeLimits(nodes, 'Properties');
  if (min > max) return undefined;
  if (min > 2000) return solver.giveUp();
  let object = addKeys(solver, nodes, {}, []);
  if (!object || Object.keys(object).length >= min) return object;
  for (const key of extraKeyCandidates(nodes, min)) {
    const grown: JsonObject | undefined = addKeys(solver, nodes, object, [key]);
    if (grown && Object.keys(grown).length <= max) object = grown;
    if (Object.keys(object).length >= min) return object;
  }
  return undefined;
}

function buildList(solver: ChildSolver, nodes: Nodes, length: number): Json[] | undefined {
  const tupleSize = tupleLength(nodes);
  const restGoal = childGoal(nodes, tupleSize);
  const quotas = containsRules(nodes).map((rule) => ({ ...rule, matched: 0 }));
  const mustBeUnique = nodes.some((node) => node.uniqueItems);
  const seen = new Set<string>();
  const sources = new Map<string, Iterator<Json>>();
  const nextItem = (goal: Goal): Json | undefined => {
    if (!mustBeUnique) return solver.solve(goal);
    const source = sources.get(goalKey(goal)) ?? distinct(solver.values(goal, length), seen);
    sources.set(goalKey(goal), source);
    return source.next().value;
  };

  const items: Json[] = [];
  let size = 0;
  for (let index = 0; index < length; index++) {
    const itemGoal = index < tupleSize ? childGoal(nodes, index) : restGoal;
    const forbidden = quotas.filter(({ matched, max }) => matched >= max).map(({ schema }) => negate(schema));
    const wanted = quotas.filter(({ matched, min }) => matched < min).map(({ schema }) => schema);
    // Try to match every `contains` that needs more items, then each one alone, then none.
    const attempts = wanted.length > 0 ? [wanted, ...wanted.map((schema) => [schema]), []] : [[]];
    let item: Json | undefined;
    for (const attempt of attempts) if (item === undefined) item = nextItem([...itemGoal, ...forbidden, ...attempt]);
    if (item === undefined) return undefined;
    size += estimateSize(item);
    if (size > MAX_SIZE) return solver.giveUp();
    for (const quota of quotas) if (fits(item, quota.schema)) quota.matched++;
    items.push(item);
  }
  return items;
}

/** Short lists that may satisfy the nodes, the shortest first. Unions and conditions are ignored. */
export function* shortestLists(solver: ChildSolver, nodes: Nodes): Generator<Json[]> {
  const [min, max] = sizeLimits(nodes, 'Items');
  const minMatches = containsRules(nodes).map((rule) => rule.min);
  const needsDuplicate = nodes.some((node) => typeof node.not === 'object' && node.not.uniqueItems);
  const extraItems = minMatches.reduce((a, b) => a + b, needsDuplicate ? 2 : 0);
  const from = Math.max(min, ...minMatches);
  const to = Math.min(max, Math.max(from, tupleLength(nodes) + extraItems));
  if (from <= to && from > MAX_SIZE) return solver.giveUp();
  for (let length = from; length <= to; length++) {
    const items = buildList(solver, nodes, length);
    if (!items) return;
    yield items;
    if (!needsDuplicate) continue;
    for (let j = 1; j < Math.min(length, 12); j++) {
      for (let i = 0; i < j; i++) {
        const duplicate = solver.solve([...childGoal(nodes, i), ...childGoal(nodes, j)]);
        if (duplicate !== undefined) yield items.with(i, duplicate).with(j, duplicate);
      }
    }
  }
}
