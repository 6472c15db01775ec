import { withValue } from '../../json/access.js';
import type { Key } from '../../json/path.js';
import { isObject, type Json } from '../../json/value.js';
import { patternOf } from '../../schema/pattern.js';
import type { SchemaType } from '../../schema/schema.js';
import { childGoal } from '../rules/children.js';
import { distinct } from '../rules/fingerprint.js';
import { appliedNodes, fits, fitsAll, fitsOwn } from '../rules/fits.js';
import {
  allowsType,
  type Goal,
  intendedTypes,
  keyOf,
  type Nodes,
  sizeLimits,
  sureNodes,
  TYPES,
} from '../rules/nodes.js';
import { numberCandidates } from '../values/numbers.js';
import { LONGEST_MATCH } from '../values/pattern.js';
import { LONGEST_TEXT, textCandidates } from '../values/text.js';
import { alternativesOf, type Branching, branchingsOf, isPlainNegation } from './branchings.js';
import { shortestLists, smallestObject, spareKeys, withKeys } from './containers.js';

/** The steps that one question may take. Counting steps, not time, keeps the answer the same everywhere. */
const STEPS = 5000;
const DEEPEST = 1100;

/**
 * Finds small values that satisfy linked schemas. It builds a value from the plain keywords, and only when that value
 * fails a union, a condition or a negation does it try each way of satisfying that one.
 */
export class Solver {
  /** How often a search stopped at a limit, so that finding nothing proved nothing. */
  limitsMet = 0;
  /** The steps taken for all questions together. */
  steps = 0;
  private lastStep = 0;
  /** How often a goal turned out to need itself. A failure for that reason holds only inside the outer goal. */
  private circles = 0;
  private readonly solved = new Map<string, Json | undefined>();
  private readonly underWay = new Set<string>();

  solve(goal: Goal): Json | undefined {
    const key = keyOf(goal);
    if (this.solved.has(key)) return this.solved.get(key);
    if (this.underWay.has(key)) {
      this.circles++;
      return undefined;
    }
    if (this.underWay.size === 0) this.lastStep = this.steps + STEPS;
    if (this.underWay.size > DEEPEST) return this.giveUp();
    const doubts = this.circles + this.limitsMet;
    this.underWay.add(key);
    const value = this.search(sureNodes(goal), []);
    this.underWay.delete(key);
    if (value !== undefined || doubts === this.circles + this.limitsMet) this.solved.set(key, value);
    return value;
  }

  /** Different values that satisfy a goal, the plainest first: at least `count` of them, if it can find that many. */
  *values(goal: Goal, count: number): Generator<Json> {
    const seen = new Set<string>();
    for (const nodes of alternativesOf(goal, 50)) {
      const first = this.solve(nodes);
      if (first === undefined) continue;
      yield* distinct([first], seen);
      for (const value of distinct(this.relatives(first, nodes, count), seen)) if (fitsAll(value, goal)) yield value;
    }
  }

  giveUp(): undefined {
    this.limitsMet++;
    return undefined;
  }

  private search(nodes: Nodes, settled: readonly Branching[]): Json | undefined {
    if (++this.steps > this.lastStep) return this.giveUp();
    const listed = nodes.find((node) => node.enum)?.enum;
    if (listed) return listed.find((value) => fitsAll(value, nodes));
    const negations = nodes.filter(isPlainNegation);
    const open = branchingsOf(nodes).filter((choice) => !settled.includes(choice));
    for (const value of this.candidates(nodes)) {
      if (!fitsAll(value, negations)) continue;
      let failed = open.find((choice) => !fits(value, choice.rule));
      if (!failed) {
        const refusing = nodes.find((node) => !fitsOwn(value, node));
        if (!refusing && settled.every(({ rule }) => fits(value, rule))) return value;
        // A key that is left unevaluated may be evaluated by another alternative.
        const tracks = (refusing?.unevaluatedProperties ?? refusing?.unevaluatedItems) !== undefined;
        failed = tracks ? open.find((choice) => choice.kind !== 'negation') : undefined;
        if (!failed) continue;
      }
      for (const option of failed.options(nodes)) {
        const found = this.search(sureNodes([...nodes, ...option]), [...settled, failed]);
        if (found !== undefined || this.steps > this.lastStep) return found;
      }
      return undefined;
    }
    return undefined;
  }

  private *candidates(nodes: Nodes): Generator<Json> {
    const avoided = nodes.reduce(
      (sum, node) => sum + ((typeof node.not === 'object' && node.not.enum?.length) || 0),
      0,
    );
    for (const type of new Set([...intendedTypes(nodes), ...TYPES])) {
      if (!nodes.every((node) => allowsType(node, type))) continue;
      for (const value of this.ofType(type, nodes, avoided)) {
        yield value;
        if (avoided > 0 && (type === 'object' || type === 'array')) yield* this.neighbours(value, nodes, avoided + 1);
      }
    }
  }

  private ofType(type: SchemaType, nodes: Nodes, count: number): Iterable<Json> {
    if (type === 'string') return this.texts(nodes, count);
    if (type === 'number') return numberCandidates(nodes, count);
    if (type === 'array') return shortestLists(this, nodes);
    if (type === 'object') return [smallestObject(this, nodes)].filter((object) => object !== undefined);
    return type === 'boolean' ? [false, true] : [null];
  }

  private *texts(nodes: Nodes, count: number): Generator<string> {
    const [least, most] = sizeLimits(nodes, 'Length');
    if (least > most) return;
    if (least > (nodes.some((node) => node.pattern ?? node.format) ? LONGEST_MATCH : LONGEST_TEXT))
      return this.giveUp();
    let unmatched = nodes.flatMap((node) => node.pattern ?? []);
    for (const text of textCandidates(nodes, count)) {
      unmatched = unmatched.filter((source) => !patternOf(source).test(text));
      yield text;
    }
    // A pattern that nothing matched is more likely too clever than impossible.
    if (unmatched.length > 0) this.giveUp();
  }

  private *relatives(value: Json, nodes: Nodes, count: number): Generator<Json> {
    const listed = nodes.find((node) => node.enum)?.enum;
    if (listed) return yield* listed;
    if (Array.isArray(value) || isObject(value)) yield* this.neighbours(value, appliedNodes(value, nodes), count);
    for (const type of intendedTypes(nodes)) yield* this.ofType(type, nodes, count);
  }

  /** Containers that differ from `value` in one child, or have one more. */
  private *neighbours(value: Json, nodes: Nodes, count: number): Generator<Json> {
    const varied = (base: Json, key: Key): Json[] => {
      const goal = childGoal(nodes, key);
      const mark = `${keyOf(goal)} varied`;
      if (this.underWay.has(mark)) return [];
      if (this.underWay.size === 0) this.lastStep = this.steps + STEPS;
      this.underWay.add(mark);
      const found: Json[] = [];
      for (const child of this.values(goal, count)) if (found.push(withValue(base, [key], child)) > count) break;
      this.underWay.delete(mark);
      return found;
    };
    if (Array.isArray(value)) {
      for (let index = 0; index <= Math.min(value.length, 8); index++) yield* varied(value, index);
    } else if (isObject(value)) {
      for (const key of Object.keys(value)) yield* varied(value, key);
      for (const key of spareKeys(nodes, count)) {
        const grown = !Object.hasOwn(value, key) && withKeys(this, nodes, value, [key]);
        if (grown) yield* varied(grown, key);
      }
    }
  }
}
