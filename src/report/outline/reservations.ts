import type { WaiverUse } from '../../evidence/waivers.js';
import { counted, list } from '../../problems/words.js';
import type { Report } from '../report.js';
import { opening, type Section, type Span, span } from './blocks.js';
import { blindSpotId } from './gate.js';

/** A line for each waiver in force, however many sources used it. */
function waiverLines({ sources }: Report): Span[] {
  const waivers = new Map<string, WaiverUse>();
  for (const use of sources.flatMap((source) => source.waivers).filter(({ status }) => status === 'applied')) {
    const key = JSON.stringify([use.line, use.build, use.reason, use.until]);
    waivers.set(key, { ...use, matches: use.matches + (waivers.get(key)?.matches ?? 0) });
  }
  return [...waivers.values()].map(
    ({ build, matches, until, reason }) =>
      `${counted(matches, 'failure')} of ${list(build, 'and', 3)}${until ? `, until ${until}` : ''}: “${reason}”`,
  );
}

/** Only so many lines are open, so that all of these fit a phone's first screen. */
function reservation(title: string, about: string, items: Span[], open: number): Section {
  return { title, about, blocks: opening({ kind: 'list', items }, open) };
}

/** What a verdict rests on besides evidence. One with no blocks is said to be nothing, and never left out. */
export function reservationsOf(report: Report): Section[] {
  const { gate } = report;
  const waived = reservation('Waived', 'failures accepted in writing', waiverLines(report), 3);
  if (!gate) return [waived];
  const spots = gate.blindSpots.map((spot) => span('link', spot.message, blindSpotId(spot)));
  return [
    reservation('Taken on trust', 'stated, and not checked', gate.trusted, 2),
    waived,
    reservation('Blind spots', 'what no test examined', spots, 2),
  ];
}
