const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/;
const FIXED = /^[+-]([01]\d|2[0-3]):[0-5]\d$/;
/** Intl also takes abbreviations, and guesses: to it BST is Dhaka. Only those spared here are IANA names. */
const ABBREVIATION = /^(?!UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])[a-z]{3}$/i;
export const HOUR = 3600;
const DAY = 86_400;

const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  return format;
}

/** How many seconds a zone's clocks are ahead of UTC, at so many seconds since 1970. */
export function offsetAt(zone: string, seconds: number): number {
  const named = FIXED.test(zone) ? zone : formatFor(zone).format(seconds * 1000);
  const [, sign, hours = 0, minutes = 0, rest = 0] = OFFSET.exec(named) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(rest));
}

/** The offsets under which a zone's clocks show a time: none if they skip it, and two if they repeat it. */
export function offsetsShowing(zone: string, wall: number): number[] {
  const near = new Set([offsetAt(zone, wall - DAY), offsetAt(zone, wall + DAY)]);
  return [...near].filter((offset) => offsetAt(zone, wall - offset) === offset);
}

/** The hours, as seconds since 1970, by which a zone's clocks had changed in one year. */
export function clockChanges(zone: string, year: number): number[] {
  const changesBy = (start: number, step: number, count: number): number[] =>
    Array.from({ length: count }, (_, n) => start + n * step).filter(
      (seconds) => offsetAt(zone, seconds) !== offsetAt(zone, seconds + step),
    );
  const days = changesBy(Date.UTC(year, 0) / 1000, DAY, 365);
  return days.flatMap((day) => changesBy(day, HOUR, 24)).map((seconds) => seconds + HOUR);
}

/** An IANA name, or a fixed offset such as `+05:30`. */
export function isZone(zone: string): boolean {
  try {
    offsetAt(zone, 0);
    return !ABBREVIATION.test(zone);
  } catch {
    return false;
  }
}
