// Reads the time of a log record, from an epoch number or from text such as `05/Jan/2026:10:00:00 +0000`.

import { DateTime, IANAZone, type TokenParser } from 'luxon';
import { getOwn, isNumeric, type Json } from '../base/json/value.js';
import { DAY_MS, MAX_BEHIND_UTC_MS, parseTime } from '../project/time.js';

/** In milliseconds since 1970. */
export interface LoggedTime {
  /** With no zone, the time is read as UTC. */
  time: number;
  /** Set only if no zone was written: the latest moment that the text can mean. */
  latest: number | undefined;
}

const MAX_LENGTH = 100;
const MAX_CACHED_DATES = 5000;
/** Apache's brackets, Go's monotonic clock, and the name that JavaScript or mail puts after an offset. */
const DECORATION = /^\[|(?<=^\[.*)\]$| m=[+-][\d.]+$|(?<=[+-]\d{4}) \(.*\)$/g;
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d):?(\d\d)(?::?(\d\d)(?:[.,]?(\d+))?)?(?=$|[^\d:.,])/;
const CLOCK = /(?:T|[\s:_])(\d\d?)(:\d\d(?::\d\d)?)(?:(?<=:\d\d:\d\d)[.,:](\d+))?\s*(?:([AP])M\b)?/i;
const YEAR = /(?<!\S)\d{4}(?!\S)/;
const ISO_ZONE_AT_END = /:\d\d(?:[.,]\d+)? ?(?:[Zz]|UTC|[+-][\d:]+)$/;
/** Go and Java write a zone's name after its offset. The offset is the one that counts. */
const OFFSET = /^(?:GMT|UTC?|Z|(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?(?: [A-Za-z]+| [+-]\d{2,4})?)(?:\[[\w/+:-]+\])?$/;

/** Only abbreviations with one meaning in the tz database. IST, CST, CDT, PST and BST each have several. */
// biome-ignore format: a table
const OFFSET_BY_ABBREVIATION: Readonly<Record<string, string>> = {
  WET: '+00', WEST: '+01', CET: '+01', CEST: '+02', EET: '+02', EEST: '+03', JST: '+09', AEST: '+10', AEDT: '+11',
  EST: '-05', EDT: '-04', MST: '-07', MDT: '-06', PDT: '-07',
};

const FORMATS_WITH_MONTH_NAME = ['d MMM yyyy', 'MMM d yyyy', 'd MMMM yyyy', 'MMMM d yyyy', 'yyyy MMM d'];
const DATE_FORMATS = [
  ...['yyyy M d', 'd M yyyy', 'M d yyyy', 'EEE yyyy M d', 'EEEE d MMM yy'],
  ...['', 'EEE ', 'EEEE '].flatMap((weekday) => FORMATS_WITH_MONTH_NAME.map((date) => weekday + date)),
];
const ENGLISH = { locale: 'en-US', zone: 'utc' };

let dateParsers: TokenParser[] | undefined;
/** A log has few different dates, so each is parsed once. */
const isoDateCache = new Map<string, string | undefined>();

function withKnownZone(time: number | undefined): LoggedTime | undefined {
  return time === undefined ? undefined : { time, latest: undefined };
}

/** A text with no clock can mean any hour of its day. */
function withUnknownZone(time: number | undefined, hasClock: boolean): LoggedTime | undefined {
  return time === undefined ? undefined : { time, latest: time + MAX_BEHIND_UTC_MS + (hasClock ? 0 : DAY_MS - 1) };
}

/** Rewrites a date as ISO 8601. Undefined unless every format that fits gives the same day. */
function toIsoDate(written: string): string | undefined {
  if (!isoDateCache.has(written)) {
    dateParsers ??= DATE_FORMATS.map((format) => DateTime.buildFormatParser(format, ENGLISH));
    const words = written.replace(/(?:[\s,./-]|\bat\b)+/g, ' ').trim();
    const days = new Set(
      dateParsers.flatMap((parser) => DateTime.fromFormatParser(words, parser, ENGLISH).toISODate() ?? []),
    );
    if (isoDateCache.size === MAX_CACHED_DATES) isoDateCache.clear();
    isoDateCache.set(written, days.size === 1 ? [...days][0] : undefined);
  }
  return isoDateCache.get(written);
}

/** Reads a local time in a zone such as Europe/Paris. Undefined if its clocks skipped that time or showed it twice. */
function parseInNamedZone(local: string, zone: string): number | undefined {
  if (!zone.includes('/') || !IANAZone.create(zone).isValid) return undefined;
  const time = DateTime.fromISO(local, { zone });
  const isSure = time.isValid && time.hour === Number(local.slice(11, 13)) && time.getPossibleOffsets().length === 1;
  return isSure ? time.toMillis() : undefined;
}

function parseInZone(local: string, zone: string): number | undefined {
  const offset = OFFSET.exec(getOwn(OFFSET_BY_ABBREVIATION, zone) ?? zone);
  if (!offset) return parseInNamedZone(local, zone.replace(/^\[(.*)\]$/, '$1'));
  const [, sign = '+', hours = '0', minutes = '00'] = offset;
  return parseTime(`${local}${sign}${hours.padStart(2, '0')}:${minutes}`);
}

/** Reads a date, a clock and a zone, in the orders and spellings of common loggers. */
function parseWrittenTime(written: string): LoggedTime | undefined {
  const isoTime = parseTime(written);
  if (isoTime !== undefined) {
    return ISO_ZONE_AT_END.test(written) ? withKnownZone(isoTime) : withUnknownZone(isoTime, written.includes(':'));
  }
  if (written.length > MAX_LENGTH) return undefined;
  const text = written
    .trim()
    .replace(DECORATION, '')
    .replace(
      COMPACT,
      (_, year, month, day, hour, minute, second = '00', fraction = '0') =>
        `${year}-${month}-${day} ${hour}:${minute}:${second}.${fraction}`,
    );
  const clock = CLOCK.exec(text);
  if (!clock) return withUnknownZone(parseTime(toIsoDate(text) ?? ''), false);
  const [wholeClock, hours, minutes, fraction, amOrPm] = clock;
  // C's ctime and the formats based on it put the year after the clock, before or after the zone.
  const afterClock = text.slice(clock.index + wholeClock.length);
  const [lateYear = ''] = YEAR.exec(afterClock) ?? [];
  const zone = afterClock.replace(YEAR, '').trim();
  const date = toIsoDate(`${text.slice(0, clock.index)} ${lateYear}`);
  if (date === undefined || (amOrPm && Number(hours) > 12)) return undefined;
  const hour = amOrPm ? (Number(hours) % 12) + (/p/i.test(amOrPm) ? 12 : 0) : hours;
  const local = `${date}T${String(hour).padStart(2, '0')}${minutes}${fraction ? `.${fraction}` : ''}`;
  return zone === '' ? withUnknownZone(parseTime(local), true) : withKnownZone(parseInZone(local, zone));
}

const YEAR_1971 = 31_536_000_000;
const YEAR_2200 = 7_258_118_400_000;
const UTC_TIME = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,9})?Z$/;
/** A number, or the `/Date(1767607200000)/` of .NET. */
const EPOCH = /^\d+(?:\.\d+)?(?:[eE]\+?\d+)?$|^\/Date\((\d+)(?:[+-]\d{4})?\)\/$/;

