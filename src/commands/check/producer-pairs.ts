// Runs one producer at the base and in the working tree, and turns the two outputs into pairs. A run may add, drop or
// reorder records.

import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import type { OldAndNew } from '../../infer/columns.js';
import { makeVersionsSection } from '../../infer/embedded.js';
import { isIdLocation, listLeaves } from '../../infer/samples.js';
import type { Embedded } from '../../project/fields/field.js';
import { projectFromArguments } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import type { CheckProducer } from '../../project/read-check.js';
import { findEmbedded, openSample } from '../impact/one-build.js';
import type { SamplePayload, SamplesByVersion } from '../impact/trial.js';
import type { ProducerSummary } from './answer.js';
import { holdMovingValuesStill, type RecordRuns } from './moving-values.js';
import { runProducer } from './produce.js';
import type { Produced, ProducerLaunch, ProducerRun } from './producer-run.js';

/** A value that more records than this have says little about which is which. */
const MOST_RECORDS_PER_VALUE = 8;
const MOST_VALUES_PER_RECORD = 60;
/** An equal id counts for more than all other values together. */
const ID_WEIGHT = 100;

/** Each value of a record with its place, and how much it counts if another record has it too. */
function weighValues(record: Json): Map<string, number> {
  return new Map(
    listLeaves(record, MOST_VALUES_PER_RECORD).map(([location, value]) => [
      `${formatPath(location)}=${stringify(value)}`,
      isIdLocation(location) ? ID_WEIGHT : 1,
    ]),
  );
}

