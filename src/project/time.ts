// Reads the dates, times and releases in `--as-of`, `until` and `removeIn`, and tells whether a `removeIn` is reached.

import { FourcellError } from '../base/problems/error.js';

export const DAY_MS = 86_400_000;
/** The world's time zones run from UTC-12 to UTC+14. */
export const MAX_BEHIND_UTC_MS = 12 * 3_600_000;
export const MAX_AHEAD_OF_UTC_MS = 14 * 3_600_000;

const ISO_8601 =
  /^(\d{4})-(\d\d)-(\d\d)(?:[Tt ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d|60)(?:[.,](\d+))?)? ?(?:[Zz]|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/;

/** Milliseconds since 1970 for an ISO 8601 date or time. With no zone it is UTC, and a bare date is its midnight. */
export function parseTime(text: string): number | undefined {
  // A year below 100 is a slip, or stands for no time at all.
  return text.startsWith('00') ? undefined : parseTimeInAnyYear(text);
}

/** The calendar repeats every 400 years. */
const FOUR_CENTURIES_MS = 146_097 * DAY_MS;

export function parseTimeInAnyYear(text: string): number | undefined {
  const match = ISO_8601.exec(text);
  if (!match) return undefined;
  const part = (index: number): number => Number(match[index] ?? 0);
  // `Date.UTC` would take the year 50 for 1950.
  const year = part(1) + 400;
  const month = part(2) - 1;
  const day = part(3);
  const midnight = Date.UTC(year, month, day);
  if (month < 0 || month > 11 || day < 1 || midnight >= Date.UTC(year, month + 1)) return undefined;
  const offset = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const milliseconds = Number((match[7] ?? '').slice(0, 3).padEnd(3, '0'));
  return midnight - FOUR_CENTURIES_MS + ((part(4) * 60 + part(5) - offset) * 60 + part(6)) * 1000 + milliseconds;
}

/** The date of a time in UTC, as in `2027-01-31`. */
export function formatDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** The moment that waivers and traffic are judged at: the one given, or now. */
export function resolveClock(asOf: string | Date | undefined): number {
  const time = typeof asOf === 'string' ? parseTime(asOf) : (asOf ?? new Date()).getTime();
  if (time !== undefined && !Number.isNaN(time)) return time;
  throw new FourcellError('usage', `--as-of cannot be ${asOf}`, 'Write it as 2027-01-31 or 2027-01-31T12:00:00Z.');
}

const RELEASE = /^v?(\d+(?:\.\d+){0,3})(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

/** The numbers of a release such as `3.0.0`, `v3` or `3.1.0-rc.1`. Undefined for a date. */
export function parseRelease(text: string): number[] | undefined {
  return /^\d{4}-\d/.test(text) ? undefined : RELEASE.exec(text)?.[1]?.split('.').map(Number);
}

/** Whether a field's `removeIn` has come. A pre-release of that release counts, since it already ships its code. */
export function hasReached(removeIn: string, release: string | undefined, now: number): boolean {
  const date = parseTime(removeIn);
  if (date !== undefined) return now >= date;
  const due = parseRelease(removeIn) ?? [];
  const current = parseRelease(release ?? '');
  if (!current) return false;
  const differences = [0, 1, 2, 3].map((i) => (current[i] ?? 0) - (due[i] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}
