// Gets the gate's evidence from real payloads: the traces, a stored answer (`--replayed`), and what the producers
// print.

import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { displayPath } from '../../base/files/read.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import type { Session, SessionOptions } from '../../engine/checks/session.js';
import type { Finding } from '../../engine/evidence/finding.js';
import { isKeptApart } from '../../engine/judge/cells.js';
import type { Producer, Project, TraceSource } from '../../project/project.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { concludeReplay } from '../replay/conclude.js';
import { listInputs, PAYLOAD_PER_LINE_SOURCE } from '../replay/inputs.js';
import { type Ledger, readLedger, type SourceLedger } from '../replay/ledger.js';
import { hashMatrix, hashScenariosAndRefs } from '../replay/merge.js';
import { type ReplayHooks, type ReplayOptions, replayIntoLedger } from '../replay/replay.js';
import { checkProducer, ProducerError } from '../verify/producers.js';
import type { ProducerResult } from '../verify/tally.js';

/** What the traces showed, and the sources that could not be read. */
export interface History {
  ledger?: Ledger | undefined;
  missing: { source: string; reason: string }[];
}

export function findSourceCounts(ledger: Ledger | undefined, source: string): SourceLedger | undefined {
  return ledger?.counts.sources[ledger.terms.sources.findIndex(({ name }) => name === source)];
}

/** Loads the answer of `merge` or `replay`. It must cover every shard, and come from this very project. */
export function loadStoredHistory(project: Project, file: string): History {
  const ledger = readLedger(resolve(file));
  const name = displayPath(resolve(file));
  if (ledger.shard && ledger.shard.count > 1) {
    const message = `${name} is only shard ${ledger.shard.index} of ${ledger.shard.count}`;
    throw new FourcellError('invalid-file', message, 'Add the shards up with "fourcell merge --json", and give that.');
  }
  const { matrix, scenariosAndRefs } = ledger.terms;
  if (matrix !== hashMatrix(project) || (scenariosAndRefs && scenariosAndRefs !== hashScenariosAndRefs(project))) {
    const message = `${name} was replayed with another matrix file, other schemas, other scenarios or other code`;
    throw new FourcellError('invalid-file', message, 'Replay it again from this checkout.');
  }
  const missing = project.traces
    .filter((source) => !findSourceCounts(ledger, source.name))
    .map((source) => ({ source: source.name, reason: `${name} leaves out the source ${source.name}` }));
  return { ledger, missing };
}

/** Reads the sources. One that is not there is listed as missing, so that it fails a condition and not the command. */
export async function readHistory(
  session: Session,
  sources: TraceSource[],
  options: ReplayOptions,
  hooks: ReplayHooks = {},
): Promise<History> {
  const missing: History['missing'] = [];
  const present: TraceSource[] = [];
  for (const source of sources) {
    try {
      listInputs(session.project, [source], {});
      present.push(source);
    } catch (thrown) {
      if (!(thrown instanceof FourcellError) || (thrown.code !== 'not-found' && thrown.code !== 'usage')) throw thrown;
      missing.push({ source: source.name, reason: thrown.message });
    }
  }
  if (present.length === 0) return { missing };
  const onFailure = (source: string, reason: string): void => void missing.push({ source, reason });
  return { ledger: await replayIntoLedger(session, present, options, { ...hooks, onFailure }), missing };
}

/** Lists the sources whose payloads a stored replay judged, but which were missing or different when sampled here. */
export function listUnsampledSources(stored: History, sampled: History): string[] {
  const countPayloads = ({ ledger }: History, source: string): number =>
    findSourceCounts(ledger, source)?.records.replayed ?? 0;
  return (stored.ledger?.terms.sources ?? [])
    .filter(({ name, inputsHash }) => {
      const localHash = sampled.ledger?.terms.sources.find((source) => source.name === name)?.inputsHash;
      const hasSameFiles = inputsHash === undefined || inputsHash === localHash;
      const hasSamePayloads = hasSameFiles && countPayloads(sampled, name) === countPayloads(stored, name);
      return countPayloads(stored, name) > 0 && !hasSamePayloads;
    })
    .map(({ name }) => name);
}

/** The history as `replay` would answer it. With `judgesPayloads` false, the answer holds only the traffic. */
export function toReplayAnswer({ ledger }: History, judgesPayloads: boolean, now: number): ReplayAnswer | undefined {
  const answer = ledger && concludeReplay(ledger, 'replay', now);
  if (!answer || judgesPayloads) return answer;
  return { ...answer, ok: true, cells: [], leftOut: [], misreadBare: [], findings: [], risks: [], waivers: [] };
}

export interface ProducerEvidence {
  results: ProducerResult[];
  /** Why each producer that has no result failed to run. */
  failures: string[];
  /** What the builds made of each producer's valid output. */
  replays: ReplayAnswer[];
}

async function replayOutput(session: Session, producer: Producer, payloads: Json[]): Promise<ReplayAnswer> {
  const context = producer.scenarios[0]?.context;
  const source = { ...PAYLOAD_PER_LINE_SOURCE, name: `producer ${producer.name}`, version: producer.emits, context };
  const stdin = Readable.from([Buffer.from(payloads.map((payload) => `${stringify(payload)}\n`).join(''))]);
  return concludeReplay(
    await replayIntoLedger(session, [source], { files: ['-'], stdin, jobs: 1 }),
    'replay',
    session.now,
  );
}

/** Whether a finding of that replay counts against the producer. Those with no cell are about traces or waivers. */
function isProducerFault(producer: Producer, replay: ReplayAnswer, { code, cells }: Finding): boolean {
  const cell = replay.cells.find(({ build, version }) => build === cells[0]?.build && version === cells[0].version);
  if (!cell) return code === 'stopped';
  // Without legacy keys such a build is exposed, which is for the `traffic` condition to judge.
  if (cell.claim === 'dual-field' && !producer.dual) return false;
  const isMeantToRefuse = producer.scenarios.some(({ refuses }) =>
    refuses.some((consumer) => cell.build.startsWith(`${consumer}@`)),
  );
  return code !== 'none-preserved' || !(isMeantToRefuse || isKeptApart(cell));
}

/** A producer that fails to run fails its condition. It does not end the command, so the others are still reported. */
export async function gatherProducerEvidence(session: Session, options: SessionOptions): Promise<ProducerEvidence> {
  const { project } = session;
  const evidence: ProducerEvidence = { results: [], failures: [], replays: [] };
  for (const producer of project.producers) {
    try {
      const { result, payloads } = await checkProducer(project, producer, options);
      if (result.ok && project.consumers.length > 0) {
        const replay = await replayOutput(session, producer, payloads);
        const faults = replay.findings.filter((finding) => isProducerFault(producer, replay, finding));
        result.problems = faults.map(({ code, message, hint }) => ({ code, path: '$', message, hint }));
        result.ok = faults.length === 0;
        evidence.replays.push(replay);
      }
      evidence.results.push(result);
    } catch (thrown) {
      if (!(thrown instanceof ProducerError)) throw thrown;
      evidence.failures.push(thrown.message);
    }
  }
  return evidence;
}
