// Generates strings for a schema: simple ones for the solver, edge cases, and random ones.

import { type Arbitrary, constantFrom, integer, nat, oneof, tuple } from 'fast-check';
import { drawForever, fromDraws, weighted } from './draws.js';
import { findTextFormat } from './formats.js';
import { type Nodes, sizeLimits } from './nodes.js';
import { generateMatch, parsePattern } from './patterns.js';

/** The longest text that the solver builds. It is long enough to exceed a `maxLength` of 2 ** 24. */
export const MAX_TEXT_LENGTH = 2 ** 24 + 1;
const MAX_EDGE_LENGTH = 70_000;

/** Texts that code often damages or mistakes for something else, the likeliest first. */
const TRICKY_TEXTS = [
  ...['007', 'Zoë 日本語 😀', ' a b ', '1e3', '12345678901234567890', 'aB', '0', 'é', '😀', ' '],
  ...['1.10', '-1', 'A', 'a'],
  ...['a"b\\c', 'a,b;c|d', 'a\nb', 'a\tb', "<a>&'", 'null', 'true', 'NaN', '0x10', '1,000', '+1', '9007199254740993'],
  ...['e\u0301', 'İß', 'a.b/c', 'a_b-c', '%20', '$&', '2024-01-15'],
];
const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const ALPHABETS = constantFrom(
  ...[
    LETTERS,
    LETTERS.toUpperCase(),
    `${LETTERS}${LETTERS.toUpperCase()}0123456789`,
    `${LETTERS}     `,
    '0123456789',
    `abcXYZ019 !"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
    'aeZ éüßñİЖя日本語אب€😀𝒳\u00a0\n\t',
  ].map((alphabet) => [...alphabet]),
);

/** One random number is large enough to choose four characters of any alphabet. */
const CHARACTER_CODES = nat();

export const listPatterns = (nodes: Nodes): string[] => nodes.flatMap((node) => node.pattern ?? []);
const listFormats = (nodes: Nodes) => nodes.flatMap((node) => findTextFormat(node.format) ?? []);
const listExamples = (nodes: Nodes): string[] =>
  nodes.flatMap((node) => node.examples ?? []).filter((example) => typeof example === 'string');

function padText(text: string, length: number): string {
  return text + 'a'.repeat(Math.max(0, length - [...text].length));
}

/** Random lengths: mostly up to 12 more than the minimum, and sometimes up to 80 more. */
function lengthArbitrary(min: number, max: number): Arbitrary<number> {
  const upTo = (more: number): Arbitrary<number> =>
    integer({ min: Math.min(min, max, MAX_EDGE_LENGTH), max: Math.min(min + more, max, MAX_EDGE_LENGTH) });
  return max > min + 12 ? oneof({ weight: 9, arbitrary: upTo(12) }, upTo(80)) : upTo(12);
}

/** Random matches of a pattern. fast-check's `stringMatching` has no minimum length, lookaheads or backreferences. */
function patternArbitrary(source: string, min: number, max: number): Arbitrary<string> {
  const tree = parsePattern(source);
  const from = Math.max(min, tree.min);
  // If the pattern lacks ^ or $, half of the texts may be longer than the part that it describes.
  const exactLengths = lengthArbitrary(from, Math.min(max, Math.max(from, tree.max)));
  const lengths =
    source.endsWith('$') && source.startsWith('^') ? exactLengths : oneof(exactLengths, lengthArbitrary(from, max));
  return tuple(lengths, nat()).map(([length, seed]) => generateMatch(source, length, seed));
}

/** Random text for the nodes. If they have a pattern or a format, some of it may fail them. */
export function textArbitrary(nodes: Nodes): Arbitrary<string> {
  const [min, max] = sizeLimits(nodes, 'Length');
  const patterned = listPatterns(nodes).map((source) => patternArbitrary(source, min, max));
  const sources = [...listFormats(nodes).map((format) => format.arbitrary()), ...patterned];
  if (patterned.length > 1) sources.push(tuple(...patterned).map((texts) => texts.join('')));
  if (sources.length > 0) return sources.length > 1 ? oneof(...sources) : (sources[0] as Arbitrary<string>);

  const tricky = [...TRICKY_TEXTS, ...listExamples(nodes)].filter((t) => [...t].length >= min && t.length <= max);
  const lengths = lengthArbitrary(min, max);
  // fast-check's `string` is not used: its records for shrinking cost more than all the rest of a payload.
  const plain = fromDraws((draw) => {
    const alphabet = draw(ALPHABETS);
    let text = '';
    let code = 0;
    const length = draw(lengths);
    for (let at = 0; at < length; at++) {
      code = at % 4 === 0 ? draw(CHARACTER_CODES) : Math.floor(code / alphabet.length);
      text += alphabet[code % alphabet.length];
    }
    return text;
  });
  if (tricky.length === 0) return plain;
  return weighted([
    [12, plain],
    [1, constantFrom(...tricky)],
  ]) as Arbitrary<string>;
}

function* textsOfLength(nodes: Nodes, length: number): Generator<string> {
  for (const { withLength } of listFormats(nodes)) if (withLength) yield withLength(length);
  for (const source of listPatterns(nodes)) yield generateMatch(source, length);
  yield 'a'.repeat(length);
}

/** Texts for the solver to try, the simplest first. At least `count` of them differ, if the schema allows that many. */
export function* textCandidates(nodes: Nodes, count: number): Generator<string> {
  const [min, max] = sizeLimits(nodes, 'Length');
  if (min > max || min > MAX_TEXT_LENGTH) return;
  const shortest = Math.min(max, Math.max(min, 1));
  for (const { edges } of listFormats(nodes)) yield* edges;
  yield* textsOfLength(nodes, shortest);
  yield* listExamples(nodes);
  if (min > MAX_EDGE_LENGTH) return;

  const hasShape = listPatterns(nodes).length + listFormats(nodes).length > 0;
  if (!hasShape) for (let n = 1; n <= count; n++) yield (n + 10).toString(36).padStart(min, 'a');
  for (const text of ['', ...TRICKY_TEXTS]) yield padText(text, min);
  const draws = drawForever(textArbitrary(nodes), 1);
  for (let n = (min > 1000 ? 10 : 400) + 3 * count; n > 0; n--) yield draws.next().value;
  const forbiddenPatterns = nodes.flatMap((node) => (typeof node.not === 'object' ? (node.not.pattern ?? []) : []));
  const longestMatches = [...listPatterns(nodes), ...forbiddenPatterns].map((source) => parsePattern(source).max);
  const lengths = longestMatches.flatMap((length) => [length, length + 1]);
  for (const length of [...lengths, max, 300]) if (length <= MAX_EDGE_LENGTH) yield* textsOfLength(nodes, length);
}

/** Edge cases for a string, those most likely to expose a bug first. The caller drops those that fail the schema. */
export function textEdges(nodes: Nodes): string[] {
  const [min, max] = sizeLimits(nodes, 'Length');
  if (min > MAX_EDGE_LENGTH) return [];
  const patterns = listPatterns(nodes);
  const longest = Math.min(max, ...patterns.map((source) => parsePattern(source).max));
  const longLength = longest <= MAX_EDGE_LENGTH ? longest : 300;
  const withLength = (length: number): string[] => (length < 0 ? [] : [...textsOfLength(nodes, length)]);
  const preferring = (preferred: RegExp, length: number): string[] =>
    patterns.map((source) => generateMatch(source, Math.max(min, Math.min(length, longest)), length, preferred));
  const tricky = TRICKY_TEXTS.map((text) => padText(text, min));
  return [
    ...listFormats(nodes).flatMap(({ edges }) => [...edges.slice(1), ...edges.slice(0, 1)]),
    ...tricky.slice(0, 2),
    ...withLength(min),
    ...withLength(longLength),
    ...preferring(/[1-9]/, 20),
    ...preferring(/0/, 3),
    ...tricky.slice(2),
    ...[/[^\0-\x7f]/, /[A-Z]/, /[^a-z\d]/i, /9/].flatMap((preferred) => preferring(preferred, 8)),
    ...[4, 6, 10, 16].flatMap((length) => preferring(/\d/, length)),
    ...['😀', 'é', '9'].map((character) => character.repeat(Math.min(longLength, 300))),
    ...withLength(min + 1),
    ...withLength(longLength - 1),
    ...(longest > MAX_EDGE_LENGTH ? withLength(5000) : []),
    ...listExamples(nodes),
  ];
}
