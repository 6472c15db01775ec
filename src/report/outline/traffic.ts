import type { GateAnswer } from '../../gate/answer.js';
import { byText, digits, list, shorten } from '../../problems/words.js';
import type { ReplayAnswer, Traffic, TrafficDay } from '../../replay/answer.js';
import { type Block, code, type Section, type Series, type Span, type Status, span, text } from './blocks.js';

const UNKNOWN = 'no known build';
const MOST_BUILDS = 8;

type Standings = ReadonlyMap<string | null, Status>;

const shareText = (share: number): string => (share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`);
const timeText = (time: string | null | undefined): string => time?.replace(/T(.{5}).*/, ' $1') ?? 'no time';

/** By name, and the records of no known build last. */
const byBuild = (a: string | null, b: string | null): number =>
  Number(a === null) - Number(b === null) || byText(a ?? '', b ?? '');

/** How many of a build's records have no time, and so are on no day. */
function countUntimed({ traffic, days }: ReplayAnswer, build: string | null): number {
  const total = (rows: readonly (Traffic | TrafficDay)[]): number =>
    rows.filter((row) => row.build === build).reduce((sum, { count }) => sum + count, 0);
  return Math.max(0, total(traffic) - total(days));
}

/** What the gate makes of each caller that must be gone: exposed builds, retired builds and unknown callers. */
function standingsOf(replay: ReplayAnswer, gate: GateAnswer): Standings {
  const { exposed, retired, quietFrom, conditions } = gate;
  // The window may open in the course of its first day, so a call on that day counts only if the gate failed on traffic.
  const failed = conditions.some(({ id, status }) => id === 'traffic' && status === 'failed');
  const isRecent = (day: string): boolean => day > quietFrom || (failed && day === quietFrom);
  const judge = (build: string | null, word: string): Status => {
    const calls = replay.traffic.some((seen) => seen.build === build && isRecent(seen.lastSeen?.slice(0, 10) ?? ''));
    if (calls) return { text: `${word}, still calls`, as: 'bad' };
    if (countUntimed(replay, build) > 0) return { text: `${word}, calls with no time`, as: 'bad' };
    return { text: word, as: word === 'exposed' ? 'warn' : 'none' };
  };
  const standings = new Map<string | null, Status>();
  for (const build of exposed) standings.set(build, judge(build, 'exposed'));
  for (const build of retired) standings.set(build, judge(build, 'retired'));
  // An unknown caller blocks only because it could be an exposed build.
  if (exposed.length > 0) standings.set(null, judge(null, 'may be exposed'));
  return standings;
}

/** Past a number of builds the rest are summed. Those that the gate waits on are kept first. */
function seriesOf(replay: ReplayAnswer, standings: Standings): Series {
  const { days, traffic } = replay;
  const waitedOn = (build: string | null): number =>
    standings.get(build)?.as === 'bad' ? 2 : Number(build === null || standings.has(build));
  // With no time on any record there is nothing to draw.
  const callers = days.length > 0 ? [...days, ...traffic].map(({ build }) => build) : [];
  const all = [...new Set(callers)].sort((a, b) => waitedOn(b) - waitedOn(a) || byBuild(a, b));
  const named = all.slice(0, all.length > MOST_BUILDS ? MOST_BUILDS - 1 : MOST_BUILDS).sort(byBuild);
  const items: Series['items'] = named.map((build) => ({
    name: build ?? UNKNOWN,
    standing: standings.get(build),
    counts: new Map(),
    untimed: countUntimed(replay, build),
  }));
  const others = all.filter((build) => !named.includes(build));
  if (others.length > 0) {
    const untimed = others.reduce((sum, build) => sum + countUntimed(replay, build), 0);
    items.push({ name: `${digits(others.length)} other builds`, standing: undefined, counts: new Map(), untimed });
  }
  for (const { day, build, count } of days) {
    // The index is -1 for a build that is not named, and the last item is then the sum of those.
    const counts = items.at(named.indexOf(build))?.counts;
    counts?.set(day, (counts.get(day) ?? 0) + count);
  }
  return { kind: 'chart', days: [...new Set(days.map(({ day }) => day))].sort(byText), items };
}

function buildRow(build: string | null, seen: readonly Traffic[], standing: Status | undefined): (Span | Span[])[] {
  const sum = (key: 'count' | 'share'): number => seen.reduce((total, label) => total + label[key], 0);
  const times = seen.flatMap(({ lastSeen }) => lastSeen ?? []).sort(byText);
  const labels = seen.map(({ label }) => label ?? '(no label)');
  const name: Span[] = build === null ? [span('warn', UNKNOWN)] : [code(build)];
  return [
    standing ? [...name, standing] : name,
    digits(sum('count')),
    shareText(sum('share')),
    timeText(times.at(-1)),
    list(labels, 'and', 4),
  ];
}

function dayTable({ days, items: builds }: Series): Block {
  return {
    kind: 'table',
    folded: 'Records per day, latest first',
    head: ['Day', ...builds.map(({ name }) => name)],
    items: days.toReversed().map((day) => [day, ...builds.map(({ counts }) => digits(counts.get(day) ?? 0))]),
    numeric: builds.map((_, i) => i + 1),
  };
}

function labelRow({ label, build, count, share, lastSeen }: Traffic): Span[] {
  return [shorten(label ?? '(no label)', 22), build ?? 'unknown', digits(count), shareText(share), timeText(lastSeen)];
}

export function trafficSection(replay: ReplayAnswer, gate: GateAnswer | undefined): Section {
  const { traffic } = replay;
  const standings: Standings = gate ? standingsOf(replay, gate) : new Map();
  const rows = [...new Set(traffic.map(({ build }) => build))].sort(byBuild).map((build) => {
    const seen = traffic.filter((label) => label.build === build);
    return buildRow(build, seen, standings.get(build));
  });
  const quiet =
    gate &&
    rows.length > 0 &&
    `The quiet window runs from ${gate.quietFrom} to the as-of date, ${gate.asOf}. No call in it may come from a build that is exposed (not shown to read ${gate.to}) or retired (stated to be gone).`;
  const head = ['Build', 'Records', 'Share', 'Last seen (UTC)'];
  const series = { ...seriesOf(replay, standings), window: gate && { quietFrom: gate.quietFrom, asOf: gate.asOf } };
  return {
    id: 'traffic',
    title: 'Traffic by build',
    about: 'Who still calls, according to the logs.',
    blocks: [
      text(quiet),
      { kind: 'table', head: [...head, 'Labels'], items: rows, numeric: [1, 2] },
      series,
      dayTable(series),
    ],
    brief: [{ kind: 'table', head: ['Label', ...head], items: traffic.map(labelRow), noun: 'label', most: 12 }],
  };
}
