import { patternOf } from '../../schema/schema.js';
import { between, type Dice, pick } from './dice.js';
import { type Part, parsePattern } from './pattern-tree.js';

/** The longest text that is written for a pattern. */
export const LONGEST_MATCH = 2 ** 17;

interface Pen {
  dice: Dice;
  favoured: RegExp | undefined;
  text: string[];
  groups?: Map<string, string[]>;
  /** Lookaheads that were passed, with their offsets. */
  ahead?: [number, Part][];
}

const trees = new Map<string, Part>();

export function treeOf(source: string): Part {
  if (!trees.has(source)) trees.set(source, parsePattern(source));
  return trees.get(source) as Part;
}

/** Shares a length out among `count` parts, leaving each time no more and no less than the rest can take. */
function writeAll(count: number, partAt: (i: number) => Part, length: number, pen: Pen): void {
  const end = pen.text.length + length;
  const cap = (part: Part): number => Math.min(part.most, length);
  let [least, most] = [0, 0];
  for (let i = 0; i < count; i++) [least, most] = [least + partAt(i).least, most + cap(partAt(i))];
  for (let i = 0; i < count; i++) {
    const part = partAt(i);
    least -= part.least;
    most -= cap(part);
    const left = end - pen.text.length;
    const low = Math.min(part.most, Math.max(part.least, left - most));
    const high = Math.min(part.most, left - least);
    write(part, high > low ? between(pen.dice, low, high) : low, pen);
  }
}

function write(part: Part, length: number, pen: Pen): void {
  const { dice, favoured, text } = pen;
  if (part.kind === 'one') {
    const liked = favoured && part.characters.filter((character) => favoured.test(character));
    text.push(pick(dice, liked?.length ? liked : part.characters));
  } else if (part.kind === 'sequence') {
    writeAll(part.parts.length, (i) => part.parts[i] as Part, length, pen);
  } else if (part.kind === 'choice') {
    const able = part.parts.filter(({ least, most }) => least <= length && length <= most);
    write(pick(dice, able.length > 0 ? able : part.parts), length, pen);
  } else if (part.kind === 'repeat') {
    const fewest = Math.max(part.from, length > 0 ? Math.ceil(length / (part.part.most || 1)) || 1 : 0);
    const count = between(dice, fewest, Math.max(fewest, Math.floor(length / (part.part.least || 1))));
    writeAll(Math.min(count, part.to, LONGEST_MATCH), () => part.part, length, pen);
  } else if (part.kind === 'group') {
    const start = text.length;
    write(part.part, length, pen);
    pen.groups ??= new Map();
    for (const name of part.names) pen.groups.set(name, text.slice(start));
  } else if (part.kind === 'backreference') {
    for (const character of pen.groups?.get(part.name) ?? []) text.push(character);
  } else if (part.kind === 'ahead' && (pen.ahead?.length ?? 0) < 16) {
    pen.ahead = [...(pen.ahead ?? []), [text.length, part.part]];
  }
}

/** Writes what each lookahead wants over the text, each a little further on so that they do not undo each other. */
function overwritten(pen: Pen): string {
  const text = [...pen.text];
  for (const [n, [offset, part]] of (pen.ahead ?? []).entries()) {
    const wanted: Pen = { dice: pen.dice, favoured: undefined, text: [] };
    write(part, Math.min(part.most, part.least + n, LONGEST_MATCH), wanted);
    const skipped = part.most === Infinity ? n : 0;
    for (const [i, character] of wanted.text.entries()) if (i >= skipped) text[offset + i] = character;
  }
  return text.join('');
}

/**
 * Text that very likely matches a pattern, as near to `length` as the pattern allows. Where a class holds characters
 * that match `favoured`, it takes those.
 */
export function patternText(source: string, dice: Dice, length: number, favoured?: RegExp): string {
  const tree = treeOf(source);
  if (tree.least > LONGEST_MATCH) return '';
  const pen: Pen = { dice, favoured, text: [] };
  write(tree, Math.max(tree.least, Math.min(length, tree.most, LONGEST_MATCH)), pen);
  const text = pen.text.join('');
  const matches = (candidate: string): boolean => patternOf(source).test(candidate);
  const best = pen.ahead && !matches(text) ? overwritten(pen) : text;
  if (length <= tree.most || length > LONGEST_MATCH) return best;
  // An end that is not anchored takes any padding.
  const padding = 'a'.repeat(Math.max(0, length - [...best].length));
  return [best + padding, padding + best].find(matches) ?? best;
}
