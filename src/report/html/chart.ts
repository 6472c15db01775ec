import { byText, counted, digits } from '../../problems/words.js';
import { DAY_MS } from '../../project/time.js';
import type { Series } from '../outline/blocks.js';
import type { Room } from '../outline/room.js';
import { joined, plain, spanHtml } from './text.js';

const MOST_DAYS = 120;
/** A longer gap is drawn this wide, so that one record with a stray date cannot squeeze out the others. */
const WIDEST_GAP = 7;
/** A chart of fewer days is drawn narrow. */
const BRIEF = 8;
const HEIGHT = 48;
/** One record among millions decides a gate, so it must be seen. */
const LEAST_BAR = 2;

interface Axis {
  places: Map<string, number>;
  gaps: { at: number; days: number }[];
  width: number;
}

function axisOf(days: readonly string[]): Axis {
  const axis: Axis = { places: new Map(), gaps: [], width: 0 };
  for (const [i, day] of days.entries()) {
    const missing = Math.round((Date.parse(day) - Date.parse(days[i - 1] ?? day)) / DAY_MS) - 1;
    if (missing > 0) {
      axis.gaps.push({ at: axis.width, days: missing });
      axis.width += Math.min(missing, WIDEST_GAP);
    }
    axis.places.set(day, axis.width++);
  }
  return axis;
}

/** The quiet window as a band behind the bars, and the as-of date as a line at its end. */
function windowSvg({ places }: Axis, { quietFrom, asOf }: NonNullable<Series['window']>): string {
  const [start, end] = [places.get(quietFrom) ?? 0, (places.get(asOf) ?? 0) + 1];
  return `<path class="quiet" d="M${start} 0H${end}V${HEIGHT}H${start}z"/><path class="as-of" d="M${end} 0V${HEIGHT}"/>`;
}

function strip(
  room: Room,
  axis: Axis,
  { name, standing, counts, untimed }: Series['items'][number],
  window: Series['window'],
): string {
  const { places, gaps, width } = axis;
  const seen = [...places].flatMap(([day, at]) => (counts.get(day) ? [{ day, at, count: counts.get(day) ?? 0 }] : []));
  const peak = Math.max(0, ...seen.map(({ count }) => count));
  const bars = seen.map(({ day, at, count }) => {
    const height = Math.max(LEAST_BAR, Math.round((count / peak) * HEIGHT));
    return `<rect x="${at}.1" y="${HEIGHT - height}" width=".8" height="${height}"><title>${plain(room, day)}: ${digits(count)}</title></rect>`;
  });
  const blanks = gaps.map(
    ({ at, days }) => `<path class="gap" d="M${at} ${HEIGHT / 2}h${Math.min(days, WIDEST_GAP)}"/>`,
  );
  const last = seen.at(-1);
  const notes = [
    last && `peak ${digits(peak)} a day, last on ${plain(room, last.day)}`,
    untimed > 0 && `${counted(untimed, 'record')} with no time, not drawn`,
  ];
  const note = notes.filter(Boolean).join('; ') || 'not seen in these days';
  return joined(
    `<p class="strip"><span><b>${plain(room, name)}</b>${standing ? ` ${spanHtml(room, standing)}` : ''}</span> <span class="detail">${note}</span></p>`,
    `<svg class="bars${standing ? ` bars-${standing.as}` : ''}" role="img" aria-label="Records per day of ${plain(room, name)}: ${note}" viewBox="0 0 ${width} ${HEIGHT}" preserveAspectRatio="none">${window ? windowSvg(axis, window) : ''}${blanks.join('')}${bars.join('')}</svg>`,
  );
}

/** The first and last day, and up to three between them, each under its bar. A phone has room for the ends alone. */
function datesHtml(room: Room, { places, width }: Axis): string {
  const days = [...places];
  const between = [0.25, 0.5, 0.75].flatMap((share) => {
    const near = days.slice(1, -1).find(([, at]) => Math.abs((at + 0.5) / width - share) < 0.04);
    if (!near || width < BRIEF) return [];
    return `<text class="between" x="${(((near[1] + 0.5) / width) * 100).toFixed(1)}%" y="14">${plain(room, near[0])}</text>`;
  });
  const [first = '', last = first] = [days[0]?.[0], days.at(-1)?.[0]];
  const end = last === first ? '' : `<text x="100%" y="14" text-anchor="end">${plain(room, last)}</text>`;
  return `<svg class="dates" aria-hidden="true"><text y="14">${plain(room, first)}</text>${between.join('')}${end}</svg>`;
}

/** A labelled strip of bars for each build, so that no colour or legend is needed to tell them apart. */
export function chartHtml(room: Room, { days, window, items: builds }: Series): string {
  const shown = days.slice(-MOST_DAYS);
  const axis = axisOf([...new Set([...shown, ...Object.values(window ?? {})])].sort(byText));
  room.cut ||= days.length > shown.length;
  const notes = [
    'Records per day (UTC). Each build has its own scale.',
    axis.gaps.length > 0 && 'A dotted line marks days with no records at all.',
    axis.gaps.some((gap) => gap.days > WIDEST_GAP) && `Gaps of more than ${WIDEST_GAP} days are drawn shorter.`,
    days.length > shown.length && `${counted(days.length - shown.length, 'earlier day')} left out.`,
  ];
  return joined(
    `<figure class="chart${axis.width < BRIEF ? ' brief' : ''}">`,
    window &&
      `<p class="key"><span><i class="quiet"></i>Quiet window, from ${plain(room, window.quietFrom)}</span> <span><i class="as-of"></i>As of ${plain(room, window.asOf)}</span></p>`,
    ...builds.map((build) => strip(room, axis, build, window)),
    datesHtml(room, axis),
    `<figcaption>${notes.filter(Boolean).join(' ')}</figcaption></figure>`,
  );
}
