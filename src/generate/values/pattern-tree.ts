import { patternOf } from '../../schema/schema.js';

type Form =
  | { kind: 'one'; characters: string[] }
  | { kind: 'sequence' | 'choice'; parts: Part[] }
  | { kind: 'repeat'; part: Part; from: number; to: number }
  | { kind: 'group'; part: Part; names: string[] }
  | { kind: 'ahead'; part: Part }
  | { kind: 'backreference'; name: string };

/** A piece of a regular expression, with the fewest and the most characters that it matches. */
export type Part = Form & { least: number; most: number };

/** What a character class is tried on, the plainest first. */
const ALPHABET = [
  ...'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ_-.:/+@#$%&*=!?,;~^|()[]{}<>\'"`\\ \t\néÜßЖ日😀',
];
const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|ud[89ab]\w\w\\u\w{4}|u[\da-f]{4}|x[\da-f]{2}|c[a-z]|.)`;
const ATOM = new RegExp(String.raw`\[(?:\\.|[^\]\\])*\]|${ESCAPE}|.`, 'isuy');
const OPENING = /\((?:\?(?:<?[=!]|<([^>]+)>|[a-z-]*:))?/y;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(,(\d*))?\})\??/y;
const BACKREFERENCE = /\\(?:([1-9]\d*)|k<([^>]+)>)/y;
const ANCHOR = /[$^]|\\[bB]/y;
const EMPTY: Part = { kind: 'sequence', parts: [], least: 0, most: 0 };

/** The regular expression engine itself says what a class holds, so that every escape and property is understood. */
function charactersOf(atom: string, flags: string): string[] {
  if (!/^[[\\.]/.test(atom)) return [atom];
  const test = new RegExp(`^${atom === '\\' ? '\\\\' : atom}$`, flags);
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

/** Reads a pattern as far as writing text for it needs. Anchors and negative lookarounds are left to a later test. */
export function parsePattern(source: string): Part {
  const { flags } = patternOf(source);
  let at = 0;
  let groups = 0;
  const take = (token: RegExp): RegExpExecArray | null => {
    token.lastIndex = at;
    const match = token.exec(source);
    at += match?.[0].length ?? 0;
    return match;
  };

  const atom = (): Part => {
    if (take(ANCHOR)) return EMPTY;
    const reference = take(BACKREFERENCE);
    if (reference) return { kind: 'backreference', name: reference[1] ?? reference[2] ?? '', least: 0, most: 0 };
    const [opening, name] = take(OPENING) ?? [];
    if (!opening) return { kind: 'one', characters: charactersOf(take(ATOM)?.[0] ?? '', flags), least: 1, most: 1 };
    const names = opening === '(' || name ? [String(++groups), name ?? ''] : [];
    const part = choice();
    at++;
    if (opening === '(?=') return { kind: 'ahead', part, least: 0, most: 0 };
    return opening.endsWith('!') ? EMPTY : { kind: 'group', part, names, least: part.least, most: part.most };
  };

  const repeated = (part: Part): Part => {
    const [found, sign, low, comma, high] = take(QUANTIFIER) ?? [];
    if (!found) return part;
    const from = sign ? Number(sign === '+') : Number(low);
    const to = sign === '?' ? 1 : !sign && !comma ? from : high ? Number(high) : Infinity;
    return { kind: 'repeat', part, from, to, least: times(from, part.least), most: times(to, part.most) };
  };

  const sequence = (): Part => {
    const parts: Part[] = [];
    while (at < source.length && source[at] !== '|' && source[at] !== ')') parts.push(repeated(atom()));
    const sum = (end: 'least' | 'most'): number => parts.reduce((total, part) => total + part[end], 0);
    return { kind: 'sequence', parts, least: sum('least'), most: sum('most') };
  };

  const choice = (): Part => {
    const parts = [sequence()];
    while (take(/\|/y)) parts.push(sequence());
    const [least, most] = [Math.min(...parts.map((p) => p.least)), Math.max(...parts.map((p) => p.most))];
    return parts.length === 1 ? (parts[0] as Part) : { kind: 'choice', parts, least, most };
  };

  return choice();
}
