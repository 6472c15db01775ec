// The outline of `replay` and `merge`: what became of the records, the result of each cell, and who still calls.

import { groupBy, sumBy } from '../../../base/collections.js';
import { compareText, formatCount, formatNumber } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { RecordCounts, ReplayAnswer, Traffic, TrafficDay } from '../../../commands/replay/answer.js';
import type { Block, Entry, Section, Span, Status, TrafficChart } from './blocks.js';
import { code, span, text } from './blocks.js';
import {
  describeCounts,
  listCellsLeftOut,
  makeCellCases,
  makeCellRow,
  makeFindingBlocks,
  makeFindingCard,
  makeFindingCase,
  makeFindingSection,
  type SourceOutline,
  summariseCounts,
} from './cards.js';

const UNKNOWN_BUILD = 'no known build';
const MOST_BUILDS_CHARTED = 8;

/** A build's id, or null for the records whose label names no build. */
type Caller = string | null;
type CallerStatuses = ReadonlyMap<Caller, Status>;

const formatShare = (share: number): string => (share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`);
/** `2026-12-14 08:00`. */
const formatTime = (time: string | undefined): string => time?.replace(/T(.{5}).*/, ' $1') ?? 'no time';

/** Orders builds by name, with the unknown caller last. */
const compareCallers = (a: Caller, b: Caller): number =>
  Number(a === null) - Number(b === null) || compareText(a ?? '', b ?? '');

/** How many of a caller's records have no time, and so are on no day. */
function countUntimed({ traffic, days }: ReplayAnswer, caller: Caller): number {
  const total = (rows: readonly (Traffic | TrafficDay)[]): number =>
    sumBy(rows, ({ build, count }) => (build === caller ? count : 0));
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
  const others = callers.length > MOST_BUILDS_CHARTED ? callers.splice(MOST_BUILDS_CHARTED - 1) : [];
  const items = callers
    .sort(compareCallers)
    .map((caller) => makeStrip(caller ?? UNKNOWN_BUILD, [caller], statuses.get(caller)));
  if (others.length > 0) items.push(makeStrip(`${formatNumber(others.length)} other builds`, others));
  return { kind: 'chart', days: [...new Set(days.map(({ day }) => day))].sort(compareText), items };
}

/** The row of one label, or of all the labels of one caller. */
function makeTrafficRow(labels: [Traffic, ...Traffic[]], status?: Status): Entry[] {
  const [{ build, label }] = labels;
  const name = build === null ? span('warn', UNKNOWN_BUILD) : code(build);
  const times = labels.flatMap(({ lastSeen }) => lastSeen ?? []).sort(compareText);
  return [
    status ? [name, status] : name,
    labels.length > 1 ? span('strong', `all ${formatCount(labels.length, 'label')}`) : (label ?? '(no label)'),
    formatNumber(sumBy(labels, ({ count }) => count)),
    formatShare(sumBy(labels, ({ share }) => share)),
    formatTime(times.at(-1)),
  ];
}

/** A row for each caller. Below those, a row for each label of the callers that have several. */
function tabulateTraffic(traffic: readonly Traffic[], statuses: CallerStatuses): Block {
  const labelsByCaller = groupBy(traffic, ({ build }) => build);
  const callers = [...labelsByCaller].sort(([a], [b]) => compareCallers(a, b));
  const items = callers.map(([caller, labels]) => makeTrafficRow(labels, statuses.get(caller)));
  for (const label of traffic) if (labelsByCaller.get(label.build)?.length !== 1) items.push(makeTrafficRow([label]));
  const head = ['Build', 'Label', 'Records', 'Share', 'Last seen (UTC)'];
  return { kind: 'table', head, items, numeric: [2, 3], most: callers.length + 12 };
}

/** The chart's numbers. */
function tabulateDays({ days, items: strips }: TrafficChart): Block {
  return {
    kind: 'table',
    only: 'pages',
    foldLabel: 'Records per day, latest first',
    head: ['Day', ...strips.map(({ name }) => name)],
    items: days.toReversed().map((day) => [day, ...strips.map(({ counts }) => formatNumber(counts.get(day) ?? 0))]),
    numeric: strips.map((_, i) => i + 1),
  };
}

function makeTrafficSection(replay: ReplayAnswer, gate: GateAnswer | undefined): Section {
  const { traffic } = replay;
  const statuses: CallerStatuses = gate ? judgeCallers(replay, gate) : new Map();
  const windowNote =
    gate &&
    traffic.length > 0 &&
    `The quiet window runs from ${gate.quietFrom} to the as-of date, ${gate.asOf}. No call in it may come from a build that is exposed (not shown to read ${gate.to}) or retired (stated to be gone).`;
  const chart = { ...makeChart(replay, statuses), window: gate && { quietFrom: gate.quietFrom, asOf: gate.asOf } };
  return {
    id: 'traffic',
    title: 'Traffic by build',
    about: 'Who still calls, according to the logs.',
    blocks: [text(windowNote), tabulateTraffic(traffic, statuses), { ...chart, only: 'pages' }, tabulateDays(chart)],
  };
}

/** `rides, 286 records: 285 replayed, 1 unreadable`. */
function describeRecords(source: string, records: RecordCounts): string {
  const { total, replayed, unreadable, unknownVersion, invalid, conflicts } = records;
  const counts = { replayed, unreadable, 'of unknown version': unknownVersion, invalid, 'in conflict': conflicts };
  return [`${source}, ${formatCount(total, 'record')}`, describeCounts(counts).join(', ')].filter(Boolean).join(': ');
}

function describeSources({ sources, records }: ReplayAnswer): Span[] {
  const lines = sources.map((source) =>
    describeRecords(source.trafficOnly ? `${source.name} (traffic only)` : source.name, source.records),
  );
  const hasTotal = sources.filter(({ trafficOnly }) => !trafficOnly).length > 1;
  return hasTotal ? [...lines, span('strong', describeRecords('All with payloads', records))] : lines;
}

export function outlineReplay(replay: ReplayAnswer, gate: GateAnswer | undefined): SourceOutline {
  const { name, ok, records, cells, findings, shard } = replay;
  const about = 'Recorded payloads, run through each cell exactly as they were recorded. Every record counts once.';
  const blocks: Block[] = [
    text(...describeSources(replay)),
    { kind: 'table', head: ['Cell', 'Result', 'Records'], items: cells.map((cell) => makeCellRow(cell, 'record')) },
    listCellsLeftOut(replay),
  ];
  const shardName = shard ? `shard ${shard.index} of ${shard.count}` : '';
  const amount = ok ? formatCount(records.replayed, 'replayed record') : formatCount(records.total, 'record');
  const findingCases = findings.map((finding) => makeFindingCase('replay', finding, 'record'));
  return {
    title: `${name}: recorded payloads${shardName && `, ${shardName}`}`,
    sentence: summariseCounts(replay, `${amount}${shardName && ` of ${shardName}`}`),
    sections: [
      { id: 'replay', title: 'Replay', hideTitleInTerminal: true, about, blocks },
      makeFindingSection(makeFindingBlocks(findings, (finding) => makeFindingCard(finding, 'record'))),
      makeTrafficSection(replay, gate),
    ],
    suites: () => [{ name: 'replay', cases: [...makeCellCases('replay', replay), ...findingCases] }],
  };
}
