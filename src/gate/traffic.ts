import { counted, list, shorten } from '../problems/words.js';
import type { Project, TraceSource } from '../project/project.js';
import { DAY_MS, MAX_AHEAD_OF_UTC_MS, MAX_BEHIND_UTC_MS } from '../project/time.js';
import { toleranceOf } from '../replay/findings.js';
import {
  type BuildTraffic,
  type Ledger,
  noSighting,
  type Sighting,
  type SourceLedger,
  sightingOf,
} from '../replay/ledger.js';
import { failed, notNeeded, passed, type Ruling } from './condition.js';
import type { Exposure } from './exposure.js';
import { gapsIn, minuteOf, type QuietWindow } from './gaps.js';
import type { History } from './history.js';

/** One reason why the traffic does not show the exposed builds gone. */
interface Doubt {
  fact: string;
  next: string;
}

export function trafficSources({ traces }: Project): TraceSource[] {
  return traces.filter(({ consumerPaths }) => consumerPaths.length > 0);
}

const windowOf = ({ gate }: Project, now: number): QuietWindow => ({ start: now - gate.quietDays * DAY_MS, end: now });

/** A sighting later than the clock counts too: a build that is seen after the window was not gone in it. */
const isRecent = (seen: Sighting, { start }: QuietWindow): boolean => latestPossibleTime(seen) >= start;

/** A time with no zone is given the zone that makes it latest, which is the worst for the verdict. */
function latestPossibleTime({ last, latestWithoutZone }: Sighting): number {
  return Math.max(last ?? -Infinity, latestWithoutZone ?? -Infinity);
}

function describeLastSeen(seen: Sighting): string {
  const latest = latestPossibleTime(seen);
  return latest === seen.last ? `on ${minuteOf(latest)}` : `at a time with no zone, which may be ${minuteOf(latest)}`;
}

/** If the log's times have no zone, it must cover the window whichever zone they are in. */
function describeGaps(ledger: SourceLedger, window: QuietWindow, maxGapMs: number): string[] {
  const spans = Object.values(ledger.spans);
  const gaps = gapsIn(spans, window, maxGapMs);
  if (gaps.length > 0 || !ledger.hasTimesWithoutZone) return gaps;
  return [MAX_AHEAD_OF_UTC_MS, -MAX_BEHIND_UTC_MS]
    .flatMap((offset) => gapsIn(spans, { start: window.start + offset, end: window.end + offset }, maxGapMs))
    .map((gap) => `${gap}, if its times, which have no zone, are far from UTC`);
}

/** A replay that an earlier release stored took a zero or an uptime for a time in 1970. */
const hasNoRealTime = ({ first }: Sighting): boolean => first !== null && first < 365 * DAY_MS;

function seenOf({ terms, counts }: Ledger, build: string): Sighting {
  const traffic = counts.traffic[terms.builds.indexOf(build)];
  return traffic ? sightingOf(traffic) : noSighting();
}

function countsOf(ledger: Ledger | undefined, source: string): SourceLedger | undefined {
  return ledger?.counts.sources[ledger.terms.sources.findIndex(({ name }) => name === source)];
}

function buildDoubts(project: Project, ledger: Ledger, exposed: string[], window: QuietWindow): Doubt[] {
  const running = exposed.flatMap((build) => {
    const seen = seenOf(ledger, build);
    if (!isRecent(seen, window)) return [];
    const quiet = minuteOf(latestPossibleTime(seen) + project.gate.quietDays * DAY_MS);
    const next = `Stop ${build}, or deploy an adapter for it. If it is not seen again, it counts as gone after ${quiet}.`;
    return [{ fact: `${build} was seen ${describeLastSeen(seen)}`, next }];
  });
  const unseen = project.consumers
    .filter(({ builds }) => builds.some(({ id }) => exposed.includes(id)))
    .filter(({ builds }) => !builds.some(({ id }) => (seenOf(ledger, id).first ?? Infinity) <= window.end))
    .map(({ name }) => ({
      fact: `The logs never saw ${name} under any build, so they prove nothing about it`,
      next: `Add the log that ${name} shows in, or give its builds the labels that it has there.`,
    }));
  return [...running, ...unseen];
}

function callerDoubts({ terms, counts }: Ledger, window: QuietWindow): Doubt[] {
  const { entries, rest } = (counts.traffic[terms.builds.length] as BuildTraffic).labels;
  const strangers = entries.filter(([, seen]) => isRecent(seen, window)).map(([label]) => shorten(label, 60));
  if (rest && isRecent(rest, window)) strangers.push('others');
  const doubts: (Doubt | false)[] = [
    strangers.length > 0 && {
      fact: `Labels that name no build were seen: ${list(strangers, 'and', 5)}`,
      next: "Add each label to a build's labels, or to ignoreLabels if it reads no payload.",
    },
    isRecent(counts.unlabelled, window) && {
      fact: `A record with no label was seen ${describeLastSeen(counts.unlabelled)}`,
      next: 'Make every caller name itself, or correct consumerPath.',
    },
    counts.stopped !== null && {
      fact: 'The replay ended before its input did',
      next: 'Run "fourcell replay", and mend the hang or the crash.',
    },
  ];
  return doubts.filter((doubt) => doubt !== false);
}

