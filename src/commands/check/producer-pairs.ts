// Runs one producer at the base and in the working tree, and turns the two outputs into pairs. A run may add, drop or
// reorder records.

import { getOrCreate } from '../../base/collections.js';
import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { realNow } from '../../base/process/clock.js';
import { makeVersionsSection } from '../../infer/embedded.js';
import { isIdLocation, listLeaves } from '../../infer/samples.js';
import { projectFromArguments } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import type { CheckProducer } from '../../project/read-check.js';
import { findEmbedded, openSample } from '../impact/one-build.js';
import type { SamplePayload, SamplesByVersion } from '../impact/trial.js';
import type { ProducerSummary } from './answer.js';
import { runProducer } from './produce.js';
import type { Produced, ProducerLaunch, ProducerRun } from './produce-task.js';
import { copyVaryingValues, type RecordRuns } from './varying-values.js';

/** A record that has a payload, with its position among all that the run gave. */
interface RunRecord extends Produced {
  payload: Json;
  position: number;
}

/** A value that more records than this have says little about which is which. */
const MAX_RECORDS_PER_VALUE = 8;
const MAX_VALUES_PER_RECORD = 60;
/** An equal id counts for more than all other values together. */
const ID_WEIGHT = 100;

/** Each value of a record with its place, and how much it counts if another record has it too. */
function weighValues({ payload }: RunRecord): [value: string, weight: number][] {
  return listLeaves(payload, MAX_VALUES_PER_RECORD).map(([location, value]) => [
    `${formatPath(location)}=${stringify(value)}`,
    isIdLocation(location) ? ID_WEIGHT : 1,
  ]);
}

