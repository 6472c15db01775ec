import { childGoal } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes, not, sureNodes } from '../generate/rules/nodes.js';
import { same, sameKeyword } from '../generate/rules/same.js';
import { mayOverlap } from '../generate/rules/tags.js';
import { alternativesOf, hasKey, strandedKeys } from '../generate/solve/branchings.js';
import type { Solver } from '../generate/solve/solver.js';
import { restrictedChildren, violationsOf } from '../generate/solve/violations.js';
import type { Key } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';
import { type Comparison, type PossibleBreak, possibleBreakAt, reachingGoal, repeats } from './comparison.js';
import { counterpartOf } from './counterpart.js';
import { isRecursive } from './recursion.js';

const MOST_ALTERNATIVES = 500;
/** How many paths to one pair of definitions are followed: fewer where recursion, or sheer size, offers no end of them. */
const MOST_PATHS = 50;
const FEW_PATHS = 3;
const MANY_COMPARISONS = 5000;

/** Walks both schemas together, outermost places first, and skips whatever they say alike. */
export function* possibleBreaksOf(solver: Solver, writer: Schema, reader: Schema): Generator<PossibleBreak> {
  const queue: Comparison[] = [{ location: [], looping: false, writer: [writer], reader }];
  const visits = new Map<string, number>();

  function* compare(site: Comparison, nodes: Nodes, schema: Schema): Generator<PossibleBreak> {
    if (schema === true || nodes.some((held) => same(held, schema))) return;
    for (const node of sureNodes([schema])) {
      if (nodes.some((held) => same(held, node))) continue;
      const suspect = (failing: Goal, keyword?: string, key?: Key): PossibleBreak =>
        possibleBreakAt(site, nodes, node, failing, keyword, key);
      const shared = (keyword: keyof SchemaNode): boolean => nodes.some((held) => sameKeyword(held, node, keyword));
      for (const { keyword, rule, key } of violationsOf(node, nodes)) {
        if (/contains/i.test(keyword) || !shared(keyword)) yield suspect([rule], keyword, key);
      }
      for (const [key, child] of restrictedChildren(node, nodes)) {
        const location = [...site.location, key];
        queue.push({
          above: { site, nodes, node },
          looping: site.looping,
          location,
          writer: childGoal(nodes, key),
          reader: child,
        });
      }
      for (const [key, failing] of strandedKeys(node)) yield suspect(failing, undefined, key);
      if (node.not !== undefined && !shared('not')) yield suspect([node.not], 'not');
      if (node.anyOf && !shared('anyOf')) yield* compareUnion(site, nodes, node, node.anyOf);
      if (node.oneOf && !shared('oneOf')) {
        yield* compareUnion(site, nodes, node, node.oneOf);
        const open = node.oneOf.filter(
          (branch) => mayOverlap(nodes, branch) && solver.solve([...nodes, branch]) !== undefined,
        );
        for (const [i, branch] of open.entries()) {
          for (const other of open.slice(0, i)) if (mayOverlap(other, branch)) yield suspect([other, branch], 'oneOf');
        }
      }
      if (node.if !== undefined) {
        const twins = nodes.filter((held) => sameKeyword(held, node, 'if'));
        yield* assuming(site, nodes, [node.if, ...twins.map((twin) => twin.then ?? true)], node.then);
        yield* assuming(site, nodes, [not(node.if), ...twins.map((twin) => twin.else ?? true)], node.else);
      }
      for (const [key, inner] of shared('dependentSchemas') ? [] : Object.entries(node.dependentSchemas ?? {})) {
        const twins = nodes.flatMap((held) => Object.entries(held.dependentSchemas ?? {})).filter(([k]) => k === key);
        yield* assuming(site, nodes, [hasKey(key), ...twins.map(([, twin]) => twin)], inner);
      }
    }
  }

  function* assuming(site: Comparison, nodes: Nodes, more: Goal, schema: Schema = true): Generator<PossibleBreak> {
    yield* compare(site, sureNodes([...nodes, ...more]), schema);
  }

  function* compareUnion(site: Comparison, nodes: Nodes, node: SchemaNode, union: Schema[]): Generator<PossibleBreak> {
    const branches = union.filter((branch) => mayOverlap(nodes, branch));
    if (branches.some((branch) => branch === true || nodes.some((held) => same(held, branch)))) return;
    // Going into the alternative that changed tells its breaks apart. A payload must fail the others as well.
    const counterpart = counterpartOf(solver, nodes, branches);
    const others = branches.filter((branch) => branch !== counterpart).map(not);
    if (counterpart !== undefined) yield* assuming(site, nodes, others, counterpart);
    else yield possibleBreakAt(site, nodes, node, others);
  }

  for (const [index, site] of queue.entries()) {
    if (site.writer.some((held) => held === false || same(held, site.reader))) continue;
    // A key that one side knows nothing of is one break, however much the other side says about it.
    if (site.reader === false || (site.above && site.writer.length === 0)) {
      yield possibleBreakAt(site, sureNodes(site.writer), site.reader, [not(site.reader)]);
      continue;
    }
    const pair = keyOf([...site.writer, site.reader]);
    const paths = visits.get(pair) ?? 0;
    site.looping ||= isRecursive(site.reader);
    if (paths >= (site.looping || index > MANY_COMPARISONS ? FEW_PATHS : MOST_PATHS) || (site.looping && repeats(site)))
      continue;
    // A path that no payload can take must not use up one of the few.
    const { limitsMet } = solver;
    if (solver.solve(reachingGoal(site)) === undefined && solver.limitsMet === limitsMet) continue;
    visits.set(pair, paths + 1);
    const alternatives = alternativesOf(site.writer, MOST_ALTERNATIVES);
    for (const nodes of alternatives) yield* compare(site, nodes, site.reader);
    if (alternatives.length >= MOST_ALTERNATIVES)
      yield possibleBreakAt(site, sureNodes(site.writer), site.reader, [not(site.reader)]);
  }
}
