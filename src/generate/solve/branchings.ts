import type { Key } from '../../json/path.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { childGoal, holding, namedKeys, ownChildren, unevaluatedOf } from '../rules/children.js';
import { type Goal, type Nodes, not, possibleNodes, sureNodes } from '../rules/nodes.js';
import { same } from '../rules/same.js';
import { mayOverlap } from '../rules/tags.js';
import { restrictedChildren, violationsOf } from './violations.js';

/** A keyword that a value can satisfy in several ways. */
export interface Branching {
  kind: 'union' | 'condition' | 'negation';
  /** The keyword, as a schema of its own. */
  rule: SchemaNode;
  /** Each way, given what else the value satisfies. */
  options(context: Nodes): Iterable<Goal>;
}

const UNSPLITTABLE = ['enum', 'pattern', 'format', 'multipleOf', 'uniqueItems'];

/** Whether a negation cannot be put more simply, so that candidates can only be tried against it. */
export function isPlainNegation(node: SchemaNode): boolean {
  const keywords = typeof node.not === 'object' ? Object.keys(node.not) : [];
  return keywords.length === 1 && UNSPLITTABLE.includes(keywords[0] as string);
}

export const hasKey = (key: string): SchemaNode => ({ type: ['object'], required: [key] });

/** Keys that only some alternative evaluates, each with what makes it fail `unevaluatedProperties` after all. */
export function* strandedKeys(node: SchemaNode): Generator<[Key, Goal]> {
  if (node.unevaluatedProperties === undefined || node.unevaluatedProperties === true) return;
  const [sure, possible] = [sureNodes([node]), possibleNodes([node])];
  for (const key of namedKeys(possible)) {
    const evaluating = possible.filter((inner) => ownChildren(inner, key).length > 0);
    if (evaluating.length === 0 || evaluating.some((inner) => sure.includes(inner))) continue;
    const conditions = possible.flatMap(({ if: test, then, else: otherwise }) => {
      const under = (branch: Schema = true): boolean => possibleNodes([branch]).some((n) => evaluating.includes(n));
      return test === undefined ? [] : under(then) ? [not(test)] : under(otherwise) ? [test] : [];
    });
    const held = holding(key, not(unevaluatedOf(node, key) as Schema));
    yield [key, [held, ...(conditions.length > 0 ? conditions : evaluating.map(not))]];
  }
}

function* waysToFail(schema: Schema, context: Nodes): Generator<Goal> {
  if (context.some((held) => same(held, schema))) return;
  for (const node of sureNodes([schema])) {
    if (context.some((held) => same(held, node))) continue;
    for (const { rule } of violationsOf(node, context)) yield [rule];
    for (const [key, child] of restrictedChildren(node, context)) {
      if (!childGoal(context, key).some((held) => same(held, child))) yield [holding(key, not(child))];
    }
    for (const union of [node.anyOf, node.oneOf]) if (union) yield union.filter((b) => mayOverlap(context, b)).map(not);
    for (const [i, branch] of node.oneOf?.entries() ?? []) {
      for (const other of node.oneOf?.slice(0, i) ?? []) if (mayOverlap(other, branch)) yield [other, branch];
    }
    if (node.not !== undefined) yield [node.not];
    if (node.if !== undefined) {
      yield [node.if, not(node.then ?? true)];
      yield [not(node.if), not(node.else ?? true)];
    }
    for (const [key, inner] of Object.entries(node.dependentSchemas ?? {})) yield [hasKey(key), not(inner)];
    for (const [, goal] of strandedKeys(node)) yield goal;
  }
}

function listBranchings(node: SchemaNode): Branching[] {
  const { anyOf, oneOf, not: negated, if: test, then = true, else: otherwise = true } = node;
  const choices: Branching[] = [];
  const add = (kind: Branching['kind'], rule: SchemaNode, options: Goal[]): void => {
    choices.push({ kind, rule, options: () => options });
  };
  const addCondition = (condition: Schema, met: Schema, unmet: Schema): void => {
    const options = [
      [condition, met],
      [not(condition), unmet],
    ];
    add('condition', { anyOf: options.map((allOf) => ({ allOf })) }, options);
  };
  const alone = (branch: Schema, i: number, all: Schema[]): Goal => {
    const rivals = all.filter((other, j) => j !== i && mayOverlap(branch, other));
    return rivals.length > 0 ? [branch, { not: { anyOf: rivals } }] : [branch];
  };
  if (anyOf)
    add(
      'union',
      { anyOf },
      anyOf.map((branch) => [branch]),
    );
  if (oneOf) add('union', { oneOf }, oneOf.map(alone));
  if (test !== undefined) addCondition(test, then, otherwise);
  for (const [key, inner] of Object.entries(node.dependentSchemas ?? {})) addCondition(hasKey(key), inner, true);
  if (negated !== undefined && !isPlainNegation(node)) {
    choices.push({ kind: 'negation', rule: { not: negated }, options: (context) => waysToFail(negated, context) });
  }
  return choices;
}

const known = new WeakMap<SchemaNode, Branching[]>();

export function branchingsOf(nodes: Nodes): Branching[] {
  return nodes.flatMap((node) => {
    if (!known.has(node)) known.set(node, listBranchings(node));
    return known.get(node) as Branching[];
  });
}

/** The nodes that apply under each way of settling the goal's unions, up to `most` ways. */
export function alternativesOf(goal: Goal, most: number): SchemaNode[][] {
  const found: SchemaNode[][] = [];
  const split = (nodes: SchemaNode[], settled: Branching[]): void => {
    const union = branchingsOf(nodes).find((choice) => choice.kind === 'union' && !settled.includes(choice));
    if (!union) found.push(nodes);
    for (const option of union?.options(nodes) ?? []) {
      if (union && found.length < most) split(sureNodes([...nodes, ...option]), [...settled, union]);
    }
  };
  split(sureNodes(goal), []);
  return found;
}
