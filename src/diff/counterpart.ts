import { namedKeys } from '../generate/rules/children.js';
import { intendedTypes, type Nodes, sureNodes } from '../generate/rules/nodes.js';
import { clashingTags } from '../generate/rules/tags.js';
import type { Solver } from '../generate/solve/solver.js';
import type { Schema } from '../schema/schema.js';

/**
 * The alternative of the reader's union that is the other version of the writer's: one of the same type, with the
 * same tag, and with the most keys in common. Undefined if there is none.
 */
export function counterpartOf(solver: Solver, writer: Nodes, branches: readonly Schema[]): Schema | undefined {
  const [types, keys] = [intendedTypes(writer), namedKeys(writer)];
  let best: { branch: Schema; score: number } | undefined;
  for (const branch of branches) {
    if (clashingTags(writer, branch).length > 0) continue;
    const nodes = sureNodes([branch]);
    if (!intendedTypes(nodes).some((type) => types.includes(type) && type !== 'null')) continue;
    const shared = namedKeys(nodes).filter((key) => keys.includes(key));
    const score = shared.length + (solver.solve([...writer, branch]) === undefined ? 0 : 0.5);
    if (!best || score > best.score) best = { branch, score };
  }
  return best?.branch;
}
