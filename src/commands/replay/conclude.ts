// Turns a ledger into the answer of replay or merge: its verdict, findings, risks and traffic.

import { sumBy } from '../../base/collections.js';
import { compareText, formatCount, formatNumber } from '../../base/problems/words.js';
import type { Bounded, Cause } from '../../engine/evidence/cause.js';
import {
  type CellTally,
  collectMisreadBare,
  conclude,
  listCausesWithKeys,
  type MisreadBare,
} from '../../engine/evidence/conclude.js';
import { makeGeneralFinding, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import { addNumbers, countPayloads, emptyTally, type Tally } from '../../engine/evidence/tally.js';
import { DAY_MS, formatDay } from '../../project/time.js';
import type { ReplayAnswer, ReplayFinding, SourceResult, Traffic, TrafficDay } from './answer.js';
import {
  CATEGORIES,
  type Category,
  emptyRecordCounts,
  type Ledger,
  type Sighting,
  type SourceLedger,
  storeLedger,
  type Terms,
} from './ledger.js';

type SourceTerms = Terms['sources'][number];

const WORDING: Readonly<Record<Category, { code: string; fault: string; advice: string }>> = {
  unreadable: { code: 'unreadable', fault: 'cannot be read', advice: 'Check recordsPath, where and payloadPath' },
  unknownVersion: {
    code: 'unknown-version',
    fault: 'cannot be given a version',
    advice: 'Set version or versionPath, or list the version',
  },
  invalid: {
    code: 'invalid',
    fault: 'failed the schema',
    advice: 'Correct the schema if it is stricter than the producer',
  },
  conflicts: {
    code: 'conflicts',
    fault: 'had dual fields that disagree',
    advice: 'Mend the producer, or give the field a prefer- policy',
  },
};

/** Puts the commonest cause first. */
function sortByCount({ entries, rest }: Bounded<Cause>): Bounded<Cause> {
  return { entries: entries.toSorted(([, a], [, b]) => b.count - a.count), rest };
}

/** The most records of a category that a source accepts, out of `total`. */
export function countTolerated({ tolerate }: Pick<SourceTerms, 'tolerate'>, category: Category, total: number): number {
  const limit = tolerate[category] ?? 0;
  // The margin keeps a share that is met exactly, such as 29% of 100, from failing in binary floats.
  return typeof limit === 'number' ? limit : Math.floor((Number.parseFloat(limit) * total) / 100 + 1e-9);
}

/** The findings about one source's records, and a sentence for each category whose records are tolerated. */
function listSourceFindings(
  source: SourceTerms,
  ledger: SourceLedger,
): { findings: Omit<ReplayFinding, 'id'>[]; tolerated: string[] } {
  const findings: Omit<ReplayFinding, 'id'>[] = [];
  const tolerated: string[] = [];
  for (const damage of ledger.damage) {
    const hint = 'What follows the break is lost, so it cannot be tolerated. Fetch the input again, or leave it out.';
    findings.push({ ...makeGeneralFinding('damaged-input', damage.replace(/\.$/, ''), hint), locations: [] });
  }
  for (const category of CATEGORIES) {
    const total = ledger.records[category];
    if (total === 0) continue;
    const { code, fault, advice } = WORDING[category];
    const limit = countTolerated(source, category, ledger.records.total);
    const causes = listCausesWithKeys(sortByCount(ledger.causes[category])).map(([, cause]) => cause);
    if (total <= limit) {
      const place = causes[0]?.locations[0];
      const example = `${place?.file}:${place?.line}: ${causes[0]?.message}`;
      tolerated.push(`Tolerated in ${source.name}: ${formatCount(total, 'record')} that ${fault} (${example})`);
      continue;
    }
    const allowance =
      limit > 0 ? `${formatNumber(limit)} ${limit === 1 ? 'is' : 'are'} tolerated` : 'none is tolerated';
    const hint = `${advice}; or raise tolerate.${category}, as ${allowance}.`;
    for (const { count, locations, message: reason } of causes) {
      const message = `${formatCount(count, 'record')} of ${source.name} ${fault}: ${reason}`;
      findings.push({ ...makeGeneralFinding(code, message, hint), count, locations });
    }
  }
  return { findings, tolerated };
}

function listTraffic({ terms, counts }: Ledger): Traffic[] {
  const rows = counts.traffic.flatMap(({ labels }, i) => {
    const sightings: [string | null, Sighting | null][] = [...labels.entries, ['(other labels)', labels.rest]];
    if (i === terms.builds.length) sightings.push([null, counts.unlabelled]);
    return sightings.flatMap(([label, sighting]) =>
      sighting?.count ? [{ label, build: terms.builds[i] ?? null, ...sighting }] : [],
    );
  });
  const total = sumBy(rows, ({ count }) => count);
  return rows
    .sort((a, b) => b.count - a.count || compareText(a.label ?? '', b.label ?? ''))
    .map(({ label, build, count, last }) => ({
      label,
      build,
      count,
      share: count / total,
      lastSeen: last === null ? null : new Date(last).toISOString(),
    }));
}

function listTrafficDays({ terms, counts }: Ledger): TrafficDay[] {
  const rows = counts.traffic.flatMap(({ days }, i) =>
    Object.entries(days).map(([day, count]) => ({
      day: formatDay(Number(day) * DAY_MS),
      build: terms.builds[i] ?? null,
      count,
    })),
  );
  return rows.sort((a, b) => compareText(a.day, b.day));
}

const isTested = (cell: Pick<Tally, 'outcomes' | 'unjudged'>): boolean => countPayloads(cell) > 0;

function listSourceRisks(source: Terms['sources'][number], ledger: SourceLedger, isShard: boolean): Risk[] {
  const { name, redact = [], timed } = source;
  const { redacted = [], untimed, records } = ledger;
  const risks: Risk[] = [];
  // Another shard may have the records with that path.
  const unmatchedPaths = isShard ? [] : redact.filter((path) => !redacted.includes(path));
  for (const path of unmatchedPaths) {
    const message = `redact names ${path}, which no record of ${name} has: if it is misspelt, the value is not hidden`;
    risks.push({ code: 'unmatched-redact', message });
  }
  if (untimed > 0 && timed) {
    const message = `${name} has ${formatNumber(untimed)} of ${formatNumber(records.total)} records whose time is missing or ambiguous`;
    risks.push({ code: 'untimed', message });
  }
  if (records.total === 0) risks.push({ code: 'empty-source', message: `The source ${name} has no records` });
  return risks;
}

function listCellRisks({ counts }: Ledger, cells: CellTally[]): Risk[] {
  const risks: Risk[] = [];
  for (const version of new Set(cells.filter((cell) => !isTested(cell)).map((cell) => cell.version))) {
    risks.push({ code: 'untested', message: `No ${version} record was replayed, so its cells are untested` });
  }
  if (counts.unjudged > 0) {
    const message = `No build of another version judged ${formatCount(counts.unjudged, 'replayed record')}`;
    risks.push({ code: 'unjudged', message });
  }
  for (const [name, { count, note }] of Object.entries(counts.losses).sort(([a], [b]) => compareText(a, b))) {
    risks.push({
      code: 'loss',
      message: `adapter ${name} recorded a loss ${formatCount(count, 'time')}, such as: ${note}`,
    });
  }
  return risks;
}

function reportNothingReplayed({ terms, shard }: Ledger): NewFinding {
  let hint = 'Check the files, and recordsPath, where and payloadPath. Model builds take no records.';
  if (terms.sources.every(({ trafficOnly }) => trafficOnly)) {
    hint = 'Traffic was counted, but only a source with payloads can pass.';
  } else if (shard) hint = 'A shard may have no records of its own. Merge all the shards for the verdict.';
  return makeGeneralFinding(
    'nothing-replayed',
    'No record was replayed through any build, so nothing was tested',
    hint,
  );
}

/** The builds that misread records when they get no adapter and no legacy keys. */
function listMisreadBare({ terms, counts }: Ledger, cells: CellTally[], now: number): MisreadBare[] {
  const tallies = Object.entries(counts.bare ?? {})
    .sort()
    .map(([key, causes]) => {
      const [build, version] = JSON.parse(key) as [string, string];
      // Only its failures were counted. It got the same records as every other cell of that version.
      return { ...(cells.find((cell) => cell.version === version) ?? emptyTally()), build, version, causes };
    });
  return collectMisreadBare(tallies, terms.waivers, now, 'replay');
}

export function concludeReplay(ledger: Ledger, command: ReplayAnswer['command'], now: number): ReplayAnswer {
  const { terms, counts, shard } = ledger;
  const findings: NewFinding[] = [];
  const risks: Risk[] = [];
  if (counts.stopped !== null) {
    const hint = 'The counts cover only what was read until then. Mend the hang or the crash first.';
    findings.push(makeGeneralFinding('stopped', `The replay ended early. ${counts.stopped}`, hint));
  }

  const records = emptyRecordCounts();
  const sources: SourceResult[] = [];
  for (const [i, source] of terms.sources.entries()) {
    const sourceLedger = counts.sources[i] as SourceLedger;
    const ofSource = listSourceFindings(source, sourceLedger);
    findings.push(...ofSource.findings);
    risks.push(...ofSource.tolerated.map((message) => ({ code: 'tolerated', message })));
    risks.push(...listSourceRisks(source, sourceLedger, shard !== null));
    const { name, trafficOnly, inputs } = source;
    if (!trafficOnly) addNumbers(records, sourceLedger.records);
    sources.push({ name, trafficOnly, inputs, refused: sourceLedger.refused ?? 0, records: sourceLedger.records });
  }

  const cells = counts.cells.map(
    (tally, i): CellTally => ({
      ...(terms.cells[i] as Terms['cells'][number]),
      ...tally,
      causes: sortByCount(tally.causes),
      mustPreserve: true,
    }),
  );
  if (!cells.some(isTested)) findings.push(reportNothingReplayed(ledger));
  risks.push(...listCellRisks(ledger, cells));

  const { waivers, silentBuilds } = terms;
  const partial = shard !== null;
  const concluded = conclude({ command: 'replay', waivers, cells, findings, risks, silentBuilds, partial }, now);
  return {
    fourcell: 1,
    command,
    ok: concluded.ok,
    name: terms.name,
    records,
    sources,
    cells: concluded.cells.map((cell) => ({ ...cell, tested: isTested(cell) })),
    leftOut: terms.leftOut,
    unjudged: counts.unjudged,
    misreadBare: listMisreadBare(ledger, cells, now),
    traffic: listTraffic(ledger),
    days: listTrafficDays(ledger),
    // An early stop comes first, since it makes all the other counts incomplete.
    findings: concluded.findings
      .toSorted((a, b) => Number(b.code === 'stopped') - Number(a.code === 'stopped'))
      .map((finding) => ({ ...finding, locations: finding.locations ?? [] })),
    risks: concluded.risks,
    waivers: concluded.waivers,
    shard,
    ledger: storeLedger(ledger),
  };
}
