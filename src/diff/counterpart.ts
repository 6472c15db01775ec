import { childGoal, namedKeys } from '../generate/rules/children.js';
import { intendedTypes, type Nodes, sureNodes } from '../generate/rules/nodes.js';
import type { Solver } from '../generate/solve/solver.js';
import type { Schema } from '../schema/schema.js';

/**
 * The alternative of the reader's union that is the other version of the writer's: one of the same type, with the
 * same tag, and with the most keys in common. Undefined if there is none.
 */
export function counterpartOf(solver: Solver, writer: Nodes, branches: readonly Schema[]): Schema | undefined {
  const [types, keys] = [intendedTypes(writer), namedKeys(writer)];
  const isTag = (nodes: Nodes, key: string): boolean =>
    sureNodes(childGoal(nodes, key)).some((node) => node.enum?.length === 1);
  let best: { branch: Schema; score: number } | undefined;
  for (const branch of branches) {
    const nodes = sureNodes([branch]);
    if (!intendedTypes(nodes).some((type) => types.includes(type) && type !== 'null')) continue;
    const shared = namedKeys(nodes).filter((key) => keys.includes(key));
    const tags = shared.filter((key) => isTag(writer, key) && isTag(nodes, key));
    const clash = (key: string): boolean =>
      solver.solve([...childGoal(writer, key), ...childGoal(nodes, key)]) === undefined;
    if (tags.some(clash)) continue;
    const score = shared.length + (solver.solve([...writer, branch]) === undefined ? 0 : 0.5);
    if (!best || score > best.score) best = { branch, score };
  }
  return best?.branch;
}
