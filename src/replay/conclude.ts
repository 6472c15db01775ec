import type { CellTally } from '../evidence/conclude.js';
import { conclude, misreadBareIn } from '../evidence/conclude.js';
import type { NewFinding, Risk } from '../evidence/finding.js';
import { generalFinding } from '../evidence/finding.js';
import type { Tally } from '../evidence/tally.js';
import { addNumbers, countPayloads, emptyTally } from '../evidence/tally.js';
import { byText, counted, digits } from '../problems/words.js';
import { DAY_MS } from '../project/time.js';
import type { RecordCounts, ReplayAnswer, Traffic, TrafficDay } from './answer.js';
import { byCount, sourceFindings } from './findings.js';
import type { Ledger, Sighting, SourceLedger, Terms } from './ledger.js';
import { noRecords } from './ledger.js';
import { storedLedger } from './stored-ledger.js';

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

const isTested = (cell: Pick<Tally, 'outcomes' | 'unjudged'>): boolean => countPayloads(cell) > 0;

function risksOf({ counts }: Ledger, cells: CellTally[]): Risk[] {
  const untested = new Set(cells.filter((cell) => !isTested(cell)).map(({ version }) => version));
  return [
    ...[...untested].map((version) => ({
      code: 'untested',
      message: `No ${version} record was replayed, so its cells are untested`,
    })),
    ...(counts.unjudged > 0
      ? [
          {
            code: 'unjudged',
            message: `No build of another version judged ${counted(counts.unjudged, 'replayed record')}`,
          },
        ]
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
export function replayAnswer(ledger: Ledger, command: ReplayAnswer['command'], now: number): ReplayAnswer {
  const { terms, counts, shard } = ledger;
  const [findings, risks, records]: [NewFinding[], Risk[], RecordCounts] = [[], [], noRecords()];
  if (counts.stopped !== null) {
    const hint = 'The counts cover only what was read until then. Mend the hang or the crash first.';
    findings.push(generalFinding('stopped', `The replay ended early. ${counts.stopped}`, hint));
  }
  const sources = terms.sources.map((source, i) => {
    const counted = counts.sources[i] as SourceLedger;
    const { findings: own, tolerated } = sourceFindings(source, counted);
    findings.push(...own);
    risks.push(...tolerated.map((message) => ({ code: 'tolerated', message })));
    if (!source.trafficOnly) addNumbers(records, counted.records);
    for (const path of (shard ? [] : (source.redact ?? [])).filter((written) => !counted.redacted?.includes(written))) {
      risks.push({
        code: 'unmatched-redact',
        message: `redact names ${path}, which no record of ${source.name} has: if it is misspelt, the value is not hidden`,
      });
    }
    if (counted.untimed > 0 && source.timed)
      risks.push({
        code: 'untimed',
        message: `${source.name} has ${digits(counted.untimed)} of ${digits(counted.records.total)} records with no time that can be read beyond doubt`,
      });
    if (counted.records.total === 0)
      risks.push({ code: 'empty-source', message: `The source ${source.name} has no records` });
    return {
      name: source.name,
      trafficOnly: source.trafficOnly,
      inputs: source.inputs,
      refused: counted.refused ?? 0,
      records: counted.records,
    };
  });
  const cells = counts.cells.map(
    (tally, i): CellTally => ({
      ...(terms.cells[i] as Terms['cells'][number]),
      ...tally,
      causes: byCount(tally.causes),
      mustPreserve: true,
    }),
  );
  if (!cells.some(isTested)) {
    const hint = terms.sources.every(({ trafficOnly }) => trafficOnly)
      ? 'Traffic was counted, but only a source with payloads can pass.'
      : shard
        ? 'A shard may have no records of its own. Merge all the shards for the verdict.'
        : 'Check the files, and recordsPath, where and payloadPath. Model builds take no records.';
    findings.push(
      generalFinding('nothing-replayed', 'No record was replayed through any build, so nothing was tested', hint),
    );
  }
  risks.push(...risksOf(ledger, cells));
  const concluded = conclude(
    {
      command: 'replay',
      waivers: terms.waivers,
      cells,
      findings,
      risks,
      silentBuilds: terms.silentBuilds,
      partial: shard !== null,
    },
    now,
  );
  return {
    ...{ fourcell: 1, command, ok: concluded.ok, name: terms.name, records, sources },
    cells: concluded.cells.map((cell) => ({ ...cell, tested: isTested(cell) })),
    leftOut: terms.leftOut,
    unjudged: counts.unjudged,
    misreadBare: misreadBareIn(
      Object.entries(counts.bare ?? {})
        .sort()
        .map(([key, causes]) => {
          const [build, version] = JSON.parse(key) as [string, string];
          // Only its failures were counted. It got the same records as every other cell of that version.
          return { ...(cells.find((cell) => cell.version === version) ?? emptyTally()), build, version, causes };
        }),
      terms.waivers,
      now,
      'replay',
    ),
    traffic: trafficOf(ledger),
    days: daysOf(ledger),
    // That it stopped qualifies all the rest.
    findings: concluded.findings
      .toSorted((a, b) => Number(b.code === 'stopped') - Number(a.code === 'stopped'))
      .map((finding) => ({ ...finding, locations: finding.locations ?? [] })),
    risks: concluded.risks,
    waivers: concluded.waivers,
    shard,
    ledger: storedLedger(ledger),
  };
}
