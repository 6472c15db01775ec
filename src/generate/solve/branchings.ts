// Lists the ways to satisfy a keyword that offers a choice: `anyOf`, `oneOf`, `if`, `dependentSchemas` and `not`.

import { memoize } from '../../json/memoize.js';
import type { Key } from '../../json/path.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { childGoal, holding, namedKeys, ownChildren, unevaluatedSchema } from '../rules/children.js';
import { type Goal, type Nodes, not, possibleNodes, sureNodes } from '../rules/nodes.js';
import { same } from '../rules/same.js';
import { mayOverlap } from '../rules/tags.js';
import { restrictedChildren, violationsOf } from './violations.js';

/** A keyword that a value can satisfy in several ways. */
export interface Branching {
  kind: 'union' | 'condition' | 'negation';
  /** The keyword, as a schema of its own. */
  rule: SchemaNode;
  /** The schemas to add for each way. `context` is what the value must satisfy anyway. */
  options(context: Nodes): Iterable<Goal>;
}

const ATOMIC_KEYWORDS = ['enum', 'pattern', 'format', 'multipleOf', 'uniqueItems'];

/** Whether a node's `not` cannot be rewritten, as with `not: { pattern }`. Candidates can only be tested against it. */
export function isPlainNegation(node: SchemaNode): boolean {
  const keywords = typeof node.not === 'object' ? Object.keys(node.not) : [];
  return keywords.length === 1 && ATOMIC_KEYWORDS.includes(keywords[0] as string);
}

export const hasKey = (key: string): SchemaNode => ({ type: ['object'], required: [key] });

/**
 * Ways to fail `unevaluatedProperties` with a key that only some branch describes. Each is the key, with a goal for an
 * object that has the key but does not take that branch.
 */
export function* strandedKeys(node: SchemaNode): Generator<[Key, Goal]> {
  if (node.unevaluatedProperties === undefined || node.unevaluatedProperties === true) return;
  const sure = sureNodes([node]);
  const possible = possibleNodes([node]);
  for (const key of namedKeys(possible)) {
    const describing = possible.filter((inner) => ownChildren(inner, key).length > 0);
    if (describing.length === 0 || describing.some((inner) => sure.includes(inner))) continue;
    const describesKey = (branch: Schema = true): boolean =>
      possibleNodes([branch]).some((n) => describing.includes(n));
    const conditions = possible.flatMap((inner) => {
      if (inner.if === undefined) return [];
      if (describesKey(inner.then)) return [not(inner.if)];
      return describesKey(inner.else) ? [inner.if] : [];
    });
    const hasRefusedValue = holding(key, not(unevaluatedSchema(node, key) as Schema));
    yield [key, [hasRefusedValue, ...(conditions.length > 0 ? conditions : describing.map(not))]];
  }
}

/** Yields goals whose values fail `schema`. It skips the parts of `schema` that `context` demands too. */
function* waysToFail(schema: Schema, context: Nodes): Generator<Goal> {
  if (context.some((demanded) => same(demanded, schema))) return;
  for (const node of sureNodes([schema])) {
    if (context.some((demanded) => same(demanded, node))) continue;
    for (const { rule } of violationsOf(node, context)) yield [rule];
    for (const [key, child] of restrictedChildren(node, context)) {
      if (!childGoal(context, key).some((demanded) => same(demanded, child))) yield [holding(key, not(child))];
    }
    // A union fails if no branch matches, and `oneOf` also fails if two do.
    const { anyOf, oneOf = [] } = node;
    for (const union of [anyOf, node.oneOf]) if (union) yield union.filter((b) => mayOverlap(context, b)).map(not);
    for (const [i, branch] of oneOf.entries()) {
      for (const other of oneOf.slice(0, i)) if (mayOverlap(other, branch)) yield [other, branch];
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

function conditionBranching(condition: Schema, ifMet: Schema, ifUnmet: Schema): Branching {
  const options = [
    [condition, ifMet],
    [not(condition), ifUnmet],
  ];
  return { kind: 'condition', rule: { anyOf: options.map((allOf) => ({ allOf })) }, options: () => options };
}

/** A goal for values that match one branch of a `oneOf` and no other. */
function exclusiveBranch(branch: Schema, index: number, oneOf: Schema[]): Goal {
  const overlapping = oneOf.filter((other, i) => i !== index && mayOverlap(branch, other));
  return overlapping.length > 0 ? [branch, { not: { anyOf: overlapping } }] : [branch];
}

const listNodeBranchings = memoize((node: SchemaNode): Branching[] => {
  const { anyOf, oneOf, not: negated, dependentSchemas = {} } = node;
  const branchings: Branching[] = [];
  if (anyOf) branchings.push({ kind: 'union', rule: { anyOf }, options: () => anyOf.map((branch) => [branch]) });
  if (oneOf) {
    const options = oneOf.map(exclusiveBranch);
    branchings.push({ kind: 'union', rule: { oneOf }, options: () => options });
  }
  if (node.if !== undefined) branchings.push(conditionBranching(node.if, node.then ?? true, node.else ?? true));
  for (const [key, inner] of Object.entries(dependentSchemas))
    branchings.push(conditionBranching(hasKey(key), inner, true));
  if (negated !== undefined && !isPlainNegation(node)) {
    branchings.push({ kind: 'negation', rule: { not: negated }, options: (context) => waysToFail(negated, context) });
  }
  return branchings;
});

/** The branchings of the nodes, except those that are already `decided`. */
export function listBranchings(nodes: Nodes, decided: readonly Branching[] = []): Branching[] {
  return nodes.flatMap(listNodeBranchings).filter((branching) => !decided.includes(branching));
}

/** Expands a goal's unions: one list of nodes for each combination of branches, up to `maxCount` lists. */
export function alternativesOf(goal: Goal, maxCount: number): SchemaNode[][] {
  const found: SchemaNode[][] = [];
  const expand = (nodes: SchemaNode[], decided: Branching[]): void => {
    const union = listBranchings(nodes, decided).find(({ kind }) => kind === 'union');
    if (!union) {
      found.push(nodes);
      return;
    }
    for (const option of union.options(nodes)) {
      if (found.length < maxCount) expand(sureNodes([...nodes, ...option]), [...decided, union]);
    }
  };
  expand(sureNodes(goal), []);
  return found;
}
