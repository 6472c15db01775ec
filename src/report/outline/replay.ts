import type { GateAnswer } from '../../gate/answer.js';
import { counted, digits } from '../../problems/words.js';
import type { RecordCounts, ReplayAnswer, SourceResult } from '../../replay/answer.js';
import { type Block, type Span, span, text } from './blocks.js';
import * as source from './source.js';
import { trafficSection } from './traffic.js';

/** The counts after the total: the head of each, and how a sentence says it. */
const COUNTS: [key: keyof RecordCounts, head: string, words: string][] = [
  ['replayed', 'Replayed', 'replayed'],
  ['unreadable', 'Unreadable', 'unreadable'],
  ['unknownVersion', 'Unknown version', 'of unknown version'],
  ['invalid', 'Invalid', 'invalid'],
  ['conflicts', 'Conflicts', 'in conflict'],
];

const nameOf = ({ name, trafficOnly }: SourceResult): string => (trafficOnly ? `${name} (traffic only)` : name);

function countsRow(name: Span, records: RecordCounts, trafficOnly: boolean): Span[] {
  const counts = COUNTS.map(([key]) => (!trafficOnly || key === 'unreadable' ? digits(records[key]) : ''));
  return [name, digits(records.total), ...counts];
}

function countsTable({ sources, records }: ReplayAnswer): Block {
  const items = sources.map((one) => countsRow(nameOf(one), one.records, one.trafficOnly));
  if (sources.filter(({ trafficOnly }) => !trafficOnly).length > 1) {
    items.push(countsRow(span('strong', 'All with payloads'), records, false));
  }
  const head = ['Source', 'Records', ...COUNTS.map(([, title]) => title)];
  return { kind: 'table', head, items, numeric: [...head.keys()].slice(1) };
}

function countsLine(one: SourceResult): string {
  const told = source.countsOf(Object.fromEntries(COUNTS.map(([key, , words]) => [words, one.records[key]])));
  return `${nameOf(one)}, ${counted(one.records.total, 'record')}${told.length > 0 ? `: ${told.join(', ')}` : ''}`;
}

export function replayOutline(replay: ReplayAnswer, gate: GateAnswer | undefined): source.SourceOutline {
  const { name, ok, records, sources, cells, findings, shard } = replay;
  const results: Block[] = [
    { kind: 'table', head: ['Cell', 'Result', 'Records'], items: cells.map((cell) => source.cellRow(cell, 'record')) },
    { ...source.findingCards(findings, 'record'), title: 'Findings', causes: 'From recorded payloads', evident: true },
    source.leftOutList(replay),
  ];
  const about = 'Recorded payloads, run through each cell exactly as they were recorded. Every record counts once.';
  const blocks = [countsTable(replay), ...results];
  const brief = [text(...sources.map(countsLine)), ...results];
  const part = shard ? `shard ${shard.index} of ${shard.count}` : '';
  const amount = ok ? counted(records.replayed, 'replayed record') : counted(records.total, 'record');
  const cases = findings.map((finding) => source.findingCase('replay', finding, 'record'));
  return {
    title: `${name}: recorded payloads${part && `, ${part}`}`,
    sentence: source.tallySentence(replay, `${amount}${part && ` of ${part}`}`),
    noun: 'record',
    sections: [{ id: 'replay', title: 'Replay', evident: true, about, blocks, brief }, trafficSection(replay, gate)],
    suites: () => [{ name: 'replay', cases: [...source.cellCases('replay', replay), ...cases] }],
  };
}
