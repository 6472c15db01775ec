// Gathers what the gate judges: the answers of `run`, `fuzz` and `impact`, the traces or a stored replay of them, and
// what the builds make of the producers' output.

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
import { type FuzzOptions, fuzzBareCells, fuzzCells } from '../fuzz/fuzz.js';
import { collectSamplesByVersion, findImpactInSession, TraceSamples } from '../impact/impact.js';
import type { LockAnswer } from '../lock/pins.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { concludeReplay } from '../replay/conclude.js';
import { listInputs, PAYLOAD_PER_LINE_SOURCE } from '../replay/inputs.js';
import { type Ledger, readLedger, type SourceLedger } from '../replay/ledger.js';
import { hashMatrix, hashScenariosAndRefs } from '../replay/merge.js';
import { type ReplayHooks, type ReplayOptions, replayIntoLedger } from '../replay/replay.js';
import { runFixtures } from '../run/run.js';
import { checkProducer, ProducerError } from '../verify/producers.js';
import type { ProducerResult } from '../verify/tally.js';
import type { ConditionId, GateAnswer } from './answer.js';

export interface GateOptions extends SessionOptions, Pick<FuzzOptions, 'runs' | 'seed'>, Pick<ReplayOptions, 'jobs'> {
  /** The version that producers would send, alone and with no legacy keys. */
  to: string;
  /** Conditions to leave unchecked. The answer shows them as skipped. */
  skip?: readonly Exclude<ConditionId, 'matrix'>[] | undefined;
  /** The release that is being cut, which is compared with each field's `removeIn`. */
  release?: string | undefined;
  /** A git ref, as for `lock --check --since`. */
  since?: string | undefined;
  /** A file that holds the JSON answer of `merge` or `replay`, to use in place of replaying. */
  replayed?: string | undefined;
  /** Block on blind spots too, whatever the matrix file says. */
  strict?: boolean | undefined;
  /** Also give each cross cell the verdict of its schemas. */
  structure?: boolean | undefined;
}

/** Lets the command line draw progress while the slow conditions run. */
export interface GateProgress {
  fuzz?: FuzzOptions['onProgress'];
  replay?: () => ReplayOptions['onProgress'];
}

/** What the traces showed, and the sources that could not be read. */
export interface History {
  ledger?: Ledger | undefined;
  missing: { source: string; reason: string }[];
}

interface ProducerEvidence {
  /** Why each producer that has no result failed to run. */
  failures: string[];
  /** What the builds made of each producer's valid output. */
  replays: ReplayAnswer[];
}

/** All that the verdict is drawn from. A condition fails if the evidence that it needs is not here. */
export interface GateEvidence
  extends Pick<GateOptions, 'to' | 'release' | 'strict'>,
    Omit<GateAnswer['evidence'], 'replay'> {
  project: Project;
  skip: readonly ConditionId[];
  now: number;
  lock?: LockAnswer | undefined;
  history: History;
  producers: ProducerEvidence;
  /** Some recorded payloads of each version, and the sources that none could be taken from. */
  samples: TraceSamples;
  unsampled: string[];
}

/** Whether some consumer is code. Models take no generated or recorded payloads. */
export function hasCodeConsumer({ consumers }: Project): boolean {
  return consumers.some(({ model }) => !model);
}

/** A stored replay may have payloads from files that the matrix file does not declare. Those count too. */
export function hasPayloadsToReplay(project: Project, history?: History): boolean {
  const sources = [...project.traces, ...(history?.ledger?.terms.sources ?? [])];
  return hasCodeConsumer(project) && sources.some(({ trafficOnly }) => !trafficOnly);
}

export function listTrafficSources({ traces }: Project): TraceSource[] {
  return traces.filter(({ consumerPaths }) => consumerPaths.length > 0);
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
  hooks?: ReplayHooks,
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
function listUnsampledSources(stored: History, sampled: History): string[] {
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

async function replayOutput(session: Session, producer: Producer, payloads: Json[]): Promise<ReplayAnswer> {
  const context = producer.scenarios[0]?.context;
  const source = { ...PAYLOAD_PER_LINE_SOURCE, name: `producer ${producer.name}`, version: producer.emits, context };
  const stdin = Readable.from([Buffer.from(payloads.map((payload) => `${stringify(payload)}\n`).join(''))]);
  const ledger = await replayIntoLedger(session, [source], { files: ['-'], stdin, jobs: 1 });
  return concludeReplay(ledger, 'replay', session.now);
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
async function runProducers(
  session: Session,
  options: SessionOptions,
  evidence: ProducerEvidence,
): Promise<ProducerResult[]> {
  const { project } = session;
  const results: ProducerResult[] = [];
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
      results.push(result);
    } catch (thrown) {
      if (!(thrown instanceof ProducerError)) throw thrown;
      evidence.failures.push(thrown.message);
    }
  }
  return results;
}

function chooseTraceSources(project: Project, skip: readonly ConditionId[]): TraceSource[] {
  if (hasPayloadsToReplay(project) && !skip.includes('replay')) return project.traces;
  if (skip.includes('traffic')) return [];
  return listTrafficSources(project).map((source) => ({ ...source, trafficOnly: true }));
}

/** Gathers all the evidence that needs the builds. If a replay is `stored`, the traces are only sampled. */
export async function gatherEvidence(
  session: Session,
  options: GateOptions,
  progress: GateProgress,
  stored: History | undefined,
): Promise<GateEvidence> {
  const { project, now } = session;
  const { to, skip = [], release, strict, structure, runs, seed, jobs } = options;
  const producers: ProducerEvidence = { failures: [], replays: [] };
  const askProducers = async (): Promise<ProducerResult[]> =>
    skip.includes('producers') ? [] : runProducers(session, options, producers);
  const run = await runFixtures(session, askProducers, { structure });
  let fuzz: GateEvidence['fuzz'];
  if (hasCodeConsumer(project) && !skip.includes('drift')) {
    fuzz = await fuzzCells(session, { runs, seed, onProgress: progress.fuzz });
    fuzz.misreadBare = await fuzzBareCells(session, to, { runs, seed });
  }

  const checksCoverage = hasCodeConsumer(project) && !skip.includes('coverage');
  const samples = new TraceSamples();
  const onSample = checksCoverage ? samples.add : undefined;
  const sources = chooseTraceSources(project, skip);
  const history =
    stored ?? (await readHistory(session, sources, { jobs, onProgress: progress.replay?.() }, { onSample }));
  let unsampled: string[] = [];
  if (checksCoverage && stored) {
    // A stored replay holds no payloads, so the samples must come from the trace files.
    const fileSources = project.traces.filter(({ trafficOnly, command }) => !trafficOnly && !command);
    const sampled = await readHistory(session, fileSources, { jobs }, { onSample, sampleOnly: true });
    unsampled = listUnsampledSources(stored, sampled);
  }
  const impact = checksCoverage
    ? await findImpactInSession(session, collectSamplesByVersion(project, samples), to)
    : undefined;
  return { project, to, skip, release, strict, now, run, fuzz, impact, history, producers, samples, unsampled };
}
