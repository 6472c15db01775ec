import { isNumeric, type Json } from '../json/value.js';
import { parseTime } from '../project/time.js';
import { writtenTime } from './written-time.js';

const YEAR_1971 = 31_536_000_000;
const YEAR_2200 = 7_258_118_400_000;
const UTC_TIME = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,9})?Z$/;
const EPOCH = /^\d+(?:\.\d+)?(?:[eE]\+?\d+)?$|^\/Date\((\d+)(?:[+-]\d{4})?\)\/$/;

let lastDate = '';
let lastMidnight: number | undefined;

/** The commonest form, at a small part of the cost: a log's neighbouring records share their date. */
function utcTime(text: string): number | undefined {
  if (lastDate === '' || !text.startsWith(lastDate)) {
    lastDate = text.slice(0, 10);
    lastMidnight = parseTime(lastDate);
  }
  const digit = (at: number): number => text.charCodeAt(at) - 48;
  const seconds = ((digit(11) * 10 + digit(12)) * 60 + digit(14) * 10 + digit(15)) * 60 + digit(17) * 10 + digit(18);
  const milliseconds = text.length > 20 ? digit(20) * 100 + digit(21) * 10 + digit(22) : 0;
  return lastMidnight === undefined ? undefined : lastMidnight + seconds * 1000 + milliseconds;
}

/** An epoch's size tells its unit. The finer units count only from 2001, which keeps out the ticks of .NET and Windows. */
function epochTime(epoch: number): number | undefined {
  if (epoch < 1e14) return Math.round(epoch < 1e11 ? epoch * 1000 : epoch);
  // A double is up to a few hundred nanoseconds out, which must not cost a millisecond.
  const time = Math.floor(epoch / (epoch < 1e17 ? 1e3 : 1e6) + 0.0005);
  return time < 1e12 ? undefined : time;
}

/** The lengths of 202601051000, and of the same with seconds and with milliseconds. As epochs, no log has those. */
const mayBeCompact = (epoch: number): boolean => [1e10, 1e12, 1e15].some((unit) => Math.floor(epoch / unit) === 20);

function millisecondsOf(value: Json | undefined): number | undefined {
  if (typeof value === 'string') {
    if (UTC_TIME.test(value)) return utcTime(value);
    const match = EPOCH.exec(value.trim());
    if (!match) return parseTime(value) ?? writtenTime(value);
    if (match[1] !== undefined) return Number(match[1]);
  } else if (!isNumeric(value)) return undefined;
  const epoch = Number(value);
  return (mayBeCompact(epoch) ? writtenTime(String(value)) : undefined) ?? epochTime(epoch);
}

/** When a record was written, unless that cannot be told for sure. A time in 1970 is a zero or an uptime. */
export function timeOf(value: Json | undefined): number | undefined {
  const time = millisecondsOf(value);
  return time !== undefined && time >= YEAR_1971 && time < YEAR_2200 ? time : undefined;
}
