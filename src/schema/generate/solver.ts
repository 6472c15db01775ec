// Finds a small value that satisfies a set of schemas, in a limited search. It builds the smallest objects and lists
// that they allow.

import { withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import type { Key } from '../../base/json/path.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import { compilePattern } from '../pattern.js';
import type { SchemaType } from '../schema.js';
import { type Branching, expandAlternatives, isPlainNegation, listBranchings } from './branchings.js';
import { applicableNodes, fits, fitsAll, fitsOwnKeywords } from './fits.js';
import { generateUnnamedKeys, keyNameGoal } from './keys.js';
import {
  allowedTypes,
  childGoal,
  containsRules,
  findEnum,
  flattenAllOf,
  type Goal,
  goalKey,
  intendedTypes,
  type Nodes,
  namedKeys,
  negate,
  possibleNodes,
  requiredKeys,
  sizeLimits,
  tupleLength,
} from './nodes.js';
import { numberCandidates } from './numbers.js';
import { MAX_MATCH_LENGTH } from './patterns.js';
import { listPatterns, MAX_TEXT_LENGTH, textCandidates } from './strings.js';

/** The most values that a built payload holds. */
const MAX_SIZE = 200_000;
const sizes = new WeakMap<object, number>();

/** About how many values this holds. Children are shared, so one can be cheap to build but too large to print. */
export function estimateSize(value: Json): number {
  if (typeof value === 'string') return 1 + value.length / 100;
  if (!Array.isArray(value) && !isObject(value)) return 1;
  const size = sizes.get(value) ?? Object.values(value).reduce((sum: number, child) => sum + estimateSize(child), 1);
  sizes.set(value, size);
  return size;
}

/** A copy of `object` with `keys` and all required keys added. Undefined if no value is found for one of them. */
export function addKeys(solver: Solver, nodes: Nodes, object: JsonObject, keys: string[]): JsonObject | undefined {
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
function smallestObject(solver: Solver, nodes: Nodes): JsonObject | undefined {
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

function buildList(solver: Solver, nodes: Nodes, length: number): Json[] | undefined {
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
function* shortestLists(solver: Solver, nodes: Nodes): Generator<Json[]> {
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

/** The steps that one search may take. A limit in steps, and not in time, gives the same result on every machine. */
const MAX_STEPS = 5000;
const MAX_NESTING = 1100;

/**
 * The solver first builds a value from simple keywords, such as `type` and `minimum`. Only if that value fails a union,
 * a condition or a negation does it try each way to satisfy that keyword.
 */
export class Solver {
  /** How often a search stopped at a limit. After that, finding no value does not prove that there is none. */
  limitsReached = 0;
  /** The steps taken by all searches together. */
  steps = 0;
  private stepLimit = 0;
  /** How often a goal turned out to need itself. Such a failure depends on the outer goal, so it is not cached. */
  private cyclesFound = 0;
  private readonly solved = new Map<string, Json | undefined>();
  private readonly inProgress = new Set<string>();

  /** A small value that satisfies the goal, or undefined if none is found. */
  solve(goal: Goal): Json | undefined {
    const key = goalKey(goal);
    if (this.solved.has(key)) return this.solved.get(key);
    if (this.inProgress.has(key)) {
      this.cyclesFound++;
      return undefined;
    }
    if (this.inProgress.size === 0) this.stepLimit = this.steps + MAX_STEPS;
    if (this.inProgress.size > MAX_NESTING) return this.giveUp();
    const interruptionsBefore = this.cyclesFound + this.limitsReached;
    this.inProgress.add(key);
    const value = this.search(flattenAllOf(goal), []);
    this.inProgress.delete(key);
    if (value !== undefined || interruptionsBefore === this.cyclesFound + this.limitsReached)
      this.solved.set(key, value);
    return value;
  }

  /** Different values that satisfy a goal, the simplest first. It tries to find at least `count` of them. */
  *values(goal: Goal, count: number): Generator<Json> {
    const seen = new Set<string>();
    for (const nodes of expandAlternatives(goal, 50)) {
      const first = this.solve(nodes);
      if (first === undefined) continue;
      yield* distinct([first], seen);
      for (const value of distinct(this.moreValues(first, nodes, count), seen)) if (fitsAll(value, goal)) yield value;
    }
  }

  giveUp(): undefined {
    this.limitsReached++;
    return undefined;
  }

  private search(nodes: Nodes, decided: readonly Branching[]): Json | undefined {
    if (++this.steps > this.stepLimit) return this.giveUp();
    const enumValues = findEnum(nodes);
    if (enumValues) return enumValues.find((value) => fitsAll(value, nodes));
    const negations = nodes.filter(isPlainNegation);
    const undecided = listBranchings(nodes, decided);
    for (const value of this.candidates(nodes)) {
      if (!fitsAll(value, negations)) continue;
      let failed = undecided.find(({ rule }) => !fits(value, rule));
      if (!failed) {
        const refusing = nodes.find((node) => !fitsOwnKeywords(value, node));
        if (!refusing && decided.every(({ rule }) => fits(value, rule))) return value;
        // If `unevaluated*` refuses a key, another branch may describe that key and so allow it.
        const hasUnevaluated = (refusing?.unevaluatedProperties ?? refusing?.unevaluatedItems) !== undefined;
        if (hasUnevaluated) failed = undecided.find(({ kind }) => kind !== 'negation');
        if (!failed) continue;
      }
      for (const option of failed.options(nodes)) {
        const found = this.search(flattenAllOf([...nodes, ...option]), [...decided, failed]);
        if (found !== undefined || this.steps > this.stepLimit) return found;
      }
      return undefined;
    }
    return undefined;
  }

  /** Values built from the simple keywords. There are more than `not: { enum }` can rule out. */
  private *candidates(nodes: Nodes): Generator<Json> {
    let forbiddenCount = 0;
    for (const node of nodes) if (typeof node.not === 'object') forbiddenCount += node.not.enum?.length ?? 0;
    for (const type of new Set([...intendedTypes(nodes), ...allowedTypes(nodes)])) {
      const isContainer = type === 'object' || type === 'array';
      for (const value of this.candidatesOfType(type, nodes, forbiddenCount)) {
        yield value;
        if (forbiddenCount > 0 && isContainer) yield* this.varyContainer(value, nodes, forbiddenCount + 1);
      }
    }
  }

  private candidatesOfType(type: SchemaType, nodes: Nodes, count: number): Iterable<Json> {
    if (type === 'string') return this.textsOrGiveUp(nodes, count);
    if (type === 'number') return numberCandidates(nodes, count);
    if (type === 'array') return shortestLists(this, nodes);
    if (type === 'object') return [smallestObject(this, nodes)].filter((object) => object !== undefined);
    return type === 'boolean' ? [false, true] : [null];
  }

  private *textsOrGiveUp(nodes: Nodes, count: number): Generator<string> {
    const [min, max] = sizeLimits(nodes, 'Length');
    if (min > max) return;
    if (min > (nodes.some((node) => node.pattern ?? node.format) ? MAX_MATCH_LENGTH : MAX_TEXT_LENGTH))
      return this.giveUp();
    let unmatched = listPatterns(nodes);
    for (const text of textCandidates(nodes, count)) {
      unmatched = unmatched.filter((source) => !compilePattern(source).test(text));
      yield text;
    }
    // If nothing matched a pattern, it is more likely too hard for the generator than impossible.
    if (unmatched.length > 0) this.giveUp();
  }

  private *moreValues(value: Json, nodes: Nodes, count: number): Generator<Json> {
    const enumValues = findEnum(nodes);
    if (enumValues) return yield* enumValues;
    if (Array.isArray(value) || isObject(value)) yield* this.varyContainer(value, applicableNodes(value, nodes), count);
    for (const type of intendedTypes(nodes)) yield* this.candidatesOfType(type, nodes, count);
  }

  /** Containers that differ from `value` in one child, or have one more. */
  private *varyContainer(value: Json, nodes: Nodes, count: number): Generator<Json> {
    const varyChild = (base: Json, key: Key): Json[] => {
      const goal = childGoal(nodes, key);
      const mark = `${goalKey(goal)} varied`;
      if (this.inProgress.has(mark)) return [];
      if (this.inProgress.size === 0) this.stepLimit = this.steps + MAX_STEPS;
      this.inProgress.add(mark);
      const found: Json[] = [];
      for (const child of this.values(goal, count)) {
        found.push(withValue(base, [key], child));
        if (found.length > count) break;
      }
      this.inProgress.delete(mark);
      return found;
    };
    if (Array.isArray(value)) {
      for (let index = 0; index <= Math.min(value.length, 8); index++) yield* varyChild(value, index);
    } else if (isObject(value)) {
      for (const key of Object.keys(value)) yield* varyChild(value, key);
      for (const key of extraKeyCandidates(nodes, count)) {
        const grown = !Object.hasOwn(value, key) && addKeys(this, nodes, value, [key]);
        if (grown) yield* varyChild(grown, key);
      }
    }
  }
}
