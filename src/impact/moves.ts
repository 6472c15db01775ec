import { equal } from '../json/equal.js';
import { EVERY_KEY, formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { Changed } from './changed.js';
import type { Factor } from './conversions.js';
import { retyped } from './conversions.js';
import type { Shape } from './shape.js';
import { shapesIn } from './shape.js';

const wordsOf = (key: string = ''): string[] =>
  key
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

/** The words of a key with those of the objects around it, so that `billing_zip` is like `billing.zip`. */
const trailOf = ({ path }: Shape): string =>
  path.flatMap((step) => (typeof step === 'string' ? wordsOf(step) : [])).join('');

export const isTelling = (value: Json | undefined): boolean =>
  isNumeric(value)
    ? Math.abs(Number(value)) > 1
    : typeof value === 'string'
      ? value !== ''
      : typeof value === 'object' && value !== null && Object.keys(value).length > 0;

const shareType = (a: Shape, b: Shape): boolean => a.types.some((type) => type !== 'null' && b.types.includes(type));
const areSiblings = (a: Shape, b: Shape): boolean =>
  formatPath(a.path.slice(0, -1)) === formatPath(b.path.slice(0, -1));

function namesMeet(old: Shape, next: Shape): boolean {
  const [ours, theirs] = [wordsOf(old.key), wordsOf(next.key)];
  return (
    ours.length > 0 &&
    theirs.length > 0 &&
    (ours.every((word) => theirs.includes(word)) || theirs.every((word) => ours.includes(word)))
  );
}

const mapsIn = ({ path }: Shape): number => path.filter((step) => step === EVERY_KEY).length;

/** How far apart two places are, in steps up and down. */
function distanceBetween({ path: a }: Shape, { path: b }: Shape): number {
  const parting = a.findIndex((step, i) => step !== b[i]);
  return a.length + b.length - 2 * (parting < 0 ? a.length : parting);
}

/** Gives each removed key its likely new place among the added ones: by its name first, then by its value. */
export function withMoves(
  changes: readonly Changed[],
  factorAt: (old: Shape, next: Shape) => Factor | undefined,
): Changed[] {
  const added = changes.filter(({ kind }) => kind === 'added');
  const free = new Set(added.flatMap(({ next }) => shapesIn(next)).filter(({ key }) => key !== undefined));
  const removed = new Set(changes.filter(({ kind }) => kind === 'removed'));
  const sameValue = (old: Shape, next: Shape): boolean =>
    isTelling(old.values[0]) &&
    equal(retyped(old.values[0] as Json, next.values[0]), next.values[0]) &&
    (shareType(old, next) || areSiblings(old, next));
  const isAlone = (old: Shape, next: Shape): boolean =>
    [...removed].every(
      (other) =>
        other.old === old || other.left !== undefined || !areSiblings(other.old, next) || !shareType(other.old, next),
    );
  // A weak sign counts only where it points at one place.
  const signs: [sign: (old: Shape, next: Shape) => boolean, weak: boolean][] = [
    [(old, next) => trailOf(old) === trailOf(next), false],
    [(old, next) => old.key === next.key, false],
    [(old, next) => namesMeet(old, next) && (sameValue(old, next) || factorAt(old, next) !== undefined), false],
    [(old, next) => namesMeet(old, next) && areSiblings(old, next), true],
    [sameValue, true],
    [(old, next) => areSiblings(old, next) && factorAt(old, next) !== undefined, true],
    [(old, next) => areSiblings(old, next) && shareType(old, next) && isAlone(old, next), true],
  ];
  // Thousands of keys on each side are compared by name alone.
  for (const [sign, weak] of signs.slice(0, removed.size * free.size > 250_000 ? 2 : undefined)) {
    for (const change of removed) {
      // One value cannot have moved into a map, for there is no telling under which key.
      const found = [...free]
        .filter((next) => mapsIn(next) <= mapsIn(change.old) && sign(change.old, next))
        // A key may be blank by chance, so only its value shows that it moved.
        .filter((next) => change.left === undefined || sameValue(change.old, next));
      const [next] = found.sort((a, b) => distanceBetween(change.old, a) - distanceBetween(change.old, b));
      if (!next || (weak && found.length > 1)) continue;
      Object.assign(change, { next, moved: true, factor: factorAt(change.old, next) });
      free.delete(next);
      removed.delete(change);
    }
  }
  return changes.filter(({ kind, next }) => kind !== 'added' || free.has(next));
}
