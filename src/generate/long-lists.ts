// Grows or cuts a list to a given length, with new items that look like the existing ones.

import { getChild, walkValues, withValue } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { isNumeric, type Json } from '../json/value.js';
import { childGoal, tupleLength } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fitsAll } from './rules/fits.js';
import type { Goal, Nodes } from './rules/nodes.js';
import type { Solver } from './solve/solver.js';

/**
 * The `n`th variant of `model`: its first few numbers, and with `varyText` its strings, change as far as the goal
 * allows.
 */
function createVariant(model: Json, goal: Goal, n: number, varyText: boolean): Json {
  let item = model;
  let tried = 0;
  for (const [location, value] of walkValues(model)) {
    let candidates: Json[];
    if (isNumeric(value) && decimal(value).e < 30) candidates = [numberFromDecimal(decimal(value).plus(n)), n];
    else if (typeof value === 'string' && varyText)
      candidates = [`${value}${n}`, `${value.slice(0, -`${n}`.length)}${n}`];
    else continue;
    item = candidates.map((other) => withValue(item, location, other)).find((next) => fitsAll(next, goal)) ?? item;
    if (++tried >= 8) break;
  }
  return item;
}

function* generateSimilarItems(
  solver: Solver,
  model: Json,
  goal: Goal,
  count: number,
  varyText: boolean,
): Generator<Json> {
  // Only numbers are changed at first, since a string may be a code that the consumer has to know.
  if (!varyText) for (let n = 1; n <= count; n++) yield createVariant(model, goal, n, false);
  for (let n = 1; n <= count; n++) yield createVariant(model, goal, n, true);
  yield* solver.values(goal, count);
}

/** `items` cut or grown to a length. New items resemble the last one, and repeat only if no different one is found. */
export function resizeList(
  solver: Solver,
  nodes: Nodes,
  items: Json[],
  length: number,
  varyText: boolean = false,
): Json[] {
  const list = items.slice(0, length);
  const tupleSize = tupleLength(nodes);
  const goal = childGoal(nodes, tupleSize);
  while (list.length < Math.min(length, tupleSize + 1)) {
    const item = solver.solve(childGoal(nodes, list.length));
    if (item === undefined) return list;
    list.push(item);
  }
  if (list.length >= length) return list;
  const seen = new Set<string>();
  const distinctItems = [...distinct(list.slice(tupleSize), seen)];
  for (const item of distinct(generateSimilarItems(solver, list.at(-1) as Json, goal, length, varyText), seen)) {
    distinctItems.push(item);
    list.push(item);
    if (list.length >= length) return list;
  }
  if (nodes.some((node) => node.uniqueItems)) return list;
  while (list.length < length) list.push(getChild(distinctItems, list.length % distinctItems.length) as Json);
  return list;
}
