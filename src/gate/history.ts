import { resolve } from 'node:path';
import type { Session } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import type { Project, TraceSource } from '../project/project.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { replayAnswer } from '../replay/conclude.js';
import type { ReplayHooks } from '../replay/dispatch.js';
import { inputsOf } from '../replay/inputs.js';
import type { Ledger } from '../replay/ledger.js';
import { hashScenariosAndRefs, matrixHash } from '../replay/matrix-hash.js';
import { type ReplayOptions, replayLedger } from '../replay/replay.js';
import { readLedger } from '../replay/stored-ledger.js';

/** What the traces showed, and the sources that showed nothing because they could not be had. */
export interface History {
  ledger?: Ledger | undefined;
  missing: { source: string; reason: string }[];
}

/** A merged answer, which must be of this matrix and of every shard. */
export function storedHistory(project: Project, file: string): History {
  const [ledger, name] = [readLedger(resolve(file)), nameOf(resolve(file))];
  if (ledger.shard && ledger.shard.count > 1) {
    const message = `${name} is only shard ${ledger.shard.index} of ${ledger.shard.count}`;
    throw new FourcellError('invalid-file', message, 'Add the shards up with "fourcell merge --json", and give that.');
  }
  const { matrix, scenariosAndRefs } = ledger.terms;
  if (matrix !== matrixHash(project) || (scenariosAndRefs && scenariosAndRefs !== hashScenariosAndRefs(project))) {
    const message = `${name} was replayed with another matrix file, other schemas, other scenarios or other code`;
    throw new FourcellError('invalid-file', message, 'Replay it again from this checkout.');
  }
  const absent = project.traces.filter((source) => !ledger.terms.sources.some((read) => read.name === source.name));
  return {
    ledger,
    missing: absent.map((s) => ({ source: s.name, reason: `${name} leaves out the source ${s.name}` })),
  };
}

function absenceOf(project: Project, source: TraceSource): History['missing'] {
  try {
    inputsOf(project, [source], {});
    return [];
  } catch (thrown) {
    if (!(thrown instanceof FourcellError) || (thrown.code !== 'not-found' && thrown.code !== 'usage')) throw thrown;
    return [{ source: source.name, reason: thrown.message }];
  }
}

/** Reads the sources. One that cannot be had is missing evidence, which blocks, and so is no error. */
export async function readHistory(
  session: Session,
  sources: TraceSource[],
  options: ReplayOptions,
  hooks: ReplayHooks = {},
): Promise<History> {
  const missing = sources.flatMap((source) => absenceOf(session.project, source));
  const present = sources.filter(({ name }) => !missing.some(({ source }) => source === name));
  const onFailure = (source: string, reason: string): void => void missing.push({ source, reason });
  return {
    ledger: present.length > 0 ? await replayLedger(session, present, options, { ...hooks, onFailure }) : undefined,
    missing,
  };
}

/** The sources whose payloads a stored replay judged, but which could not be read again here to take samples. */
export function listUnsampledSources(stored: History, sampled: History): string[] {
  const describeSources = ({ ledger }: History) =>
    (ledger?.terms.sources ?? []).map((source, i) => ({
      ...source,
      payloads: ledger?.counts.sources[i]?.records.replayed,
    }));
  const atHand = describeSources(sampled);
  return describeSources(stored)
    .filter(({ name, inputsHash, payloads }) => {
      const local = atHand.find((source) => source.name === name);
      const isSameInput =
        local?.payloads === payloads && (inputsHash === undefined || inputsHash === local?.inputsHash);
      return payloads !== 0 && !isSameInput;
    })
    .map(({ name }) => name);
}

/** The history as `replay` would answer it. If its payloads are not `judged`, only its traffic is told. */
export function replayOf({ ledger }: History, judged: boolean, now: number): ReplayAnswer | undefined {
  const answer = ledger && replayAnswer(ledger, 'replay', now);
  if (!answer || judged) return answer;
  return { ...answer, ok: true, cells: [], leftOut: [], misreadBare: [], findings: [], risks: [], waivers: [] };
}
