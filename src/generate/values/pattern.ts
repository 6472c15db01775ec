import { patternOf } from '../../schema/pattern.js';
import { type PatternPart, treeOf } from './pattern-tree.js';

/** The longest text that is written for a pattern. */
export const LONGEST_MATCH = 2 ** 17;

/** Text that is being written for a pattern. */
interface Writing {
  /** Settles each choice that the pattern leaves open. Zero always takes the first, and so the plainest. */
  variant: number;
  favoured: RegExp | undefined;
  text: string[];
  groups?: Map<PatternPart, string[]>;
  /** Lookaheads that were passed, with their offsets. */
  ahead?: [number, PatternPart][];
}

function between(writing: Writing, least: number, most: number): number {
  // A multiplicative step, under which zero stays zero.
  writing.variant = (writing.variant * 48271) % 2147483647;
  return least + (writing.variant % (most - least + 1));
}

const pick = <T>(writing: Writing, options: T[]): T => options[between(writing, 0, options.length - 1)] as T;

/** Shares a length out among `count` parts, leaving each time no more and no less than the rest can take. */
function writeAll(count: number, partAt: (i: number) => PatternPart, length: number, writing: Writing): void {
  const end = writing.text.length + length;
  const cap = (part: PatternPart): number => Math.min(part.most, length);
  let [least, most] = [0, 0];
  for (let i = 0; i < count; i++) [least, most] = [least + partAt(i).least, most + cap(partAt(i))];
  for (let i = 0; i < count; i++) {
    const part = partAt(i);
    least -= part.least;
    most -= cap(part);
    const left = end - writing.text.length;
    const low = Math.min(part.most, Math.max(part.least, left - most));
    const high = Math.min(part.most, left - least);
    write(part, high > low ? between(writing, low, high) : low, writing);
  }
}

function write(part: PatternPart, length: number, writing: Writing): void {
  const { favoured, text } = writing;
  if (part.kind === 'one') {
    const liked = favoured && part.characters.filter((character) => favoured.test(character));
    text.push(pick(writing, liked?.length ? liked : part.characters));
  } else if (part.kind === 'sequence') {
    writeAll(part.parts.length, (i) => part.parts[i] as PatternPart, length, writing);
  } else if (part.kind === 'choice') {
    const able = part.parts.filter(({ least, most }) => least <= length && length <= most);
    write(pick(writing, able.length > 0 ? able : part.parts), length, writing);
  } else if (part.kind === 'repeat') {
    const fewest = Math.max(part.from, length > 0 ? Math.ceil(length / (part.part.most || 1)) || 1 : 0);
    const count = between(writing, fewest, Math.max(fewest, Math.floor(length / (part.part.least || 1))));
    writeAll(Math.min(count, part.to, LONGEST_MATCH), () => part.part, length, writing);
  } else if (part.kind === 'group') {
    const start = text.length;
    write(part.part, length, writing);
    writing.groups ??= new Map();
    writing.groups.set(part, text.slice(start));
  } else if (part.kind === 'backreference') {
    for (const character of writing.groups?.get(part.group) ?? []) text.push(character);
  } else if (part.kind === 'ahead' && (writing.ahead?.length ?? 0) < 16) {
    writing.ahead = [...(writing.ahead ?? []), [text.length, part.part]];
  }
}

/** Writes what each lookahead wants over the text, each a little further on so that they do not undo each other. */
function overwritten(writing: Writing): string {
  const text = [...writing.text];
  for (const [n, [offset, part]] of (writing.ahead ?? []).entries()) {
    const wanted: Writing = { variant: writing.variant, favoured: undefined, text: [] };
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
export function patternText(source: string, length: number, variant: number = 0, favoured?: RegExp): string {
  const tree = treeOf(source);
  if (tree.least > LONGEST_MATCH) return '';
  const writing: Writing = { variant, favoured, text: [] };
  write(tree, Math.max(tree.least, Math.min(length, tree.most, LONGEST_MATCH)), writing);
  const text = writing.text.join('');
  const matches = (candidate: string): boolean => patternOf(source).test(candidate);
  const best = writing.ahead && !matches(text) ? overwritten(writing) : text;
  if (length <= tree.most || length > LONGEST_MATCH) return best;
  // An end that is not anchored takes any padding.
  const padding = 'a'.repeat(Math.max(0, length - [...best].length));
  return [best + padding, padding + best].find(matches) ?? best;
}
