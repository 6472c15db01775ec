// Guesses where a key that is gone has moved to, from the names and the values of the keys that are new.

import { equal } from '../json/equal.js';
import type { Path } from '../json/path.js';
import { EVERY_KEY, formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import { splitIntoWords } from './hints.js';

/** A key of one version, with a value that it holds. */
export interface SampledKey {
  path: Path;
  example: Json | undefined;
}

/** With more candidate pairs than this, only equal names are looked for. */
const MOST_COMPARISONS = 250_000;

/** Whether a value is rare enough to say something when it is found under another key. 0, 1, true and "" are not. */
export function isDistinctive(value: Json | undefined): boolean {
  if (isNumeric(value)) return Math.abs(Number(value)) > 1;
  if (typeof value === 'string') return value !== '';
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

interface NamedKey<T> {
  key: T;
  path: Path;
  parent: string;
  words: string[];
  name: string;
  /** The words of every key on its path, so that `billing_zip` equals `billing.zip`. */
  fullName: string;
  example: Json | undefined;
}

function describeKey<T extends SampledKey>(key: T): NamedKey<T> {
  const { path, example } = key;
  const last = path.at(-1);
  const words = typeof last === 'string' ? splitIntoWords(last) : [];
  const fullName = path.flatMap((step) => (typeof step === 'string' ? splitIntoWords(step) : [])).join('');
  return { key, path, example, words, name: words.join(''), fullName, parent: formatPath(path.slice(0, -1)) };
}

type Sign = (old: NamedKey<unknown>, next: NamedKey<unknown>) => boolean;

/** `price` and `price_cents` are such names. */
const oneNameHoldsTheOther: Sign = (old, next) => {
  const [shorter = [], longer = []] = [old.words, next.words].sort((a, b) => a.length - b.length);
  return shorter.length > 0 && shorter.every((word) => longer.includes(word));
};

const holdSameValue: Sign = (old, next) => isDistinctive(old.example) && equal(old.example, next.example);

/** The strongest sign comes first. A weak one counts only where it points at a single key. */
const SIGNS: readonly { holds: Sign; isWeak: boolean }[] = [
  { holds: (old, next) => old.fullName !== '' && old.fullName === next.fullName, isWeak: false },
  { holds: (old, next) => old.name !== '' && old.name === next.name, isWeak: false },
  { holds: (old, next) => oneNameHoldsTheOther(old, next) && holdSameValue(old, next), isWeak: false },
  { holds: (old, next) => oneNameHoldsTheOther(old, next) && old.parent === next.parent, isWeak: true },
  { holds: holdSameValue, isWeak: true },
];

const countMaps = (path: Path): number => path.filter((step) => step === EVERY_KEY).length;

/** How many steps up and down the tree lie between two paths. */
function countStepsBetween(a: Path, b: Path): number {
  const firstDifference = a.findIndex((step, i) => step !== b[i]);
  const shared = firstDifference < 0 ? a.length : firstDifference;
  return a.length + b.length - 2 * shared;
}

/** The likely new place of each removed key. A key that neither a name nor a value points to is left out. */
export function guessMoves<T extends SampledKey>(removed: readonly T[], added: readonly T[]): Map<T, T> {
  const movedTo = new Map<T, T>();
  const unplaced = new Set(removed.map(describeKey));
  const free = new Set(added.map(describeKey));
  const signs = removed.length * added.length > MOST_COMPARISONS ? SIGNS.slice(0, 2) : SIGNS;
  for (const { holds, isWeak } of signs) {
    for (const old of unplaced) {
      // A single value cannot have moved into a map, since nothing tells under which key.
      const candidates = [...free].filter((next) => holds(old, next) && countMaps(next.path) <= countMaps(old.path));
      candidates.sort((a, b) => countStepsBetween(old.path, a.path) - countStepsBetween(old.path, b.path));
      const [nearest] = candidates;
      if (!nearest || (isWeak && candidates.length > 1)) continue;
      movedTo.set(old.key, nearest.key);
      free.delete(nearest);
      unplaced.delete(old);
    }
  }
  return movedTo;
}
