// Runs a schema's regular expressions so that one which backtracks ends in an error and not in a hang. A match runs
// directly where it is sure to be quick, and otherwise under a time limit.

import { type Context, createContext, Script } from 'node:vm';
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { getOrCreate, memoize } from '../base/collections.js';
import { FourcellError } from '../base/problems/error.js';
import { formatCount, shorten } from '../base/problems/words.js';

type PatternElement = AST.Alternative | AST.Element;

// A set of characters is a bigint. It has a bit for each ASCII character, one for all others, and one for the end.
const NON_ASCII = 1n << 128n;
const END = 1n << 129n;
const ANY = (END << 1n) - 1n;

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
function isUnambiguous(loop: AST.Quantifier, getCharacters: (part: PatternElement) => bigint): boolean {
  const canBeEmpty = (part: PatternElement): boolean => Boolean(getCharacters(part) & END);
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

const MAY_MATCH_NON_ASCII = /^\.$|^\[\^|[^ -~]|\\[DWSspPux\d]/;

/** A match of this many steps takes about a tenth of a second. */
const MAX_STEPS = 1e8;

const characterSets = new Map<string, bigint>();

/** The characters that a class such as `[a-z]` or `\d` matches. */
function getCharacterSet(atom: string, flags: string): bigint {
  return getOrCreate(characterSets, flags + atom, () => {
    const pattern = new RegExp(atom, flags);
    let set = MAY_MATCH_NON_ASCII.test(atom) ? NON_ASCII : 0n;
    for (let code = 0; code < 128; code++) if (pattern.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
    return set;
  });
}

/**
 * The length of the longest text on which a pattern is sure to finish quickly. It counts the ways in which a text could
 * be matched. A choice that the next character decides, as in `a|b`, leaves one way. Any other multiplies them.
 */
export function findSafeLength({ source, flags, unicode }: RegExp): number {
  const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, { unicode });

  /** The characters that a part can start with. `END` is among them if it can match nothing. */
  const getFirstCharacters = memoize((part: PatternElement): bigint => {
    if (part.type === 'Alternative') return part.elements.reduceRight(prepend, END);
    if (part.type === 'Quantifier') return getFirstCharacters(part.element) | (part.min === 0 ? END : 0n);
    if (part.type === 'Assertion') return END;
    if (part.type === 'Backreference') return ANY;
    if (part.type === 'Character') return part.value < 128 ? 1n << BigInt(part.value) : NON_ASCII;
    if ('alternatives' in part) return part.alternatives.reduce((set, option) => set | getFirstCharacters(option), 0n);
    return getCharacterSet(part.raw, flags);
  });
  /** The first characters of `part` followed by something that starts with one of `next`. */
  const prepend = (next: bigint, part: PatternElement): bigint =>
    getFirstCharacters(part) & END ? (getFirstCharacters(part) ^ END) | next : getFirstCharacters(part);
  const isLoopUnambiguous = memoize((loop: AST.Quantifier) => isUnambiguous(loop, getFirstCharacters));

  const estimateSteps = (length: number): number => {
    // The matcher never backtracks into a lookaround, so its steps are added and not multiplied.
    let lookarounds = 0;
    // `next` is the set of characters that may follow. It is undefined where no character can decide a choice: in a
    // lookbehind, which runs backwards, and under a modifier such as `(?i:`, which changes what a class matches.
    const countWaysOfAny = (options: AST.Alternative[], next: bigint | undefined): number => {
      const ways = options.map((option) => countWays(option, next));
      let seen = 0n;
      const nextCharacterDecides = options.every((option) => {
        const start = next === undefined ? ANY : prepend(next, option);
        const overlaps = (start & seen) !== 0n;
        seen |= start;
        return !overlaps;
      });
      return ways.reduce((all, one) => (nextCharacterDecides ? Math.max(all, one) : all + one));
    };
    const countWays = (part: PatternElement, next: bigint | undefined): number => {
      if (part.type === 'Alternative') {
        let ways = 1;
        let after = next;
        for (const element of part.elements.toReversed()) {
          ways *= countWays(element, after);
          after &&= prepend(after, element);
        }
        return ways;
      }
      if (part.type === 'Quantifier') {
        const start = getFirstCharacters(part.element);
        const maxRepeats = Math.min(part.max, part.min + length);
        const waysPerRepeat = countWays(part.element, next && part.max > 1 ? next | (start & ~END) : next);
        if (waysPerRepeat > 1 && part.max > 1 && next !== undefined && isLoopUnambiguous(part)) return length;
        const nextCharacterDecides = next !== undefined && !(start & (next | END));
        return waysPerRepeat ** maxRepeats * (nextCharacterDecides ? 1 : maxRepeats - part.min + 1);
      }
      if (!('alternatives' in part)) return 1;
      if (part.type !== 'Assertion') return countWaysOfAny(part.alternatives, next);
      const inner = countWaysOfAny(part.alternatives, part.kind === 'lookahead' ? END : undefined);
      const { elements, parent } = part.parent as AST.Alternative;
      const isFirst =
        parent.type === 'Pattern' &&
        elements?.slice(0, elements.indexOf(part)).every(({ type }) => type === 'Assertion');
      lookarounds += (isFirst ? 1 : (lookarounds + 1) * length) * inner;
      return 1;
    };
    const ways = countWaysOfAny(alternatives, /\(\?[ims-]+:/.test(source) ? undefined : END);
    const isAnchored = alternatives.every(({ elements }) => elements[0]?.raw === '^');
    return ways * (1 + lookarounds) * length * (isAnchored ? 1 : length);
  };

  let length = 0;
  for (let longer = 4; estimateSteps(longer) <= MAX_STEPS; longer *= 2) length = longer;
  return length;
}

/** The time that all slow matches of one pattern may take together. */
const TIME_BUDGET_MS = 3000;
/** A match is slow if it takes longer than this plus a microsecond for each character. */
const SLOW_MS = 100;

let timedRunner: { context: Context; script: Script } | undefined;

class Pattern {
  readonly native: RegExp;
  /** Texts up to this length need no time limit. It is worked out at the first match. */
  private safeLength = -1;
  private remainingMs = TIME_BUDGET_MS;

  constructor(source: string) {
    try {
      this.native = new RegExp(source, 'u');
    } catch {
      // Published schemas hold escapes such as `\_`, which only the older syntax allows.
      this.native = new RegExp(source);
    }
  }

  test(text: string): boolean {
    if (this.safeLength < 0) this.safeLength = findSafeLength(this.native);
    return text.length <= this.safeLength ? this.native.test(text) : this.testWithTimeLimit(text);
  }

  /** Ajv keeps one pattern for each result of this. Without it, every pattern of a schema would run as the first. */
  toString(): string {
    return String(this.native);
  }

  /** Node can stop a match only inside a script with a timeout. That starts a thread each time, so it is slow. */
  private testWithTimeLimit(text: string): boolean {
    timedRunner ??= { context: createContext(), script: new Script('match()') };
    timedRunner.context.match = () => this.native.test(text);
    const start = performance.now();
    const usualMs = SLOW_MS + text.length / 1000;
    try {
      const matches = timedRunner.script.runInContext(timedRunner.context, {
        timeout: Math.ceil(usualMs + this.remainingMs),
      });
      this.remainingMs = Math.max(0, this.remainingMs - Math.max(0, performance.now() - start - usualMs));
      return matches;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw thrown;
      this.remainingMs = TIME_BUDGET_MS;
      throw new FourcellError(
        'invalid-schema',
        `the pattern ${shorten(this.native.source, 100)} takes too long on a text of ${formatCount(text.length, 'character')}`,
        'It backtracks. Rewrite it so that text can match in only one way: (a+)+ as a+.',
      );
    }
  }
}

export const compilePattern: (source: string) => Pattern = memoize((source) => new Pattern(source), new Map());
