import { without } from '../json/access.js';
import { isWildcard, type Path, type Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import { mapKeys, positionEdges } from './position-edges.js';
import { type PayloadPosition, payloadWith, positionsOf } from './positions.js';
import { childGoal, namedKeys, tupleLength } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { appliedNodes, fitsAll } from './rules/fits.js';
import { linked } from './rules/link.js';
import { type Goal, type Nodes, sureNodes } from './rules/nodes.js';
import { alternativesOf } from './solve/branchings.js';
import { Solver } from './solve/solver.js';

const MOST_PAYLOADS = 4000;
const MOST_POSITIONS = 1000;
/** The solver's steps for one pass, after which payloads that need more of them are not worth the wait. */
const MOST_STEPS = 300_000;

function* payloadsAt(solver: Solver, place: PayloadPosition): Generator<Json | undefined> {
  const { parent, goal, value, location } = place;
  const key = location.at(-1);
  if (place.built) yield payloadWith(solver, place, value);
  else if (parent && typeof key === 'string') {
    const rest = without(parent.value, [key]);
    if (fitsAll(rest, parent.goal)) yield payloadWith(solver, parent, rest);
  }
  for (const edge of distinct(positionEdges(solver, appliedNodes(value, goal), value))) {
    if (fitsAll(edge, goal)) yield payloadWith(solver, place, edge);
  }
}

/** The first of each source, then the second of each, and so on. */
export function* inTurns<T>(sources: Iterable<Iterator<T>>): Generator<T> {
  for (let round = sources, more = true; more; ) {
    const left: Iterator<T>[] = [];
    for (const source of round) {
      const step = source.next();
      if (step.done) continue;
      left.push(source);
      yield step.value;
    }
    [round, more] = [left, left.length > 0];
  }
}

function* candidates(solver: Solver, roots: PayloadPosition[]): Generator<Json> {
  const repeats: Iterator<Json | undefined>[] = [];
  function* firsts(): Generator<Iterator<Json | undefined>> {
    let count = 0;
    for (const [place, again] of positionsOf(solver, roots)) {
      if (++count > MOST_POSITIONS) return;
      if (again) repeats.push(payloadsAt(solver, place));
      else yield payloadsAt(solver, place);
    }
  }
  for (const sources of [firsts(), repeats]) {
    for (const payload of inTurns(sources)) {
      if (payload !== undefined) yield payload;
      if (solver.steps > MOST_STEPS) return;
    }
  }
}

/**
 * Valid payloads that each take one place of a seed, or of a small built payload, to an edge. Every place gives its
 * most telling edge before any gives its second. Payloads share parts with the seeds and with each other. Ajv has not
 * confirmed them: whoever uses one does that, and under a wide union it costs more than making the payload.
 */
export function* edgePayloads(bundle: SchemaBundle, seeds: readonly Json[]): Generator<Json> {
  const [solver, validator, goal] = [new Solver(), validatorOf(bundle), [linked(bundle)]];
  const valid = [...distinct(seeds)].filter((seed) => validator.accepts(seed)).slice(0, 20);
  const starts = valid.length > 0 ? valid : [solver.solve(goal)].filter((start) => start !== undefined);
  const roots = starts.map((value): PayloadPosition => ({ location: [], goal, value, built: valid.length === 0 }));
  let count = 0;
  for (const payload of distinct(candidates(solver, roots))) {
    if (!fitsAll(payload, goal)) continue;
    yield payload;
    if (++count >= MOST_PAYLOADS) return;
  }
}

function goalsBelow(nodes: Nodes, step: Step): Goal[] {
  if (!isWildcard(step)) return [childGoal(nodes, step)];
  const keys =
    step.every === 'item' ? Array(tupleLength(nodes) + 1).keys() : [...mapKeys(nodes, 1), ...namedKeys(nodes)];
  return [...keys].map((key) => childGoal(nodes, key));
}

/** The edges of the value at a path, under any alternative. None if the schema says nothing of that place. */
export function edgeValues(bundle: SchemaBundle, path: Path): Json[] {
  const solver = new Solver();
  const split = (goal: Goal): Nodes[] => (sureNodes(goal).length > 0 ? alternativesOf(goal, 50) : []);
  let alternatives = split([linked(bundle)]);
  for (const step of path) {
    alternatives = alternatives.flatMap((nodes) => goalsBelow(nodes, step).flatMap(split)).slice(0, 200);
  }
  const edges = alternatives.map((nodes) => [...positionEdges(solver, nodes)].filter((edge) => fitsAll(edge, nodes)));
  return [...distinct(inTurns(edges.map((values) => values.values())))];
}
