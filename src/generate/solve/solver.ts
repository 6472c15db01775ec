// Finds a small value that satisfies a set of schemas, if there is one that it can find in a limited search.

import { withValue } from '../../json/access.js';
import type { Key } from '../../json/path.js';
import { isObject, type Json } from '../../json/value.js';
import { compilePattern } from '../../schema/pattern.js';
import type { SchemaType } from '../../schema/schema.js';
import { childGoal } from '../rules/children.js';
import { distinct } from '../rules/fingerprint.js';
import { applicableNodes, fits, fitsAll, fitsOwnKeywords } from '../rules/fits.js';
import {
  allowedTypes,
  findEnum,
  flattenAllOf,
  type Goal,
  goalKey,
  intendedTypes,
  type Nodes,
  sizeLimits,
} from '../rules/nodes.js';
import { numberCandidates } from '../values/numbers.js';
import { MAX_MATCH_LENGTH } from '../values/pattern.js';
import { listPatterns, MAX_TEXT_LENGTH, textCandidates } from '../values/text.js';
import { type Branching, expandAlternatives, isPlainNegation, listBranchings } from './branchings.js';
import { addKeys, extraKeyCandidates, shortestLists, smallestObject } from './containers.js';

/** The steps that one search may take. A limit in steps, and not in time, gives the same result on every machine. */
const MAX_STEPS = 5000;
const MAX_NESTING = 1100;

/**
 * The solver first builds a value from simple keywords, such as `type` and `minimum`. Only if that value fails a union,
 * a condition or a negation does it try each way to satisfy that keyword.
 */
export class Solver {
  /** How often a search stopped at a limit. After that, finding no value does not prove that there is none. */
  limitsMet = 0;
  /** The steps taken by all searches together. */
  steps = 0;
  private stepLimit = 0;
  /** How often a goal turned out to need itself. Such a failure depends on the outer goal, so it is not cached. */
  private cyclesMet = 0;
  private readonly solved = new Map<string, Json | undefined>();
  private readonly inProgress = new Set<string>();

  /** A small value that satisfies the goal, or undefined if none is found. */
  solve(goal: Goal): Json | undefined {
    const key = goalKey(goal);
    if (this.solved.has(key)) return this.solved.get(key);
    if (this.inProgress.has(key)) {
      this.cyclesMet++;
      return undefined;
    }
    if (this.inProgress.size === 0) this.stepLimit = this.steps + MAX_STEPS;
    if (this.inProgress.size > MAX_NESTING) return this.giveUp();
    const interruptionsBefore = this.cyclesMet + this.limitsMet;
    this.inProgress.add(key);
    const value = this.search(flattenAllOf(goal), []);
    this.inProgress.delete(key);
    if (value !== undefined || interruptionsBefore === this.cyclesMet + this.limitsMet) this.solved.set(key, value);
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
    this.limitsMet++;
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
