// Reads the time of a log record, from an epoch number or from text.

import { isNumeric, type Json } from '../json/value.js';
import { parseTime } from '../project/time.js';
import { type LoggedTime, parseWrittenTime, withKnownZone } from './written-time.js';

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
