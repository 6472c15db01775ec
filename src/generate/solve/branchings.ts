// Lists the ways to satisfy a keyword that offers a choice: `anyOf`, `oneOf`, `if`, `dependentSchemas` and `not`.

import { memoize } from '../../json/memoize.js';
import type { Key } from '../../json/path.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { childGoal, namedKeys, ownChildSchemas, schemaWithChild, unevaluatedSchema } from '../rules/children.js';
import { flattenAllOf, type Goal, type Nodes, negate, possibleNodes } from '../rules/nodes.js';
import { isSameSchema } from '../rules/same.js';
import { mayOverlap } from '../rules/tags.js';
import { listViolations, restrictedChildren } from './violations.js';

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

export const schemaWithKey = (key: string): SchemaNode => ({ type: ['object'], required: [key] });

/**
 * Ways to fail `unevaluatedProperties` with a key that only some branch describes. Each is the key, with a goal for an
 * object that has the key but does not take that branch.
 */
export function* unevaluatedKeyFailures(node: SchemaNode): Generator<[Key, Goal]> {
  if (node.unevaluatedProperties === undefined || node.unevaluatedProperties === true) return;
  const sure = flattenAllOf([node]);
  const possible = possibleNodes([node]);
  for (const key of namedKeys(possible)) {
    const describing = possible.filter((inner) => ownChildSchemas(inner, key).length > 0);
    if (describing.length === 0 || describing.some((inner) => sure.includes(inner))) continue;
    const describesKey = (branch: Schema = true): boolean =>
      possibleNodes([branch]).some((n) => describing.includes(n));
    const conditions = possible.flatMap((inner) => {
      if (inner.if === undefined) return [];
      if (describesKey(inner.then)) return [negate(inner.if)];
      return describesKey(inner.else) ? [inner.if] : [];
    });
    const hasRefusedValue = schemaWithChild(key, negate(unevaluatedSchema(node, key) as Schema));
    yield [key, [hasRefusedValue, ...(conditions.length > 0 ? conditions : describing.map(negate))]];
  }
}

/** Yields goals whose values fail `schema`. It skips the parts of `schema` that `context` demands too. */
function* waysToFail(schema: Schema, context: Nodes): Generator<Goal> {
  if (context.some((demanded) => isSameSchema(demanded, schema))) return;
  for (const node of flattenAllOf([schema])) {
    if (context.some((demanded) => isSameSchema(demanded, node))) continue;
    for (const { rule } of listViolations(node, context)) yield [rule];
    for (const [key, child] of restrictedChildren(node, context)) {
      if (!childGoal(context, key).some((demanded) => isSameSchema(demanded, child)))
        yield [schemaWithChild(key, negate(child))];
    }
    // A union fails if no branch matches, and `oneOf` also fails if two do.
    const { anyOf, oneOf = [] } = node;
    for (const union of [anyOf, node.oneOf]) if (union) yield union.filter((b) => mayOverlap(context, b)).map(negate);
    for (const [i, branch] of oneOf.entries()) {
      for (const other of oneOf.slice(0, i)) if (mayOverlap(other, branch)) yield [other, branch];
    }
    if (node.not !== undefined) yield [node.not];
    if (node.if !== undefined) {
      yield [node.if, negate(node.then ?? true)];
      yield [negate(node.if), negate(node.else ?? true)];
    }
    for (const [key, inner] of Object.entries(node.dependentSchemas ?? {})) yield [schemaWithKey(key), negate(inner)];
    for (const [, goal] of unevaluatedKeyFailures(node)) yield goal;
  }
}

function conditionBranching(condition: Schema, ifMet: Schema, ifUnmet: Schema): Branching {
  const options = [
    [condition, ifMet],
    [negate(condition), ifUnmet],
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
    branchings.push(conditionBranching(schemaWithKey(key), inner, true));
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
export function expandAlternatives(goal: Goal, maxCount: number): SchemaNode[][] {
  const found: SchemaNode[][] = [];
  const expand = (nodes: SchemaNode[], decided: Branching[]): void => {
    const union = listBranchings(nodes, decided).find(({ kind }) => kind === 'union');
    if (!union) {
      found.push(nodes);
      return;
    }
    for (const option of union.options(nodes)) {
      if (found.length < maxCount) expand(flattenAllOf([...nodes, ...option]), [...decided, union]);
    }
  };
  expand(flattenAllOf(goal), []);
  return found;
}
