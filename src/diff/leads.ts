import { childGoal } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes, not, sureNodes } from '../generate/rules/nodes.js';
import { same, sameKeyword } from '../generate/rules/same.js';
import { alternativesOf, hasKey, strandedKeys } from '../generate/solve/choices.js';
import { faultsOf, restrictedChildren } from '../generate/solve/faults.js';
import type { Solver } from '../generate/solve/solver.js';
import type { Key } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';
import { counterpartOf } from './counterpart.js';
import { isRecursive, type Lead, leadAt, repeats, type Spot, wholeGoal } from './spot.js';

const MOST_ALTERNATIVES = 500;
/** How many paths to one pair of definitions are followed: fewer where recursion, or sheer size, offers no end of them. */
const MOST_PATHS = 50;
const FEW_PATHS = 3;
const MANY_SPOTS = 5000;

/** Walks both schemas together, outermost places first, and skips whatever they say alike. */
export function* leadsOf(solver: Solver, writer: Schema, reader: Schema): Generator<Lead> {
  const queue: Spot[] = [{ location: [], looping: false, writer: [writer], reader }];
  const visits = new Map<string, number>();

  function* compare(spot: Spot, nodes: Nodes, schema: Schema): Generator<Lead> {
    if (schema === true || nodes.some((held) => same(held, schema))) return;
    for (const node of sureNodes([schema])) {
      if (nodes.some((held) => same(held, node))) continue;
      const lead = (failing: Goal, keyword?: string, key?: Key): Lead =>
        leadAt(spot, nodes, node, failing, keyword, key);
      const shared = (keyword: keyof SchemaNode): boolean => nodes.some((held) => sameKeyword(held, node, keyword));
      for (const { keyword, rule, key } of faultsOf(node, nodes)) {
        if (/contains/i.test(keyword) || !shared(keyword)) yield lead([rule], keyword, key);
      }
      for (const [key, child] of restrictedChildren(node, nodes)) {
        const location = [...spot.location, key];
        queue.push({
          above: { spot, nodes, node },
          looping: spot.looping,
          location,
          writer: childGoal(nodes, key),
          reader: child,
        });
      }
      for (const [key, failing] of strandedKeys(node)) yield lead(failing, undefined, key);
      if (node.not !== undefined && !shared('not')) yield lead([node.not], 'not');
      if (node.anyOf && !shared('anyOf')) yield* compareUnion(spot, nodes, node, node.anyOf);
      if (node.oneOf && !shared('oneOf')) {
        yield* compareUnion(spot, nodes, node, node.oneOf);
        const open = node.oneOf.filter((branch) => solver.solve([...nodes, branch]) !== undefined);
        for (const [i, branch] of open.entries()) {
          for (const other of open.slice(0, i)) yield lead([other, branch], 'oneOf');
        }
      }
      if (node.if !== undefined) {
        const twins = nodes.filter((held) => sameKeyword(held, node, 'if'));
        yield* assuming(spot, nodes, [node.if, ...twins.map((twin) => twin.then ?? true)], node.then);
        yield* assuming(spot, nodes, [not(node.if), ...twins.map((twin) => twin.else ?? true)], node.else);
      }
      for (const [key, inner] of shared('dependentSchemas') ? [] : Object.entries(node.dependentSchemas ?? {})) {
        const twins = nodes.flatMap((held) => Object.entries(held.dependentSchemas ?? {})).filter(([k]) => k === key);
        yield* assuming(spot, nodes, [hasKey(key), ...twins.map(([, twin]) => twin)], inner);
      }
    }
  }

  function* assuming(spot: Spot, nodes: Nodes, more: Goal, schema: Schema = true): Generator<Lead> {
    yield* compare(spot, sureNodes([...nodes, ...more]), schema);
  }

  function* compareUnion(spot: Spot, nodes: Nodes, node: SchemaNode, branches: Schema[]): Generator<Lead> {
    if (branches.some((branch) => branch === true || nodes.some((held) => same(held, branch)))) return;
    // Going into the alternative that changed tells its breaks apart. A payload must fail the others as well.
    const counterpart = counterpartOf(solver, nodes, branches);
    const others = branches.filter((branch) => branch !== counterpart).map(not);
    if (counterpart !== undefined) yield* assuming(spot, nodes, others, counterpart);
    else yield leadAt(spot, nodes, node, others);
  }

  for (const [index, spot] of queue.entries()) {
    if (spot.writer.some((held) => held === false || same(held, spot.reader))) continue;
    // A key that one side knows nothing of is one break, however much the other side says about it.
    if (spot.reader === false || (spot.above && spot.writer.length === 0)) {
      yield leadAt(spot, sureNodes(spot.writer), spot.reader, [not(spot.reader)]);
      continue;
    }
    const pair = keyOf([...spot.writer, spot.reader]);
    const paths = visits.get(pair) ?? 0;
    spot.looping ||= isRecursive(spot.reader);
    if (paths >= (spot.looping || index > MANY_SPOTS ? FEW_PATHS : MOST_PATHS) || repeats(spot)) continue;
    // A path that no payload can take must not use up one of the few.
    const { surrenders } = solver;
    if (solver.solve(wholeGoal(spot, spot.writer)) === undefined && solver.surrenders === surrenders) continue;
    visits.set(pair, paths + 1);
    const alternatives = alternativesOf(spot.writer, MOST_ALTERNATIVES);
    for (const nodes of alternatives) yield* compare(spot, nodes, spot.reader);
    if (alternatives.length >= MOST_ALTERNATIVES)
      yield leadAt(spot, sureNodes(spot.writer), spot.reader, [not(spot.reader)]);
  }
}
