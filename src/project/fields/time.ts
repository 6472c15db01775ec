// Parses and formats RFC 3339 times and local times, finds time zone offsets, and has the codecs for `unit: rfc3339`
// and `unit: local`. All times are in seconds since 1970.

import type { default as Big } from 'big.js';
import { memoize } from '../../base/collections.js';
import { decimal } from '../../base/json/decimal.js';
import type { Json } from '../../base/json/value.js';
import { parseTimeInAnyYear } from '../time.js';
import { type Codec, INEXACT } from './codecs.js';
import { type ClockLayout, Refusal } from './field.js';

const RFC_3339 = /^(\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:[0-5]\d)(\.\d{1,100})?([Zz]|[+-]\d\d:\d\d)$/;

/** Seconds since 1970, with every digit. Undefined unless the text is a real time with a zone, and no leap second. */
export function parseInstant(text: string): Big | undefined {
  const [, wholeSeconds, fraction = '', zone] = RFC_3339.exec(text) ?? [];
  const milliseconds = parseTimeInAnyYear(`${wholeSeconds}${zone}`);
  return milliseconds === undefined ? undefined : decimal(milliseconds / 1000).plus(`0${fraction}`);
}

const floorSeconds = (seconds: Big): number => seconds.round(0, seconds.lt(0) ? 3 : 0).toNumber();

/** Formats a time in UTC, with any fraction padded to groups of three digits. Undefined outside the years 0 to 9999. */
function formatInstant(seconds: Big): string | undefined {
  const whole = floorSeconds(seconds);
  const date = new Date(whole * 1000);
  if (!(date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999)) return undefined;
  const digits = seconds.minus(whole).toFixed().slice(2);
  const fraction = digits && `.${digits.padEnd(Math.ceil(digits.length / 3) * 3, '0')}`;
  return `${date.toISOString().slice(0, 19)}${fraction}Z`;
}

const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/;
const FIXED_OFFSET = /^[+-]([01]\d|2[0-3]):[0-5]\d$/;
/** Intl guesses at abbreviations, and takes BST for Dhaka. So only those that are real IANA names are allowed. */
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

/** The offset with which a zone's clocks show a local time. A time that they skip or repeat is refused. */
function findOffsetOfLocalTime(zone: string, localTime: number): number | Refusal {
  const near = new Set([findUtcOffset(zone, localTime - DAY), findUtcOffset(zone, localTime + DAY)]);
  const offsets = [...near].filter((offset) => findUtcOffset(zone, localTime - offset) === offset);
  if (offsets.length === 1) return offsets[0] as number;
  return new Refusal('clock', `a time that the clocks of ${zone} ${offsets.length === 0 ? 'skip' : 'show twice'}`);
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

const OUT_OF_RANGE = new Refusal('type', 'which is outside the years 0 to 9999');

export const rfc3339Codec: Codec<Big> = {
  decode: (value) => (typeof value === 'string' && parseInstant(value)) || new Refusal('type', 'not an RFC 3339 time'),
  encode: (seconds) => formatInstant(seconds) ?? OUT_OF_RANGE,
};

const WALL_CLOCK = /^(\d{4})([-/])(\d\d)\2(\d\d)([T ])(\d\d:\d\d)(:\d\d(?:\.\d{1,100})?)?$/;

/** The layouts for a version that has no sample: ISO 8601, with 0, 3, 6 or 9 digits after the seconds. */
const ISO_LAYOUTS: ClockLayout[] = [3, 7, 10, 13].map((tail) => ({ dateSeparator: '-', timeSeparator: 'T', tail }));

/** The separators and precision of a local time. Undefined if the sample is not one. */
export function detectClockLayout(sample: Json | undefined): ClockLayout | undefined {
  const [, , dateSeparator, , , timeSeparator, , seconds = ''] =
    (typeof sample === 'string' && WALL_CLOCK.exec(sample)) || [];
  return dateSeparator && timeSeparator ? { dateSeparator, timeSeparator, tail: seconds.length } : undefined;
}

/** Reads a local time as if it were in UTC, and returns seconds since 1970. */
function parseAsUtc(value: Json): Big | undefined {
  const [, year, , month, day, , time, seconds = ':00'] = (typeof value === 'string' && WALL_CLOCK.exec(value)) || [];
  return parseInstant(`${year}-${month}-${day}T${time}${seconds}Z`);
}

/** Rewrites an ISO time with no zone in a layout. Undefined if the layout has too few digits for it. */
function formatInLayout(iso: string, { dateSeparator, timeSeparator, tail }: ClockLayout): string | undefined {
  const seconds = (iso.includes('.') ? iso : `${iso}.`).slice(16).padEnd(tail, '0');
  if (/[1-9]/.test(seconds.slice(tail))) return undefined;
  return `${iso.slice(0, 10).replaceAll('-', dateSeparator)}${timeSeparator}${iso.slice(11, 16)}${seconds.slice(0, tail)}`;
}

export const localTimeCodec: Codec<Big> = {
  decode(value, { zone = 'UTC' }) {
    const wall = parseAsUtc(value);
    if (!wall) return new Refusal('type', 'not a wall-clock time such as 2030-01-31 18:00:00');
    const offset = findOffsetOfLocalTime(zone, floorSeconds(wall));
    return offset instanceof Refusal ? offset : wall.minus(offset);
  },
  encode(seconds, { zone = 'UTC', layouts = ISO_LAYOUTS }) {
    // Intl throws on a date that is far out of range.
    if (seconds.abs().gt(1e12)) return OUT_OF_RANGE;
    const wall = seconds.plus(findUtcOffset(zone, floorSeconds(seconds)));
    const iso = formatInstant(wall)?.slice(0, -1);
    if (iso === undefined) return OUT_OF_RANGE;
    const offset = findOffsetOfLocalTime(zone, floorSeconds(wall));
    if (offset instanceof Refusal) return offset;
    return layouts.map((layout) => formatInLayout(iso, layout)).find(Boolean) ?? INEXACT;
  },
};
