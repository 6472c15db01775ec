import type { SampledCell } from '../evidence/conclude.js';
import type { Finding } from '../evidence/finding.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { ImpactAnswer } from '../impact/answer.js';
import { counted, list } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { GateAnswer } from './answer.js';
import { UNWITNESSED } from './blind-spots.js';
import { failed, notNeeded, passed, type Ruling } from './condition.js';
import type { History } from './history.js';

const noCodeIn = ({ consumers }: Project): string =>
  consumers.length > 0 ? 'Every build is a model' : 'There is no consumer';

/** Never "nothing failed" where a waiver covers what did. */
function outcomeOf({ cells }: { cells: readonly SampledCell[] }, amount: string): string {
  const waived = cells.reduce((sum, cell) => sum + cell.waived, 0);
  return waived > 0
    ? `No findings in ${amount}, with ${counted(waived, 'failure')} waived`
    : `Nothing failed in ${amount}`;
}

const messagesOf = (findings: readonly Finding[]): string[] => findings.map(({ message }) => message);

export function needsFuzz({ consumers }: Project): boolean {
  return consumers.some(({ model }) => !model);
}

export function needsReplay(project: Project): boolean {
  return needsFuzz(project) && project.traces.some(({ trafficOnly }) => !trafficOnly);
}

/** A stored replay may be of files that the matrix file does not declare, and what failed in those counts too. */
export function hasPayloads(project: Project, { ledger }: History): boolean {
  return (
    needsReplay(project) || (needsFuzz(project) && !!ledger?.terms.sources.some(({ trafficOnly }) => !trafficOnly))
  );
}

export function driftRuling(project: Project, fuzz: FuzzAnswer | undefined): Ruling {
  if (!needsFuzz(project)) return notNeeded(noCodeIn(project));
  const next = `Run "fourcell fuzz${fuzz ? ` --seed ${fuzz.seed}` : ''}" for the smallest payload that shows each fault.`;
  if (!fuzz) return failed('No payloads were generated', [], next);
  const total = fuzz.cells.reduce((sum, { runs, drifted }) => sum + runs + drifted, 0);
  const payloads = `${counted(total, 'generated payload')}, seed ${fuzz.seed}`;
  if (fuzz.ok) return passed(outcomeOf(fuzz, payloads));
  return failed(`${counted(fuzz.findings.length, 'finding')} in ${payloads}`, messagesOf(fuzz.findings), next);
}

export function replayRuling(project: Project, history: History, replay: ReplayAnswer | undefined): Ruling {
  if (!hasPayloads(project, history))
    return notNeeded(needsFuzz(project) ? 'No trace source has payloads' : noCodeIn(project));
  const absent = history.missing.filter(({ source }) =>
    project.traces.some((t) => t.name === source && !t.trafficOnly),
  );
  if (!replay || absent.length > 0) {
    return failed(
      `There are no records of ${list(absent.map(({ source }) => source)) || 'any source'} to replay`,
      absent.map(({ reason }) => reason),
      'Fetch the traces, or give a replay of every source to --replayed.',
    );
  }
  const records = counted(replay.records.replayed, 'replayed record');
  if (!replay.ok) {
    const next = 'Run "fourcell replay --out DIR" for a receipt of each record that was not preserved.';
    return failed(`${counted(replay.findings.length, 'finding')} in ${records}`, messagesOf(replay.findings), next);
  }
  const untested = new Set(replay.cells.filter(({ tested }) => !tested).map(({ version }) => version));
  return passed(
    outcomeOf(replay, records),
    [...untested].map((version) => `None of them is ${version}`),
  );
}

type Excuses = Pick<GateAnswer, 'retired' | 'blindSpots'>;

/** Every finding of `impact` blocks, unless it is about retired builds only, or `gate.accept` takes it on trust. */
export function blocksCoverage({ code, message, cells }: Finding, { retired, blindSpots }: Excuses): boolean {
  if (cells.length > 0 && cells.every(({ build }) => retired.includes(build))) return false;
  return !UNWITNESSED.includes(code) || blindSpots.some((spot) => spot.message === message);
}

/** Whether a live build misreads a change that nobody declared. */
export function coverageRuling(project: Project, impact: ImpactAnswer | undefined, excuses: Excuses): Ruling {
  if (!needsFuzz(project)) return notNeeded(noCodeIn(project));
  const next = 'Run "fourcell impact" for a witness of each, and the line that would declare it.';
  if (!impact) return failed('The changes were not examined', [], next);
  const blocking = impact.findings.filter((finding) => blocksCoverage(finding, excuses));
  if (blocking.some(({ code }) => !UNWITNESSED.includes(code))) {
    const misread = blocking.filter(({ code }) => !UNWITNESSED.includes(code));
    return failed(`${counted(misread.length, 'change is', 'changes are')} misread`, messagesOf(blocking), next);
  }
  if (blocking.length > 0) {
    const cure = 'Mend each as its blind spot says, or accept it under gate.accept.';
    return failed('Some changes could not be tested', messagesOf(blocking), cure);
  }
  const changes = impact.changes.filter(({ kind }) => kind !== 'differs');
  const [read, waived] = [changes.filter(({ readBy }) => readBy.length > 0), changes.filter((change) => change.waived)];
  return passed(
    `Of ${counted(changes.length, 'change')}, the builds read ${read.length} and misread ${waived.length > 0 ? `${waived.length}, which a waiver covers` : 'none'}`,
  );
}
