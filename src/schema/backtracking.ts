// Estimates how long a text a regular expression can match without backtracking for too long. Up to that length,
// it is run directly, which is much cheaper than running it under a time limit.
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { isUnambiguous, type PatternElement } from './unambiguous.js';

// A set of characters is a bigint. It has a bit for each ASCII character, one for all others, and one for the end.
const NON_ASCII = 1n << 128n;
const END = 1n << 129n;
const ANY = (END << 1n) - 1n;
const MAY_MATCH_NON_ASCII = /^\.$|^\[\^|[^ -~]|\\[DWSspPux\d]/;

/** A match of this many steps takes about a tenth of a second. */
const MAX_STEPS = 1e8;

const characterSets = new Map<string, bigint>();

/** The characters that a class such as `[a-z]` or `\d` matches. */
function getCharacterSet(atom: string, flags: string): bigint {
  let set = characterSets.get(flags + atom);
  if (set === undefined) {
    const pattern = new RegExp(atom, flags);
    set = MAY_MATCH_NON_ASCII.test(atom) ? NON_ASCII : 0n;
    for (let code = 0; code < 128; code++) if (pattern.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
    characterSets.set(flags + atom, set);
  }
  return set;
}

/**
 * The length of the longest text on which a pattern is sure to finish quickly. It counts the ways in which a text could
 * be matched. A choice that the next character decides, as in `a|b`, leaves one way. Any other multiplies them.
 */
export function findSafeLength({ source, flags, unicode }: RegExp): number {
  const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  const firstCharacters = new Map<PatternElement, bigint>();

  /** The characters that a part can start with. `END` is among them if it can match nothing. */
  const getFirstCharacters = (part: PatternElement): bigint => {
    if (!firstCharacters.has(part)) firstCharacters.set(part, findFirstCharacters(part));
    return firstCharacters.get(part) as bigint;
  };
  /** The first characters of `part` followed by something that starts with one of `next`. */
  const prepend = (next: bigint, part: PatternElement): bigint =>
    getFirstCharacters(part) & END ? (getFirstCharacters(part) ^ END) | next : getFirstCharacters(part);
  const findFirstCharacters = (part: PatternElement): bigint => {
    if (part.type === 'Alternative') return part.elements.reduceRight(prepend, END);
    if (part.type === 'Quantifier') return getFirstCharacters(part.element) | (part.min === 0 ? END : 0n);
    if (part.type === 'Assertion') return END;
    if (part.type === 'Backreference') return ANY;
    if (part.type === 'Character') return part.value < 128 ? 1n << BigInt(part.value) : NON_ASCII;
    if ('alternatives' in part) return part.alternatives.reduce((set, option) => set | getFirstCharacters(option), 0n);
    return getCharacterSet(part.raw, flags);
  };

  const unambiguousLoops = new Map<AST.Quantifier, boolean>();
  const isLoopUnambiguous = (loop: AST.Quantifier): boolean => {
    if (!unambiguousLoops.has(loop))
      unambiguousLoops.set(
        loop,
        isUnambiguous(loop, getFirstCharacters, (part) => Boolean(getFirstCharacters(part) & END)),
      );
    return unambiguousLoops.get(loop) as boolean;
  };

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
