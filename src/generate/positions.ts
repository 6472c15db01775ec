// Visits the positions in a payload at which a value can be changed or added, and rebuilds the payload after a change.

import { getChild, withValue } from '../json/access.js';
import { formatPath, indexesToWildcards, type Key, type Location } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { generateMapKeys } from './position-edges.js';
import { childGoal, namedKeys, schemaWithChild, tupleLength } from './rules/children.js';
import { applicableNodes, fitsAll } from './rules/fits.js';
import { flattenAllOf, type Goal, goalKey, intendedTypes } from './rules/nodes.js';
import { type Branching, listBranchings } from './solve/branchings.js';
import type { Solver } from './solve/solver.js';

/** One value inside a valid payload. */
export interface PayloadPosition {
  parent?: PayloadPosition;
  location: Location;
  goal: Goal;
  value: Json;
  /** Whether the solver made the value up, because the sample has none here or takes another branch. */
  isInvented: boolean;
  /** The branchings whose options already have positions of their own. */
  explored?: Branching[];
}

const CONTAINER_SCHEMAS: Readonly<Record<'object' | 'array', Goal[number]>> = {
  object: { type: ['object'] },
  array: { type: ['array'] },
};

/** A value that satisfies the goal, with as many properties of `original` as can be kept. */
function solveKeepingKeys(solver: Solver, goal: Goal, original: Json): Json | undefined {
  let value = solver.solve(goal);
  if (!isObject(value) || !isObject(original)) return value;
  for (const [key, child] of Object.entries(original)) {
    const next = withValue(value, [key], child);
    if (fitsAll(next, goal)) value = next;
  }
  return value;
}

/** The whole payload with `value` at a position. The containers around it change only if the schema demands it. */
export function rebuildPayload(solver: Solver, { parent, location }: PayloadPosition, value: Json): Json | undefined {
  if (!parent) return value;
  const key = location.at(-1) as Key;
  const changed = withValue(parent.value, [key], value);
  const container = fitsAll(changed, parent.goal)
    ? changed
    : solveKeepingKeys(solver, [...parent.goal, schemaWithChild(key, { enum: [value] })], changed);
  return container === undefined ? undefined : rebuildPayload(solver, parent, container);
}

/** The same position with a value for each other union branch, condition and container type. */
function* alternativePositions(solver: Solver, position: PayloadPosition): Generator<PayloadPosition> {
  const { goal, value } = position;
  const nodes = applicableNodes(value, goal);
  // Branches within a branch are explored, but not the combinations of branches from different keywords.
  const branchings = listBranchings(nodes, position.explored).filter(({ kind }) => kind !== 'negation');
  const explored = [...(position.explored ?? []), ...branchings];
  const options = branchings.flatMap((branching) => [...branching.options(nodes)]);
  if (nodes.length > 0) {
    for (const type of intendedTypes(nodes))
      if (type === 'object' || type === 'array') options.push([CONTAINER_SCHEMAS[type]]);
  }
  for (const option of options) {
    const other = fitsAll(value, option) ? undefined : solveKeepingKeys(solver, [...goal, ...option], value);
    if (other !== undefined)
      yield { ...position, goal: [...goal, ...option], value: other, isInvented: true, explored };
  }
}

function* childPositions(solver: Solver, parent: PayloadPosition): Generator<PayloadPosition> {
  const { value } = parent;
  const nodes = applicableNodes(value, parent.goal);
  if (nodes.some((node) => node.enum)) return;
  let keys: Key[] = [];
  if (Array.isArray(value)) {
    // The tuple's items and the one after them, then the first eight items and the last.
    keys = [...Array(tupleLength(nodes) + 1).keys(), ...[...value.keys()].slice(1, 8), Math.max(0, value.length - 1)];
  } else if (isObject(value)) {
    const named = namedKeys(nodes);
    const unnamed = Object.keys(value).filter((key) => !named.includes(key));
    keys = [...named, ...unnamed.slice(0, 8), ...generateMapKeys(nodes, 1)];
  }
  for (const key of new Set(keys)) {
    const goal = childGoal(nodes, key);
    const present = getChild(value, key);
    if (goal.length === 0 && (typeof key === 'number' || !namedKeys(nodes).includes(key))) continue;
    const child = present === undefined ? solver.solve(goal) : present;
    const location = [...parent.location, key];
    if (child !== undefined) yield { parent, location, goal, value: child, isInvented: present === undefined };
  }
}

/** How many of a position's ancestors have the same schema as it has. */
function recursionDepth({ parent, goal }: PayloadPosition): number {
  const containerNodes = flattenAllOf(goal).filter((node) => node.properties ?? node.items ?? node.anyOf ?? node.oneOf);
  let count = 0;
  for (let outer = parent; outer; outer = outer.parent)
    if (flattenAllOf(outer.goal).some((n) => containerNodes.includes(n))) count++;
  return count;
}

/**
 * The positions that the payloads have or could have, outermost first. `isRepeat` marks one that has the same path and
 * schema as an earlier one, such as the second item of a list.
 */
export function* walkPositions(
  solver: Solver,
  roots: PayloadPosition[],
): Generator<[position: PayloadPosition, isRepeat: boolean]> {
  const seen = new Set<string>();
  const queue: Iterable<PayloadPosition>[] = [roots];
  for (const positions of queue) {
    for (const position of positions) {
      const described = applicableNodes(position.value, position.goal).filter(
        (node) => node !== CONTAINER_SCHEMAS.object && node !== CONTAINER_SCHEMAS.array,
      );
      const kind = Array.isArray(position.value) ? 'list' : isObject(position.value) ? 'object' : '';
      const key = `${formatPath(indexesToWildcards(position.location))} ${kind} ${goalKey(described).split(',').sort()}`;
      const isRepeat = seen.has(key);
      seen.add(key);
      if (position.isInvented && (isRepeat || recursionDepth(position) > 1)) continue;
      yield [position, isRepeat];
      queue.push(childPositions(solver, position), alternativePositions(solver, position));
    }
  }
}