function timeDoubts(ledger: Ledger, exposed: string[]): Doubt[] {
  const { terms, counts } = ledger;
  const callers: [string, Sighting][] = [
    ...exposed.map((build): [string, Sighting] => [build, seenOf(ledger, build)]),
    ['A label that names no build', sightingOf(counts.traffic[terms.builds.length] as BuildTraffic)],
    ['A record with no label', counts.unlabelled],
  ];
  return callers
    .filter(([, seen]) => hasNoRealTime(seen))
    .map(([who]) => ({
      fact: `${who} was seen with a time in 1970, which is no real time`,
      next: 'Log the time of every call, as ISO 8601 or as epoch seconds or milliseconds.',
    }));
}

function sourceDoubts(project: Project, source: TraceSource, ledger: SourceLedger, window: QuietWindow): Doubt[] {
  const { name } = source;
  const { untimed, torn, records, damage } = ledger;
  const doubts: (Doubt | false)[] = [
    untimed > 0 && {
      fact: `${name} has ${counted(untimed, 'record')} with no time`,
      next: `Set timePath in ${name} to an ISO 8601 time, or to epoch seconds or milliseconds.`,
    },
    torn > toleranceOf(source, 'unreadable', records.total) && {
      fact: `${name} has ${counted(torn, 'record')} that cannot be read, and so could be anyone's`,
      next: `Mend the log, or set tolerate.unreadable in ${name}.`,
    },
    ...damage.map((fact) => ({ fact, next: 'Fetch the log again.' })),
    ...describeGaps(ledger, window, project.gate.maxGapDays * DAY_MS).map((gap) => ({
      fact: `${name} has no records ${gap}`,
      next: `Fetch logs that cover the window with no gap over ${counted(project.gate.maxGapDays, 'day')}.`,
    })),
  ];
  return doubts.filter((doubt) => doubt !== false);
}

function doubtsOf(project: Project, { ledger, missing }: History, exposed: string[], window: QuietWindow): Doubt[] {
  const bySource = trafficSources(project).flatMap((source) => {
    const counts = countsOf(ledger, source.name);
    const gap = missing.find((lost) => lost.source === source.name);
    if (counts && !gap) return sourceDoubts(project, source, counts, window);
    const fact = gap?.reason ?? `${source.name} was not read`;
    return [{ fact, next: `Fetch the logs of ${source.name}.` }];
  });
  return ledger
    ? [
        ...buildDoubts(project, ledger, exposed, window),
        ...callerDoubts(ledger, window),
        ...timeDoubts(ledger, exposed),
        ...bySource,
      ]
    : bySource;
}

/** Whether the logs show that no exposed build is still running. */
export function trafficRuling(
  project: Project,
  history: History,
  { exposed, retired, reasons }: Omit<Exposure, 'trusted'>,
  to: string,
  now: number,
): Ruling {
  const { ledger } = history;
  const isUntimed = (build: string): boolean => {
    const { days = {} } = ledger?.counts.traffic[ledger.terms.builds.indexOf(build)] ?? {};
    return Object.values(days).reduce((sum, count) => sum + count, 0) < seenOf(ledger as Ledger, build).count;
  };
  const calling = retired.filter(
    (build) => ledger && (isRecent(seenOf(ledger, build), windowOf(project, now)) || isUntimed(build)),
  );
  if (calling.length > 0) {
    const facts = calling.map(
      (build) =>
        `${build} was seen ${isUntimed(build) ? 'with no time, which could be in the window' : describeLastSeen(seenOf(ledger as Ledger, build))}`,
    );
    const next = `Stop ${list(calling)} for good, or deploy an adapter. It counts as gone after ${counted(project.gate.quietDays, 'quiet day')}.`;
    return failed(
      `${list(calling, 'and', 4)} ${calling.length > 1 ? 'are' : 'is'} stated to be retired, yet still calling`,
      [...reasons, ...facts],
      next,
    );
  }
  if (exposed.length === 0) return notNeeded(`No build is exposed to ${to}`);
  const [names, days] = [list(exposed, 'and', 4), `the last ${counted(project.gate.quietDays, 'day')}`];
  const who = `${names} ${exposed.length > 1 ? 'are' : 'is'} exposed to ${to}`;
  if (trafficSources(project).length === 0) {
    const next =
      'Add a trace source with consumerPath and timePath; or state that an adapter is deployed, or a build retired.';
    return failed(`${who}, and no trace source says who called`, reasons, next);
  }
  const doubts = doubtsOf(project, history, exposed, windowOf(project, now));
  if (doubts.length > 0) {
    return failed(
      `${who}, and not shown to be gone for ${days}`,
      [...reasons, ...doubts.map(({ fact }) => fact)],
      [...new Set(doubts.map(({ next }) => next))].slice(0, 3).join(' '),
    );
  }
  const lastSeen = exposed.map((build) => {
    const seen = seenOf(history.ledger as Ledger, build);
    return `${build} was ${seen.last === null ? 'never seen, though its consumer was' : `last seen ${describeLastSeen(seen)}`}`;
  });
  const sources = list(trafficSources(project).map(({ name }) => name));
  const cover = `No gap in ${sources} is over ${counted(project.gate.maxGapDays, 'day')}, and every caller is known`;
  const tolerated = trafficSources(project).flatMap(({ name }) => {
    const torn = countsOf(history.ledger, name)?.torn;
    return torn ? [`${name} tolerates ${counted(torn, 'record')} that cannot be read, and so could be anyone's`] : [];
  });
  return passed(`${who}, but went unseen for ${days}`, [...reasons, ...tolerated, ...lastSeen, cover]);
}
