// Finds which branch of a union in one version of a schema corresponds to a branch in the other version.
import { namedKeys } from '../generate/rules/children.js';
import { flattenAllOf, intendedTypes, type Nodes } from '../generate/rules/nodes.js';
import { clashingTags } from '../generate/rules/tags.js';
import type { Schema } from '../schema/schema.js';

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
