// Reads the sample payloads that are named on the command line, and decides which old and new samples are the same
// record.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { splitDocuments } from '../base/files/documents.js';
import { displayPath, parseJsonFile, readText } from '../base/files/read.js';
import { readJsonOrYaml } from '../base/files/yaml.js';
import { getChild, getValue, walkValues, withValue } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { formatPath, indexesToWildcards, type Location } from '../base/json/path.js';
import { tryParseJson } from '../base/json/text.js';
import { isNumeric, type Json } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { compareText, normaliseName } from '../base/problems/words.js';
import { cutInput } from '../traces/cut.js';
import { UNREADABLE } from '../traces/piece.js';
import { readPiece } from '../traces/records.js';
import { Samples } from '../traces/sample-spread.js';
import type { PayloadPair } from './pair-edits.js';
import { isContainer } from './profile.js';

/** Up to this many records are all kept, so that they can be paired. Of more, a spread of `MAX_SAMPLES` is kept. */
const MAX_RECORDS = 50_000;
export const MAX_SAMPLES = 1000;

/** What `curl -i` prints ahead of a body: a status line and headers, once more for each redirect. */
const HTTP_HEADS = /^(?:HTTP\/[\d.]+ \d{3}.*\r?\n(?:[^\r\n]+\r?\n)*\r?\n)+/;

function refuseLine(name: string, line: number, reason: string): never {
  throw new FourcellError(
    'invalid-file',
    `${name}:${line}: ${reason}`,
    'Each line must be one JSON value. Correct or remove it.',
  );
}

/** The JSON values of a text: one, or several that each start on a line of their own. `name` is for errors. */
export function parsePayloads(text: string, name: string): Json[] {
  // The headers become empty lines, so that an error still names the right line.
  const body = text.replace(HTTP_HEADS, (heads) => heads.replace(/[^\n]/g, ''));
  const whole = tryParseJson(body, true);
  if (whole !== undefined) return [whole];
  const documents = [...splitDocuments(body, name)];
  if (documents.length === 1) return [parseJsonFile(body, name, true)];
  return documents.map((document) =>
    'value' in document
      ? (tryParseJson(document.text, true) as Json)
      : refuseLine(name, document.line, `this line is not JSON: ${document.unreadable}`),
  );
}

async function* readPayloads(file: string): AsyncGenerator<Json> {
  const name = displayPath(file);
  if (/\.ya?ml$/i.test(file)) {
    // YAML reads an empty file as null.
    const payload = readJsonOrYaml(file, true);
    if (payload !== null) yield payload;
    return;
  }
  if (!/\.(jsonl|ndjson|gz)$/i.test(file)) return yield* parsePayloads(readText(file), name);
  for await (const piece of cutInput({ name, file }, {})) {
    if (piece.damage) throw new FourcellError('invalid-file', piece.damage, 'Fetch it again.');
    for (const { value, line, text, unreadable } of readPiece(piece, {})) {
      // Parsing the line again throws an error with the column, the cause and the cure.
      if (unreadable === UNREADABLE.syntax) parseJsonFile('\n'.repeat(line - 1) + text, name);
      yield value === undefined ? refuseLine(name, line, `this line is ${unreadable}`) : value;
    }
  }
}

/** The records of a sample file, or of a folder of them. */
export async function readSamples(path: string): Promise<SampleRecord[]> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const patterns = ['**/*.{json,yaml,yml}', '**/*.{jsonl,ndjson}{,.gz}'];
  const files = isFolder
    ? globSync(patterns, { cwd: path, ignore: '**/node_modules', caseSensitiveMatch: false })
    : [''];
  let records: SampleRecord[] = [];
  let spread: Samples<SampleRecord> | undefined;
  for (const file of files.sort(compareText)) {
    let position = 0;
    for await (const payload of readPayloads(resolve(path, file))) {
      records.push({ payload, name: isFolder ? `${file}:${position++}` : undefined });
      if (records.length <= MAX_RECORDS && !spread) continue;
      spread ??= new Samples(MAX_SAMPLES);
      for (const record of records) spread.add(record);
      records = [];
    }
  }
  if (spread) return spread.all().map(({ payload }) => ({ payload }));
  if (records.length > 0) return records;
  const hint = 'Name a JSON file, a JSON Lines file, or a folder of them.';
  throw new FourcellError('invalid-file', `${displayPath(resolve(path))} holds no sample`, hint);
}

/** With at least this many records on each side, their numbers and enum members can be compared without pairs. */
export const MANY_RECORDS = 20;
const MAX_VALUES_COMPARED = 300;

/** One record of a sample. `name` is its file in a folder of samples, and its line there. */
export interface SampleRecord {
  payload: Json;
  name?: string | undefined;
}

export interface SamplePairing {
  pairs: PayloadPair[];
  /** Whether the halves seem to be one record. If not, readings that differ prove nothing. */
  lookAlike: boolean;
}

const NO_PAIRS: SamplePairing = { pairs: [], lookAlike: false };

/** A value without what a new format often changes: its type, its case, its separators and its decimal point. */
function normalise(value: Json): string {
  const text = String(value).toLowerCase();
  const isNumber = isNumeric(value) || /^[\d.]+$/.test(text);
  return isNumber ? text.replace('.', '').replace(/^0+|0+$/g, '') : normaliseName(text);
}

