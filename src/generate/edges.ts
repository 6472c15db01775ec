// Generates edge-case payloads: each is a valid sample with one value changed to an extreme, such as an empty list.

import { withoutPath } from '../json/access.js';
import { isWildcard, type Path, type Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import { edgeCases, generateMapKeys } from './position-edges.js';
import { type PayloadPosition, rebuildPayload, walkPositions } from './positions.js';
import { childGoal, namedKeys, tupleLength } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { applicableNodes, fitsAll } from './rules/fits.js';
import { linkSchemas } from './rules/link.js';
import { flattenAllOf, type Goal, type Nodes } from './rules/nodes.js';
import { expandAlternatives } from './solve/branchings.js';
import { Solver } from './solve/solver.js';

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
