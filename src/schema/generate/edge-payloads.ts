// Generates edge-case payloads. It visits each position in a valid sample, changes the value there to an extreme, such
// as an empty list, and rebuilds the payload.

import { getChild, withoutPath, withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import {
  formatPath,
  indexesToWildcards,
  isWildcard,
  type Key,
  type Location,
  type Path,
  type Step,
} from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import type { SchemaBundle } from '../schema.js';
import { getValidator } from '../validator.js';
import { type Branching, expandAlternatives, listBranchings } from './branchings.js';
import { edgeCases, generateMapKeys } from './edge-cases.js';
import { applicableNodes, fitsAll } from './fits.js';
import {
  childGoal,
  flattenAllOf,
  type Goal,
  goalKey,
  intendedTypes,
  linkSchemas,
  type Nodes,
  namedKeys,
  schemaWithChild,
  tupleLength,
} from './nodes.js';
import { Solver } from './solver.js';

/** One value inside a valid payload. */
interface PayloadPosition {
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
function rebuildPayload(solver: Solver, { parent, location }: PayloadPosition, value: Json): Json | undefined {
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
function* walkPositions(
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

const MAX_PAYLOADS = 4000;
const MAX_POSITIONS = 1000;
/** Generation stops once the solver has taken this many steps in all. */
const MAX_SOLVER_STEPS = 300_000;

/** Payloads that differ at one position: with its value added or removed, and then with each of its edge cases. */
function* varyPosition(solver: Solver, position: PayloadPosition): Generator<Json | undefined> {
  const { parent, goal, value, location } = position;
  const key = location.at(-1);
  if (position.isInvented) yield rebuildPayload(solver, position, value);
  else if (parent && typeof key === 'string') {
    const rest = withoutPath(parent.value, [key]);
    if (fitsAll(rest, parent.goal)) yield rebuildPayload(solver, parent, rest);
  }
  for (const edge of distinct(edgeCases(solver, applicableNodes(value, goal), value))) {
    if (fitsAll(edge, goal)) yield rebuildPayload(solver, position, edge);
  }
}

/** Yields the first item of each source, then the second of each, and so on. */
export function* interleave<T>(sources: Iterable<Iterator<T>>): Generator<T> {
  let round = sources;
  while (true) {
    const unfinished: Iterator<T>[] = [];
    for (const source of round) {
      const next = source.next();
      if (next.done) continue;
      unfinished.push(source);
      yield next.value;
    }
    if (unfinished.length === 0) return;
    round = unfinished;
  }
}

function* generateCandidates(solver: Solver, roots: PayloadPosition[]): Generator<Json> {
  const repeats: Iterator<Json | undefined>[] = [];
  function* firstVisits(): Generator<Iterator<Json | undefined>> {
    let count = 0;
    for (const [position, isRepeat] of walkPositions(solver, roots)) {
      if (++count > MAX_POSITIONS) return;
      if (isRepeat) repeats.push(varyPosition(solver, position));
      else yield varyPosition(solver, position);
    }
  }
  for (const sources of [firstVisits(), repeats]) {
    for (const payload of interleave(sources)) {
      if (payload !== undefined) yield payload;
      if (solver.steps > MAX_SOLVER_STEPS) return;
    }
  }
}

/**
 * Payloads that each put an edge case at one position of a sample, or of a small built payload if no sample is valid.
 * Every position gets its first edge case before any gets its second. Payloads share parts with the samples and with
 * each other. The caller must confirm each with Ajv, which can cost more than generating it.
 */
export function* edgePayloads(bundle: SchemaBundle, samples: readonly Json[]): Generator<Json> {
  const solver = new Solver();
  const validator = getValidator(bundle);
  const goal = [linkSchemas(bundle)];
  const valid = [...distinct(samples)].filter((sample) => validator.accepts(sample)).slice(0, 20);
  const starts = valid.length > 0 ? valid : [solver.solve(goal)].filter((start) => start !== undefined);
  const roots = starts.map((value): PayloadPosition => ({ location: [], goal, value, isInvented: valid.length === 0 }));
  let count = 0;
  for (const payload of distinct(generateCandidates(solver, roots))) {
    if (!fitsAll(payload, goal)) continue;
    yield payload;
    if (++count >= MAX_PAYLOADS) return;
  }
}

function childGoals(nodes: Nodes, step: Step): Goal[] {
  if (!isWildcard(step)) return [childGoal(nodes, step)];
  const keys =
    step.every === 'item' ? Array(tupleLength(nodes) + 1).keys() : [...generateMapKeys(nodes, 1), ...namedKeys(nodes)];
  return [...keys].map((key) => childGoal(nodes, key));
}

/** The edge cases of the value at a path, under every union branch. None if the schema does not describe that path. */
export function edgeValues(bundle: SchemaBundle, path: Path): Json[] {
  const solver = new Solver();
  const expandUnions = (goal: Goal): Nodes[] => (flattenAllOf(goal).length > 0 ? expandAlternatives(goal, 50) : []);
  let alternatives = expandUnions([linkSchemas(bundle)]);
  for (const step of path) {
    alternatives = alternatives.flatMap((nodes) => childGoals(nodes, step).flatMap(expandUnions)).slice(0, 200);
  }
  const edges = alternatives.map((nodes) => [...edgeCases(solver, nodes)].filter((edge) => fitsAll(edge, nodes)));
  return [...distinct(interleave(edges.map((values) => values.values())))];
}
