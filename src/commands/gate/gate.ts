// The `gate` command: may producers send only one version? It has the evidence gathered, has each condition judged,
// and builds the answer.

import { FourcellError } from '../../base/problems/error.js';
import { formatList, suggestName } from '../../base/problems/words.js';
import { withSession } from '../../engine/checks/session.js';
import type { MisreadBare, SourceAnswer } from '../../engine/evidence/conclude.js';
import { listWaiverRisks, type Risk } from '../../engine/evidence/finding.js';
import { listBuilds, type Project } from '../../project/project.js';
import { DAY_MS, formatDay, parseRelease } from '../../project/time.js';
import type { ImpactAnswer } from '../impact/answer.js';
import { checkLock } from '../lock/lock.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { concludeReplay } from '../replay/conclude.js';
import type { RolloutPlan } from '../run/answer.js';
import { makeRolloutPlan } from '../run/plan.js';
import { CONDITION_IDS, type Condition, type ConditionId, type ConditionResult, type GateAnswer } from './answer.js';
import { findBlindSpots, lacksWitness } from './blind-spots.js';
import { judgeCoverage, judgeDrift, judgeLock, judgeProducers, judgeReplay } from './conditions.js';
import {
  type GateEvidence,
  type GateOptions,
  type GateProgress,
  gatherEvidence,
  hasPayloadsToReplay,
  loadStoredHistory,
} from './evidence.js';
import { findExposure, judgeAliases, judgeBehaviour, judgeMatrix, listAdapterRisks } from './matrix-conditions.js';
import { judgeTraffic } from './traffic.js';

export type { GateOptions };

const SKIPPED: ConditionResult = { status: 'skipped', message: 'Not checked, as asked with --skip', evidence: [] };

function checkOptions(project: Project, { to, skip = [], release }: GateOptions): void {
  const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);
  const versions = project.versions.map(({ name }) => name);
  if (typeof to !== 'string')
    throw usage('gate needs the version to cut over to', `Add --to ${formatList(versions, 'or')}.`);
  if (!versions.includes(to)) throw usage(`there is no version named ${to}`, suggestName(to, versions));
  if (!Array.isArray(skip)) throw usage('skip must be a list', 'Give the ids of conditions, as in ["lock"].');
  const skippable: readonly string[] = CONDITION_IDS.filter((id) => id !== 'matrix');
  for (const id of skip.map(String)) {
    if (id === 'matrix') throw usage('the matrix condition cannot be skipped', 'Waive a failing check instead.');
    if (!skippable.includes(id)) throw usage(`there is no condition named ${id}`, suggestName(id, skippable));
  }
  if (release !== undefined && !parseRelease(release)) {
    const hint = 'Write it as 3.0.0. A removeIn that is a date is compared with --as-of.';
    throw usage(`--release cannot be ${release}`, hint);
  }
}

/** The history as `replay` would answer it. If its payloads are not to be judged, the answer holds only the traffic. */
function toReplayAnswer({ project, history, skip, now }: GateEvidence): ReplayAnswer | undefined {
  const answer = history.ledger && concludeReplay(history.ledger, 'replay', now);
  if (!answer || (hasPayloadsToReplay(project, history) && !skip.includes('replay'))) return answer;
  return { ...answer, ok: true, cells: [], leftOut: [], misreadBare: [], findings: [], risks: [], waivers: [] };
}

/** In the gate's plan, a cell holds only if it holds in every source of evidence. */
function planRollout({ project, run }: GateEvidence, sources: readonly SourceAnswer[]): RolloutPlan {
  const failing = sources.flatMap(({ cells }) => cells).filter(({ holds }) => !holds);
  const cells = run.cells.map((cell) => ({
    ...cell,
    holds: !failing.some(({ build, version }) => build === cell.build && version === cell.version),
  }));
  return makeRolloutPlan(project, cells);
}

/** Lists each risk once. Those about waivers are made anew, so that they count the failures of all sources. */
function mergeRisks(sources: readonly SourceAnswer[]): Risk[] {
  const others = sources
    .flatMap(({ risks }) => risks)
    .filter(({ code }) => code !== 'waived' && code !== 'expired-waiver');
  return [...listWaiverRisks(sources), ...new Map(others.map((risk) => [risk.message, risk])).values()];
}

/** The changes that retired builds misread. They do not fail `coverage`, but those builds must then stay quiet. */
function listRetiredMisreadings(impact: ImpactAnswer | undefined, retired: string[]): MisreadBare[] {
  return (impact?.findings ?? [])
    .filter((finding) => !lacksWitness(finding))
    .flatMap(({ cells, count, message }) => cells.map((cell) => ({ ...cell, count, message })))
    .filter(({ build }) => retired.includes(build));
}

export function buildGateAnswer(gathered: GateEvidence): GateAnswer {
  const { project, to, skip, now, run, fuzz, impact, producers } = gathered;
  const replay = toReplayAnswer(gathered);
  const evidence = { run, fuzz, replay, impact };
  const sources = Object.values(evidence).filter((source) => source !== undefined) as SourceAnswer[];
  const retired = listBuilds(project).flatMap((build) => (build.retired ? build.id : []));
  const exposure = findExposure(gathered, [
    ...[...sources, ...producers.replays].flatMap(({ misreadBare = [] }) => misreadBare),
    ...listRetiredMisreadings(impact, retired),
  ]);
  const blindSpots = findBlindSpots(gathered, replay);
  const judges: Record<ConditionId, () => ConditionResult> = {
    matrix: () => judgeMatrix(gathered, retired),
    drift: () => judgeDrift(gathered),
    replay: () => judgeReplay(gathered, replay),
    lock: () => judgeLock(gathered),
    producers: () => judgeProducers(gathered),
    traffic: () => judgeTraffic(gathered, exposure),
    aliases: () => judgeAliases(gathered),
    behaviour: () => judgeBehaviour(gathered),
    coverage: () => judgeCoverage(gathered, { retired, blindSpots: blindSpots.open }),
  };
  const conditions = CONDITION_IDS.map((id): Condition => ({ id, ...(skip.includes(id) ? SKIPPED : judges[id]()) }));
  const strict = gathered.strict === true || project.gate.strict;
  const ok = conditions.every(({ status }) => status !== 'failed') && !(strict && blindSpots.open.length > 0);
  return {
    fourcell: 1,
    command: 'gate',
    ok,
    name: project.name,
    to,
    verdict: ok ? 'ready' : 'blocked',
    conditions,
    blindSpots: blindSpots.open,
    strict,
    asOf: formatDay(now),
    quietFrom: formatDay(now - project.gate.quietDays * DAY_MS),
    retired,
    exposed: exposure.exposed,
    trusted: [...exposure.trusted, ...blindSpots.trusted],
    plan: planRollout(gathered, sources),
    risks: [...listAdapterRisks(gathered), ...blindSpots.risks, ...mergeRisks(sources)],
    evidence,
  };
}

export async function gateProject(
  project: Project,
  options: GateOptions,
  progress: GateProgress = {},
): Promise<GateAnswer> {
  checkOptions(project, options);
  // These two are quick and can refuse their arguments, so they come before the builds run.
  const lock = options.skip?.includes('lock') ? undefined : checkLock(project, options);
  const stored = options.replayed === undefined ? undefined : loadStoredHistory(project, options.replayed);
  return withSession(project, options, async (session) =>
    buildGateAnswer({ ...(await gatherEvidence(session, options, progress, stored)), lock }),
  );
}
