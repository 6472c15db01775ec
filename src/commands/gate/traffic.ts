// Judges the condition `traffic`: do the logs show that no exposed build has called during the quiet period?

import { sumBy } from '../../base/collections.js';
import { formatCount, formatList, shorten } from '../../base/problems/words.js';
import type { Project, TraceSource } from '../../project/project.js';
import { DAY_MS, MAX_AHEAD_OF_UTC_MS, MAX_BEHIND_UTC_MS } from '../../project/time.js';
import { countTolerated } from '../replay/conclude.js';
import {
  type BuildTraffic,
  emptySighting,
  type Ledger,
  type Sighting,
  type SourceLedger,
  sumSightings,
} from '../replay/ledger.js';
import { type ConditionResult, failed, listWithVerb, notNeeded, passed } from './answer.js';
import { findSourceCounts, type GateEvidence, type History, listTrafficSources } from './evidence.js';
import type { Exposure } from './matrix-conditions.js';

/** The quiet period, in milliseconds since 1970. It ends at the gate's clock. */
interface QuietWindow {
  start: number;
  end: number;
}

/** Gives `2026-12-01 08:00 UTC`. */
function formatMinute(time: number): string {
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

/**
 * Each result continues "The log has no records". A log with no zones must cover the window in every zone. A caller
 * could have gone unseen in such a gap.
 */
function describeGaps(source: SourceLedger, window: QuietWindow, maxGapMs: number): string[] {
  const gaps = describeGapsInWindow(source, window, maxGapMs);
  if (gaps.length > 0 || !source.hasTimesWithoutZone) return gaps;
  return [MAX_AHEAD_OF_UTC_MS, -MAX_BEHIND_UTC_MS]
    .map((offset) => ({ start: window.start + offset, end: window.end + offset }))
    .flatMap((localWindow) => describeGapsInWindow(source, localWindow, maxGapMs))
    .map((gap) => `${gap}, if its times, which have no zone, are far from UTC`);
}

/** One reason why the logs do not prove that the exposed builds are gone, and what to do about it. */
interface Doubt {
  fact: string;
  next: string;
}

function findBuildTraffic(ledger: Ledger | undefined, build: string): BuildTraffic | undefined {
  return ledger?.counts.traffic[ledger.terms.builds.indexOf(build)];
}

function findBuildSighting(ledger: Ledger | undefined, build: string): Sighting {
  const traffic = findBuildTraffic(ledger, build);
  return traffic ? sumSightings(traffic) : emptySighting();
}

/** The ledger keeps the labels that name no build after the last build. */
function findUnknownTraffic({ terms, counts }: Ledger): BuildTraffic {
  return counts.traffic[terms.builds.length] as BuildTraffic;
}

/** A time with no zone is given the zone that makes it latest, which is the worst for the verdict. */
function findLatestPossibleTime({ last, latestWithoutZone }: Sighting): number {
  return Math.max(last ?? -Infinity, latestWithoutZone ?? -Infinity);
}

/** A call after the window's end counts too, since that build was not gone during the window. */
function isRecent(sighting: Sighting, window: QuietWindow): boolean {
  return findLatestPossibleTime(sighting) >= window.start;
}

/** Continues "The build was seen". */
function describeLastSeen(sighting: Sighting): string {
  const latest = findLatestPossibleTime(sighting);
  const minute = formatMinute(latest);
  return latest === sighting.last ? `on ${minute}` : `at a time with no zone, which may be ${minute}`;
}

function* findBuildDoubts(project: Project, ledger: Ledger, exposed: string[], window: QuietWindow): Generator<Doubt> {
  for (const build of exposed) {
    const sighting = findBuildSighting(ledger, build);
    if (!isRecent(sighting, window)) continue;
    const goneAfter = formatMinute(findLatestPossibleTime(sighting) + project.gate.quietDays * DAY_MS);
    yield {
      fact: `${build} was seen ${describeLastSeen(sighting)}`,
      next: `Stop ${build}, or deploy an adapter for it. If it is not seen again, it counts as gone after ${goneAfter}.`,
    };
  }
  for (const { name, builds } of project.consumers) {
    const wasSeen = builds.some(({ id }) => (findBuildSighting(ledger, id).first ?? Infinity) <= window.end);
    if (wasSeen || !builds.some(({ id }) => exposed.includes(id))) continue;
    yield {
      fact: `The logs never saw ${name} under any build, so they prove nothing about it`,
      next: `Add the log that ${name} shows in, or give its builds the labels that it has there.`,
    };
  }
}

/** Any caller that cannot be told could be an exposed build. */
function* findUnknownCallerDoubts(ledger: Ledger, window: QuietWindow): Generator<Doubt> {
  const { unlabelled, stopped } = ledger.counts;
  const { entries, rest } = findUnknownTraffic(ledger).labels;
  const labels = entries.filter(([, sighting]) => isRecent(sighting, window)).map(([label]) => shorten(label, 60));
  if (rest && isRecent(rest, window)) labels.push('others');
  if (labels.length > 0) {
    yield {
      fact: `Labels that name no build were seen: ${formatList(labels, 'and', 5)}`,
      next: "Add each label to a build's labels, or to ignoreLabels if it reads no payload.",
    };
  }
  if (isRecent(unlabelled, window)) {
    yield {
      fact: `A record with no label was seen ${describeLastSeen(unlabelled)}`,
      next: 'Make every caller name itself, or correct consumerPath.',
    };
  }
  if (stopped !== null) {
    yield {
      fact: 'The replay ended before its input did',
      next: 'Run "fourcell replay", and mend the hang or the crash.',
    };
  }
}

/** A stored answer may hold a zero or an uptime as a time in 1970. */
function* find1970Doubts(ledger: Ledger, exposed: string[]): Generator<Doubt> {
  const callers = new Map(exposed.map((build) => [build, findBuildSighting(ledger, build)]));
  callers.set('A label that names no build', sumSightings(findUnknownTraffic(ledger)));
  callers.set('A record with no label', ledger.counts.unlabelled);
  for (const [caller, { first }] of callers) {
    if (first === null || first >= 365 * DAY_MS) continue;
    yield {
      fact: `${caller} was seen with a time in 1970, which is no real time`,
      next: 'Log the time of every call, as ISO 8601 or as epoch seconds or milliseconds.',
    };
  }
}

function* findLogDoubts(
  { gate }: Project,
  source: TraceSource,
  counts: SourceLedger,
  window: QuietWindow,
): Generator<Doubt> {
  const { name } = source;
  if (counts.untimed > 0) {
    yield {
      fact: `${name} has ${formatCount(counts.untimed, 'record')} with no time`,
      next: `Set timePath in ${name} to an ISO 8601 time, or to epoch seconds or milliseconds.`,
    };
  }
  if (counts.torn > countTolerated(source, 'unreadable', counts.records.total)) {
    yield {
      fact: `${name} has ${describeTornRecords(counts.torn)}`,
      next: `Mend the log, or set tolerate.unreadable in ${name}.`,
    };
  }
  for (const fact of counts.damage) yield { fact, next: 'Fetch the log again.' };
  for (const gap of describeGaps(counts, window, gate.maxGapDays * DAY_MS)) {
    yield {
      fact: `${name} has no records ${gap}`,
      next: `Fetch logs that cover the window with no gap over ${formatCount(gate.maxGapDays, 'day')}.`,
    };
  }
}

function describeTornRecords(count: number): string {
  return `${formatCount(count, 'record')} that cannot be read, and so could be anyone's`;
}

function* findDoubts(project: Project, history: History, exposed: string[], window: QuietWindow): Generator<Doubt> {
  const { ledger, missing } = history;
  if (ledger) {
    yield* findBuildDoubts(project, ledger, exposed, window);
    yield* findUnknownCallerDoubts(ledger, window);
    yield* find1970Doubts(ledger, exposed);
  }
  for (const source of listTrafficSources(project)) {
    const counts = findSourceCounts(ledger, source.name);
    const whyMissing = missing.find((entry) => entry.source === source.name)?.reason;
    if (counts && whyMissing === undefined) yield* findLogDoubts(project, source, counts, window);
    else yield { fact: whyMissing ?? `${source.name} was not read`, next: `Fetch the logs of ${source.name}.` };
  }
}

/** Says when a build that is stated to be retired has called, if that may be in the window. */
function describeRecentCall(ledger: Ledger | undefined, build: string, window: QuietWindow): string | undefined {
  const sighting = findBuildSighting(ledger, build);
  const timedCalls = sumBy(Object.values(findBuildTraffic(ledger, build)?.days ?? {}), (count) => count);
  if (timedCalls < sighting.count) return `${build} was seen with no time, which could be in the window`;
  return isRecent(sighting, window) ? `${build} was seen ${describeLastSeen(sighting)}` : undefined;
}

/** The evidence for a pass. */
function describeQuietLogs(project: Project, { ledger }: History, exposed: string[]): string[] {
  const sources = listTrafficSources(project).map(({ name }) => name);
  const tolerated = sources.flatMap((name) => {
    const torn = findSourceCounts(ledger, name)?.torn;
    return torn ? `${name} tolerates ${describeTornRecords(torn)}` : [];
  });
  const lastSeen = exposed.map((build) => {
    const sighting = findBuildSighting(ledger, build);
    if (sighting.last === null) return `${build} was never seen, though its consumer was`;
    return `${build} was last seen ${describeLastSeen(sighting)}`;
  });
  const maxGap = formatCount(project.gate.maxGapDays, 'day');
  return [...tolerated, ...lastSeen, `No gap in ${formatList(sources)} is over ${maxGap}, and every caller is known`];
}

export function judgeTraffic(
  { project, history, to, now }: GateEvidence,
  { exposed, retired, reasons }: Exposure,
): ConditionResult {
  const { quietDays } = project.gate;
  const window: QuietWindow = { start: now - quietDays * DAY_MS, end: now };
  const calling = retired.filter((build) => describeRecentCall(history.ledger, build, window));
  if (calling.length > 0) {
    return failed(
      `${listWithVerb(calling, 'is', 'are')} stated to be retired, yet still calling`,
      [...reasons, ...calling.flatMap((build) => describeRecentCall(history.ledger, build, window) ?? [])],
      `Stop ${formatList(calling)} for good, or deploy an adapter. It counts as gone after ${formatCount(quietDays, 'quiet day')}.`,
    );
  }
  if (exposed.length === 0) return notNeeded(`No build is exposed to ${to}`);
  const whoIsExposed = `${listWithVerb(exposed, 'is', 'are')} exposed to ${to}`;
  if (listTrafficSources(project).length === 0) {
    const next =
      'Add a trace source with consumerPath and timePath; or state that an adapter is deployed, or a build retired.';
    return failed(`${whoIsExposed}, and no trace source says who called`, reasons, next);
  }
  const period = `the last ${formatCount(quietDays, 'day')}`;
  const doubts = [...findDoubts(project, history, exposed, window)];
  if (doubts.length > 0) {
    return failed(
      `${whoIsExposed}, and not shown to be gone for ${period}`,
      [...reasons, ...doubts.map(({ fact }) => fact)],
      [...new Set(doubts.map(({ next }) => next))].slice(0, 3).join(' '),
    );
  }
  const evidence = [...reasons, ...describeQuietLogs(project, history, exposed)];
  return passed(`${whoIsExposed}, but went unseen for ${period}`, evidence);
}
