// Parses a regular expression into a simple tree, and generates text that matches it, at a chosen length.

import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { memoize, sumBy } from '../../base/collections.js';
import { compilePattern } from '../pattern.js';

type PartKind =
  | { kind: 'character'; characters: string[] }
  | { kind: 'sequence' | 'choice'; parts: PatternPart[] }
  | { kind: 'repeat'; part: PatternPart; from: number; to: number }
  | { kind: 'group' | 'lookahead'; part: PatternPart }
  | { kind: 'backreference'; group: PatternPart };

/** A piece of a regular expression, with the fewest and the most characters that it matches. */
type PatternPart = PartKind & { min: number; max: number };

/** The characters that are tried against a character class, the simplest first. */
const ALPHABET = [
  ...'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ_-.:/+@#$%&*=!?,;~^|()[]{}<>\'"`\\ \t\néÜßЖ日😀',
];
const EMPTY: PatternPart = { kind: 'sequence', parts: [], min: 0, max: 0 };

/** Some characters that match a class such as `[a-f]` or `\p{L}`. RegExp itself tests them, so every escape works. */
function findMatchingCharacters(atom: string, flags: string): string[] {
  const test = new RegExp(`^${atom}$`, flags);
  const escapedCodes = [...atom.matchAll(/\\[ux]\{?([\da-f]{2,5})/gi)].map(([, hex]) =>
    Number.parseInt(hex as string, 16),
  );
  const tried = new Set([...ALPHABET, ...atom, ...escapedCodes.map((code) => String.fromCodePoint(code))]);
  const found = [...tried].filter((c) => test.test(c) && !/\p{Cs}/u.test(c));
  if (found.length > 0) return found;
  for (let code = 0; found.length < 16 && code < 0x20000; code++) {
    if (test.test(String.fromCodePoint(code))) found.push(String.fromCodePoint(code));
  }
  return found.length > 0 ? found : [''];
}

/** `count * size`, except that zero times Infinity is zero. */
const repeatedLength = (count: number, size: number): number => (count === 0 || size === 0 ? 0 : count * size);

function parse(source: string): PatternPart {
  const { flags, unicode } = compilePattern(source).native;
  const groups = new Map<AST.Node, PatternPart>();
  const convertAlternatives = (alternatives: AST.Alternative[]): PatternPart => {
    const parts = alternatives.map(convertNode);
    const min = Math.min(...parts.map((part) => part.min));
    const max = Math.max(...parts.map((part) => part.max));
    return parts.length === 1 ? (parts[0] as PatternPart) : { kind: 'choice', parts, min, max };
  };
  const convertNode = (node: AST.Alternative | AST.Element): PatternPart => {
    switch (node.type) {
      case 'Alternative': {
        const parts = node.elements.map(convertNode);
        const sum = (end: 'min' | 'max'): number => sumBy(parts, (part) => part[end]);
        return { kind: 'sequence', parts, min: sum('min'), max: sum('max') };
      }
      case 'Quantifier': {
        const part = convertNode(node.element);
        const { min: from, max: to } = node;
        return {
          kind: 'repeat',
          part,
          from,
          to,
          min: repeatedLength(from, part.min),
          max: repeatedLength(to, part.max),
        };
      }
      case 'Group':
        return convertAlternatives(node.alternatives);
      case 'CapturingGroup': {
        const part = convertAlternatives(node.alternatives);
        groups.set(node, { kind: 'group', part, min: part.min, max: part.max });
        return groups.get(node) as PatternPart;
      }
      case 'Backreference': {
        const group = groups.get([node.resolved].flat()[0] as AST.Node) ?? EMPTY;
        return { kind: 'backreference', group, min: group.min, max: group.max };
      }
      case 'Assertion':
        if (node.kind !== 'lookahead' || node.negate) return EMPTY;
        return { kind: 'lookahead', part: convertAlternatives(node.alternatives), min: 0, max: 0 };
      default: {
        const characters =
          node.type === 'Character' ? [String.fromCodePoint(node.value)] : findMatchingCharacters(node.raw, flags);
        return { kind: 'character', characters, min: 1, max: 1 };
      }
    }
  };
  return convertAlternatives(new RegExpParser().parsePattern(source, 0, source.length, { unicode }).alternatives);
}

/** Anchors, lookbehinds and negative lookaheads are ignored, so the caller must test the text that it generates. */
export const parsePattern: (source: string) => PatternPart = memoize(parse, new Map());

/** The longest text that is generated for a pattern. */
export const MAX_MATCH_LENGTH = 2 ** 17;

/** The text so far, and the state that is needed to continue it. */
interface MatchInProgress {
  /** The state of the random generator. Zero always picks the first option, which is the simplest. */
  seed: number;
  preferred: RegExp | undefined;
  text: string[];
  groups?: Map<PatternPart, string[]>;
  /** The lookaheads met so far, each with its offset in the text. */
  lookaheads?: [number, PatternPart][];
}

function randomBetween(output: MatchInProgress, min: number, max: number): number {
  // Lehmer's generator, in which a seed of zero stays zero.
  output.seed = (output.seed * 48271) % 2147483647;
  return min + (output.seed % (max - min + 1));
}

const pick = <T>(output: MatchInProgress, options: T[]): T =>
  options[randomBetween(output, 0, options.length - 1)] as T;

/** Writes `count` parts with a total of `length` characters. Each leaves a length that the later parts can fill. */
function writeSequence(
  count: number,
  partAt: (i: number) => PatternPart,
  length: number,
  output: MatchInProgress,
): void {
  const end = output.text.length + length;
  const cappedMax = (part: PatternPart): number => Math.min(part.max, length);
  let laterMin = 0;
  let laterMax = 0;
  for (let i = 0; i < count; i++) {
    laterMin += partAt(i).min;
    laterMax += cappedMax(partAt(i));
  }
  for (let i = 0; i < count; i++) {
    const part = partAt(i);
    laterMin -= part.min;
    laterMax -= cappedMax(part);
    const left = end - output.text.length;
    const low = Math.min(part.max, Math.max(part.min, left - laterMax));
    const high = Math.min(part.max, left - laterMin);
    write(part, high > low ? randomBetween(output, low, high) : low, output);
  }
}

function write(part: PatternPart, length: number, output: MatchInProgress): void {
  const { preferred, text } = output;
  if (part.kind === 'character') {
    const preferredCharacters = preferred && part.characters.filter((character) => preferred.test(character));
    text.push(pick(output, preferredCharacters?.length ? preferredCharacters : part.characters));
  } else if (part.kind === 'sequence') {
    writeSequence(part.parts.length, (i) => part.parts[i] as PatternPart, length, output);
  } else if (part.kind === 'choice') {
    const fitting = part.parts.filter(({ min, max }) => min <= length && length <= max);
    write(pick(output, fitting.length > 0 ? fitting : part.parts), length, output);
  } else if (part.kind === 'repeat') {
    const fewest = Math.max(part.from, length > 0 ? Math.ceil(length / (part.part.max || 1)) || 1 : 0);
    const count = randomBetween(output, fewest, Math.max(fewest, Math.floor(length / (part.part.min || 1))));
    writeSequence(Math.min(count, part.to, MAX_MATCH_LENGTH), () => part.part, length, output);
  } else if (part.kind === 'group') {
    const start = text.length;
    write(part.part, length, output);
    output.groups ??= new Map();
    output.groups.set(part, text.slice(start));
  } else if (part.kind === 'backreference') {
    for (const character of output.groups?.get(part.group) ?? []) text.push(character);
  } else if (part.kind === 'lookahead' && (output.lookaheads?.length ?? 0) < 16) {
    output.lookaheads = [...(output.lookaheads ?? []), [text.length, part.part]];
  }
}

/** Overwrites the text with what each lookahead needs, each at a later offset so that the earlier ones survive. */
function applyLookaheads(output: MatchInProgress): string {
  const text = [...output.text];
  for (const [n, [offset, part]] of (output.lookaheads ?? []).entries()) {
    const wanted: MatchInProgress = { seed: output.seed, preferred: undefined, text: [] };
    write(part, Math.min(part.max, part.min + n, MAX_MATCH_LENGTH), wanted);
    const skipped = part.max === Infinity ? n : 0;
    for (const [i, character] of wanted.text.entries()) if (i >= skipped) text[offset + i] = character;
  }
  return text.join('');
}

/**
 * Text that very likely matches a pattern, as near to `length` as the pattern allows. Where a character class offers
 * characters that match `preferred`, it takes those.
 */
export function generateMatch(source: string, length: number, seed: number = 0, preferred?: RegExp): string {
  const tree = parsePattern(source);
  if (tree.min > MAX_MATCH_LENGTH) return '';
  const output: MatchInProgress = { seed, preferred, text: [] };
  write(tree, Math.max(tree.min, Math.min(length, tree.max, MAX_MATCH_LENGTH)), output);
  const text = output.text.join('');
  const matches = (candidate: string): boolean => compilePattern(source).test(candidate);
  const best = output.lookaheads && !matches(text) ? applyLookaheads(output) : text;
  if (length <= tree.max || length > MAX_MATCH_LENGTH) return best;
  // The pattern describes fewer characters than were asked for, but an end without ^ or $ can be padded.
  const padding = 'a'.repeat(Math.max(0, length - [...best].length));
  return [best + padding, padding + best].find(matches) ?? best;
}
