// Decides which record of one run of a producer is which record of another. A run may add, drop or reorder records.

import { formatPath } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { isIdLocation, listLeaves } from '../../infer/samples.js';

/** A value that more records than this have says little about which is which. */
const MOST_RECORDS_PER_VALUE = 8;
const MOST_VALUES_PER_RECORD = 60;
/** An equal id counts for more than all other values together. */
const ID_WEIGHT = 100;

/** Each value of a record with its place, and how much it counts if another record has it too. */
function weighValues(record: Json): Map<string, number> {
  return new Map(
    listLeaves(record, MOST_VALUES_PER_RECORD).map(([location, value]) => [
      `${formatPath(location)}=${stringify(value)}`,
      isIdLocation(location) ? ID_WEIGHT : 1,
    ]),
  );
}

/** Pairs of positions whose records have rare values in common, the most alike first. */
function listCandidates(first: readonly Json[], second: readonly Json[]): { from: number; to: number }[] {
  const holders = new Map<string, number[]>();
  for (const [position, record] of second.entries()) {
    for (const value of weighValues(record).keys()) {
      const positions = holders.get(value) ?? [];
      holders.set(value, positions);
      if (positions.length <= MOST_RECORDS_PER_VALUE) positions.push(position);
    }
  }
  const candidates = first.flatMap((record, from) => {
    const scores = new Map<number, number>();
    for (const [value, weight] of weighValues(record)) {
      const positions = holders.get(value) ?? [];
      if (positions.length > MOST_RECORDS_PER_VALUE) continue;
      for (const to of positions) scores.set(to, (scores.get(to) ?? 0) + weight);
    }
    return [...scores].map(([to, score]) => ({ from, to, score }));
  });
  return candidates.sort((a, b) => b.score - a.score || Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
}

/** For each record of `first`, the position of its partner in `second`, if it has one. */
export function alignRecords(first: readonly Json[], second: readonly Json[]): (number | undefined)[] {
  const partners: (number | undefined)[] = first.map(() => undefined);
  const free = new Set(second.keys());
  for (const { from, to } of listCandidates(first, second)) {
    if (partners[from] === undefined && free.delete(to)) partners[from] = to;
  }
  // What is left is paired in order. Where the runs differ in length, only records that stand at the same place are.
  const left = [...free];
  const isSameLength = first.length === second.length;
  let taken = 0;
  let expected = 0;
  for (const from of first.keys()) {
    if (partners[from] === undefined && isSameLength) partners[from] = left[taken++];
    else if (partners[from] === undefined && free.delete(expected)) partners[from] = expected;
    expected = (partners[from] ?? expected - 1) + 1;
  }
  return partners;
}
