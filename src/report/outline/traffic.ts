import { byText, digits, list, shorten } from '../../problems/words.js';
import type { ReplayAnswer, Traffic, TrafficDay } from '../../replay/answer.js';
import { type Block, code, type Section, type Series, type Span, span } from './blocks.js';

const UNKNOWN = 'no known build';
const MOST_BUILDS = 8;

const shareText = (share: number): string => (share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`);
const timeText = (time: string | null | undefined): string => time?.replace(/T(.{5}).*/, ' $1') ?? 'no time';

/** By name, and the records of no known build last. */
const byBuild = (a: string | null, b: string | null): number =>
  Number(a === null) - Number(b === null) || byText(a ?? '', b ?? '');

/** Past a number of builds the rest are summed. The exposed are kept first, since the gate waits on them. */
function seriesOf(days: readonly TrafficDay[], exposed: readonly string[]): Series {
  const waitedOn = (build: string | null): number => Number(build === null || exposed.includes(build));
  const all = [...new Set(days.map(({ build }) => build))].sort((a, b) => waitedOn(b) - waitedOn(a) || byBuild(a, b));
  const named = all.slice(0, all.length > MOST_BUILDS ? MOST_BUILDS - 1 : MOST_BUILDS).sort(byBuild);
  const names = named.map((build) => build ?? UNKNOWN);
  if (all.length > named.length) names.push(`${digits(all.length - named.length)} other builds`);
  const items = names.map((name) => ({ name, exposed: exposed.includes(name), counts: new Map<string, number>() }));
  for (const { day, build, count } of days) {
    const counts = items.at(named.indexOf(build))?.counts;
    counts?.set(day, (counts.get(day) ?? 0) + count);
  }
  return { kind: 'chart', days: [...new Set(days.map(({ day }) => day))].sort(byText), items };
}

function buildRow(build: string | null, seen: readonly Traffic[], exposed: readonly string[]): (Span | Span[])[] {
  const sum = (key: 'count' | 'share'): number => seen.reduce((total, label) => total + label[key], 0);
  const times = seen.flatMap(({ lastSeen }) => lastSeen ?? []).sort(byText);
  const labels = seen.map(({ label }) => label ?? '(no label)');
  const name: Span[] = build === null ? [span('warn', UNKNOWN)] : [code(build)];
  return [
    build !== null && exposed.includes(build) ? [...name, span('warn', 'exposed')] : name,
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

export function trafficSection({ traffic, days }: ReplayAnswer, exposed: readonly string[]): Section {
  const rows = [...new Set(traffic.map(({ build }) => build))].sort(byBuild).map((build) => {
    const seen = traffic.filter((label) => label.build === build);
    return buildRow(build, seen, exposed);
  });
  const warning =
    exposed.length > 0 ? ' An exposed build is not shown to read the new version, so it must be gone first.' : '';
  const [head, series] = [['Build', 'Records', 'Share', 'Last seen (UTC)'], seriesOf(days, exposed)];
  return {
    id: 'traffic',
    title: 'Traffic by build',
    about: `Who still calls, according to the logs.${warning}`,
    blocks: [{ kind: 'table', head: [...head, 'Labels'], items: rows, numeric: [1, 2] }, series, dayTable(series)],
    brief: [{ kind: 'table', head: ['Label', ...head], items: traffic.map(labelRow), noun: 'label', most: 12 }],
  };
}
