import { cellFindings } from '../evidence/cell-findings.js';
import { type Finding, type Risk, waiverFindings, waiverRisks } from '../evidence/finding.js';
import { totalOf } from '../evidence/outcomes.js';
import { Waivers } from '../evidence/waivers.js';
import { byText, counted } from '../problems/words.js';
import { DAY_MS } from '../project/time.js';
import type { ReplayAnswer, ReplayCell, ReplayFinding, Traffic, TrafficDay } from './answer.js';
import { causeFindings, sourceFindings } from './findings.js';
import { addNumbers, type CellLedger, type Ledger, noRecords, type Sighting, type SourceLedger } from './ledger.js';
import { storedLedger } from './stored-ledger.js';

const unlocated = (finding: Finding): ReplayFinding => ({ ...finding, locations: [] });
const general = (code: string, message: string, hint: string): ReplayFinding =>
  unlocated({ code, message, hint, cells: [], count: 0, line: null });

function trafficOf({ terms, counts }: Ledger): Traffic[] {
  const rows = counts.traffic.flatMap(({ labels }, i) => {
    const named: [string | null, Sighting | null][] = [...labels.entries, ['(other labels)', labels.rest]];
    if (i === terms.builds.length) named.push([null, counts.unlabelled]);
    return named.flatMap(([label, seen]) => (seen?.count ? [{ label, build: terms.builds[i] ?? null, ...seen }] : []));
  });
  const total = rows.reduce((sum, { count }) => sum + count, 0);
  return rows
    .sort((a, b) => b.count - a.count || byText(a.label ?? '', b.label ?? ''))
    .map(({ label, build, count, last }) => ({
      label,
      build,
      count,
      share: count / total,
      lastSeen: last === null ? null : new Date(last).toISOString(),
    }));
}

function daysOf({ terms, counts }: Ledger): TrafficDay[] {
  const rows = counts.traffic.flatMap(({ days }, i) =>
    Object.entries(days).map(([day, count]) => ({
      day: new Date(Number(day) * DAY_MS).toISOString().slice(0, 10),
      build: terms.builds[i] ?? null,
      count,
    })),
  );
  return rows.sort((a, b) => byText(a.day, b.day));
}

function risksOf({ counts }: Ledger, cells: ReplayCell[]): Risk[] {
  const untested = new Set(cells.filter(({ tested }) => !tested).map(({ version }) => version));
  return [
    ...[...untested].map((version) => ({
      code: 'untested',
      message: `No ${version} record was replayed, so its cells are untested`,
    })),
    ...(counts.unjudged > 0
      ? [{ code: 'unjudged', message: `No cross cell judged ${counted(counts.unjudged, 'replayed record')}` }]
      : []),
    ...Object.entries(counts.losses)
      .sort(([a], [b]) => byText(a, b))
      .map(([name, { count, note }]) => ({
        code: 'loss',
        message: `adapter ${name} recorded a loss ${counted(count, 'time')}, such as: ${note}`,
      })),
  ];
}

/** Draws a replay's conclusions from its ledger. */
export function concludeReplay(ledger: Ledger, command: ReplayAnswer['command'], now: number): ReplayAnswer {
  const { terms, counts, shard } = ledger;
  const waivers = new Waivers(terms, 'replay', now);
  const findings: ReplayFinding[] = [];
  if (counts.stopped !== null) {
    findings.push(
      general(
        'stopped',
        `The replay ended early. ${counts.stopped}`,
        'The counts cover only what was read until then. Mend the hang or the crash first.',
      ),
    );
  }
  const cells = terms.cells.map((term, i): ReplayCell => {
    const { build, version, claim, line } = term;
    const { outcomes, unjudged, causes } = counts.cells[i] as CellLedger;
    const cell = { build, version, claim, outcomes, unjudged };
    const tested = totalOf(outcomes) + unjudged > 0;
    const failing = causeFindings(term, causes).filter(
      ({ count }) => !waivers.cover({ build, version, fixture: 'valid', field: null, scenario: null }, count),
    );
    const own = [...failing, ...(tested ? cellFindings(cell, line, 'record', failing.length > 0).map(unlocated) : [])];
    findings.push(...own);
    return { ...cell, holds: own.length === 0, tested };
  });

  const records = noRecords();
  const risks: Risk[] = [];
  const sources = terms.sources.map((source, i) => {
    const counted = counts.sources[i] as SourceLedger;
    const { findings: own, tolerated } = sourceFindings(source, counted);
    findings.push(...own);
    risks.push(...tolerated.map((message) => ({ code: 'tolerated', message })));
    if (!source.trafficOnly) addNumbers(records, counted.records);
    if (counted.records.total === 0)
      risks.push({ code: 'empty-source', message: `The source ${source.name} has no records` });
    return { name: source.name, trafficOnly: source.trafficOnly, inputs: source.inputs, records: counted.records };
  });
  if (!cells.some(({ tested }) => tested)) {
    const hint = terms.sources.every(({ trafficOnly }) => trafficOnly)
      ? 'Traffic was counted, but only a source with payloads can pass.'
      : shard
        ? 'A shard may have no records of its own. Merge all the shards for the verdict.'
        : 'Check the files, and recordsPath, where and payloadPath. Model builds take no records.';
    findings.push(general('nothing-replayed', 'No record was replayed through any build, so nothing was tested', hint));
  }
  // A shard has seen too little to tell that a waiver is stale.
  const uses = waivers.uses().filter(({ status }) => shard === null || status !== 'stale');
  findings.push(...waiverFindings(uses).map(unlocated));
  return {
    fourcell: 1,
    command,
    ok: findings.length === 0,
    name: terms.name,
    records,
    sources,
    cells,
    leftOut: terms.leftOut,
    unjudged: counts.unjudged,
    traffic: trafficOf(ledger),
    days: daysOf(ledger),
    findings,
    risks: [...waiverRisks({ record: uses }), ...risks, ...risksOf(ledger, cells)],
    waivers: uses,
    shard,
    ledger: storedLedger(ledger),
  };
}
