import { childOf, descendants, withValue } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { isNumeric, type Json } from '../json/value.js';
import { childGoal, tupleLength } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fitsAll } from './rules/fits.js';
import type { Goal, Nodes } from './rules/nodes.js';
import type { Solver } from './solve/solver.js';

/** The model with its numbers, and perhaps its text, moved on by `n` wherever the goal allows that. */
function nthLike(model: Json, goal: Goal, n: number, withText: boolean): Json {
  let item = model;
  let tried = 0;
  for (const [location, value] of descendants(model)) {
    let moved: Json[] = [];
    if (isNumeric(value) && decimal(value).e < 30) moved = [numberFromDecimal(decimal(value).plus(n)), n];
    else if (typeof value === 'string' && withText) {
      moved = [`${value}${n}`, `${value.slice(0, -String(n).length)}${n}`];
    }
    item = moved.map((other) => withValue(item, location, other)).find((next) => fitsAll(next, goal)) ?? item;
    if (moved.length > 0 && ++tried >= 8) break;
  }
  return item;
}

function* itemsLike(solver: Solver, model: Json, goal: Goal, count: number, withText: boolean): Generator<Json> {
  // Text is left alone for as long as numbers tell the items apart: it may be a code that a consumer knows.
  for (const text of withText ? [true] : [false, true]) {
    for (let n = 1; n <= count; n++) yield nthLike(model, goal, n, text);
  }
  yield* solver.values(goal, count);
}

/** `items` cut or grown to a length. New items resemble the last one, and all differ as far as the schema has room. */
export function resized(
  solver: Solver,
  nodes: Nodes,
  items: Json[],
  length: number,
  withText: boolean = false,
): Json[] {
  const list = items.slice(0, length);
  const tuple = tupleLength(nodes);
  const goal = childGoal(nodes, tuple);
  while (list.length < Math.min(length, tuple + 1)) {
    const item = solver.solve(childGoal(nodes, list.length));
    if (item === undefined) return list;
    list.push(item);
  }
  if (list.length >= length) return list;
  const seen = new Set<string>();
  const known = [...distinct(list.slice(tuple), seen)];
  for (const item of distinct(itemsLike(solver, list.at(-1) as Json, goal, length, withText), seen)) {
    known.push(item);
    if (list.push(item) >= length) return list;
  }
  if (nodes.some((node) => node.uniqueItems)) return list;
  while (list.length < length) list.push(childOf(known, list.length % known.length) as Json);
  return list;
}
