// Parses a regular expression into a simple tree, from which matching text can be generated.

import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { memoize } from '../../json/memoize.js';
import { compilePattern } from '../../schema/pattern.js';

type PartKind =
  | { kind: 'character'; characters: string[] }
  | { kind: 'sequence' | 'choice'; parts: PatternPart[] }
  | { kind: 'repeat'; part: PatternPart; from: number; to: number }
  | { kind: 'group' | 'lookahead'; part: PatternPart }
  | { kind: 'backreference'; group: PatternPart };

/** A piece of a regular expression, with the fewest and the most characters that it matches. */
export type PatternPart = PartKind & { min: number; max: number };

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
  const { flags, unicode } = compilePattern(source);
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
        const sum = (end: 'min' | 'max'): number => parts.reduce((total, part) => total + part[end], 0);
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
