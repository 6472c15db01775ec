// Makes up keys for objects that are maps, following `propertyNames` and `patternProperties`.

import { distinct } from '../../base/json/compare.js';
import { fitsAll } from './fits.js';
import {
  additionalValueSchemas,
  flattenAllOf,
  type Goal,
  keyPatterns,
  type Nodes,
  namedKeys,
  possibleNodes,
} from './nodes.js';
import { textCandidates } from './strings.js';

/** The schemas that every key of the object must satisfy. */
export const keyNameGoal = (nodes: Nodes): Goal => nodes.flatMap((node) => node.propertyNames ?? []);

/** Up to `count` keys that satisfy a goal and are not in `taken`. */
export function generateKeys(goal: Goal, count: number, taken: readonly string[]): string[] {
  function* candidates(): Generator<string> {
    const possible = possibleNodes(goal);
    yield* possible.flatMap((node) => node.enum ?? []).filter((name) => typeof name === 'string');
    const sure = flattenAllOf(goal);
    if (sure.some((node) => node.enum)) return;
    yield 'extra';
    yield* textCandidates(sure, count + taken.length);
    for (const node of possible) if (!sure.includes(node)) yield* textCandidates([...sure, node], count);
  }
  const names: string[] = [];
  for (const name of distinct(candidates())) {
    if (taken.includes(name) || !fitsAll(name, goal)) continue;
    names.push(name);
    if (names.length >= count) break;
  }
  return names;
}

/** Keys that the nodes do not name: `count` for each of their patterns, then `count` that match none. */
export function generateUnnamedKeys(nodes: Nodes, count: number): string[] {
  const patterns = keyPatterns(nodes);
  const goals = [...patterns.map((pattern) => [{ pattern }]), patterns.map((pattern) => ({ not: { pattern } }))];
  return [...new Set(goals.flatMap((goal) => generateKeys([...keyNameGoal(nodes), ...goal], count, namedKeys(nodes))))];
}

/** Whether an object is meant as a map: its schema describes the values of unnamed keys, or no key at all. */
export function takesAnyKey(nodes: Nodes): boolean {
  if (nodes.some((node) => node.additionalProperties === false)) return false;
  return (
    additionalValueSchemas(nodes).length > 0 ||
    !possibleNodes(nodes).some((node) => node.properties ?? node.patternProperties)
  );
}
