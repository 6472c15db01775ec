// A ledger is everything that a replay counted, in a form that adds up over pieces, processes and shards. Answers store
// it and must keep opening, so its keys keep their names, and a new key is optional.

import { displayPath, readJson, sha256 } from '../../base/files/read.js';
import { sortKeys } from '../../base/json/compare.js';
import { stringify } from '../../base/json/text.js';
import { getOwn, isObject, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import { addBounded, addCauses, type Bounded, type Cause, emptyBounded } from '../../engine/evidence/cause.js';
import type { RecordedPayload } from '../../engine/evidence/finding.js';
import { addNumbers, addTally, emptyTally, listCauses, type Tally } from '../../engine/evidence/tally.js';
import { type CheckNames, matchWaivers } from '../../engine/evidence/waivers.js';
import type { Dependence } from '../../engine/judge/cells.js';
import type { Claim, TraceSource, Waiver } from '../../project/project.js';
import type { Piece } from '../../traces/piece.js';
import type { RecordCounts } from './answer.js';

/** How many records had one label, and the first and last of their times. Times are in milliseconds. */
export interface Sighting {
  count: number;
  first: number | null;
  last: number | null;
  /** The latest moment that a record whose time has no zone can mean. */
  latestWithoutZone?: number;
}

/** The traffic of one build, or of the labels that name none. */
export interface BuildTraffic {
  labels: Bounded<Sighting>;
  /** Counts by days since 1970. */
  days: Record<string, number>;
}

/** Why a record was set aside and not replayed. */
export type Category = 'unreadable' | 'unknownVersion' | 'invalid' | 'conflicts';
export const CATEGORIES: readonly Category[] = ['unreadable', 'unknownVersion', 'invalid', 'conflicts'];

/** What was counted in one trace source. */
export interface SourceLedger {
  records: RecordCounts;
  causes: Record<Category, Bounded<Cause>>;
  /** Records that could not be parsed at all, and so tell neither who called nor when. */
  torn: number;
  /** Records with no time, other than those whose label is ignored. */
  untimed: number;
  hasTimesWithoutZone?: true;
  /** The first and last time in each span that has records. A span is no longer than the longest gap allowed. */
  spans: Record<string, [number, number]>;
  /** Where inputs break off. What followed is lost, and cannot be counted. */
  damage: string[];
  /** Records that a build of their own version refused. */
  refused?: number;
  /** The paths of `redact` that matched something. */
  redacted?: string[];
}

/** The lists are in the order of those in `Terms`. `traffic` has one more item, for labels that name no build. */
export interface Counts {
  sources: SourceLedger[];
  cells: Tally[];
  traffic: BuildTraffic[];
  unlabelled: Sighting;
  unjudged: number;
  /** By adapter: how many records it recorded a loss for, and the first note. */
  losses: Record<string, { count: number; note: string }>;
  /** The failures of `listBareCells`, by build and version. A stored replay may lack it. */
  bare?: Record<string, Bounded<Cause>>;
  /** Why the replay ended before its input did. */
  stopped: string | null;
}

/** What is needed of the matrix file to draw conclusions, so that `merge` can do without it. */
export interface Terms {
  name: string;
  /** Hashes of the matrix with its schemas and code, and of the list of inputs. */
  matrix: string;
  inputs: string;
  scenariosAndRefs?: string;
  sources: (Pick<TraceSource, 'name' | 'trafficOnly' | 'tolerate'> & {
    inputs: number;
    /** The hash of this source's inputs alone. */
    inputsHash?: string;
    timed?: boolean;
    redact?: string[];
  })[];
  cells: { build: string; version: string; claim: Claim; line: number }[];
  leftOut: { build: string; version: string; reason: string }[];
  builds: string[];
  consumersLeftOut?: string[] | undefined;
  waivers: Waiver[];
  /** The builds that record their calls and made none in any scenario. */
  silentBuilds?: string[];
}

export interface Ledger {
  format: 1;
  terms: Terms;
  counts: Counts;
  shard: { index: number; count: number } | null;
}

/** What the parent asks a child to count in one piece of input. The piece's bytes come beside it. */
export interface PieceTask {
  source: TraceSource;
  sourceIndex: number;
  file: string;
  contents: Piece['contents'];
  /** Empty counts, for the child to fill. */
  counts: Counts;
  dependence: Dependence;
  receipts: 'none' | 'failures' | 'all';
  runsBuilds: boolean;
  /** Whether to send a sample of the payloads back. */
  takesSamples: boolean;
}

/** The piece's receipts come beside it, as bytes. */
export interface PieceOutput {
  counts: Counts;
  samples: [version: string, records: RecordedPayload[]][];
}

export const MAX_LABELS = 1000;

export function emptyRecordCounts(): RecordCounts {
  return { total: 0, unreadable: 0, unknownVersion: 0, invalid: 0, conflicts: 0, replayed: 0 };
}

export function emptySighting(): Sighting {
  return { count: 0, first: null, last: null };
}

export function emptyCounts(sources: number, cells: number, builds: number): Counts {
  const emptySource = (): SourceLedger => ({
    records: emptyRecordCounts(),
    causes: {
      unreadable: emptyBounded(),
      unknownVersion: emptyBounded(),
      invalid: emptyBounded(),
      conflicts: emptyBounded(),
    },
    torn: 0,
    untimed: 0,
    spans: {},
    damage: [],
  });
  return {
    sources: Array.from({ length: sources }, emptySource),
    cells: Array.from({ length: cells }, emptyTally),
    traffic: Array.from({ length: builds + 1 }, () => ({ labels: emptyBounded(), days: {} })),
    unlabelled: emptySighting(),
    unjudged: 0,
    losses: {},
    stopped: null,
  };
}

export function addSighting(into: Sighting, more: Sighting): void {
  into.count += more.count;
  if (more.first !== null) into.first = Math.min(into.first ?? Infinity, more.first);
  if (more.last !== null) into.last = Math.max(into.last ?? -Infinity, more.last);
  if (more.latestWithoutZone) into.latestWithoutZone = Math.max(into.latestWithoutZone ?? 0, more.latestWithoutZone);
}

function addSource(into: SourceLedger, more: SourceLedger): void {
  addNumbers(into.records, more.records);
  for (const category of CATEGORIES) addCauses(into.causes[category], more.causes[category]);
  into.torn += more.torn;
  if (more.refused) into.refused = (into.refused ?? 0) + more.refused;
  into.untimed += more.untimed;
  if (more.hasTimesWithoutZone) into.hasTimesWithoutZone = true;
  for (const [span, [first, last]] of Object.entries(more.spans)) {
    const [earliest = first, latest = last] = into.spans[span] ?? [];
    into.spans[span] = [Math.min(earliest, first), Math.max(latest, last)];
  }
  into.damage.push(...more.damage);
  if (more.redacted) into.redacted = [...new Set([...(into.redacted ?? []), ...more.redacted])].sort();
}

/** Adds the counts of later input to those of earlier input. Do not use `more` afterwards: they now share parts. */
export function addCounts(into: Counts, more: Counts): void {
  for (const [i, source] of more.sources.entries()) addSource(into.sources[i] as SourceLedger, source);
  for (const [i, tally] of more.cells.entries()) addTally(into.cells[i] as Tally, tally);
  for (const [i, { labels, days }] of more.traffic.entries()) {
    const traffic = into.traffic[i] as BuildTraffic;
    addBounded(traffic.labels, labels, MAX_LABELS, addSighting);
    addNumbers(traffic.days, days);
  }
  addSighting(into.unlabelled, more.unlabelled);
  into.unjudged += more.unjudged;
  for (const [adapter, { count, note }] of Object.entries(more.losses)) {
    const known = getOwn(into.losses, adapter);
    setOwn(into.losses, adapter, { count: count + (known?.count ?? 0), note: known?.note ?? note });
  }
  for (const [cell, causes] of Object.entries(more.bare ?? {})) {
    into.bare ??= {};
    into.bare[cell] ??= emptyBounded();
    addCauses(into.bare[cell], causes);
  }
  into.stopped ??= more.stopped;
}

/** Adds up the sightings of all of a build's labels. */
export function sumSightings({ labels }: BuildTraffic): Sighting {
  const total = emptySighting();
  for (const [, sighting] of labels.entries) addSighting(total, sighting);
  if (labels.rest) addSighting(total, labels.rest);
  return total;
}

const hashLedger = (ledger: Json): string => sha256(stringify(sortKeys(ledger)));

/** The checksum catches an accidental edit or a cut-off file. It is not a signature. */
export function storeLedger(ledger: Ledger): Json {
  // The answer is masked when it is written, and the checksum must still fit then.
  const stored = maskValue(JSON.parse(JSON.stringify(ledger))) as JsonObject;
  return { ...stored, sha256: hashLedger(stored) };
}

/** Earlier releases stored a list of paths in a cause's scope, and no groups of waivers. */
function upgradeCauses({ terms: { waivers, cells }, counts }: Ledger): void {
  for (const [i, tally] of counts.cells.entries()) {
    const { build, version } = cells[i] as Terms['cells'][number];
    const check: CheckNames = { build, version, fixture: 'valid', field: null, scenario: null, outcome: 'wrong' };
    // Where it was not stored which waivers match, only one for the whole cell can cover the failures.
    const wholeCell = matchWaivers(waivers, 'replay', check, [{ path: [''], code: undefined, message: '' }]);
    for (const cause of listCauses(tally)) {
      if (!cause.waivers || (cause === tally.causes.rest && !cause.waiverGroups)) Object.assign(cause, wholeCell);
    }
  }
  const bareTallies = Object.values(counts.bare ?? {}).map((causes) => ({ ...emptyTally(), causes }));
  for (const cause of [...counts.cells, ...bareTallies].flatMap(listCauses)) {
    const whole = cause.waivers?.filter((index) => !waivers[index]?.path) ?? [];
    cause.waiverGroups ??= cause.waivers?.map((index) => [index, ...whole]);
    if (!cause.scope || !('path' in cause.scope)) continue;
    const { path, ...names } = cause.scope;
    cause.scope = { ...names, causes: ['*'], paths: (path as string[]).map((text) => [text, [text]]), guarded: [] };
  }
}

/** Takes the ledger out of a file with the JSON answer of `replay` or `merge`, and checks it. */
export function readLedger(file: string): Ledger {
  const answer = readJson(file);
  const refuse = (reason: string, hint: string): FourcellError =>
    new FourcellError('invalid-file', `${displayPath(file)} ${reason}`, hint);
  if (!isObject(answer) || (answer.command !== 'replay' && answer.command !== 'merge') || !isObject(answer.ledger)) {
    throw refuse('is not an answer of replay or merge', 'Write one with "fourcell replay --json > FILE".');
  }
  const { sha256: checksum, ...stored } = answer.ledger;
  if (typeof stored.format === 'number' && stored.format !== 1) {
    throw refuse('was written by a later Fourcell', 'Use the same release everywhere.');
  }
  if (checksum !== hashLedger(stored)) throw refuse('has been changed since it was written', 'Replay it again.');
  const ledger = stored as unknown as Ledger;
  if (ledger.terms.consumersLeftOut) {
    throw refuse('is a replay of only some consumers', 'Replay it again without --consumer.');
  }
  upgradeCauses(ledger);
  return ledger;
}
