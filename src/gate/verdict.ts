import type { SourceAnswer } from '../evidence/conclude.js';
import { type Risk, waiverRisks } from '../evidence/finding.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { ImpactAnswer } from '../impact/answer.js';
import type { LockAnswer } from '../lock/answer.js';
import type { Project } from '../project/project.js';
import { buildsOf } from '../project/project.js';
import { DAY_MS } from '../project/time.js';
import type { RolloutPlan, RunAnswer } from '../run/answer.js';
import { planOf } from '../run/plan.js';
import { CONDITION_IDS, type Condition, type ConditionId, type GateAnswer } from './answer.js';
import { blindSpotsOf, UNWITNESSED } from './blind-spots.js';
import type { Ruling } from './condition.js';
import { lockRuling, producersRuling } from './contract-conditions.js';
import { adapterRisks, exposureOf } from './exposure.js';
import { type History, replayOf } from './history.js';
import { aliasesRuling, behaviourRuling, matrixRuling } from './matrix-conditions.js';
import { coverageRuling, driftRuling, hasPayloads, replayRuling } from './payload-conditions.js';
import type { ProducerEvidence } from './producers.js';
import { trafficRuling } from './traffic.js';

export interface GateQuestion {
  to: string;
  skip: readonly ConditionId[];
  release: string | undefined;
  strict?: boolean | undefined;
  now: number;
}

/** All that was gathered. What a condition needs and does not find here fails it. */
export interface Dossier {
  run: RunAnswer;
  fuzz?: FuzzAnswer | undefined;
  impact?: ImpactAnswer | undefined;
  /** For each field with `values`, the members that recorded payloads hold. */
  recorded?: Record<string, string[]>;
  lock?: LockAnswer | undefined;
  history: History;
  producers?: ProducerEvidence | undefined;
  unsampled?: string[];
}

const SKIPPED: Ruling = { status: 'skipped', message: 'Not checked, as asked with --skip', evidence: [] };

/** A cell that holds on its fixtures is still no ground to ship on if generated or recorded payloads fail in it. */
function planFrom(project: Project, run: RunAnswer, sources: readonly SourceAnswer[]): RolloutPlan {
  const failing = sources.flatMap(({ cells }) => cells).filter(({ holds }) => !holds);
  const cells = run.cells.map((cell) =>
    failing.some(({ build, version }) => build === cell.build && version === cell.version)
      ? { ...cell, holds: false }
      : cell,
  );
  return planOf(project, cells);
}

function risksIn(sources: readonly SourceAnswer[]): Risk[] {
  const others = sources
    .flatMap(({ risks }) => risks)
    .filter(({ code }) => code !== 'waived' && code !== 'expired-waiver');
  return [...waiverRisks(sources), ...new Map(others.map((risk) => [risk.message, risk])).values()];
}

/** Evidence to a verdict, with no I/O. */
export function verdictOf(
  project: Project,
  { to, skip, release, now, ...question }: GateQuestion,
  dossier: Dossier,
): GateAnswer {
  const { run, fuzz, impact, lock, history, producers, recorded = {}, unsampled = [] } = dossier;
  const replay = replayOf(history, hasPayloads(project, history) && !skip.includes('replay'), now);
  const evidence = { run, fuzz, replay, impact };
  const sources = Object.values(evidence).filter((source) => source !== undefined) as SourceAnswer[];
  // A retired build's failing changes block nothing by themselves, but it must then stay retired.
  const changed = (impact?.findings ?? []).flatMap(({ code, cells, count, message }) =>
    UNWITNESSED.includes(code) ? [] : cells.map((cell) => ({ ...cell, count, message })),
  );
  const retired = buildsOf(project).flatMap(({ id, retired }) => (retired ? id : []));
  const exposure = exposureOf(project, run.cells, to, [
    ...[...sources, ...(producers?.replays ?? [])].flatMap(({ misreadBare = [] }) => misreadBare),
    ...changed.filter(({ build }) => retired.includes(build)),
  ]);
  const replays = [...(replay ? [replay] : []), ...(producers?.replays ?? [])];
  const blind = blindSpotsOf(project, {
    to,
    release,
    skip: [...new Set(skip)],
    run,
    replays,
    impact,
    recorded,
    unsampled,
  });
  const rulings: Record<ConditionId, () => Ruling> = {
    matrix: () => matrixRuling(project, run, to, !skip.includes('producers')),
    drift: () => driftRuling(project, fuzz),
    replay: () => replayRuling(project, history, replay),
    lock: () => lockRuling(lock),
    producers: () => producersRuling(project, run.producers, producers),
    traffic: () => trafficRuling(project, history, exposure, to, now),
    aliases: () => aliasesRuling(project, run.cells, release, now),
    behaviour: () => behaviourRuling(run),
    coverage: () => coverageRuling(project, impact, { retired, blindSpots: blind.open }),
  };
  const conditions = CONDITION_IDS.map((id): Condition => ({ id, ...(skip.includes(id) ? SKIPPED : rulings[id]()) }));
  const strict = question.strict === true || project.gate.strict;
  const ok = conditions.every(({ status }) => status !== 'failed') && !(strict && blind.open.length > 0);
  const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
  return {
    fourcell: 1,
    command: 'gate',
    ok,
    name: project.name,
    to,
    verdict: ok ? 'ready' : 'blocked',
    conditions,
    blindSpots: blind.open,
    strict,
    asOf: dayOf(now),
    quietFrom: dayOf(now - project.gate.quietDays * DAY_MS),
    retired,
    exposed: exposure.exposed,
    trusted: [...exposure.trusted, ...blind.trusted],
    plan: planFrom(project, run, sources),
    risks: [...adapterRisks(run, to), ...blind.risks, ...risksIn(sources)],
    evidence,
  };
}
