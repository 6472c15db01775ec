// Recognises the two ways in which a reading may differ from run to run and still be compared: a random id, and the clock.

import { isUnixTime } from '../infer/changes.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { Difference } from '../judge/compare.js';

export type Variation = 'random id' | 'clock';

/** A UUID, a ULID, or a long run of letters and digits, perhaps behind a prefix such as `ord_`. */
const RANDOM_ID =
  /^([a-z]{1,12}[_-])?(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{8,}|[\w-]{16,}|(?=.*[a-z])[\da-z]{9,})$/i;

function areRandomIds(a: Json | undefined, b: Json | undefined): boolean {
  if (typeof a !== 'string' || typeof b !== 'string' || Math.abs(a.length - b.length) > 2) return false;
  if (!RANDOM_ID.test(a) || !RANDOM_ID.test(b)) return false;
  // A counter, or an id that also holds some of the payload, keeps most of its characters.
  const start = RANDOM_ID.exec(a)?.[1]?.length ?? 0;
  const differing = [...a].filter((character, i) => character !== b[i]).length;
  const hasTimePrefix = /^([a-z]+[_-])?(?:[\da-f]{8}-[\da-f]{4}-7|[0-7][\dA-HJKMNP-TV-Z]{25}$|[\da-f]{24}$)/.test(a);
  return hasTimePrefix || differing >= 0.55 * (a.length - start);
}

export interface Moment {
  ms: number;
  /** How it is written: its unit, or the text with its digits blanked. Two moments compare only in one spelling. */
  spelling: string;
}

/** The moment that a Unix time or a date with a time of day stands for. */
export function readMoment(value: Json | undefined): Moment | undefined {
  if (isNumeric(value) || (typeof value === 'string' && /^\d{10,19}(\.\d+)?$/.test(value))) {
    const number = Number(value);
    if (!isUnixTime(number)) return undefined;
    const perSecond = 1000 ** Math.floor(Math.log10(number / 9e8) / 3);
    return { ms: (number / perSecond) * 1000, spelling: `${typeof value === 'string'} ${perSecond}` };
  }
  if (typeof value !== 'string' || value.length > 60 || !/\d{4}.*\d:\d\d/.test(value)) return undefined;
  const ms = Date.parse(value);
  return Number.isNaN(ms) ? undefined : { ms, spelling: value.replace(/\d+|[A-Z][a-z]{2}\b/g, '9') };
}

/** Why two values may differ though their payloads were the same, when `elapsedMs` passed from one call to the other. */
export function explainVariation({ expected, actual }: Difference, elapsedMs: number): Variation | undefined {
  const first = readMoment(expected);
  const second = readMoment(actual);
  if (!first || !second) return areRandomIds(expected, actual) ? 'random id' : undefined;
  // A time that is cut to whole seconds can be a second further on than the clock.
  const slackMs = first.ms % 1000 === 0 && second.ms % 1000 === 0 ? 1000 : 2;
  return first.spelling === second.spelling && Math.abs(first.ms - second.ms) <= elapsedMs + slackMs
    ? 'clock'
    : undefined;
}