let lastDate = '';
let lastMidnight: number | undefined;

/** A fast path for the commonest form. Records that follow each other share their date, so it is parsed once. */
function parseUtcTime(text: string): number | undefined {
  if (lastDate === '' || !text.startsWith(lastDate)) {
    lastDate = text.slice(0, 10);
    lastMidnight = parseTime(lastDate);
  }
  const digit = (at: number): number => text.charCodeAt(at) - 48;
  const seconds = ((digit(11) * 10 + digit(12)) * 60 + digit(14) * 10 + digit(15)) * 60 + digit(17) * 10 + digit(18);
  const milliseconds = text.length > 20 ? digit(20) * 100 + digit(21) * 10 + digit(22) : 0;
  return lastMidnight === undefined ? undefined : lastMidnight + seconds * 1000 + milliseconds;
}

/**
 * Tells an epoch's unit by its size. Micro- and nanoseconds are accepted only from 2001 on, so that the ticks of .NET and
 * Windows are not taken for them.
 */
function epochToMilliseconds(epoch: number): number | undefined {
  if (epoch < 1e14) return Math.round(epoch < 1e11 ? epoch * 1000 : epoch);
  // A double can be a few hundred nanoseconds too low, which must not cost a whole millisecond.
  const time = Math.floor(epoch / (epoch < 1e17 ? 1e3 : 1e6) + 0.0005);
  return time < 1e12 ? undefined : time;
}

/** Whether a number looks like 202601051000, with or without seconds and milliseconds. No real epoch does. */
function looksLikeCompactDate(epoch: number): boolean {
  return [1e10, 1e12, 1e15].some((unit) => Math.floor(epoch / unit) === 20);
}

function parseAnyForm(value: Json | undefined): LoggedTime | undefined {
  if (typeof value === 'string') {
    if (UTC_TIME.test(value)) return withKnownZone(parseUtcTime(value));
    const match = EPOCH.exec(value.trim());
    if (!match) return parseWrittenTime(value);
    if (match[1] !== undefined) return withKnownZone(Number(match[1]));
  } else if (!isNumeric(value)) return undefined;
  const epoch = Number(value);
  const compact = looksLikeCompactDate(epoch) ? parseWrittenTime(String(value)) : undefined;
  return compact ?? withKnownZone(epochToMilliseconds(epoch));
}

/** When a record was written. Undefined if the value is ambiguous, or lies in 1970 and so is a zero or an uptime. */
export function parseRecordTime(value: Json | undefined): LoggedTime | undefined {
  const logged = parseAnyForm(value);
  return logged && logged.time >= YEAR_1971 && logged.time < YEAR_2200 ? logged : undefined;
}
