import type { Json } from '../json/value.js';

const DATE =
  /^(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:([T ])(\d\d:\d\d(?::\d\d)?(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?)?$/;

/** Its day cannot pass for a month, and it falls on another day in the east. */
export const TELLING_DATE = '2025-11-23T22:30:00Z';

interface DateText {
  /** The three numbers, in the order written. */
  parts: string[];
  mark: string;
  gap: string;
  clock: string;
  zone: string;
}

function dateIn(value: Json | undefined): DateText | undefined {
  const [, a = '', mark = '', b = '', c = '', gap = '', clock = '', zone = ''] =
    (typeof value === 'string' && DATE.exec(value)) || [];
  const years = [a, c].filter((part) => /^(19|20)\d\d$/.test(part));
  // `2024.1.15` is more often a release than a day.
  const isRelease = mark === '.' && years[0] === a;
  return years.length === 1 && !isRelease ? { parts: [a, b, c], mark, gap, clock, zone } : undefined;
}

/** How a date is written, apart from what varies within one format: its precision and its offset. */
export function dateFormatOf(value: Json): string | undefined {
  const date = dateIn(value);
  return date && [date.parts[0]?.length === 4, date.mark, date.gap, date.zone.replace(/.\d.*/, '+')].join();
}

/** Where the year, the month and the day stand. Only a number above 12, in it or its like, tells the last two apart. */
function orderOf(date: DateText, others: readonly DateText[], dayFirst: boolean = date.mark !== '/'): number[] {
  if (date.parts[0]?.length === 4) return [0, 1, 2];
  const isDay = (at: number): boolean => [date, ...others].some(({ parts }) => Number(parts[at]) > 12);
  return isDay(0) || (!isDay(1) && dayFirst) ? [2, 1, 0] : [2, 0, 1];
}

const minutesOf = (zone: string): number =>
  zone.length > 1 ? Number(`${zone[0]}1`) * (Number(zone.slice(1, 3)) * 60 + Number(zone.slice(-2))) : 0;

const datesIn = (values: readonly Json[]): DateText[] => values.slice(0, 100).flatMap((value) => dateIn(value) ?? []);

/** A date, which is written like `peers`, in the format of `examples`. Undefined unless those are dates too. */
export function dateLike(
  examples: readonly Json[],
  value: Json,
  peers: readonly Json[] = [],
  dayFirst?: boolean,
): string | undefined {
  const [from, [to, ...others]] = [dateIn(value), datesIn(examples)];
  if (!from || !to) return undefined;
  const day = orderOf(from, datesIn(peers), dayFirst).map((at) => from.parts[at]?.padStart(2, '0'));
  const shift = from.zone && to.zone ? minutesOf(to.zone) - minutesOf(from.zone) : 0;
  const moment = new Date(Date.parse(`${day.join('-')}T${from.clock.slice(0, 5) || '00:00'}Z`) + shift * 60_000);
  if (Number.isNaN(moment.getTime())) return undefined;
  const [written, order] = [moment.toISOString().split(/[-T]/), orderOf(to, others, dayFirst)];
  const clock = `${written[3]?.slice(0, 5)}${from.clock.slice(5) || (to.clock.length > 5 ? ':00' : '')}`;
  return `${[0, 1, 2].map((at) => written[order.indexOf(at)]).join(to.mark)}${to.gap && `${to.gap}${clock}${to.zone}`}`;
}