export function listLeaves(payload: Json, max: number): [Location, Json][] {
  const leaves: [Location, Json][] = [];
  for (const [location, value] of walkValues(payload)) {
    if (value !== null && !isContainer(value)) leaves.push([location, value]);
    if (leaves.length >= max) break;
  }
  return leaves;
}

/** A key such as `id`, `orderId` or `uuid`, of the payload itself or of an object directly inside it. */
export function isIdLocation(location: Location): boolean {
  return location.length <= 3 && /^(_?id|uuid|guid)$|_id$|[a-z]I[dD]$/.test(String(location.at(-1)));
}

/** The ids that both halves have at one place, and that differ. */
function listDifferentIds({ old, next }: PayloadPair): [Location, Json][] {
  return listLeaves(old, MAX_VALUES_COMPARED).filter(([location, value]) => {
    const other = getValue(next, location);
    return isIdLocation(location) && other !== undefined && other !== null && normalise(other) !== normalise(value);
  });
}

/** Two halves look like one record if they have one `id`, or if most of the old values are found in the new half. */
function looksLikeOneRecord(pair: PayloadPair): boolean {
  const oldId = getChild(pair.old, 'id') ?? null;
  const newId = getChild(pair.next, 'id') ?? null;
  if (oldId !== null && newId !== null) return normalise(oldId) === normalise(newId);
  const newValues = new Set(listLeaves(pair.next, 100 * MAX_VALUES_COMPARED).map(([, value]) => normalise(value)));
  const oldLeaves = listLeaves(pair.old, MAX_VALUES_COMPARED);
  const kept = oldLeaves.filter(([, value]) => newValues.has(normalise(value)));
  const neededShare = listDifferentIds(pair).length > 0 ? 0.9 : 0.6;
  return kept.length >= neededShare * oldLeaves.length;
}

/**
 * Among many records, most values agree by chance. They are pairs only if some path tells the old records apart, and
 * the new record at the same position nearly always holds that value too.
 */
function agreeByPosition(pairs: readonly PayloadPair[]): boolean {
  const tested = pairs.slice(0, 200);
  const keptByPath = new Map<string, Map<PayloadPair, string>>();
  for (const pair of tested) {
    const newValues = new Set(listLeaves(pair.next, MAX_VALUES_COMPARED).map(([, value]) => normalise(value)));
    for (const [location, value] of listLeaves(pair.old, MAX_VALUES_COMPARED)) {
      if (!newValues.has(normalise(value))) continue;
      const path = formatPath(indexesToWildcards(location));
      keptByPath.set(path, (keptByPath.get(path) ?? new Map()).set(pair, normalise(value)));
    }
  }
  const identifiesRecords = (kept: Map<PayloadPair, string>): boolean =>
    kept.size >= 0.9 * tested.length && new Set(kept.values()).size >= 0.5 * tested.length;
  return tested.every(({ old, next }) => equal(old, next)) || [...keptByPath.values()].some(identifiesRecords);
}

/** Whether two ids could come from one generator. `7` and `order/7` could not: that is a new format. */
function haveOneFormat(old: Json, next: Json | undefined): boolean {
  if (typeof old !== 'string' || typeof next !== 'string') return typeof old === typeof next;
  const readPunctuation = (id: string): string => id.replace(/[a-z\d]/gi, '');
  return readPunctuation(old) === readPunctuation(next);
}

/** Many records that agree in all but their ids were made twice with random ids. The new half gets the old ones. */
function withOldIds(pair: PayloadPair): PayloadPair {
  let { next } = pair;
  for (const [location, value] of listDifferentIds(pair)) {
    if (haveOneFormat(value, getValue(next, location))) next = withValue(next, location, value);
  }
  return { old: pair.old, next };
}

/** Pairs the records that have one label. Undefined unless labels are unique and at least half the records find a partner. */
function pairByLabel(
  old: readonly SampleRecord[],
  next: readonly SampleRecord[],
  labelFor: (record: SampleRecord) => string | undefined,
): PayloadPair[] | undefined {
  const newByLabel = new Map(next.map((record) => [labelFor(record), record.payload]));
  if (newByLabel.has(undefined) || newByLabel.size < next.length) return undefined;
  const pairs = old.flatMap((record) => {
    const partner = newByLabel.get(labelFor(record));
    return partner === undefined ? [] : [{ old: record.payload, next: partner }];
  });
  return pairs.length * 2 >= Math.min(old.length, next.length) ? pairs : undefined;
}

function readId({ payload }: SampleRecord): string | undefined {
  const id = getChild(payload, 'id');
  return id === undefined || id === null || isContainer(id) ? undefined : String(id);
}

/** Records pair by file name, by their `id`, or else by position when both sides have as many. */
export function pairRecords(old: readonly SampleRecord[], next: readonly SampleRecord[]): SamplePairing {
  let pairs = pairByLabel(old, next, ({ name }) => name) ?? pairByLabel(old, next, readId);
  if (!pairs && old.length === next.length) {
    pairs = old.map(({ payload }, i) => ({ old: payload, next: (next[i] as SampleRecord).payload }));
  }
  if (!pairs) return NO_PAIRS;
  if (pairs.length >= MANY_RECORDS)
    return agreeByPosition(pairs) ? { pairs: pairs.map(withOldIds), lookAlike: true } : NO_PAIRS;
  return { pairs, lookAlike: pairs.filter(looksLikeOneRecord).length * 2 >= pairs.length };
}
