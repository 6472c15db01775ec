import { isNumeric, type Json } from '../json/value.js';
import { parseTime } from '../project/time.js';

const YEAR_2200 = 7_258_118_400_000;
const UTC_TIME = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3,9})?Z$/;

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

function millisecondsOf(value: Json | undefined): number | undefined {
  if (typeof value === 'string') {
    if (UTC_TIME.test(value)) return utcTime(value);
    if (!/^\d{9,}(\.\d+)?$/.test(value)) return parseTime(value);
  } else if (!isNumeric(value)) return undefined;
  const epoch = Number(value);
  return Math.round(epoch < 1e11 ? epoch * 1000 : epoch);
}

/** ISO 8601, or epoch seconds or milliseconds. What lies before 1970 or after 2200 is no time of a record. */
export function timeOf(value: Json | undefined): number | undefined {
  const time = millisecondsOf(value);
  return time !== undefined && time >= 0 && time < YEAR_2200 ? time : undefined;
}
