// Time zone offsets and daylight saving changes, from `Intl`. All times are in seconds since 1970.

import { memoize } from '../json/memoize.js';

const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/;
const FIXED_OFFSET = /^[+-]([01]\d|2[0-3]):[0-5]\d$/;
/**
 * Abbreviations are refused, since Intl guesses at them: it takes BST for Dhaka. The exceptions are real IANA names.
 */
const ABBREVIATION = /^(?!UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])[a-z]{3}$/i;
export const HOUR = 3600;
const DAY = 86_400;

const getOffsetFormat = memoize(
  (timeZone: string) => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
  new Map(),
);

/** How many seconds a zone's clocks are ahead of UTC at a given time. */
export function findUtcOffset(zone: string, seconds: number): number {
  const offsetText = FIXED_OFFSET.test(zone) ? zone : getOffsetFormat(zone).format(seconds * 1000);
  const [, sign, hours = 0, minutes = 0, extraSeconds = 0] = OFFSET.exec(offsetText) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(extraSeconds));
}

/** The offsets with which a zone's clocks show a local time: none if they skip it, and two if they repeat it. */
export function findOffsetsForLocalTime(zone: string, localTime: number): number[] {
  const near = new Set([findUtcOffset(zone, localTime - DAY), findUtcOffset(zone, localTime + DAY)]);
  return [...near].filter((offset) => findUtcOffset(zone, localTime - offset) === offset);
}

/** The first whole hour at or after each change of a zone's clocks in one year. */
export function findClockChanges(zone: string, year: number): number[] {
  const findChangingPeriods = (start: number, step: number, count: number): number[] =>
    Array.from({ length: count }, (_, n) => start + n * step).filter(
      (seconds) => findUtcOffset(zone, seconds) !== findUtcOffset(zone, seconds + step),
    );
  const days = findChangingPeriods(Date.UTC(year, 0) / 1000, DAY, 365);
  return days.flatMap((day) => findChangingPeriods(day, HOUR, 24)).map((seconds) => seconds + HOUR);
}

/** Whether the text is an IANA zone name, or a fixed offset such as `+05:30`. */
export function isZone(zone: string): boolean {
  try {
    findUtcOffset(zone, 0);
    return !ABBREVIATION.test(zone);
  } catch {
    return false;
  }
}
