// Applies a consumer's `ignore`, `unresolvedWhen` and `refusesIn` to what a build returned, before it is judged.

import { isAbsent } from '../fields/absence.js';
import { wildcardsIn } from '../fields/field.js';
import { getAt, matches, without, withValue } from '../json/access.js';
import type { Path } from '../json/path.js';
import { bind } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { Consumer } from '../project/project.js';
import { unmet } from './expect.js';
import { reportable } from './reading.js';
import type { Result, Shown } from './result.js';
import { isRefusal } from './result.js';

/** Removes what the paths match. A list's item becomes null, so that the items after it keep their indexes. */
export function ignoring(reading: Json, paths: readonly Path[]): Json {
  const items = paths.filter((path) => typeof path.at(-1) === 'number');
  const others = paths.filter((path) => typeof path.at(-1) !== 'number');
  let rest = others.reduce<Json>((value, path) => without(value, path), reading);
  // Go from the back, so that ignored items at the end of a list are removed altogether.
  for (const path of items.sort((a, b) => Number(b.at(-1)) - Number(a.at(-1)))) {
    for (const { keys, value } of matches(rest, path)) {
      if (value === undefined || keys.length < wildcardsIn(path)) continue;
      const at = bind(path, keys);
      const isLast = (getAt(rest, at.slice(0, -1)) as Json[]).length === Number(at.at(-1)) + 1;
      rest = isLast ? without(rest, at) : withValue(rest, at, null);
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
export function reinterprets({ unresolvedWhen, ignore, refusesIn }: Consumer): boolean {
  return unresolvedWhen !== undefined || ignore.length > 0 || refusesIn !== undefined;
}

export function interpret(consumer: Consumer, result: Result): Result {
  const { unresolvedWhen, refusesIn, ignore } = consumer;
  if (result.kind === 'model')
    return { ...result, samples: result.samples.map((sample) => interpret(consumer, sample)) as Shown['samples'] };
  if (isRefusal(result) && result.effects) return { ...result, effects: ignoring(result.effects, ignore) };
  if (result.kind !== 'reading') return result;
  const reading = ignoring(result.reading, ignore);
  const refused = refusesIn && matches(result.reading, refusesIn).find(({ value }) => !isEmpty(value))?.value;
  const isUnresolved =
    refused !== undefined || (unresolvedWhen !== undefined && !unmet(unresolvedWhen, result.reading));
  if (!isUnresolved) return { kind: 'reading', reading };
  return {
    kind: 'unresolved',
    message: show(reportable(refused ?? reading), 200),
    effects: result.acted ? reading : undefined,
  };
}
