// The edge cases for one value of any type. Those of lists and objects are made here: empty, long, with a repeated
// item, or with unusual keys. `nodes` and `goal` are the schemas that a value must satisfy (see nodes.ts).

import { getChild, walkValues, withoutPath, withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { decimal, numberFromDecimal } from '../../base/json/decimal.js';
import { isNumeric, isObject, type Json, type JsonObject } from '../../base/json/value.js';
import { fitsAll } from './fits.js';
import { generateKeys, keyNameGoal, takesAnyKey } from './keys.js';
import {
  childGoal,
  findEnum,
  type Goal,
  intendedTypes,
  keyPatterns,
  type Nodes,
  namedKeys,
  requiredKeys,
  sizeLimits,
  tupleLength,
} from './nodes.js';
import { numberEdges } from './numbers.js';
import { addKeys, estimateSize, extraKeyCandidates, type Solver } from './solver.js';
import { textEdges } from './strings.js';

/**
 * The `n`th variant of `template`: its first few numbers, and with `varyText` its strings, change as far as the goal
 * allows.
 */
function createVariant(template: Json, goal: Goal, n: number, varyText: boolean): Json {
  let item = template;
  let tried = 0;
  for (const [location, value] of walkValues(template)) {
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
  template: Json,
  goal: Goal,
  count: number,
  varyText: boolean,
): Generator<Json> {
  // Only numbers are changed at first, since a string may be a code that the consumer has to know.
  if (!varyText) for (let n = 1; n <= count; n++) yield createVariant(template, goal, n, false);
  for (let n = 1; n <= count; n++) yield createVariant(template, goal, n, true);
  yield* solver.values(goal, count);
}

/** `items` cut or grown to a length. New items resemble the last one, and repeat only if no different one is found. */
function resizeList(solver: Solver, nodes: Nodes, items: Json[], length: number, varyText: boolean = false): Json[] {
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

const MAX_LIST_LENGTH = 1001;
/** The most values that a list or a map is grown to hold. */
const MAX_CONTAINER_SIZE = 20_000;

function* generateListEdges(solver: Solver, nodes: Nodes, items: Json[]): Generator<Json> {
  const [min, max] = sizeLimits(nodes, 'Items');
  const tupleSize = tupleLength(nodes);
  const isClosedTuple = tupleSize > 0 && childGoal(nodes, tupleSize).length === 0;
  const base = resizeList(solver, nodes, items, Math.min(max, Math.max(items.length, tupleSize, 1)));
  const maxItemsThatFit = Math.floor(MAX_CONTAINER_SIZE / estimateSize(base.at(-1) ?? 0));
  const longest = Math.min(isClosedTuple ? base.length : max, MAX_LIST_LENGTH, maxItemsThatFit);
  const withLength = (length: number, varyText?: boolean): Json[] =>
    resizeList(solver, nodes, base, Math.max(min, Math.min(length, longest)), varyText);
  // 27, 103 and 257 are just past common page and batch sizes.
  yield withLength(27);
  yield withLength(0);
  if (base.length > 0 && !isClosedTuple) yield [...base.slice(0, Math.max(1, max - 1)), base.at(-1) as Json];
  yield withLength(103);
  for (const length of [1, 2, 3, min + 1]) yield withLength(length);
  if (tupleSize === 0) yield withLength(3, true).toReversed();
  yield withLength(27, true);
  const longLengths = max <= MAX_LIST_LENGTH ? [max, max - 1] : [257];
  for (const length of longLengths) yield withLength(length);
}

/** Up to `count` new keys for each of the object's key patterns, and as many again if it takes any key. */
export function generateMapKeys(nodes: Nodes, count: number): string[] {
  const keySchemas = [...keyPatterns(nodes).map((pattern) => ({ pattern })), ...(takesAnyKey(nodes) ? [true] : [])];
  return keySchemas.flatMap((keySchema) => generateKeys([...keyNameGoal(nodes), keySchema], count, namedKeys(nodes)));
}

function* generateObjectEdges(solver: Solver, nodes: Nodes, object: JsonObject): Generator<Json> {
  const [min, max] = sizeLimits(nodes, 'Properties');
  const required = requiredKeys(nodes);
  const named = namedKeys(nodes);
  const template = Object.entries(object).find(([key]) => !named.includes(key))?.[1];
  const grow = (keys: Iterable<string>, size: number): JsonObject => {
    let result = object;
    for (const key of keys) {
      if (Object.keys(result).length >= size || estimateSize(result) > MAX_CONTAINER_SIZE) break;
      const canCopyTemplate =
        template !== undefined && !named.includes(key) && fitsAll(template, childGoal(nodes, key));
      const next = canCopyTemplate
        ? (withValue(result, [key], template) as JsonObject)
        : addKeys(solver, nodes, result, [key]);
      if (next && fitsAll(next, nodes)) result = next;
    }
    return result;
  };
  const optional = Object.keys(object).filter((key) => !required.has(key));
  const removableCount = Math.max(0, Object.keys(object).length - min);
  yield optional.slice(0, removableCount).reduce((rest: Json, key) => withoutPath(rest, [key]), object);
  yield grow(named.slice(0, 300), max);
  if (generateMapKeys(nodes, 1).length > 0) {
    for (const count of [27, 2, 103]) yield grow(generateMapKeys(nodes, count), max);
    if (takesAnyKey(nodes)) for (const key of ['007', 'Zoë 😀', 'a.b', '', '10']) yield grow([key], max);
  }
  if (max <= 300) for (const size of [max, max - 1]) yield grow(extraKeyCandidates(nodes, max), size);
}

/**
 * Edge cases for a value, those most likely to expose a bug first. Lists and objects are variants of `current`. The
 * caller drops those that fail the schema.
 */
export function* edgeCases(solver: Solver, nodes: Nodes, current?: Json): Generator<Json> {
  const enumValues = findEnum(nodes);
  if (enumValues) return yield* [...enumValues.filter((value) => value !== current), ...enumValues];
  // If the schema allows anything, one or two simple values of each type are enough.
  if (nodes.length === 0) return yield* [null, '007', 0.29, '', 0, false, [], {}];
  const types = intendedTypes(nodes);
  if (types.includes('null')) yield null;
  for (const type of types) {
    if (type === 'string') yield* textEdges(nodes);
    else if (type === 'number') yield* numberEdges(nodes);
    else if (type === 'boolean') yield* [current !== true, current === true];
    else if (type === 'array' || type === 'object') {
      const isOfType = type === 'array' ? Array.isArray(current) : isObject(current);
      const start = isOfType ? current : solver.solve([...nodes, { type: [type] }]);
      if (Array.isArray(start)) yield* generateListEdges(solver, nodes, start);
      else if (isObject(start)) yield* generateObjectEdges(solver, nodes, start);
    }
  }
}
