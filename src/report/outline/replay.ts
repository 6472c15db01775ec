// The outline of `replay` and `merge`: what became of the records of each source, and the result of each cell.
import type { GateAnswer } from '../../gate/answer.js';
import { formatCount, formatNumber } from '../../problems/words.js';
import type { RecordCounts, ReplayAnswer, SourceResult } from '../../replay/answer.js';
import { type Block, type BlockOptions, type Span, span, text } from './blocks.js';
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
import { makeTrafficSection } from './traffic.js';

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
