import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { patternOf } from '../../schema/pattern.js';

type Form =
  | { kind: 'one'; characters: string[] }
  | { kind: 'sequence' | 'choice'; parts: PatternPart[] }
  | { kind: 'repeat'; part: PatternPart; from: number; to: number }
  | { kind: 'group' | 'ahead'; part: PatternPart }
  | { kind: 'backreference'; group: PatternPart };

/** A piece of a regular expression, with the fewest and the most characters that it matches. */
export type PatternPart = Form & { least: number; most: number };

/** What a character class is tried on, the plainest first. */
const ALPHABET = [
  ...'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ_-.:/+@#$%&*=!?,;~^|()[]{}<>\'"`\\ \t\néÜßЖ日😀',
];
const EMPTY: PatternPart = { kind: 'sequence', parts: [], least: 0, most: 0 };

/** The regular expression engine itself says what a class holds, so that every escape and property is understood. */
function charactersOf(atom: string, flags: string): string[] {
  const test = new RegExp(`^${atom}$`, flags);
  const spelled = [...atom.matchAll(/\\[ux]\{?([\da-f]{2,5})/gi)].map(([, hex]) => Number.parseInt(hex as string, 16));
  const tried = new Set([...ALPHABET, ...atom, ...spelled.map((code) => String.fromCodePoint(code))]);
  const found = [...tried].filter((c) => test.test(c) && !/\p{Cs}/u.test(c));
  const wanted = found.length > 0 ? 0 : 16;
  for (let code = 0; found.length < wanted && code < 0x20000; code++) {
    if (test.test(String.fromCodePoint(code))) found.push(String.fromCodePoint(code));
  }
  return found.length > 0 ? found : [''];
}

const times = (count: number, size: number): number => (count === 0 || size === 0 ? 0 : count * size);

function parse(source: string): PatternPart {
  const { flags, unicode } = patternOf(source);
  const groups = new Map<AST.Node, PatternPart>();
  const choiceOf = (alternatives: AST.Alternative[]): PatternPart => {
    const parts = alternatives.map(partOf);
    const [least, most] = [Math.min(...parts.map((p) => p.least)), Math.max(...parts.map((p) => p.most))];
    return parts.length === 1 ? (parts[0] as PatternPart) : { kind: 'choice', parts, least, most };
  };
  const partOf = (node: AST.Alternative | AST.Element): PatternPart => {
    switch (node.type) {
      case 'Alternative': {
        const parts = node.elements.map(partOf);
        const sum = (end: 'least' | 'most'): number => parts.reduce((total, part) => total + part[end], 0);
        return { kind: 'sequence', parts, least: sum('least'), most: sum('most') };
      }
      case 'Quantifier': {
        const [part, from, to] = [partOf(node.element), node.min, node.max];
        return { kind: 'repeat', part, from, to, least: times(from, part.least), most: times(to, part.most) };
      }
      case 'Group':
        return choiceOf(node.alternatives);
      case 'CapturingGroup': {
        const part = choiceOf(node.alternatives);
        return groups.set(node, { kind: 'group', part, least: part.least, most: part.most }).get(node) as PatternPart;
      }
      case 'Backreference': {
        const group = groups.get([node.resolved].flat()[0] as AST.Node) ?? EMPTY;
        return { kind: 'backreference', group, least: group.least, most: group.most };
      }
      case 'Assertion':
        if (node.kind !== 'lookahead' || node.negate) return EMPTY;
        return { kind: 'ahead', part: choiceOf(node.alternatives), least: 0, most: 0 };
      default: {
        const characters =
          node.type === 'Character' ? [String.fromCodePoint(node.value)] : charactersOf(node.raw, flags);
        return { kind: 'one', characters, least: 1, most: 1 };
      }
    }
  };
  return choiceOf(new RegExpParser().parsePattern(source, 0, source.length, { unicode }).alternatives);
}

const trees = new Map<string, PatternPart>();

/** A pattern, as far as writing text for it needs. Anchors and negative lookarounds are left to a later test. */
export function treeOf(source: string): PatternPart {
  if (!trees.has(source)) trees.set(source, parse(source));
  return trees.get(source) as PatternPart;
}
