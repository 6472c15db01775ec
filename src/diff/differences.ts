import { childGoal } from '../generate/rules/children.js';
import { type Goal, type Nodes, not, sureNodes } from '../generate/rules/nodes.js';
import { same, sameKeyword } from '../generate/rules/same.js';
import { mayOverlap } from '../generate/rules/tags.js';
import { alternativesOf, hasKey, strandedKeys } from '../generate/solve/branchings.js';
import type { Solver } from '../generate/solve/solver.js';
import { restrictedChildren, violationsOf } from '../generate/solve/violations.js';
import type { Key } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';
import { counterpartOf } from './counterpart.js';

const MOST_ALTERNATIVES = 500;

/** A way in which a value that satisfies `nodes` might fail the reader's `refuser`: by satisfying `failing` too. */
export interface Suspect {
  nodes: Nodes;
  refuser: Schema;
  failing: Goal;
  keyword?: string | undefined;
  /** The key at fault, if the value is its container. */
  key?: Key | undefined;
}

/** A child that the reader's `node` says something of, in a container that satisfies `nodes`. */
export interface Descent {
  nodes: Nodes;
  node: SchemaNode;
  key: Key;
  writer: Goal;
  reader: Schema;
}

/** Where a reader may refuse a writer's value, wherever that stands. It skips whatever the two say alike. */
export function* differencesOf(solver: Solver, writer: Goal, reader: Schema): Generator<Suspect | Descent> {
  function* compare(nodes: Nodes, schema: Schema): Generator<Suspect | Descent> {
    if (schema === true || nodes.some((held) => same(held, schema))) return;
    for (const node of sureNodes([schema])) {
      if (nodes.some((held) => same(held, node))) continue;
      const suspect = (failing: Goal, keyword?: string, key?: Key): Suspect => ({
        nodes,
        refuser: node,
        failing,
        keyword,
        key,
      });
      const shared = (keyword: keyof SchemaNode): boolean => nodes.some((held) => sameKeyword(held, node, keyword));
      for (const { keyword, rule, key } of violationsOf(node, nodes)) {
        if (/contains/i.test(keyword) || !shared(keyword)) yield suspect([rule], keyword, key);
      }
      for (const [key, child] of restrictedChildren(node, nodes))
        yield { nodes, node, key, writer: childGoal(nodes, key), reader: child };
      for (const [key, failing] of strandedKeys(node)) yield suspect(failing, undefined, key);
      if (node.not !== undefined && !shared('not')) yield suspect([node.not], 'not');
      if (node.anyOf && !shared('anyOf')) yield* compareUnion(nodes, node, node.anyOf);
      if (node.oneOf && !shared('oneOf')) {
        yield* compareUnion(nodes, node, node.oneOf);
        const open = node.oneOf.filter(
          (branch) => mayOverlap(nodes, branch) && solver.solve([...nodes, branch]) !== undefined,
        );
        for (const [i, branch] of open.entries()) {
          for (const other of open.slice(0, i)) if (mayOverlap(other, branch)) yield suspect([other, branch], 'oneOf');
        }
      }
      if (node.if !== undefined) {
        const twins = nodes.filter((held) => sameKeyword(held, node, 'if'));
        yield* assuming(nodes, [node.if, ...twins.map((twin) => twin.then ?? true)], node.then);
        yield* assuming(nodes, [not(node.if), ...twins.map((twin) => twin.else ?? true)], node.else);
      }
      for (const [key, inner] of shared('dependentSchemas') ? [] : Object.entries(node.dependentSchemas ?? {})) {
        const twins = nodes.flatMap((held) => Object.entries(held.dependentSchemas ?? {})).filter(([k]) => k === key);
        yield* assuming(nodes, [hasKey(key), ...twins.map(([, twin]) => twin)], inner);
      }
    }
  }

  function* assuming(nodes: Nodes, more: Goal, schema: Schema = true): Generator<Suspect | Descent> {
    yield* compare(sureNodes([...nodes, ...more]), schema);
  }

  function* compareUnion(nodes: Nodes, node: SchemaNode, union: Schema[]): Generator<Suspect | Descent> {
    const branches = union.filter((branch) => mayOverlap(nodes, branch));
    if (branches.some((branch) => branch === true || nodes.some((held) => same(held, branch)))) return;
    // Going into the alternative that changed tells its breaks apart. A payload must fail the others as well.
    const counterpart = counterpartOf(solver, nodes, branches);
    const others = branches.filter((branch) => branch !== counterpart).map(not);
    if (counterpart !== undefined) yield* assuming(nodes, others, counterpart);
    else yield { nodes, refuser: node, failing: others };
  }

  // A key that one side knows nothing of is one break, however much the other side says about it.
  const isOneBreak = reader === false || writer.length === 0;
  const alternatives = isOneBreak ? [] : alternativesOf(writer, MOST_ALTERNATIVES);
  for (const nodes of alternatives) yield* compare(nodes, reader);
  if (isOneBreak || alternatives.length >= MOST_ALTERNATIVES)
    yield { nodes: sureNodes(writer), refuser: reader, failing: [not(reader)] };
}
