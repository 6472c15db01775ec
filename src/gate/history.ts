// Gets the gate's evidence from recorded traffic, either by reading the traces or from a stored answer (`--replayed`).

import { resolve } from 'node:path';
import type { Session } from '../checks/session.js';
import { displayPath } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import type { Project, TraceSource } from '../project/project.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { concludeReplay } from '../replay/conclude.js';
import type { ReplayHooks } from '../replay/dispatch.js';
import { listInputs } from '../replay/inputs.js';
import type { Ledger, SourceLedger } from '../replay/ledger.js';
import { hashMatrix, hashScenariosAndRefs } from '../replay/matrix-hash.js';
import { type ReplayOptions, replayIntoLedger } from '../replay/replay.js';
import { readLedger } from '../replay/stored-ledger.js';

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
