// What a verdict rests on besides evidence: statements taken on trust, waivers and blind spots.
import type { WaiverUse } from '../../evidence/waivers.js';
import { formatCount, formatList } from '../../problems/words.js';
import type { Report, ReportSource } from '../report.js';
import { type Reservation, type Span, span } from './blocks.js';
import { makeBlindSpotAnchor } from './gate.js';

/** The anchor of what a waiver covers: its first waived check, or else the section of the source that used it. */
function findWaivedAnchor(source: ReportSource, { build, fixture }: WaiverUse): string {
  if (source.command !== 'run') return source.command === 'merge' ? 'replay' : source.command;
  const checks = source.cells.filter((cell) => build.includes(cell.build)).flatMap((cell) => cell.checks);
  return checks.find((check) => check.waived && fixture.includes(check.fixture))?.id ?? 'grid';
}

/** A line for each waiver in force, however many sources used it. */
function describeWaivers({ sources }: Report): Span[] {
  const waivers = new Map<string, WaiverUse & { anchor: string }>();
  for (const source of sources) {
    for (const use of source.waivers.filter(({ status }) => status === 'applied')) {
      const key = JSON.stringify([use.line, use.build, use.reason, use.until]);
      const earlier = waivers.get(key);
      if (earlier) earlier.matches += use.matches;
      else waivers.set(key, { ...use, anchor: findWaivedAnchor(source, use) });
    }
  }
  return [...waivers.values()].map(({ build, matches, until, reason, anchor }) => {
    const covered = `${formatCount(matches, 'failure')} of ${formatList(build, 'and', 3)}`;
    return span('link', `${covered}${until ? `, until ${until}` : ''}: “${reason}”`, anchor);
  });
}

export function listReservations(report: Report): Reservation[] {
  const { gate } = report;
  const waived = { title: 'Waived', about: 'failures accepted in writing', items: describeWaivers(report) };
  if (!gate) return [waived];
  const blindSpots = gate.blindSpots.map((spot) => span('link', spot.message, makeBlindSpotAnchor(spot)));
  return [
    { title: 'Taken on trust', about: 'stated, and not checked', items: gate.trusted },
    waived,
    { title: 'Blind spots', about: 'what no test examined', items: blindSpots },
  ];
}
