import { without, withValue } from '../json/access.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { resized } from './long-lists.js';
import { childGoal, keyPatterns, namedKeys, tupleLength, withRequired } from './rules/children.js';
import { fitsAll } from './rules/fits.js';
import { intendedTypes, type Nodes, sizeLimits } from './rules/nodes.js';
import { spareKeys, weightOf, withKeys } from './solve/containers.js';
import { nameGoal, namesFor, takesAnyKey } from './solve/keys.js';
import type { Solver } from './solve/solver.js';
import { numberEdges } from './values/numbers.js';
import { textEdges } from './values/text.js';

const LONGEST_LIST = 1001;
/** The most values that a list or a map is grown to hold. */
const HEAVIEST = 20_000;

function* listEdges(solver: Solver, nodes: Nodes, items: Json[]): Generator<Json> {
  const [least, most] = sizeLimits(nodes, 'Items');
  const tuple = tupleLength(nodes);
  const closed = tuple > 0 && childGoal(nodes, tuple).length === 0;
  const some = resized(solver, nodes, items, Math.min(most, Math.max(items.length, tuple, 1)));
  const longest = Math.min(
    closed ? some.length : most,
    LONGEST_LIST,
    Math.floor(HEAVIEST / weightOf(some.at(-1) ?? 0)),
  );
  const sized = (length: number, withText?: boolean): Json[] =>
    resized(solver, nodes, some, Math.max(least, Math.min(length, longest)), withText);
  yield sized(27);
  yield sized(0);
  if (some.length > 0 && !closed) yield [...some.slice(0, Math.max(1, most - 1)), some.at(-1) as Json];
  yield sized(103);
  for (const length of [1, 2, 3, least + 1]) yield sized(length);
  if (tuple === 0) yield sized(3, true).toReversed();
  yield sized(27, true);
  for (const length of most <= LONGEST_LIST ? [most, most - 1] : [257]) yield sized(length);
}

/** Up to `count` keys for each way in which the object is a map. */
export function mapKeys(nodes: Nodes, count: number): string[] {
  const shapes = [...keyPatterns(nodes).map((pattern) => ({ pattern })), ...(takesAnyKey(nodes) ? [true] : [])];
  return shapes.flatMap((shape) => namesFor([...nameGoal(nodes), shape], count, namedKeys(nodes)));
}

function* objectEdges(solver: Solver, nodes: Nodes, object: JsonObject): Generator<Json> {
  const [least, most] = sizeLimits(nodes, 'Properties');
  const [required, named] = [withRequired(nodes), namedKeys(nodes)];
  const model = Object.entries(object).find(([key]) => !named.includes(key))?.[1];
  const grown = (from: JsonObject, keys: Iterable<string>, size: number): JsonObject => {
    let result = from;
    for (const key of keys) {
      if (Object.keys(result).length >= size || weightOf(result) > HEAVIEST) break;
      const isLike = model !== undefined && !named.includes(key) && fitsAll(model, childGoal(nodes, key));
      const next = isLike ? (withValue(result, [key], model) as JsonObject) : withKeys(solver, nodes, result, [key]);
      if (next && fitsAll(next, nodes)) result = next;
    }
    return result;
  };
  const optional = Object.keys(object).filter((key) => !required.has(key));
  const spare = Math.max(0, Object.keys(object).length - least);
  yield optional.slice(0, spare).reduce((rest: Json, key) => without(rest, [key]), object);
  yield grown(object, named.slice(0, 300), most);
  if (mapKeys(nodes, 1).length > 0) {
    for (const count of [27, 2, 103]) yield grown(object, mapKeys(nodes, count), most);
    const odd = takesAnyKey(nodes) ? ['007', 'Zoë 😀', 'a.b', '', '10'] : [];
    for (const key of odd) yield grown(object, [key], most);
  }
  if (most <= 300) for (const size of [most, most - 1]) yield grown(object, spareKeys(nodes, most), size);
}

/** The edges of one place, the most telling first. Containers start from `current`. Not all satisfy the nodes. */
export function* positionEdges(solver: Solver, nodes: Nodes, current?: Json): Generator<Json> {
  const listed = nodes.find((node) => node.enum)?.enum;
  if (listed) return yield* [...listed.filter((value) => value !== current), ...listed];
  // Where the schema says nothing at all, every type is an edge, and none is worth going into.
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
      if (Array.isArray(start)) yield* listEdges(solver, nodes, start);
      else if (isObject(start)) yield* objectEdges(solver, nodes, start);
    }
  }
}
