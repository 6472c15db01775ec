// Draws the traffic chart as inline SVG. Each build has its own labelled strip of bars, so no legend is needed.
import { compareText, formatCount, formatNumber } from '../../../base/problems/words.js';
import { DAY_MS } from '../../../project/time.js';
import type { TrafficChart } from '../outline/blocks.js';
import type { SizeBudget } from '../outline/size-budget.js';
import { joinHtml, spanToHtml, textToHtml } from './text.js';

const MAX_DAYS = 120;
/** A longer gap is drawn this many days wide, so that one record with a stray date cannot squeeze out the others. */
const MAX_DRAWN_GAP_DAYS = 7;
/** A chart of fewer days is drawn narrow. */
const NARROW_DAYS = 8;
const HEIGHT = 48;
/** One record among millions can decide a gate, so its bar must be visible. */
const MIN_BAR_HEIGHT = 2;

/** The horizontal axis. One day is one unit wide. */
interface Axis {
  xByDay: Map<string, number>;
  /** The runs of days that have no records. */
  gaps: { x: number; days: number }[];
  width: number;
}

function layOutAxis(days: readonly string[]): Axis {
  const axis: Axis = { xByDay: new Map(), gaps: [], width: 0 };
  for (const [i, day] of days.entries()) {
    const missingDays = Math.round((Date.parse(day) - Date.parse(days[i - 1] ?? day)) / DAY_MS) - 1;
    if (missingDays > 0) {
      axis.gaps.push({ x: axis.width, days: missingDays });
      axis.width += Math.min(missingDays, MAX_DRAWN_GAP_DAYS);
    }
    axis.xByDay.set(day, axis.width);
    axis.width++;
  }
  return axis;
}

/** What is behind the bars: a band for the quiet window, a line for the as-of date, and a dotted line for each gap. */
function drawBackground({ xByDay, gaps }: Axis, window: TrafficChart['window']): string {
  const dotted = gaps.map(
    ({ x, days }) => `<path class="gap" d="M${x} ${HEIGHT / 2}h${Math.min(days, MAX_DRAWN_GAP_DAYS)}"/>`,
  );
  if (!window) return dotted.join('');
  const start = xByDay.get(window.quietFrom) ?? 0;
  const end = (xByDay.get(window.asOf) ?? 0) + 1;
  const band = `<path class="quiet" d="M${start} 0H${end}V${HEIGHT}H${start}z"/>`;
  return `${band}<path class="as-of" d="M${end} 0V${HEIGHT}"/>${dotted.join('')}`;
}

function drawStrip(budget: SizeBudget, axis: Axis, strip: TrafficChart['items'][number], background: string): string {
  const { status, counts, untimed } = strip;
  const name = textToHtml(budget, strip.name);
  const days = [...axis.xByDay]
    .map(([day, x]) => ({ day: textToHtml(budget, day), x, count: counts.get(day) ?? 0 }))
    .filter(({ count }) => count > 0);
  const peak = Math.max(0, ...days.map(({ count }) => count));
  const bars = days.map(({ day, x, count }) => {
    const height = Math.max(MIN_BAR_HEIGHT, Math.round((count / peak) * HEIGHT));
    return `<rect x="${x}.1" y="${HEIGHT - height}" width=".8" height="${height}"><title>${day}: ${formatNumber(count)}</title></rect>`;
  });
  const notes = [
    days.length > 0 && `peak ${formatNumber(peak)} a day, last on ${days.at(-1)?.day}`,
    untimed > 0 && `${formatCount(untimed, 'record')} with no time, not drawn`,
  ];
  const note = notes.filter(Boolean).join('; ') || 'not seen in these days';
  return joinHtml(
    `<p class="strip"><span><b>${name}</b>${status ? ` ${spanToHtml(budget, status)}` : ''}</span> <span class="detail">${note}</span></p>`,
    `<svg class="bars${status ? ` bars-${status.as}` : ''}" role="img" aria-label="Records per day of ${name}: ${note}" viewBox="0 0 ${axis.width} ${HEIGHT}" preserveAspectRatio="none">${background}${bars.join('')}</svg>`,
  );
}

/** The first and the last date, and up to three between them. On a phone, the styles hide those between. */
function drawDates(budget: SizeBudget, { xByDay, width }: Axis): string {
  const dates = [...xByDay].map(([day, x]) => ({ day: textToHtml(budget, day), share: (x + 0.5) / width }));
  const between = [0.25, 0.5, 0.75].flatMap((quarter) => {
    const near = dates.slice(1, -1).find(({ share }) => Math.abs(share - quarter) < 0.04);
    if (!near || width < NARROW_DAYS) return [];
    return `<text class="between" x="${(near.share * 100).toFixed(1)}%" y="14">${near.day}</text>`;
  });
  const last = dates.length > 1 ? `<text x="100%" y="14" text-anchor="end">${dates.at(-1)?.day}</text>` : '';
  return `<svg class="dates" aria-hidden="true"><text y="14">${dates[0]?.day ?? ''}</text>${between.join('')}${last}</svg>`;
}

export function chartToHtml(budget: SizeBudget, { days, window, items: strips }: TrafficChart): string {
  const shownDays = days.slice(-MAX_DAYS);
  const hiddenDays = days.length - shownDays.length;
  budget.wasCut ||= hiddenDays > 0;
  const windowDays = window ? [window.quietFrom, window.asOf] : [];
  const axis = layOutAxis([...new Set([...shownDays, ...windowDays])].sort(compareText));
  const background = drawBackground(axis, window);
  const notes = [
    'Records per day (UTC). Each build has its own scale.',
    axis.gaps.length > 0 && 'A dotted line marks days with no records at all.',
    axis.gaps.some((gap) => gap.days > MAX_DRAWN_GAP_DAYS) &&
      `Gaps of more than ${MAX_DRAWN_GAP_DAYS} days are drawn shorter.`,
    hiddenDays > 0 && `${formatCount(hiddenDays, 'earlier day')} left out.`,
  ];
  return joinHtml(
    `<figure class="chart${axis.width < NARROW_DAYS ? ' brief' : ''}">`,
    window &&
      `<p class="key"><span><i class="quiet"></i>Quiet window, from ${textToHtml(budget, window.quietFrom)}</span> <span><i class="as-of"></i>As of ${textToHtml(budget, window.asOf)}</span></p>`,
    ...strips.map((strip) => drawStrip(budget, axis, strip, background)),
    drawDates(budget, axis),
    `<figcaption>${notes.filter(Boolean).join(' ')}</figcaption></figure>`,
  );
}
