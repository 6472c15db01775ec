import { childOf, withValue } from '../json/access.js';
import { formatPath, generalise, type Key, type Location } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { mapKeys } from './position-edges.js';
import { childGoal, holding, namedKeys, tupleLength } from './rules/children.js';
import { appliedNodes, fitsAll } from './rules/fits.js';
import { type Goal, intendedTypes, keyOf, sureNodes } from './rules/nodes.js';
import { type Branching, branchingsOf } from './solve/branchings.js';
import type { Solver } from './solve/solver.js';

/** One value inside a valid payload. Its containers, from `parent` up, hold what surrounds it. */
export interface PayloadPosition {
  parent?: PayloadPosition;
  location: Location;
  goal: Goal;
  value: Json;
  /** Whether the value was built, because the seed has none here or takes another alternative. */
  built: boolean;
  /** The choices whose alternatives other places stand for. */
  explored?: Branching[];
}

const TYPED: Readonly<Record<'object' | 'array', Goal[number]>> = {
  object: { type: ['object'] },
  array: { type: ['array'] },
};

/** A value that satisfies the goal, with as many of the keys of `like` as can be kept. */
function solveLike(solver: Solver, goal: Goal, like: Json): Json | undefined {
  let value = solver.solve(goal);
  if (!isObject(value) || !isObject(like)) return value;
  for (const [key, child] of Object.entries(like)) {
    const next = withValue(value, [key], child);
    if (fitsAll(next, goal)) value = next;
  }
  return value;
}

/** The payload with `value` at a place, and with no more changed around it than the schema then demands. */
export function payloadWith(solver: Solver, { parent, location }: PayloadPosition, value: Json): Json | undefined {
  if (!parent) return value;
  const key = location.at(-1) as Key;
  const plain = withValue(parent.value, [key], value);
  const container = fitsAll(plain, parent.goal)
    ? plain
    : solveLike(solver, [...parent.goal, holding(key, { enum: [value] })], plain);
  return container === undefined ? undefined : payloadWith(solver, parent, container);
}

/** The same place under each alternative, condition and container type that its value does not have. */
function* alternativesAt(solver: Solver, place: PayloadPosition): Generator<PayloadPosition> {
  const { goal, value } = place;
  const nodes = appliedNodes(value, goal);
  // An alternative's own alternatives are explored, but not its combinations with those of other keywords.
  const choices = branchingsOf(nodes).filter(
    (choice) => choice.kind !== 'negation' && !place.explored?.includes(choice),
  );
  const explored = [...(place.explored ?? []), ...choices];
  const containers =
    nodes.length > 0 ? intendedTypes(nodes).filter((type) => type === 'object' || type === 'array') : [];
  const options = [...choices.flatMap((choice) => [...choice.options(nodes)]), ...containers.map((t) => [TYPED[t]])];
  for (const option of options) {
    const other = fitsAll(value, option) ? undefined : solveLike(solver, [...goal, ...option], value);
    if (other !== undefined) yield { ...place, goal: [...goal, ...option], value: other, built: true, explored };
  }
}

function* childrenOf(solver: Solver, parent: PayloadPosition): Generator<PayloadPosition> {
  const { value } = parent;
  const nodes = appliedNodes(value, parent.goal);
  if (nodes.some((node) => node.enum)) return;
  let keys: Key[] = [];
  if (Array.isArray(value)) {
    keys = [...Array(tupleLength(nodes) + 1).keys(), ...[...value.keys()].slice(1, 8), Math.max(0, value.length - 1)];
  } else if (isObject(value)) {
    const named = namedKeys(nodes);
    keys = [
      ...named,
      ...Object.keys(value)
        .filter((key) => !named.includes(key))
        .slice(0, 8),
      ...mapKeys(nodes, 1),
    ];
  }
  for (const key of new Set(keys)) {
    const [goal, present] = [childGoal(nodes, key), childOf(value, key)];
    if (goal.length === 0 && (typeof key === 'number' || !namedKeys(nodes).includes(key))) continue;
    const child = present === undefined ? solver.solve(goal) : present;
    const location = [...parent.location, key];
    if (child !== undefined) yield { parent, location, goal, value: child, built: present === undefined };
  }
}

function timesInside({ parent, goal }: PayloadPosition): number {
  const own = sureNodes(goal).filter((node) => node.properties ?? node.items ?? node.anyOf ?? node.oneOf);
  let count = 0;
  for (let outer = parent; outer; outer = outer.parent) if (sureNodes(outer.goal).some((n) => own.includes(n))) count++;
  return count;
}

/** The places of some payloads, and those that could be added to them, outermost first. `again` marks a repeat. */
export function* positionsOf(
  solver: Solver,
  roots: PayloadPosition[],
): Generator<[place: PayloadPosition, again: boolean]> {
  const seen = new Set<string>();
  const queue: Iterable<PayloadPosition>[] = [roots];
  for (const places of queue) {
    for (const place of places) {
      const described = appliedNodes(place.value, place.goal).filter(
        (node) => node !== TYPED.object && node !== TYPED.array,
      );
      const kind = Array.isArray(place.value) ? 'list' : isObject(place.value) ? 'object' : '';
      const key = `${formatPath(generalise(place.location))} ${kind} ${keyOf(described).split(',').sort()}`;
      const again = seen.size === seen.add(key).size;
      if (place.built && (again || timesInside(place) > 1)) continue;
      yield [place, again];
      queue.push(childrenOf(solver, place), alternativesAt(solver, place));
    }
  }
}
