import { keyPatterns, namedKeys, otherValues } from '../rules/children.js';
import { distinct } from '../rules/fingerprint.js';
import { fitsAll } from '../rules/fits.js';
import { type Goal, type Nodes, possibleNodes, sureNodes } from '../rules/nodes.js';
import { textCandidates } from '../values/text.js';

export const nameGoal = (nodes: Nodes): Goal => nodes.flatMap((node) => node.propertyNames ?? []);

/** Up to `count` keys that satisfy a goal and are not in `taken`. */
export function namesFor(goal: Goal, count: number, taken: readonly string[]): string[] {
  function* candidates(): Generator<string> {
    const possible = possibleNodes(goal);
    yield* possible.flatMap((node) => node.enum ?? []).filter((name) => typeof name === 'string');
    const sure = sureNodes(goal);
    if (sure.some((node) => node.enum)) return;
    yield 'extra';
    yield* textCandidates(sure, count + taken.length);
    for (const node of possible) if (!sure.includes(node)) yield* textCandidates([...sure, node], count);
  }
  const names: string[] = [];
  for (const name of distinct(candidates())) {
    if (!taken.includes(name) && fitsAll(name, goal) && names.push(name) >= count) break;
  }
  return names;
}

/** Keys that the nodes do not name: `count` for each of their patterns, then `count` that match none. */
export function unnamedKeys(nodes: Nodes, count: number): string[] {
  const [names, taken, patterns] = [nameGoal(nodes), namedKeys(nodes), keyPatterns(nodes)];
  const goals = [...patterns.map((pattern) => [{ pattern }]), patterns.map((pattern) => ({ not: { pattern } }))];
  return [...new Set(goals.flatMap((goal) => namesFor([...names, ...goal], count, taken)))];
}

/** Whether the object is meant to hold keys of any name: it describes their values, or has no `properties` at all. */
export function takesAnyKey(nodes: Nodes): boolean {
  if (nodes.some((node) => node.additionalProperties === false)) return false;
  return (
    otherValues(nodes).length > 0 || !possibleNodes(nodes).some((node) => node.properties ?? node.patternProperties)
  );
}
