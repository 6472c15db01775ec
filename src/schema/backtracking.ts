import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { isUnambiguous, type PatternElement } from './unambiguous.js';

// A set of characters has a bit for each of ASCII, one for all others, and one for the end of the match.
const OTHER = 1n << 128n;
const END = 1n << 129n;
const ANY = (END << 1n) - 1n;
const MAY_MATCH_OTHER = /^\.$|^\[\^|[^ -~]|\\[DWSspPux\d]/;

/** About a tenth of a second, were the bound ever met. */
const MOST_STEPS = 1e8;

const atoms = new Map<string, bigint>();

function charactersOf(atom: string, flags: string): bigint {
  let set = atoms.get(flags + atom);
  if (set === undefined) {
    const pattern = new RegExp(atom, flags);
    set = MAY_MATCH_OTHER.test(atom) ? OTHER : 0n;
    for (let code = 0; code < 128; code++) if (pattern.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
    atoms.set(flags + atom, set);
  }
  return set;
}

/**
 * The longest text on which a pattern is sure to finish quickly. It bounds the ways in which the text can be matched:
 * a choice that the next character settles leaves one way, and any other multiplies them.
 */
export function safeLength({ source, flags, unicode }: RegExp): number {
  const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  const starts = new Map<PatternElement, bigint>();

  /** What a part can start with. `END` is among them if it can match nothing. */
  const startOf = (part: PatternElement): bigint => {
    if (!starts.has(part)) starts.set(part, findStart(part));
    return starts.get(part) as bigint;
  };
  const before = (next: bigint, part: PatternElement): bigint =>
    startOf(part) & END ? (startOf(part) ^ END) | next : startOf(part);
  const findStart = (part: PatternElement): bigint => {
    if (part.type === 'Alternative') return part.elements.reduceRight(before, END);
    if (part.type === 'Quantifier') return startOf(part.element) | (part.min === 0 ? END : 0n);
    if (part.type === 'Assertion') return END;
    if (part.type === 'Backreference') return ANY;
    if (part.type === 'Character') return part.value < 128 ? 1n << BigInt(part.value) : OTHER;
    if ('alternatives' in part) return part.alternatives.reduce((set, option) => set | startOf(option), 0n);
    return charactersOf(part.raw, flags);
  };

  const clear = new Map<AST.Quantifier, boolean>();
  const isClear = (loop: AST.Quantifier): boolean => {
    if (!clear.has(loop))
      clear.set(
        loop,
        isUnambiguous(loop, startOf, (part) => Boolean(startOf(part) & END)),
      );
    return clear.get(loop) as boolean;
  };

  const stepsOn = (length: number): number => {
    // A lookaround is never gone back into, so its steps add up and do not multiply.
    let lookarounds = 0;
    /** Without `next`, nothing is settled: a lookbehind runs backwards, and a modifier changes what a class holds. */
    const waysOfAny = (options: AST.Alternative[], next: bigint | undefined): number => {
      const ways = options.map((option) => waysOf(option, next));
      let seen = 0n;
      const isSettled = options.every((option) => {
        const [start, earlier] = [next === undefined ? ANY : before(next, option), seen];
        seen |= start;
        return !(start & earlier);
      });
      return ways.reduce((all, one) => (isSettled ? Math.max(all, one) : all + one));
    };
    const waysOf = (part: PatternElement, next: bigint | undefined): number => {
      if (part.type === 'Alternative') {
        let [ways, after] = [1, next];
        for (const element of part.elements.toReversed()) {
          ways *= waysOf(element, after);
          after &&= before(after, element);
        }
        return ways;
      }
      if (part.type === 'Quantifier') {
        const [start, most] = [startOf(part.element), Math.min(part.max, part.min + length)];
        const each = waysOf(part.element, next && part.max > 1 ? next | (start & ~END) : next);
        if (each > 1 && part.max > 1 && next !== undefined && isClear(part)) return length;
        const isSettled = next !== undefined && !(start & (next | END));
        return each ** most * (isSettled ? 1 : most - part.min + 1);
      }
      if (!('alternatives' in part)) return 1;
      if (part.type !== 'Assertion') return waysOfAny(part.alternatives, next);
      const inner = waysOfAny(part.alternatives, part.kind === 'lookahead' ? END : undefined);
      const { elements, parent } = part.parent as AST.Alternative;
      const isFirst =
        parent.type === 'Pattern' &&
        elements?.slice(0, elements.indexOf(part)).every(({ type }) => type === 'Assertion');
      lookarounds += (isFirst ? 1 : (lookarounds + 1) * length) * inner;
      return 1;
    };
    const ways = waysOfAny(alternatives, /\(\?[ims-]+:/.test(source) ? undefined : END);
    const isAnchored = alternatives.every(({ elements }) => elements[0]?.raw === '^');
    return ways * (1 + lookarounds) * length * (isAnchored ? 1 : length);
  };

  let length = 0;
  for (let longer = 4; stepsOn(longer) <= MOST_STEPS; longer *= 2) length = longer;
  return length;
}
