import { DateTime, IANAZone, type TokenParser } from 'luxon';
import { own } from '../json/value.js';
import { parseTime } from '../project/time.js';

const MOST_CHARACTERS = 100;
/** Apache's brackets, Go's monotonic clock, and the name that JavaScript or mail puts after an offset. */
const DECORATION = /^\[|(?<=^\[.*)\]$| m=[+-][\d.]+$|(?<=[+-]\d{4}) \(.*\)$/g;
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d):?(\d\d)(?::?(\d\d)(?:[.,]?(\d+))?)?(?=$|[^\d:.,])/;
const CLOCK = /(?:T|[\s:_])(\d\d?)(:\d\d(?::\d\d)?)(?:(?<=:\d\d:\d\d)[.,:](\d+))?\s*(?:([AP])M\b)?/i;
const YEAR = /(?<!\S)\d{4}(?!\S)/;
/** An offset outweighs the name that Go or Java writes after it. */
const OFFSET = /^(?:GMT|UTC?|Z|(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?(?: [A-Za-z]+| [+-]\d{2,4})?)(?:\[[\w/+:-]+\])?$/;

/** Only abbreviations with one meaning in the tz database. IST, CST, CDT, PST and BST each have several. */
// biome-ignore format: a table
const OFFSETS: Readonly<Record<string, string>> = {
  WET: '+00', WEST: '+01', CET: '+01', CEST: '+02', EET: '+02', EEST: '+03', JST: '+09', AEST: '+10', AEDT: '+11',
  EST: '-05', EDT: '-04', MST: '-07', MDT: '-06', PDT: '-07',
};

const NAMED_DATES = ['d MMM yyyy', 'MMM d yyyy', 'd MMMM yyyy', 'MMMM d yyyy', 'yyyy MMM d'];
const DATES = [
  ...['yyyy M d', 'd M yyyy', 'M d yyyy', 'EEE yyyy M d', 'EEEE d MMM yy'],
  ...['', 'EEE ', 'EEEE '].flatMap((weekday) => NAMED_DATES.map((date) => weekday + date)),
];
const ENGLISH = { locale: 'en-US', zone: 'utc' };

let parsers: TokenParser[] | undefined;
const dates = new Map<string, string | undefined>();

/** A date as ISO 8601, if every way to read it gives the same day. A log has few dates, and each is read once. */
function isoDate(written: string): string | undefined {
  if (!dates.has(written)) {
    parsers ??= DATES.map((format) => DateTime.buildFormatParser(format, ENGLISH));
    const words = written.replace(/(?:[\s,./-]|\bat\b)+/g, ' ').trim();
    const days = new Set(
      parsers.flatMap((parser) => DateTime.fromFormatParser(words, parser, ENGLISH).toISODate() ?? []),
    );
    if (dates.size === 5000) dates.clear();
    dates.set(written, days.size === 1 ? [...days][0] : undefined);
  }
  return dates.get(written);
}

/** A local time in a zone such as Europe/Paris, unless its clocks skipped that time or showed it twice. */
function inZone(local: string, zone: string): number | undefined {
  if (!zone.includes('/') || !IANAZone.create(zone).isValid) return undefined;
  const time = DateTime.fromISO(local, { zone });
  const isSure = time.isValid && time.hour === Number(local.slice(11, 13)) && time.getPossibleOffsets().length === 1;
  return isSure ? time.toMillis() : undefined;
}

/** A date, a clock and a zone, in the orders and spellings of common loggers. With no zone it is UTC. */
export function writtenTime(written: string): number | undefined {
  if (written.length > MOST_CHARACTERS) return undefined;
  const text = written
    .trim()
    .replace(DECORATION, '')
    .replace(
      COMPACT,
      (_, y, m, d, hour, minute, second = '00', fraction = '0') =>
        `${y}-${m}-${d} ${hour}:${minute}:${second}.${fraction}`,
    );
  const clock = CLOCK.exec(text);
  if (!clock) return parseTime(isoDate(text) ?? '');
  const [whole, hours, minutes, fraction, half] = clock;
  // C's ctime and its heirs put the year after the clock, on either side of the zone.
  const after = text.slice(clock.index + whole.length);
  const [year = ''] = YEAR.exec(after) ?? [];
  const zone = after.replace(YEAR, '').trim();
  const date = isoDate(`${text.slice(0, clock.index)} ${year}`);
  if (date === undefined || (half && Number(hours) > 12)) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const local = `${date}T${String(hour).padStart(2, '0')}${minutes}${fraction ? `.${fraction}` : ''}`;
  const offset = OFFSET.exec(own(OFFSETS, zone) ?? (zone || 'Z'));
  if (!offset) return inZone(local, zone.replace(/^\[(.*)\]$/, '$1'));
  const [, sign = '+', offsetHours = '0', offsetMinutes = '00'] = offset;
  return parseTime(`${local}${sign}${offsetHours.padStart(2, '0')}:${offsetMinutes}`);
}
