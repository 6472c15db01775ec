import { isAbsent } from '../fields/absence.js';
import { descendants, getAt, matches } from '../json/access.js';
import type { Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isObject } from '../json/value.js';
import type { Factor } from './conversions.js';
import { factorAmong, factorBetween, retyped } from './conversions.js';
import type { Shape } from './shape.js';

/** The old and the new payload of one situation. */
export type PayloadPair = [Json, Json];

export const present = ({ values }: Shape): Json[] => values.filter((value) => value !== null);
export const folded = (value: Json): string => String(value).toLowerCase().replace(/[-_ ]/g, '');

/** Whether two payloads tell one situation: they have one id, and agree on most else that they share. */
export function isPair(old: Json, next: Json): boolean {
  const leavesOf = (payload: Json): [Location, Json][] =>
    [...descendants(payload)].filter(([, value]) => !isObject(value) && !Array.isArray(value) && value !== null);
  const isSame = (value: Json, other: Json): boolean => folded(retyped(value, other) ?? '') === folded(other);
  const shared = leavesOf(old);
  const compared = shared.flatMap(([at, value]) => {
    const other = getAt(next, at);
    return isAbsent(other) || factorBetween(value, other) ? [] : [{ at, same: isSame(value, other) }];
  });
  if (compared.length === 0) {
    // With every key renamed or moved, only the values can tell.
    const [ours, theirs] = [shared.slice(0, 20), leavesOf(next).slice(0, 200)];
    const kept = ours.filter(([, a]) => theirs.some(([, b]) => isSame(a, b) || factorBetween(a, b)));
    return kept.length * 2 >= ours.length;
  }
  if (compared.some(({ at, same }) => !same && at.length === 1 && at[0] === 'id')) return false;
  return compared.filter(({ same }) => same).length * 3 >= compared.length * 2;
}

/** What each pair holds at a place of each version, where both hold something. */
export function pairedAt(pairs: readonly PayloadPair[], old: Shape, next: Shape): PayloadPair[] {
  return pairs.flatMap(([a, b]): PayloadPair[] => {
    const theirs = matches(b, next.path);
    return matches(a, old.path)
      .slice(0, 50)
      .flatMap(({ value }, i): PayloadPair[] => {
        const other = theirs[i]?.value;
        return isAbsent(value) || isAbsent(other) ? [] : [[value, other]];
      });
  });
}

/** The one factor between two places, in the pairs if there are any. */
export function factorAt(pairs: readonly PayloadPair[], old: Shape, next: Shape): Factor | undefined {
  const paired = pairedAt(pairs, old, next).filter(([value]) => Number(value) !== 0);
  if (paired.length === 0) return factorAmong(present(old), present(next));
  const factors = new Set(paired.map(([a, b]) => factorBetween(a, b)));
  return factors.size === 1 ? [...factors][0] : undefined;
}
