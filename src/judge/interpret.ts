// Applies a consumer's `ignore`, `unresolvedWhen` and `refusesIn` to what a build returned, before it is judged.

import { isAbsent } from '../fields/absence.js';
import { countWildcards } from '../fields/field.js';
import { findMatches, getValue, withoutPath, withValue } from '../json/access.js';
import type { Path } from '../json/path.js';
import { fillWildcards } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { Consumer } from '../project/project.js';
import { findUnmetExpectation } from './expect.js';
import { toReportable } from './reading.js';
import type { ModelResult, Result } from './result.js';
import { isRefusal } from './result.js';

/** Removes what the paths match. A list's item becomes null, so that the items after it keep their indexes. */
export function removeIgnored(reading: Json, paths: readonly Path[]): Json {
  const items = paths.filter((path) => typeof path.at(-1) === 'number');
  const others = paths.filter((path) => typeof path.at(-1) !== 'number');
  let rest = others.reduce<Json>((value, path) => withoutPath(value, path), reading);
  // Go from the back, so that ignored items at the end of a list are removed altogether.
  for (const path of items.sort((a, b) => Number(b.at(-1)) - Number(a.at(-1)))) {
    for (const { keys, value } of findMatches(rest, path)) {
      if (value === undefined || keys.length < countWildcards(path)) continue;
      const at = fillWildcards(path, keys);
      const isLast = (getValue(rest, at.slice(0, -1)) as Json[]).length === Number(at.at(-1)) + 1;
      rest = isLast ? withoutPath(rest, at) : withValue(rest, at, null);
    }
  }
  return rest;
}

const isEmpty = (value: Json | undefined): boolean =>
  isAbsent(value) ||
  value === false ||
  value === 0 ||
  (!isNumeric(value) && value !== true && Object.keys(value).length === 0);

/** Whether `interpret` would change any result of this consumer. */
export function changesResults({ unresolvedWhen, ignore, refusesIn }: Consumer): boolean {
  return unresolvedWhen !== undefined || ignore.length > 0 || refusesIn !== undefined;
}

export function interpret(consumer: Consumer, result: Result): Result {
  const { unresolvedWhen, refusesIn, ignore } = consumer;
  if (result.kind === 'model')
    return {
      ...result,
      samples: result.samples.map((sample) => interpret(consumer, sample)) as ModelResult['samples'],
    };
  if (isRefusal(result) && result.effects) return { ...result, effects: removeIgnored(result.effects, ignore) };
  if (result.kind !== 'reading') return result;
  const reading = removeIgnored(result.reading, ignore);
  const refused = refusesIn && findMatches(result.reading, refusesIn).find(({ value }) => !isEmpty(value))?.value;
  const isUnresolved =
    refused !== undefined || (unresolvedWhen !== undefined && !findUnmetExpectation(unresolvedWhen, result.reading));
  if (!isUnresolved) return { kind: 'reading', reading };
  return {
    kind: 'unresolved',
    message: show(toReportable(refused ?? reading), 200),
    effects: result.acted ? reading : undefined,
  };
}
