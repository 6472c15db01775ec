// Finds the stretches of the quiet period in which a log has no records. A caller could have gone unseen there.

import { MAX_AHEAD_OF_UTC_MS, MAX_BEHIND_UTC_MS } from '../project/time.js';
import type { SourceLedger } from '../replay/ledger.js';

/** The quiet period, in milliseconds since 1970. It ends at the gate's clock. */
export interface QuietWindow {
  start: number;
  end: number;
}

/** Gives `2026-12-01 08:00 UTC`. */
export function formatMinute(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** The words name only the times of records, so that they do not change with the clock. */
function describeGapsInWindow({ spans }: SourceLedger, { start, end }: QuietWindow, maxGapMs: number): string[] {
  const inWindow = Object.values(spans)
    .filter((span) => span.some((time) => time >= start && time <= end))
    .sort(([a], [b]) => a - b);
  const gaps: string[] = [];
  let previous: number | undefined;
  for (const [first, last] of inWindow) {
    if (first - (previous ?? start) > maxGapMs) {
      gaps.push(
        previous === undefined
          ? `in the window before ${formatMinute(first)}`
          : `between ${formatMinute(previous)} and ${formatMinute(first)}`,
      );
    }
    previous = last;
  }
  if (previous === undefined) return ['in the window'];
  if (end - previous > maxGapMs) gaps.push(`in the window after ${formatMinute(previous)}`);
  return gaps;
}

/** Each result continues "The log has no records". A log with no zones must cover the window in every zone. */
export function describeGaps(source: SourceLedger, window: QuietWindow, maxGapMs: number): string[] {
  const gaps = describeGapsInWindow(source, window, maxGapMs);
  if (gaps.length > 0 || !source.hasTimesWithoutZone) return gaps;
  return [MAX_AHEAD_OF_UTC_MS, -MAX_BEHIND_UTC_MS]
    .map((offset) => ({ start: window.start + offset, end: window.end + offset }))
    .flatMap((localWindow) => describeGapsInWindow(source, localWindow, maxGapMs))
    .map((gap) => `${gap}, if its times, which have no zone, are far from UTC`);
}
