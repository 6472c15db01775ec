// Proves that a loop in a regular expression cannot backtrack exponentially. `([a-z]+\.)+` cannot; `(a+)+` can.
import type { AST } from '@eslint-community/regexpp';

export type PatternElement = AST.Alternative | AST.Element;

/** One character of a pattern, as a state of an automaton. */
interface State {
  characters: bigint;
  next: Next;
}

/** The states that may follow. Lists are nested so that a loop can add its own start after the list is in use. */
type Next = (State | Next)[];

const MAX_STATES = 100;

const flatten = (next: Next): State[] => next.flatMap((item) => (Array.isArray(item) ? flatten(item) : item));

/**
 * True only if no text can reach a state of the loop in two ways. A backtracking matcher then tries each state at most
 * once for each character of the text. A counted repeat such as `{2,5}` is treated as an endless one.
 */
export function isUnambiguous(
  loop: AST.Quantifier,
  getCharacters: (part: PatternElement) => bigint,
  canBeEmpty: (part: PatternElement) => boolean,
): boolean {
  const states: State[] = [];
  let isSupported = true;
  /** Adds the states of a part that `next` follows, and returns those that it starts with. */
  const addStates = (part: PatternElement, next: Next): Next => {
    if (part.type === 'Alternative') return part.elements.reduceRight((after, one) => addStates(one, after), next);
    const isEmpty = part.type === 'Quantifier' ? canBeEmpty(part.element) : 'alternatives' in part && canBeEmpty(part);
    if (part.type === 'Assertion' || part.type === 'Backreference' || isEmpty) {
      isSupported = false;
      return [];
    }
    if (part.type === 'Quantifier') {
      const after = [next];
      const first = addStates(part.element, after);
      if (part.max > 1) after.push(first);
      return part.min === 0 ? [first, next] : first;
    }
    if ('alternatives' in part) return part.alternatives.map((option) => addStates(option, next));
    states.push({ characters: getCharacters(part), next });
    return states.slice(-1);
  };
  const first = addStates(loop, []);
  if (!isSupported || states.length > MAX_STATES) return false;

  // The pairs of states that one text can reach. Two ways split at a choice, and must never meet again.
  const pairs = new Map<number, [State, State]>();
  const addPair = (a: State, b: State): void => {
    if (a.characters & b.characters) pairs.set(states.indexOf(a) * MAX_STATES + states.indexOf(b), [a, b]);
  };
  for (const options of [first, ...states.map(({ next }) => next)].map(flatten)) {
    for (const [i, a] of options.entries()) for (const b of options.slice(0, i)) addPair(a, b);
  }
  for (const [a, b] of pairs.values()) {
    if (a === b) return false;
    for (const afterA of flatten(a.next)) for (const afterB of flatten(b.next)) addPair(afterA, afterB);
  }
  return true;
}
