import { getAt } from '../json/access.js';
import { formatPath } from '../json/path.js';
import { show, showApart } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';
import type { Difference } from '../judge/compare.js';
import { quantityKeys } from '../judge/expect.js';
import { oddName, reportable } from '../judge/reading.js';
import { counted } from '../problems/words.js';

/** A reading, or a part of one, as a person would say it: `100 USD` rather than its object. */
export function showReading(value: Json | undefined): string {
  if (value === undefined) return 'absent';
  const keys = quantityKeys(value);
  if (keys && isObject(value) && Object.keys(value).length === 2)
    return `${showReading(value[keys[0]])} ${value[keys[1]]}`;
  return oddName(value) ?? show(reportable(value));
}

/** `price as 0 USD, not 100 USD`. The two whole readings let an amount be said with its unit. */
export function describeDifference(
  difference: Difference,
  reference: Json | undefined,
  reading: Json | undefined,
): string {
  let { location, expected, actual } = difference;
  const parent = location.slice(0, -1);
  const isAmount = (whole: Json | undefined): boolean =>
    quantityKeys(getAt(whole, parent))?.includes(String(location.at(-1))) ?? false;
  const isPair = Object.keys(getAt(reference, parent) ?? {}).length === 2;
  if (location.length > 0 && isPair && isAmount(reference) && isAmount(reading)) {
    [location, expected, actual] = [parent, getAt(reference, parent), getAt(reading, parent)];
  }
  let [got, wanted] = showApart(actual, expected, showReading);
  if (Array.isArray(expected) && Array.isArray(actual) && (got + wanted).length > 50) {
    [got, wanted] = [counted(actual.length, 'item'), String(expected.length)];
  } else if (typeof expected === 'string' && typeof actual !== 'string' && /^[\d.-]+ \S+$/.test(expected))
    wanted = expected;
  return `${location.length > 0 ? `${formatPath(location)} as ` : ''}${got}, not ${wanted}`;
}
