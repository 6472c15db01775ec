// Runs one producer at the base and in the working tree, and turns the two outputs into pairs of payloads.

import { equal } from '../../base/json/compare.js';
import type { Json } from '../../base/json/value.js';
import type { OldAndNew } from '../../infer/columns.js';
import { makeVersionsSection } from '../../infer/embedded.js';
import type { Embedded } from '../../project/fields/field.js';
import { projectFromArguments } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import type { CheckProducer } from '../../project/read-check.js';
import { findEmbedded, openSample } from '../impact/one-build.js';
import type { SamplePayload, SamplesByVersion } from '../impact/trial.js';
import { alignRecords } from './align.js';
import type { ProducerSummary } from './answer.js';
import { holdMovingValuesStill, type RecordRuns } from './moving-values.js';
import { runProducer } from './produce.js';
import type { Produced, ProducerLaunch, ProducerRun } from './producer-run.js';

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
