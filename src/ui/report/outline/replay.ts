// The outline of `replay` and `merge`: what became of the records, the result of each cell, and who still calls.

import { sumBy } from '../../../base/collections.js';
import { compareText, formatCount, formatList, formatNumber, shorten } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { RecordCounts, ReplayAnswer, SourceResult, Traffic, TrafficDay } from '../../../commands/replay/answer.js';
import {
  type Block,
  type BlockOptions,
  code,
  type Section,
  type Span,
  type Status,
  span,
  type TrafficChart,
  text,
} from './blocks.js';
import {
  describeCounts,
  listCellsLeftOut,
  makeCellCases,
  makeCellRow,
  makeFindingBlocks,
  makeFindingCard,
  makeFindingCase,
  type SourceOutline,
  summariseCounts,
} from './source.js';

const UNKNOWN_BUILD = 'no known build';
const MAX_BUILDS_CHARTED = 8;

/** A build's id, or null for the records whose label names no build. */
type Caller = string | null;
type CallerStatuses = ReadonlyMap<Caller, Status>;

const formatShare = (share: number): string => (share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`);
/** `2026-12-14 08:00`. */
const formatTime = (time: string | null | undefined): string => time?.replace(/T(.{5}).*/, ' $1') ?? 'no time';

/** Orders builds by name, with the unknown caller last. */
const compareCallers = (a: Caller, b: Caller): number =>
  Number(a === null) - Number(b === null) || compareText(a ?? '', b ?? '');

/** How many of a caller's records have no time, and so are on no day. */
function countUntimed({ traffic, days }: ReplayAnswer, caller: Caller): number {
  const total = (rows: readonly (Traffic | TrafficDay)[]): number =>
    rows.filter(({ build }) => build === caller).reduce((sum, { count }) => sum + count, 0);
  return Math.max(0, total(traffic) - total(days));
}

/** The status of each caller that the gate needs to be gone: exposed builds, retired builds and unknown callers. */
function judgeCallers(replay: ReplayAnswer, { exposed, retired, quietFrom, conditions }: GateAnswer): CallerStatuses {
  // The window may start partway through its first day, so a call on that day counts only if the gate failed on traffic.
  const trafficFailed = conditions.some(({ id, status }) => id === 'traffic' && status === 'failed');
  const isInWindow = ({ lastSeen }: Traffic): boolean => {
    const day = lastSeen?.slice(0, 10) ?? '';
    return day > quietFrom || (trafficFailed && day === quietFrom);
  };
  const judge = (caller: Caller, word: string): Status => {
    const stillCalls = replay.traffic.some((row) => row.build === caller && isInWindow(row));
    if (stillCalls) return { text: `${word}, still calls`, as: 'bad' };
    if (countUntimed(replay, caller) > 0) return { text: `${word}, calls with no time`, as: 'bad' };
    return { text: word, as: word === 'exposed' ? 'warn' : 'none' };
  };
  const statuses = new Map<Caller, Status>();
  for (const build of exposed) statuses.set(build, judge(build, 'exposed'));
  for (const build of retired) statuses.set(build, judge(build, 'retired'));
  // An unknown caller blocks only because it could be an exposed build.
  if (exposed.length > 0) statuses.set(null, judge(null, 'may be exposed'));
  return statuses;
}

/** With too many callers, those that matter to the gate keep their own strip, and the rest are added up in one. */
function makeChart(replay: ReplayAnswer, statuses: CallerStatuses): TrafficChart {
  const { days, traffic } = replay;
  const importance = (caller: Caller): number => {
    if (statuses.get(caller)?.as === 'bad') return 2;
    return caller === null || statuses.has(caller) ? 1 : 0;
  };
  const makeStrip = (name: string, callers: readonly Caller[], status?: Status): TrafficChart['items'][number] => {
    const counts = new Map<string, number>();
    for (const { day, build, count } of days) {
      if (callers.includes(build)) counts.set(day, (counts.get(day) ?? 0) + count);
    }
    return { name, status, counts, untimed: sumBy(callers, (caller) => countUntimed(replay, caller)) };
  };
  // With no time on any record there is nothing to draw.
  const callers = days.length > 0 ? [...new Set([...days, ...traffic].map(({ build }) => build))] : [];
  callers.sort((a, b) => importance(b) - importance(a) || compareCallers(a, b));
  const others = callers.length > MAX_BUILDS_CHARTED ? callers.splice(MAX_BUILDS_CHARTED - 1) : [];
  const items = callers
    .sort(compareCallers)
    .map((caller) => makeStrip(caller ?? UNKNOWN_BUILD, [caller], statuses.get(caller)));
  if (others.length > 0) items.push(makeStrip(`${formatNumber(others.length)} other builds`, others));
  return { kind: 'chart', days: [...new Set(days.map(({ day }) => day))].sort(compareText), items };
}

function makeCallerRow(caller: Caller, traffic: readonly Traffic[], status: Status | undefined): (Span | Span[])[] {
  const rows = traffic.filter(({ build }) => build === caller);
  const total = (key: 'count' | 'share'): number => sumBy(rows, (row) => row[key]);
  const times = rows.flatMap(({ lastSeen }) => lastSeen ?? []).sort(compareText);
  const labels = rows.map(({ label }) => label ?? '(no label)');
  const name = caller === null ? span('warn', UNKNOWN_BUILD) : code(caller);
  return [
    status ? [name, status] : [name],
    formatNumber(total('count')),
    formatShare(total('share')),
    formatTime(times.at(-1)),
    formatList(labels, 'and', 4),
  ];
}

function makeLabelRow({ label, build, count, share, lastSeen }: Traffic): Span[] {
  return [
    shorten(label ?? '(no label)', 22),
    build ?? 'unknown',
    formatNumber(count),
    formatShare(share),
    formatTime(lastSeen),
  ];
}

/** The chart's numbers. */
function tabulateDays({ days, items: strips }: TrafficChart): Block {
  return {
    kind: 'table',
    foldLabel: 'Records per day, latest first',
    head: ['Day', ...strips.map(({ name }) => name)],
    items: days.toReversed().map((day) => [day, ...strips.map(({ counts }) => formatNumber(counts.get(day) ?? 0))]),
    numeric: strips.map((_, i) => i + 1),
  };
}

function makeTrafficSection(replay: ReplayAnswer, gate: GateAnswer | undefined): Section {
  const { traffic } = replay;
  const statuses: CallerStatuses = gate ? judgeCallers(replay, gate) : new Map();
  const callers = [...new Set(traffic.map(({ build }) => build))].sort(compareCallers);
  const rows = callers.map((caller) => makeCallerRow(caller, traffic, statuses.get(caller)));
  const windowNote =
    gate &&
    rows.length > 0 &&
    `The quiet window runs from ${gate.quietFrom} to the as-of date, ${gate.asOf}. No call in it may come from a build that is exposed (not shown to read ${gate.to}) or retired (stated to be gone).`;
  const head = ['Build', 'Records', 'Share', 'Last seen (UTC)'];
  const chart = { ...makeChart(replay, statuses), window: gate && { quietFrom: gate.quietFrom, asOf: gate.asOf } };
  return {
    id: 'traffic',
    title: 'Traffic by build',
    about: 'Who still calls, according to the logs.',
    blocks: [
      text(windowNote),
      { kind: 'table', head: [...head, 'Labels'], items: rows, numeric: [1, 2] },
      chart,
      tabulateDays(chart),
    ],
    terminalBlocks: [
      { kind: 'table', head: ['Label', ...head], items: traffic.map(makeLabelRow), noun: 'label', max: 12 },
    ],
  };
}

/** What can become of a record, with its column's heading and the words for it in a sentence. */
const COLUMNS: { key: keyof RecordCounts; heading: string; words: string }[] = [
  { key: 'replayed', heading: 'Replayed', words: 'replayed' },
  { key: 'unreadable', heading: 'Unreadable', words: 'unreadable' },
  { key: 'unknownVersion', heading: 'Unknown version', words: 'of unknown version' },
  { key: 'invalid', heading: 'Invalid', words: 'invalid' },
  { key: 'conflicts', heading: 'Conflicts', words: 'in conflict' },
];

const labelSource = ({ name, trafficOnly }: SourceResult): string => (trafficOnly ? `${name} (traffic only)` : name);

function makeSourceRow(label: Span, records: RecordCounts, trafficOnly: boolean): Span[] {
  const counts = COLUMNS.map(({ key }) => (!trafficOnly || key === 'unreadable' ? formatNumber(records[key]) : ''));
  return [label, formatNumber(records.total), ...counts];
}

function tabulateSources({ sources, records }: ReplayAnswer): Block {
  const items = sources.map((source) => makeSourceRow(labelSource(source), source.records, source.trafficOnly));
  if (sources.filter(({ trafficOnly }) => !trafficOnly).length > 1) {
    items.push(makeSourceRow(span('strong', 'All with payloads'), records, false));
  }
  const head = ['Source', 'Records', ...COLUMNS.map(({ heading }) => heading)];
  return { kind: 'table', head, items, numeric: [...head.keys()].slice(1) };
}

/** `rides, 286 records: 285 replayed, 1 unreadable`. */
function describeSource(source: SourceResult): string {
  const counts = describeCounts(Object.fromEntries(COLUMNS.map(({ key, words }) => [words, source.records[key]])));
  const total = `${labelSource(source)}, ${formatCount(source.records.total, 'record')}`;
  return counts.length > 0 ? `${total}: ${counts.join(', ')}` : total;
}

export function outlineReplay(replay: ReplayAnswer, gate: GateAnswer | undefined): SourceOutline {
  const { name, ok, records, sources, cells, findings, shard } = replay;
  const heading: BlockOptions = { title: 'Findings', titleInGate: 'From recorded payloads', hideTitleInTerminal: true };
  const results: Block[] = [
    { kind: 'table', head: ['Cell', 'Result', 'Records'], items: cells.map((cell) => makeCellRow(cell, 'record')) },
    ...makeFindingBlocks(findings, (finding) => makeFindingCard(finding, 'record'), heading),
    listCellsLeftOut(replay),
  ];
  const about = 'Recorded payloads, run through each cell exactly as they were recorded. Every record counts once.';
  const blocks = [tabulateSources(replay), ...results];
  const terminalBlocks = [text(...sources.map(describeSource)), ...results];
  const shardName = shard ? `shard ${shard.index} of ${shard.count}` : '';
  const amount = ok ? formatCount(records.replayed, 'replayed record') : formatCount(records.total, 'record');
  const findingCases = findings.map((finding) => makeFindingCase('replay', finding, 'record'));
  return {
    title: `${name}: recorded payloads${shardName && `, ${shardName}`}`,
    sentence: summariseCounts(replay, `${amount}${shardName && ` of ${shardName}`}`),
    noun: 'record',
    sections: [
      { id: 'replay', title: 'Replay', hideTitleInTerminal: true, about, blocks, terminalBlocks },
      makeTrafficSection(replay, gate),
    ],
    suites: () => [{ name: 'replay', cases: [...makeCellCases('replay', replay), ...findingCases] }],
  };
}
