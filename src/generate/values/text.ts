import { type Arbitrary, constantFrom, integer, nat, oneof, tuple } from 'fast-check';
import { type Nodes, sizeLimits } from '../rules/nodes.js';
import { drawsOf, inSteps, weighted } from './draws.js';
import { formatOf } from './formats.js';
import { patternText } from './pattern.js';
import { treeOf } from './pattern-tree.js';

/** The longest text that a search writes: one past the limit of a 24-bit length. */
export const LONGEST_TEXT = 2 ** 24 + 1;
const LONGEST_EDGE = 70_000;

/** Text that code mistakes for something else, or damages. The most telling come first. */
const ODD_TEXTS = [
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

/** Each has the digits, in the base of any alphabet, to choose four characters. */
const CODES = nat();

const patternsOf = (nodes: Nodes): string[] => nodes.flatMap((node) => node.pattern ?? []);
const formatsOf = (nodes: Nodes) => nodes.flatMap((node) => formatOf(node.format) ?? []);
const examplesOf = (nodes: Nodes): string[] =>
  nodes.flatMap((node) => node.examples ?? []).filter((example) => typeof example === 'string');

function padded(text: string, length: number): string {
  return text + 'a'.repeat(Math.max(0, length - [...text].length));
}

/** Mostly short, and now and then a line long. */
function lengthsOf(least: number, most: number): Arbitrary<number> {
  const upTo = (more: number): Arbitrary<number> =>
    integer({ min: Math.min(least, most, LONGEST_EDGE), max: Math.min(least + more, most, LONGEST_EDGE) });
  return most > least + 12 ? oneof({ weight: 9, arbitrary: upTo(12) }, upTo(80)) : upTo(12);
}

/** fast-check's `stringMatching` cannot keep to a least length, and refuses lookaheads and backreferences. */
function matching(source: string, least: number, most: number): Arbitrary<string> {
  const tree = treeOf(source);
  const from = Math.max(least, tree.least);
  // Half of the lengths are ones that the pattern spells out; the others try an end that is not anchored.
  const spelled = lengthsOf(from, Math.min(most, Math.max(from, tree.most)));
  const lengths = source.endsWith('$') && source.startsWith('^') ? spelled : oneof(spelled, lengthsOf(from, most));
  return tuple(lengths, nat()).map(([length, variant]) => patternText(source, length, variant));
}

/** Text that is likely, not sure, to satisfy the nodes. It is sure to if they have no pattern and no format. */
export function textArbitrary(nodes: Nodes): Arbitrary<string> {
  const [least, most] = sizeLimits(nodes, 'Length');
  const patterned = patternsOf(nodes).map((source) => matching(source, least, most));
  const sources = [...formatsOf(nodes).map((format) => format.arbitrary()), ...patterned];
  if (patterned.length > 1) sources.push(tuple(...patterned).map((texts) => texts.join('')));
  if (sources.length > 0) return sources.length > 1 ? oneof(...sources) : (sources[0] as Arbitrary<string>);

  const odd = [...ODD_TEXTS, ...examplesOf(nodes)].filter((t) => [...t].length >= least && t.length <= most);
  const lengths = lengthsOf(least, most);
  // fast-check's `string` keeps a record of each character for shrinking, which costs more than all else in a payload.
  const plain = inSteps((draw) => {
    const alphabet = draw(ALPHABETS);
    let text = '';
    for (let at = 0, code = 0, length = draw(lengths); at < length; at++) {
      code = at % 4 === 0 ? draw(CODES) : Math.floor(code / alphabet.length);
      text += alphabet[code % alphabet.length];
    }
    return text;
  });
  return (
    weighted([
      [12, plain],
      [1, odd.length > 0 ? constantFrom(...odd) : undefined],
    ]) ?? plain
  );
}

function* ofLength(nodes: Nodes, length: number): Generator<string> {
  for (const { sized } of formatsOf(nodes)) if (sized) yield sized(length);
  for (const source of patternsOf(nodes)) yield patternText(source, length);
  yield 'a'.repeat(length);
}

/** Text worth trying for the nodes, the plainest first. Given room, at least `count` of them differ. */
export function* textCandidates(nodes: Nodes, count: number): Generator<string> {
  const [least, most] = sizeLimits(nodes, 'Length');
  if (least > most || least > LONGEST_TEXT) return;
  const shortest = Math.min(most, Math.max(least, 1));
  for (const { edges } of formatsOf(nodes)) yield* edges;
  yield* ofLength(nodes, shortest);
  yield* examplesOf(nodes);
  if (least > LONGEST_EDGE) return;

  const shaped = patternsOf(nodes).length + formatsOf(nodes).length > 0;
  for (let n = 1; !shaped && n <= count; n++) yield (n + 10).toString(36).padStart(least, 'a');
  for (const text of ['', ...ODD_TEXTS]) yield padded(text, least);
  const draws = drawsOf(textArbitrary(nodes), 1);
  for (let n = (least > 1000 ? 10 : 400) + 3 * count; n > 0; n--) yield draws.next().value;
  const avoided = nodes.flatMap((node) => (typeof node.not === 'object' ? (node.not.pattern ?? []) : []));
  const lengths = [...patternsOf(nodes), ...avoided].flatMap((source) => [
    treeOf(source).most,
    treeOf(source).most + 1,
  ]);
  for (const length of [...lengths, most, 300]) if (length <= LONGEST_EDGE) yield* ofLength(nodes, length);
}

/** The edges of text, the most telling first. Not all of them satisfy the nodes. */
export function textEdges(nodes: Nodes): string[] {
  const [least, most] = sizeLimits(nodes, 'Length');
  if (least > LONGEST_EDGE) return [];
  const patterns = patternsOf(nodes);
  const longest = Math.min(most, ...patterns.map((source) => treeOf(source).most));
  const top = longest <= LONGEST_EDGE ? longest : 300;
  const sized = (length: number): string[] => (length < 0 ? [] : [...ofLength(nodes, length)]);
  const favouring = (favoured: RegExp, length: number): string[] =>
    patterns.map((source) => patternText(source, Math.max(least, Math.min(length, longest)), length, favoured));
  const odd = ODD_TEXTS.map((text) => padded(text, least));
  return [
    ...formatsOf(nodes).flatMap(({ edges }) => [...edges.slice(1), ...edges.slice(0, 1)]),
    ...odd.slice(0, 2),
    ...sized(least),
    ...sized(top),
    ...favouring(/[1-9]/, 20),
    ...favouring(/0/, 3),
    ...odd.slice(2),
    ...[/[^\0-\x7f]/, /[A-Z]/, /[^a-z\d]/i, /9/].flatMap((favoured) => favouring(favoured, 8)),
    ...[4, 6, 10, 16].flatMap((length) => favouring(/\d/, length)),
    ...['😀', 'é', '9'].map((character) => character.repeat(Math.min(top, 300))),
    ...sized(least + 1),
    ...sized(top - 1),
    ...(longest > LONGEST_EDGE ? sized(5000) : []),
    ...examplesOf(nodes),
  ];
}
