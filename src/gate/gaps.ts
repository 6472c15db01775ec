/** The quiet period, in milliseconds since 1970. It ends at the clock. */
export interface QuietWindow {
  start: number;
  end: number;
}

/** `2026-12-01 08:00 UTC`. */
export function minuteOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/**
 * The stretches of the window longer than `most` in which a source has no record, in words. Each span is the first and
 * last time of a run of records with no such gap inside. The words name only records' times, never the clock's.
 */
export function gapsIn(
  spans: readonly (readonly [number, number])[],
  { start, end }: QuietWindow,
  most: number,
): string[] {
  const within = spans.filter((span) => span.some((time) => time >= start && time <= end)).sort(([a], [b]) => a - b);
  if (within.length === 0) return ['in the window'];
  const gaps: string[] = [];
  let previous: number | undefined;
  for (const [first, last] of within) {
    if (first - (previous ?? start) > most) {
      gaps.push(
        previous === undefined
          ? `in the window before ${minuteOf(first)}`
          : `between ${minuteOf(previous)} and ${minuteOf(first)}`,
      );
    }
    previous = last;
  }
  return end - (previous as number) > most ? [...gaps, `in the window after ${minuteOf(previous as number)}`] : gaps;
}
