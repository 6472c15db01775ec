import type { AST } from '@eslint-community/regexpp';

export type PatternElement = AST.Alternative | AST.Element;

/** One character of a pattern. */
interface State {
  characters: bigint;
  next: Next;
}

/** Lists are nested so that one can be filled after it is used, as a loop needs. */
type Next = (State | Next)[];

const MOST_STATES = 100;

const flatten = (next: Next): State[] => next.flatMap((item) => (Array.isArray(item) ? flatten(item) : item));

/**
 * Whether it is certain that no text leads to one character of a loop in two ways. A backtracking matcher then tries
 * each character of the loop at most once at each character of the text. Counted repeats are taken for endless ones.
 */
export function isUnambiguous(
  loop: AST.Quantifier,
  startOf: (part: PatternElement) => bigint,
  canBeEmpty: (part: PatternElement) => boolean,
): boolean {
  const states: State[] = [];
  let isPlain = true;
  const enter = (part: PatternElement, next: Next): Next => {
    if (part.type === 'Alternative') return part.elements.reduceRight((after, one) => enter(one, after), next);
    const isEmpty = part.type === 'Quantifier' ? canBeEmpty(part.element) : 'alternatives' in part && canBeEmpty(part);
    if (part.type === 'Assertion' || part.type === 'Backreference' || isEmpty) {
      isPlain = false;
      return [];
    }
    if (part.type === 'Quantifier') {
      const after = [next];
      const first = enter(part.element, after);
      if (part.max > 1) after.push(first);
      return part.min === 0 ? [first, next] : first;
    }
    if ('alternatives' in part) return part.alternatives.map((option) => enter(option, next));
    states.push({ characters: startOf(part), next });
    return states.slice(-1);
  };
  const first = enter(loop, []);
  if (!isPlain || states.length > MOST_STATES) return false;

  // The pairs of states that one text can reach. Two ways part at a choice, and must never meet again.
  const pairs = new Map<number, [State, State]>();
  const reach = (a: State, b: State): void => {
    if (a.characters & b.characters) pairs.set(states.indexOf(a) * MOST_STATES + states.indexOf(b), [a, b]);
  };
  for (const options of [first, ...states.map(({ next }) => next)].map(flatten)) {
    for (const [i, a] of options.entries()) for (const b of options.slice(0, i)) reach(a, b);
  }
  for (const [a, b] of pairs.values()) {
    if (a === b) return false;
    for (const afterA of flatten(a.next)) for (const afterB of flatten(b.next)) reach(afterA, afterB);
  }
  return true;
}