/** Pairs of positions whose records have rare values in common, the most alike first. */
function listCandidates(first: readonly Json[], second: readonly Json[]): { from: number; to: number }[] {
  const holders = new Map<string, number[]>();
  for (const [position, record] of second.entries()) {
    for (const value of weighValues(record).keys()) {
      const positions = holders.get(value) ?? [];
      holders.set(value, positions);
      if (positions.length <= MOST_RECORDS_PER_VALUE) positions.push(position);
    }
  }
  const candidates = first.flatMap((record, from) => {
    const scores = new Map<number, number>();
    for (const [value, weight] of weighValues(record)) {
      const positions = holders.get(value) ?? [];
      if (positions.length > MOST_RECORDS_PER_VALUE) continue;
      for (const to of positions) scores.set(to, (scores.get(to) ?? 0) + weight);
    }
    return [...scores].map(([to, score]) => ({ from, to, score }));
  });
  return candidates.sort((a, b) => b.score - a.score || Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
}

/** For each record of `first`, the position of its partner in `second`, if it has one. */
function alignRecords(first: readonly Json[], second: readonly Json[]): (number | undefined)[] {
  const partners: (number | undefined)[] = first.map(() => undefined);
  const free = new Set(second.keys());
  for (const { from, to } of listCandidates(first, second)) {
    if (partners[from] === undefined && free.delete(to)) partners[from] = to;
  }
  // What is left is paired in order. Where the runs differ in length, only records that stand at the same place are.
  const left = [...free];
  const isSameLength = first.length === second.length;
  let taken = 0;
  let expected = 0;
  for (const from of first.keys()) {
    if (partners[from] === undefined && isSameLength) partners[from] = left[taken++];
    else if (partners[from] === undefined && free.delete(expected)) partners[from] = expected;
    expected = (partners[from] ?? expected - 1) + 1;
  }
  return partners;
}

export const CHECK_VERSIONS: OldAndNew<string> = ['old', 'new'];

export interface ProducerPairs extends Omit<ProducerSummary, 'name' | 'consumers'> {
  atBase: ProducerRun;
  now: ProducerRun;
  embedded: OldAndNew<Embedded[]>;
  /** The two versions, with no consumer. */
  project: Project;
  samples: SamplesByVersion;
}

/** A record with its embedded JSON opened, and its position among all that the run gave. */
interface OpenedRecord extends Produced {
  payload: Json;
  position: number;
}

function listRecords({ records }: ProducerRun): OpenedRecord[] {
  return records.flatMap(({ payload, reply }, position) =>
    payload === undefined ? [] : { payload, position, ...(reply && { reply }) },
  );
}

/** For each record of `first`, its partner in `second`. A server's replies pair by request, if both worked or neither did. */
function findPartners(first: OpenedRecord[], second: OpenedRecord[]): (OpenedRecord | undefined)[] {
  if (first[0]?.reply) {
    const byPosition = new Map(second.map((record) => [record.position, record]));
    return first.map(({ position, reply }) => {
      const partner = byPosition.get(position);
      return partner?.reply?.worked === reply?.worked ? partner : undefined;
    });
  }
  const listPayloads = (records: OpenedRecord[]): Json[] => records.map(({ payload }) => payload);
  return alignRecords(listPayloads(first), listPayloads(second)).map((to) =>
    to === undefined ? undefined : second[to],
  );
}

const haveSameRecords = (a: ProducerRun, b: ProducerRun): boolean =>
  a.records.length === b.records.length && a.records.every(({ payload }, i) => equal(payload, b.records[i]?.payload));

const nameRecord = ({ reply, position }: OpenedRecord): string => reply?.to ?? `record ${position + 1}`;

export async function producePairs(
  producer: CheckProducer,
  base: ProducerLaunch,
  head: ProducerLaunch,
): Promise<ProducerPairs> {
  // The base runs before and after the working tree. So a clock or a counter that moved in between shows in its two runs.
  const atBase = await runProducer(producer, base);
  const now = await runProducer(producer, head);
  const atBaseAgain = haveSameRecords(atBase, now) ? atBase : await runProducer(producer, base);
  const nowAgain = haveSameRecords(atBase, atBaseAgain) ? now : await runProducer(producer, head);

  const embedded = findEmbedded([listRecords(atBase), listRecords(now)]);
  const project = projectFromArguments({
    fourcell: 1,
    name: producer.name,
    versions: makeVersionsSection(embedded, CHECK_VERSIONS),
  });
  const open = (run: ProducerRun, version: string): OpenedRecord[] =>
    listRecords(run).map((record, i) => ({ ...record, payload: openSample(project, version, record.payload, i) }));
  const oldRecords = open(atBase, 'old');
  const newRecords = open(now, 'new');
  const findRepeats = (
    records: OpenedRecord[],
    again: ProducerRun,
    version: string,
  ): Map<OpenedRecord, Json | undefined> => {
    const partners = again === atBase || again === now ? [] : findPartners(records, open(again, version));
    return new Map(records.map((record, i) => [record, partners[i]?.payload]));
  };
  const repeats = new Map([
    ...findRepeats(oldRecords, atBaseAgain, 'old'),
    ...findRepeats(newRecords, nowAgain, 'new'),
  ]);

  // A server that answers only with errors has shown nothing of its payload.
  const hasOnlyErrors = oldRecords.every(({ reply }) => reply?.worked === false);
  const partners = hasOnlyErrors ? [] : findPartners(oldRecords, newRecords);
  const paired = oldRecords.flatMap((old, i): RecordRuns[] => {
    const next = partners[i];
    if (!next) return [];
    return [
      {
        old: old.payload,
        oldAgain: repeats.get(old) ?? old.payload,
        next: next.payload,
        nextAgain: repeats.get(next) ?? next.payload,
      },
    ];
  });
  const endedAt = Math.max(atBaseAgain.endedAt, nowAgain.endedAt);
  const { payloads, paths } = holdMovingValuesStill(paired, { startedAt: atBase.startedAt, endedAt });

  const taken = new Set(partners);
  const onlyAtBase = oldRecords.filter((_, i) => !partners[i]);
  const onlyNow = newRecords.filter((record) => !taken.has(record));
  // An error that took the place of a reply is a finding of its own, and no sample of the payload.
  const listSamples = (halves: Json[], unpaired: OpenedRecord[]): SamplePayload[] => [
    ...halves.map((payload, i) => ({ payload, context: {}, situation: String(i) })),
    ...unpaired.filter(({ reply }) => !reply).map(({ payload }) => ({ payload, context: {} })),
  ];
  return {
    atBase,
    now,
    embedded,
    project,
    samples: {
      old: listSamples(
        paired.map(({ old }) => old),
        onlyAtBase,
      ),
      new: listSamples(payloads, onlyNow),
    },
    pairs: paired.length,
    onlyAtBase: onlyAtBase.map(nameRecord),
    onlyNow: onlyNow.map(nameRecord),
    moving: paths,
  };
}