/** Pairs of indexes whose records have rare values in common, the most alike first. */
function listCandidates(first: RunRecord[], second: RunRecord[]): { from: number; to: number }[] {
  const holders = new Map<string, number[]>();
  for (const [index, record] of second.entries()) {
    for (const [value] of weighValues(record)) getOrCreate(holders, value, () => []).push(index);
  }
  const candidates = first.flatMap((record, from) => {
    const scores = new Map<number, number>();
    for (const [value, weight] of weighValues(record)) {
      const indexes = holders.get(value) ?? [];
      if (indexes.length > MAX_RECORDS_PER_VALUE) continue;
      for (const to of indexes) scores.set(to, (scores.get(to) ?? 0) + weight);
    }
    return [...scores].map(([to, score]) => ({ from, to, score }));
  });
  return candidates.sort((a, b) => b.score - a.score || Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
}

/** For each record of `first`, its partner in `second`, if it has one. */
function findPartners(first: RunRecord[], second: RunRecord[]): (RunRecord | undefined)[] {
  // A server's replies pair by request, if both worked or neither did.
  if (first[0]?.reply) {
    const byPosition = new Map(second.map((record) => [record.position, record]));
    return first.map(({ position, reply }) => {
      const partner = byPosition.get(position);
      return partner?.reply?.worked === reply?.worked ? partner : undefined;
    });
  }
  const partners: (number | undefined)[] = first.map(() => undefined);
  const free = new Set(second.keys());
  for (const { from, to } of listCandidates(first, second)) {
    if (partners[from] === undefined && free.delete(to)) partners[from] = to;
  }
  // What is left is paired in order. If the runs differ in length, a record is paired only with the one at its position.
  const left = free.values();
  let expected = 0;
  for (const from of first.keys()) {
    if (first.length === second.length) partners[from] ??= left.next().value;
    else if (partners[from] === undefined && free.delete(expected)) partners[from] = expected;
    expected = (partners[from] ?? expected - 1) + 1;
  }
  return partners.map((to) => (to === undefined ? undefined : second[to]));
}

export interface ProducerPairs {
  producer: CheckProducer;
  atBase: ProducerRun;
  now: ProducerRun;
  /** The versions `old` and `new`, with no consumer. */
  project: Project;
  /** The payloads of each version, with their embedded JSON opened. The first `count` of each are the pairs. */
  payloads: { old: Json[]; new: Json[] };
  count: number;
  /** The records and the values that could not be compared. */
  leftOut: Pick<ProducerSummary, 'onlyAtBase' | 'onlyNow' | 'moving'>;
}

export function toSamples({ payloads, count }: ProducerPairs, context: Json): SamplesByVersion {
  const toSample = (payload: Json, i: number): SamplePayload =>
    i < count ? { payload, context, pairLabel: String(i) } : { payload, context };
  return { old: payloads.old.map(toSample), new: payloads.new.map(toSample) };
}

function listRecords({ records }: ProducerRun): RunRecord[] {
  return records.flatMap(({ payload, reply }, position) => (payload === undefined ? [] : { payload, reply, position }));
}

const haveSameRecords = (a: ProducerRun, b: ProducerRun): boolean =>
  a.records.length === b.records.length && a.records.every(({ payload }, i) => equal(payload, b.records[i]?.payload));

const nameRecord = ({ reply, position }: RunRecord): string => reply?.to ?? `record ${position + 1}`;

/** An error that took the place of a reply is a finding of its own, and no sample of the payload. */
const listUnpairedPayloads = (records: RunRecord[]): Json[] =>
  records.filter(({ reply }) => !reply).map(({ payload }) => payload);

export async function producePairs(
  producer: CheckProducer,
  base: ProducerLaunch,
  head: ProducerLaunch,
): Promise<ProducerPairs> {
  // The base runs before and after the working tree. So a clock or a counter that moved in between shows in its two runs.
  const startedAt = realNow();
  const atBase = await runProducer(producer, base);
  const now = await runProducer(producer, head);
  const atBaseAgain = haveSameRecords(atBase, now) ? atBase : await runProducer(producer, base);
  const nowAgain = haveSameRecords(atBase, atBaseAgain) ? now : await runProducer(producer, head);
  const span = { startedAt, endedAt: realNow() };

  const versions = makeVersionsSection(findEmbedded([listRecords(atBase), listRecords(now)]), ['old', 'new']);
  const project = projectFromArguments({ fourcell: 1, name: producer.name, versions });
  const open = (run: ProducerRun, version: string): RunRecord[] =>
    listRecords(run).map((record, i) => ({ ...record, payload: openSample(project, version, record.payload, i) }));
  const oldRecords = open(atBase, 'old');
  const newRecords = open(now, 'new');

  // A server that answers only with errors has shown nothing of its payload.
  const hasOnlyErrors = oldRecords.every(({ reply }) => reply?.worked === false);
  const partners = hasOnlyErrors ? [] : findPartners(oldRecords, newRecords);
  const oldRepeats = atBaseAgain === atBase ? [] : findPartners(oldRecords, open(atBaseAgain, 'old'));
  const newRepeats = nowAgain === now ? [] : findPartners(newRecords, open(nowAgain, 'new'));
  const newRepeatByRecord = new Map(newRecords.map((record, i) => [record, newRepeats[i]]));
  const paired = oldRecords.flatMap((old, i): RecordRuns[] => {
    const next = partners[i];
    const runs = next && [old, oldRepeats[i] ?? old, next, newRepeatByRecord.get(next) ?? next];
    return runs ? [runs.map(({ payload }) => payload) as RecordRuns] : [];
  });
  const { newHalves, paths } = copyVaryingValues(paired, span);

  const taken = new Set(partners);
  const onlyAtBase = oldRecords.filter((_, i) => !partners[i]);
  const onlyNow = newRecords.filter((record) => !taken.has(record));
  const payloads = {
    old: [...paired.map(([old]) => old), ...listUnpairedPayloads(onlyAtBase)],
    new: [...newHalves, ...listUnpairedPayloads(onlyNow)],
  };
  const leftOut = { onlyAtBase: onlyAtBase.map(nameRecord), onlyNow: onlyNow.map(nameRecord), moving: paths };
  return { producer, atBase, now, project, payloads, count: paired.length, leftOut };
}
