// Turns the gathered evidence into the gate's answer. It does no I/O.

import type { MisreadBare, SourceAnswer } from '../../engine/evidence/conclude.js';
import { listWaiverRisks, type Risk } from '../../engine/evidence/finding.js';
import { listBuilds, type Project } from '../../project/project.js';
import { DAY_MS } from '../../project/time.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { ImpactAnswer } from '../impact/answer.js';
import type { LockAnswer } from '../lock/pins.js';
import type { RolloutPlan, RunAnswer } from '../run/answer.js';
import { makeRolloutPlan } from '../run/plan.js';
import { CONDITION_IDS, type Condition, type ConditionId, type ConditionResult, type GateAnswer } from './answer.js';
import { findBlindSpots, lacksWitness } from './blind-spots.js';
import {
  hasPayloadsToReplay,
  judgeCoverage,
  judgeDrift,
  judgeLock,
  judgeProducers,
  judgeReplay,
} from './conditions.js';
import { findExposure, judgeAliases, judgeBehaviour, judgeMatrix, listAdapterRisks } from './matrix-conditions.js';
import { type History, type ProducerEvidence, toReplayAnswer } from './replays.js';
import { judgeTraffic } from './traffic.js';

/** The gate's options, once they are checked. */
export interface GateQuestion {
  to: string;
  skip: readonly ConditionId[];
  release: string | undefined;
  strict?: boolean | undefined;
  now: number;
}

/** A condition fails if the evidence that it needs is not here. */
export interface GateEvidence {
  run: RunAnswer;
  history: History;
  fuzz?: FuzzAnswer | undefined;
  impact?: ImpactAnswer | undefined;
  lock?: LockAnswer | undefined;
  producers?: ProducerEvidence | undefined;
  /** By field: the members of its `values` that recorded payloads hold. */
  recordedMembers?: Record<string, string[]>;
  /** The trace sources that `coverage` could not sample. */
  unsampled?: string[];
}

const SKIPPED: ConditionResult = { status: 'skipped', message: 'Not checked, as asked with --skip', evidence: [] };

/** In the gate's plan, a cell holds only if it holds in every source of evidence. */
function planRollout(project: Project, run: RunAnswer, sources: readonly SourceAnswer[]): RolloutPlan {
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

function formatDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function buildGateAnswer(project: Project, question: GateQuestion, gathered: GateEvidence): GateAnswer {
  const { to, skip, release, now } = question;
  const { run, fuzz, impact, lock, history, producers, recordedMembers = {}, unsampled = [] } = gathered;
  const replay = toReplayAnswer(history, hasPayloadsToReplay(project, history) && !skip.includes('replay'), now);
  const evidence = { run, fuzz, replay, impact };
  const sources = Object.values(evidence).filter((source) => source !== undefined) as SourceAnswer[];
  const producerReplays = producers?.replays ?? [];
  const retired = listBuilds(project).flatMap((build) => (build.retired ? build.id : []));
  const exposure = findExposure(project, run.cells, to, [
    ...[...sources, ...producerReplays].flatMap(({ misreadBare = [] }) => misreadBare),
    ...listRetiredMisreadings(impact, retired),
  ]);
  const replays = replay ? [replay, ...producerReplays] : producerReplays;
  const blindSpots = findBlindSpots(project, { to, release, skip, run, replays, impact, recordedMembers, unsampled });
  const judges: Record<ConditionId, () => ConditionResult> = {
    matrix: () => judgeMatrix(project, run, to, retired, !skip.includes('producers')),
    drift: () => judgeDrift(project, fuzz),
    replay: () => judgeReplay(project, history, replay),
    lock: () => judgeLock(lock),
    producers: () => judgeProducers(project, run.producers, producers),
    traffic: () => judgeTraffic(project, history, exposure, to, now),
    aliases: () => judgeAliases(project, run.cells, release, now),
    behaviour: () => judgeBehaviour(run),
    coverage: () => judgeCoverage(project, impact, { retired, blindSpots: blindSpots.open }),
  };
  const conditions = CONDITION_IDS.map((id): Condition => ({ id, ...(skip.includes(id) ? SKIPPED : judges[id]()) }));
  const strict = question.strict === true || project.gate.strict;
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
    plan: planRollout(project, run, sources),
    risks: [...listAdapterRisks(run, to), ...blindSpots.risks, ...mergeRisks(sources)],
    evidence,
  };
}
