// Compares what two schemas say about one value, and lists each way in which the reader is stricter than the writer.
// These are only candidates, until a payload proves them.

import type { Key } from '../../base/json/path.js';
import { getOwn } from '../../base/json/value.js';
import {
  expandAlternatives,
  listViolations,
  restrictedChildren,
  schemaWithKey,
  unevaluatedKeyFailures,
} from '../generate/branchings.js';
import { clashingTags, mayOverlap } from '../generate/fits.js';
import { childGoal, flattenAllOf, type Goal, intendedTypes, type Nodes, namedKeys, negate } from '../generate/nodes.js';
import { isSameKeyword, isSameSchema } from '../generate/same-schema.js';
import type { Solver } from '../generate/solver.js';
import type { Schema, SchemaNode } from '../schema.js';

/**
 * The branch that has the same type and tag as `nodes`, and the most keys in common with them. `isPreferred` settles a
 * tie. Undefined if no branch has that type and tag.
 */
export function findCounterpart<Branch extends Schema>(
  nodes: Nodes,
  branches: readonly Branch[],
  isPreferred: (branch: Branch) => boolean,
): Branch | undefined {
  const types = intendedTypes(nodes);
  const keys = new Set(namedKeys(nodes));
  let best: { branch: Branch; score: number } | undefined;
  for (const branch of branches) {
    if (clashingTags(nodes, branch).length > 0) continue;
    const branchNodes = flattenAllOf([branch]);
    if (!intendedTypes(branchNodes).some((type) => types.includes(type) && type !== 'null')) continue;
    const sharedKeys = namedKeys(branchNodes).filter((key) => keys.has(key));
    const score = sharedKeys.length + (isPreferred(branch) ? 0.5 : 0);
    if (!best || score > best.score) best = { branch, score };
  }
  return best?.branch;
}

const MAX_ALTERNATIVES = 500;

/** A value that satisfies both the writer's `nodes` and `failing` is refused by the reader's `refusingSchema`. */
export interface SchemaDifference {
  nodes: Nodes;
  refusingSchema: Schema;
  failing: Goal;
  keyword?: string | undefined;
  /** The key at fault, if the value is its container. */
  key?: Key | undefined;
  /** If the reader accepts the value but takes it for something else: the words that say so. */
  misreading?: string;
}

/** A key or an item to compare next. The reader's `node` restricts it, and its container satisfies `nodes`. */
export interface Child {
  nodes: Nodes;
  node: SchemaNode;
  key: Key;
  writer: Goal;
  reader: Schema;
}

type DifferencesAndChildren = Generator<SchemaDifference | Child>;

function* compareUnion(solver: Solver, nodes: Nodes, node: SchemaNode, union: Schema[]): DifferencesAndChildren {
  const branches = union.filter((branch) => mayOverlap(nodes, branch));
  if (branches.some((branch) => branch === true || nodes.some((written) => isSameSchema(written, branch)))) return;
  // Going into the branch that changed gives each of its breaks separately. A payload must fail the others too.
  const counterpart = findCounterpart(nodes, branches, (branch) => solver.solve([...nodes, branch]) !== undefined);
  const failOthers = branches.filter((branch) => branch !== counterpart).map(negate);
  if (counterpart === undefined) yield { nodes, refusingSchema: node, failing: failOthers };
  else yield* compareAssuming(solver, [...nodes, ...failOthers], counterpart);
}

/** `oneOf` also refuses a value that fits two of its branches. */
function* findOverlaps(solver: Solver, nodes: Nodes, node: SchemaNode, union: Schema[]): DifferencesAndChildren {
  const reachable = union.filter(
    (branch) => mayOverlap(nodes, branch) && solver.solve([...nodes, branch]) !== undefined,
  );
  for (const [i, branch] of reachable.entries()) {
    for (const other of reachable.slice(0, i)) {
      if (mayOverlap(other, branch)) yield { nodes, refusingSchema: node, failing: [other, branch], keyword: 'oneOf' };
    }
  }
}

/** Compares the writer's nodes with one node of the reader. It skips each keyword that the writer has too. */
function* compareNode(solver: Solver, nodes: Nodes, node: SchemaNode): DifferencesAndChildren {
  const isShared = (keyword: keyof SchemaNode): boolean =>
    nodes.some((written) => isSameKeyword(written, node, keyword));
  for (const { keyword, rule, key } of listViolations(node, nodes)) {
    // `contains`, `minContains` and `maxContains` work together, so it is not enough that one of them is shared.
    if (/contains/i.test(keyword) || !isShared(keyword))
      yield { nodes, refusingSchema: node, failing: [rule], keyword, key };
  }
  for (const [key, reader] of restrictedChildren(node, nodes)) {
    yield { nodes, node, key, writer: childGoal(nodes, key), reader };
  }
  for (const [key, failing] of unevaluatedKeyFailures(node)) yield { nodes, refusingSchema: node, failing, key };
  if (node.not !== undefined && !isShared('not'))
    yield { nodes, refusingSchema: node, failing: [node.not], keyword: 'not' };
  if (node.anyOf && !isShared('anyOf')) yield* compareUnion(solver, nodes, node, node.anyOf);
  if (node.oneOf && !isShared('oneOf')) {
    yield* compareUnion(solver, nodes, node, node.oneOf);
    yield* findOverlaps(solver, nodes, node, node.oneOf);
  }
  if (node.if !== undefined) {
    const withSameCondition = nodes.filter((written) => isSameKeyword(written, node, 'if'));
    const thens = withSameCondition.map((written) => written.then ?? true);
    const elses = withSameCondition.map((written) => written.else ?? true);
    yield* compareAssuming(solver, [...nodes, node.if, ...thens], node.then ?? true);
    yield* compareAssuming(solver, [...nodes, negate(node.if), ...elses], node.else ?? true);
  }
  if (node.dependentSchemas && !isShared('dependentSchemas')) {
    for (const [key, dependent] of Object.entries(node.dependentSchemas)) {
      const writerDependents = nodes.flatMap((written) => getOwn(written.dependentSchemas ?? {}, key) ?? []);
      yield* compareAssuming(solver, [...nodes, schemaWithKey(key), ...writerDependents], dependent);
    }
  }
}

/** Compares the values that satisfy all of `assumed` with the reader. */
function* compareAssuming(solver: Solver, assumed: Goal, reader: Schema): DifferencesAndChildren {
  const nodes = flattenAllOf(assumed);
  const isGuaranteed = (schema: Schema): boolean =>
    schema === true || nodes.some((written) => isSameSchema(written, schema));
  if (isGuaranteed(reader)) return;
  for (const node of flattenAllOf([reader])) {
    if (!isGuaranteed(node)) yield* compareNode(solver, nodes, node);
  }
}

/** The differences in one value, and its keys and items that need comparing in turn. */
export function* findDifferences(solver: Solver, writer: Goal, reader: Schema): DifferencesAndChildren {
  const asAWhole = (): SchemaDifference => ({
    nodes: flattenAllOf(writer),
    refusingSchema: reader,
    failing: [negate(reader)],
  });
  // A key that one side knows nothing of is one break, however much the other side says about it.
  if (reader === false || writer.length === 0) {
    yield asAWhole();
    return;
  }
  const alternatives = expandAlternatives(writer, MAX_ALTERNATIVES);
  for (const nodes of alternatives) yield* compareAssuming(solver, nodes, reader);
  if (alternatives.length >= MAX_ALTERNATIVES) yield asAWhole();
}
